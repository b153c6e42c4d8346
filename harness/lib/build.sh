# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Compiles kernels, perf and the selftests, each only if its source changed.

export CCACHE_BASEDIR=$build CCACHE_NOHASHDIR=1 CCACHE_DEPEND=1 PYTHONDONTWRITEBYTECODE=1
export KBUILD_BUILD_TIMESTAMP=@0 KBUILD_BUILD_USER=guest KBUILD_BUILD_HOST=guest

# use_arch ARCH: choose the architecture for all that follows.
use_arch() {
	case $1 in
	powerpc) triplet=powerpc64le-linux-gnu debian_arch=ppc64el image=vmlinux ;;
	arm64) triplet=aarch64-linux-gnu debian_arch=arm64 image=arch/arm64/boot/Image ;;
	x86) triplet=x86_64-linux-gnu debian_arch=amd64 image=arch/x86/boot/bzImage ;;
	*) die "ARCH=$1 is not one of powerpc, arm64 and x86" ;;
	esac
	arch=$1 pmu=''
	out=$base_dir/out/$arch
	sysroot=$build/sysroot/$arch
}

host_arch() {
	case $(uname -m) in
	x86_64) echo x86 ;;
	aarch64) echo arm64 ;;
	ppc64le) echo powerpc ;;
	*) die "nothing is built for $(uname -m)" ;;
	esac
}

# need_compiler [PACKAGE]...: and those, in one go.
need_compiler() {
	local cross=()

	[[ $debian_arch == "$(dpkg --print-architecture)" ]] ||
		cross=("gcc-${triplet//_/-}" "libc6-dev-$debian_arch-cross")
	need gcc libc6-dev make flex bison bc perl ccache libelf-dev cpio "${cross[@]}" "$@"
}

# All that a guest takes, so that a user who has to ask for packages asks once.
need_guest_tools() { need_compiler git python3 rsync xz-utils; }

# Is this flavor built without the series?
is_unpatched() { [[ $1 == stock* || $1 == bperf ]]; }

# source_of FLAVOR: update the tree that it is built from, and print its directory.
source_of() {
	local dir=$base_dir/${1%%-*}

	sync_tree
	if ! is_unpatched "$1"; then
		echo "$tree"
		return
	fi
	if [[ $1 == stocksim* ]]; then
		check_out_stock "$dir" "$(commit_queue "$tree" pmu_patches)"
	else
		check_out_stock "$dir"
	fi
	if [[ $1 == bperf && $linux_base == 6.12 ]] && plain_git -C "$dir" diff --quiet; then
		plain_git -C "$dir" apply "$top/harness/bench/bperf.patch"
	fi
	echo "$dir"
}

# kbuild SOURCE OUTPUT ARG...
kbuild() {
	make -C "$1" O="$2" -j"$(nproc)" ARCH="$arch" CROSS_COMPILE="$triplet-" \
		CC="ccache $triplet-gcc" LOCALVERSION= "${@:3}"
}

# config_of FLAVOR: print its options. A flavor is "patched" or "stock", or names
# further fragments in harness/config, as "debug-torture" and "stock-host" do.
# "stocksim" is stock with the simulator of x86 PMUs. A "distribution" kernel has
# Debian's options in place of the common ones.
config_of() {
	local name names=(common "$linux_base" "$arch")

	[[ ! $arch-$1 =~ ^powerpc-(patched|stock)$ ]] || names+=(containers)
	[[ $1 != *distribution ]] || names=()
	# A posting on its own may come before those options.
	is_unpatched "$1" || [[ ! -e $tree/kernel/events/cgroup/Kconfig ]] || names+=(series)
	for name in "${names[@]}" ${1//-/ }; do
		find "$top/harness/config" -name "$name.config" -o -name "$name.$arch.config"
	done | sort | xargs -d '\n' cat
}

# configure_kernel FLAVOR
configure_kernel() {
	local source dir=$out/kernel-$1 lost

	need_compiler
	source=$(source_of "$1")
	mkdir -p "$dir"
	config_of "$1" >"$dir/wanted"
	{
		[[ $1 != *distribution ]] || debian_config debian | grep -v '=m$'
		cat "$dir/wanted"
	} >"$dir/start"
	logged "config-$arch-$1" kbuild "$source" "$dir" KCONFIG_ALLCONFIG="$dir/start" allnoconfig
	lost=$(grep '^CONFIG_.*=[^n]' "$dir/wanted" | grep -vxFf "$dir/.config") || return 0
	die "the $arch kernel cannot be configured with: $lost"
}

# build_kernel FLAVOR
build_kernel() {
	local source dir=$out/kernel-$1 digest

	source=$(source_of "$1")
	digest=$(source_digest "$source" . :^tools :^Documentation :^samples :^MAINTAINERS
		config_of "$1" | sha1sum)
	current "$dir/.stamp" "$digest" && return
	say "Building the $1 $arch kernel (about 4 minutes on 2 cores, the first time)"
	rm -f "$dir/.stamp"
	configure_kernel "$1"
	logged "kernel-$arch-$1" kbuild "$source" "$dir" "${image##*/}"
	echo "$digest" >"$dir/.stamp"
}

# build_perf patched|stock|bperf: a static perf, as $out/perf-FLAVOR/perf.
build_perf() {
	local source dir=$out/perf-$1 digest
	local without=(AUXTRACE BABELTRACE2 CAPSTONE DEMANGLE DWARF JVMTI LIBAUDIT LIBBABELTRACE
		LIBBPF LIBCAP LIBCRYPTO LIBDEBUGINFOD LIBDW LIBLLVM LIBNUMA LIBPERL LIBPFM4 LIBPYTHON
		LIBTRACEEVENT LIBUNWIND LIBZSTD LZMA PERF_READ_VDSO32 PERF_READ_VDSOX32 RUST SDT
		SHELLCHECK SLANG)
	local with=()

	# Tables of events and metrics take long to make, except for PowerPC.
	if [[ $arch == powerpc ]]; then need python3; else without+=(JEVENTS); fi
	[[ $1 != bperf ]] || with=(NO_LIBBPF= BUILD_BPF_SKEL=1)
	source=$(source_of "$1")
	fetch_sysroot
	digest=$(source_digest "$source" tools :^tools/testing; echo "${without[*]}")
	current "$dir/.stamp" "$digest" && return
	need_compiler
	say "Building the $1 $arch perf"
	mkdir -p "$dir"
	rm -f "$dir/.stamp"
	without=("${without[@]/#/NO_}")
	logged "perf-$arch-$1" make -C "$source/tools/perf" -f Makefile.perf O="$dir" \
		-j"$(nproc)" ARCH="$arch" CROSS_COMPILE="$triplet-" CC="ccache $triplet-gcc" \
		PKG_CONFIG=false PYTHON=python3 PYTHON_CONFIG=false SHELLCHECK= WERROR=0 prefix=/usr \
		"${without[@]/%/=1}" "${with[@]}" EXTRA_CFLAGS="-g0 -O2 -isystem $sysroot/usr/include" \
		LDFLAGS="-static -L$sysroot/usr/lib/$triplet" "$dir/perf"
	echo "$digest" >"$dir/.stamp"
}

# The selftest directories that the series adds.
selftest_dirs() { new_files | sed -n 's|^tools/testing/selftests/\(.*\)/Makefile$|\1|p'; }

# Install those, and the benchmarks in them, in $out/selftests.
build_selftests() {
	local dir=$out/selftests digest name

	sync_tree
	digest=$(source_digest "$tree" tools/testing/selftests tools/lib samples include/uapi)
	current "$dir/.stamp" "$digest" && return
	need_compiler
	need rsync
	say "Building the $arch selftests"
	rm -rf "$dir"
	logged "headers-$arch" kbuild "$tree" "$out/headers" headers
	for name in $(selftest_dirs); do
		[[ -e $tree/tools/testing/selftests/$name/Makefile ]] || continue
		mkdir -p "$out/selftests-objects/$name"
		logged "selftests-$arch" make -C "$tree/tools/testing/selftests/$name" \
			-j"$(nproc)" ARCH="$arch" CROSS_COMPILE="$triplet-" \
			OUTPUT="$out/selftests-objects/$name" INSTALL_PATH="$dir/$name" \
			KHDR_INCLUDES="-isystem $out/headers/usr/include" \
			USERCFLAGS=-Werror USERLDFLAGS='-static -s' install
	done
	install -D -t "$dir/kselftest" "$tree/tools/testing/selftests/kselftest/ktap_helpers.sh"
	echo "$digest" >"$dir/.stamp"
}
