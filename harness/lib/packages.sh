# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Everything that comes from Debian. Build tools are installed on the host;
# Linux, QEMU and the guests' libraries are only unpacked, under build/.

# need PACKAGE...: install the ones that are missing.
need() {
	local package missing=() sudo=()

	command -v dpkg-query >/dev/null || die "set-up needs Debian 12 or 13"
	for package; do
		[[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>&1) == installed* ]] ||
			missing+=("$package")
	done
	((${#missing[@]})) || return 0

	if ((EUID)); then
		say "Root is needed to install ${missing[*]}"
		{ command -v sudo >/dev/null && sudo true; } ||
			die "ask root to run: apt-get update && apt-get install ${missing[*]}"
		sudo=(sudo)
	fi
	say "Installing ${missing[*]}"
	logged apt-update "${sudo[@]}" apt-get update
	logged apt-install "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
		apt-get -o DPkg::Lock::Timeout=300 install -y --no-install-recommends "${missing[@]}"
}

debian_release() { sed -n 's/^VERSION_CODENAME=//p' /etc/os-release; }

# Where the lists are kept, and a filter of the sources that they come from.
apt=$build/apt apt_filter='cat'

# private_apt PROGRAM ARG...: apt with lists of its own, in $apt.
private_apt() {
	"$1" -o Dir::Etc::SourceList="$apt/sources.list" -o Dir::Etc::SourceParts=- \
		-o Dir::State::Lists="$apt/lists" -o Dir::Cache="$apt/cache" \
		-o APT::Architectures::=amd64 -o APT::Architectures::=arm64 \
		-o APT::Architectures::=ppc64el -o APT::Sandbox::User="$(id -un)" \
		-o Acquire::Languages=none -o Acquire::Retries=3 "${@:2}"
}

# The host's Debian mirrors as source lines, and Debian 12's backports.
debian_sources() {
	# shellcheck disable=SC2016 # apt expands these
	apt-get indextargets --format '$(REPO_URI) $(RELEASE)' \
		'Origin: Debian' 'Identifier: Packages' 'Component: main' | awk '
		{ print "deb", $1, $2, "main" }
		$2 == "bookworm" { print "deb", $1, "bookworm-backports main" }' | sort -u
}

update_private_apt() {
	local sudo=()

	[[ ! -e $scratch/${apt##*/}-updated ]] || return 0
	((EUID == 0)) || sudo=(sudo)
	[[ $(debian_sources) ]] || logged apt-update "${sudo[@]}" apt-get update
	mkdir -p "$apt"/{lists,cache/archives}/partial
	debian_sources | $apt_filter >"$apt/sources.list"
	[[ -s $apt/sources.list ]] || die "apt's sources name no Debian mirror"
	logged apt-private private_apt apt-get update
	touch "$scratch/${apt##*/}-updated"
}

# unpack DIR PACKAGE...: DIR appears with the packages' files, or not at all.
unpack() {
	local dir=$1 work deb
	shift

	say "Downloading ${*%%=*}"
	update_private_apt
	work=$(mktemp -d "$scratch/debs.XXXXXX")
	(cd "$work" && logged apt-download private_apt apt-get download "$@")
	for deb in "$work"/*.deb; do
		dpkg-deb -x "$deb" "$work/root"
	done
	rm -rf "$dir"
	mkdir -p "$(dirname "$dir")"
	mv "$work/root" "$dir"
}

# A filter of sources: all suites that serve the base, whichever Debian this machine has.
serving_suites() {
	awk -v base="$linux_base" '
		function suite(name) { print "deb", $2, name, "main" }
		$3 ~ /-security$/ {
			if (base == "6.12") { suite("bookworm-security"); suite("trixie-security") }
			next
		}
		base == "6.12" { suite("bookworm-backports"); suite("trixie"); next }
		{ suite("trixie-backports") }' | sort -u
}

use_serving_suites() { apt=$base_dir/apt-releases apt_filter=serving_suites; }

# fetch_linux DIR [VERSION]: the source in that version of Debian's package.
fetch_linux() (
	local package=linux-source-$linux_base

	need xz-utils
	[[ $linux_base == "${bases[0]}" && -z ${2:-} ]] || use_serving_suites
	unpack "$scratch/source" "$package${2:+=$2}"
	say "Unpacking Linux"
	tar -C "$scratch" -xf "$scratch/source/usr/src/$package.tar.xz"
	mv "$scratch/$package" "$1"
)

# Print the directory of the unpatched source: the user's, or Debian's.
linux_source() {
	local dir=$base_dir/debian-linux

	[[ -z ${LINUX:-} ]] || dir=$(user_tree)
	[[ -d $dir ]] || fetch_linux "$dir"
	# The second is where earlier versions of the series put it.
	[[ ! -e $dir/kernel/events/cgroup/switch.c && ! -e $dir/kernel/events/cgroup_switch.c ]] ||
		die "LINUX=$dir already has the series"
	realpath "$dir"
}

# QEMU 7.2, which Debian 12 has, delivers no PowerPC counter interrupt.
fetch_qemu() {
	local release packages

	[[ ! -d $build/qemu ]] || return 0
	release=$(debian_release)
	[[ $release != bookworm ]] || release='bookworm-backports'
	update_private_apt
	# As if nothing of QEMU's were installed: only libraries come from the host.
	awk -v RS= -v ORS='\n\n' '!/^Package: (qemu|seabios|ipxe)/' /var/lib/dpkg/status \
		>"$scratch/status"
	packages=$(private_apt apt-get -o Dir::State::Status="$scratch/status" -s \
		--no-install-recommends -t "$release" install qemu-system-{ppc,arm,x86} |
		sed -n 's/^Inst \([^ ]*\) [^(]*(\([^ ]*\) .*/\1=\2/p')
	# shellcheck disable=SC2086 # one word a package
	unpack "$build/qemu" $packages
}

# The libraries that perf links, and busybox, for the chosen architecture.
fetch_sysroot() {
	local packages=(busybox-static libelf-dev zlib1g-dev libzstd-dev)

	current "$sysroot/.stamp" "${packages[*]}" && return
	unpack "$sysroot" "${packages[@]/%/:$debian_arch}"
	echo "${packages[*]}" >"$sysroot/.stamp"
}

# debian_config debian|cloud: print the options of that kernel of Debian's.
debian_config() (
	local package=linux-config-$linux_base dir=$base_dir/debian-config/$arch file

	need xz-utils
	[[ $linux_base == "${bases[0]}" ]] || use_serving_suites
	[[ -d $dir ]] || unpack "$dir" "$package:$debian_arch"
	file=${debian_arch/ppc64el/powerpc64le}
	[[ $1 == debian ]] || file=cloud-$file
	file=$dir/usr/src/$package/config.${debian_arch}_none_$file.xz
	[[ -e $file ]] || die "Debian has no $1 kernel for $debian_arch"
	xzcat "$file"
)
