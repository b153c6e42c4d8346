# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Builds the Debian packages, for this machine's architecture. Source it after lib.sh.

# So that GRUB puts it before Debian's kernel of that release, which ends in +debN or +bpo.
kernel_suffix=+with-cgperf

# Check out the series without the simulators, and print where.
packaged_source() {
	sync_tree
	check_out_stock "$base_dir/packaged" \
		"$(tree_git rev-list -1 --invert-grep --grep='^TEST ONLY:' saved)"
	echo "$base_dir/packaged"
}

# package_version SOURCE: each build is an upgrade of the one before.
package_version() { echo "$(release_in "$1/Makefile")-$(date -u +%Y%m%d.%H%M%S)"; }

check_config_name() {
	[[ $1 =~ ^(debian|cloud|small)$ || -f $(expand_home "$1") ]] ||
		die "CONFIG=$1 is not debian, cloud, small or a file"
}

# package_config debian|cloud|small|FILE: print those options.
package_config() {
	case $1 in
	debian | cloud) debian_config "$1" ;;
	small) config_of patched-containers-systemd ;;
	*) gzip -dcf <"$(expand_home "$1")" ;;
	esac
	cat "$top/harness/config/package.config"
}

# build_kernel_package CONFIG: leaves $out/deb-kernel/*.deb.
build_kernel_package() (
	local source dir=$out/deb-kernel digest options lost

	source=$(packaged_source)
	package_config "$1" >"$scratch/wanted"
	digest=$(source_digest "$source" . :^tools :^Documentation; sha1sum <"$scratch/wanted")
	current "$dir/.stamp" "$digest" && return
	need_compiler
	need build-essential debhelper dwarves kmod libdw-dev libssl-dev python3 rsync xz-utils zstd

	say "Building the package of the kernel, with CONFIG=$1"
	mkdir -p "$dir/linux"
	rm -f "$dir"/{.stamp,*.deb,*.buildinfo,*.changes}
	unset KBUILD_BUILD_TIMESTAMP KBUILD_BUILD_USER KBUILD_BUILD_HOST
	options=("$source" "$dir/linux" LOCALVERSION="$kernel_suffix")
	logged config-deb kbuild "${options[@]}" KCONFIG_ALLCONFIG="$scratch/wanted" \
		"$([[ $1 == small ]] && echo allnoconfig || echo alldefconfig)"
	! lost=$(grep '^CONFIG_.*=y' "$top/harness/config/package.config" |
		grep -vxFf "$dir/linux/.config") || die "CONFIG=$1 does not allow $lost"

	DEB_BUILD_PROFILES=pkg.linux-upstream.nokerneldbg KDEB_CHANGELOG_DIST=$(debian_release) \
		KDEB_PKGVERSION=$(package_version "$source") \
		logged deb-kernel kbuild "${options[@]}" bindeb-pkg
	# It would replace Debian's.
	rm "$dir"/linux-libc-dev_*.deb
	echo "$digest" >"$dir/.stamp"
)

# Leaves $out/deb-perf/*.deb.
build_perf_package() {
	local source dir=$out/deb-perf digest maintainer

	source=$(packaged_source)
	digest=$(source_digest "$source" tools include/uapi Makefile
		find "$top/packaging" -type f -print0 | sort -z | xargs -0 cat | sha1sum)
	current "$dir/.stamp" "$digest" && return
	# shellcheck disable=SC2046 # one word a package
	need build-essential ccache debhelper $(sed -n '/^Build-Depends:/,/^$/{s/^B[^,]*,//;s/,//g;p}' \
		"$top/packaging/debian/control")

	say "Building the package of perf"
	mkdir -p "$dir"
	rm -rf "$dir"/{.stamp,cgperf*}
	cp -r "$top/packaging" "$dir/cgperf"
	maintainer="$(plain_git config user.name) <$(plain_git config user.email)>"
	printf '%s\n' "cgperf ($(package_version "$source")) $(debian_release); urgency=medium" '' \
		'  * Built from the series.' '' " -- $maintainer  $(date -R)" >"$dir/cgperf/debian/changelog"
	awk -v name="$maintainer" '/^Maintainer:/ { $2 = name } 1' "$top/packaging/debian/control" \
		>"$dir/cgperf/debian/control"
	logged deb-perf env -C "$dir/cgperf" PATH="/usr/bin:$PATH" LINUX_SOURCE="$source" \
		OBJECTS="$dir/objects" DEB_BUILD_OPTIONS=noautodbgsym dpkg-buildpackage -b -uc
	echo "$digest" >"$dir/.stamp"
}
