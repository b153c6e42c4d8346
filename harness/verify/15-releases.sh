#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The series applies to each Linux 6.12 that Debian serves and compiles there, and the
# oldest passes the selftests.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"

# Debian 12's and 13's, whichever this machine has.
both_releases() {
	awk '{ suffix = $3 ~ /-security$/ ? "-security" : "" }
	     { print "deb", $2, "bookworm" (suffix ? suffix : "-backports"), "main" }
	     { print "deb", $2, "trixie" suffix, "main" }' | sort -u
}

# compile ARCH 'OPTION...' TARGET...: a warning is an error.
compile() {
	local dir=$scratch/objects/$1

	use_arch "$1"
	mkdir -p "$dir"
	# shellcheck disable=SC2086 # one word an option
	printf 'CONFIG_%s=y\n' SMP CGROUPS CGROUP_PERF PERF_EVENTS CGROUP_PERF_SHARED WERROR $2 \
		>"$dir/wanted"
	kbuild "$source" "$dir" -s KCONFIG_ALLCONFIG="$dir/wanted" allnoconfig &&
		kbuild "$source" "$dir" -s "${@:3}"
}

kernel_compiles() {
	compile powerpc 'PPC64 PPC_BOOK3S_64 CPU_LITTLE_ENDIAN PPC_PSERIES HOTPLUG_CPU' \
		kernel/events/ kernel/cgroup/cgroup.o arch/powerpc/{perf/core-book3s,kernel/traps}.o &&
		[[ -e $scratch/objects/powerpc/kernel/events/cgroup/tree.o ]] &&
		compile arm64 'ARM_PMU ARM_PMUV3' drivers/perf/arm_pmu{,v3}.o &&
		compile x86 '64BIT CPU_SUP_INTEL' arch/x86/events/{,intel/}core.o
}

perf_builds() {
	mkdir -p "$scratch/objects/perf"
	make -s -C "$source/tools/perf" -f Makefile.perf O="$scratch/objects/perf" -j"$(nproc)" \
		DEBUG=1 EXTRA_CFLAGS=-g0 SHELLCHECK= WERROR=0 \
		NO_{AUXTRACE,JEVENTS,JVMTI,LIBBPF,LIBLLVM,LIBPERL,LIBPYTHON,LIBTRACEEVENT}=1 \
		NO_{LIBUNWIND,PERF_READ_VDSO32,PERF_READ_VDSOX32,SLANG}=1 "$scratch/objects/perf/perf"
}

# In a copy of this repository, so that build/linux stays as it is.
run_selftests() {
	local copy=$scratch/copy

	mkdir -p "$copy/build"
	tar -C "$top" -c --exclude=./build --exclude=./.git . | tar -C "$copy" -x
	ln -s "$build"/{qemu,sysroot} "$copy/build/"
	make -s -C "$copy" guest ARCH=powerpc LINUX="$source" TIMEOUT=1500 \
		CMD="MACHINE=$release run-selftests perf_cgroup"
	rm -rf "$copy"
}

need libdw-dev
for name in arm64 x86 powerpc; do
	use_arch $name
	need_compiler
done
fetch_sysroot
fetch_qemu

apt=$build/apt-releases apt_filter=both_releases
rm -f "$scratch/apt-updated"
update_private_apt
source=$scratch/linux
booted=''

# The oldest first, and one package for each release.
for version in $(private_apt apt-cache madison linux-source-6.12 | awk '{ print $3 }' | sort -V |
	awk -F- '!seen[$1]++'); do
	release=${version%%-*}
	fetch_linux "$source" "$version"
	[[ $booted ]] || run_selftests
	booted=yes
	check "$release: make apply" make -C "$top" apply LINUX="$source"
	check "$release: the kernel's files compile" kernel_compiles
	check "$release: perf builds" perf_builds
	rm -rf "$source" "$scratch/objects"
done
