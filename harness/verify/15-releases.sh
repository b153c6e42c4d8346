#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The series applies to each release that Debian serves and compiles there, and the
# oldest passes the selftests. Without BASE= that is on every base.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=harness/lib/small.sh
. "$top/harness/lib/small.sh"

kernel_compiles() {
	small_kernel powerpc 'kernel/events/ kernel/cgroup/cgroup.o arch/powerpc/perf/core-book3s.o
		arch/powerpc/kernel/traps.o' "${powerpc64[@]}" &&
		[[ -e $objects/powerpc/kernel/events/cgroup/tree.o ]] &&
		small_kernel arm64 'drivers/perf/arm_pmu.o drivers/perf/arm_pmuv3.o' ARM_PMU ARM_PMUV3 &&
		small_kernel x86 'arch/x86/events/core.o arch/x86/events/intel/core.o' 64BIT CPU_SUP_INTEL
}

# For x86, which has the most.
selftests_compile() {
	mkdir -p "$objects/selftests"
	small_kernel x86 headers 64BIT &&
		make -s -C "$source/tools/testing/selftests/perf_cgroup" -j"$(nproc)" ARCH=x86 \
			CROSS_COMPILE="$triplet-" OUTPUT="$objects/selftests" USERCFLAGS='-Werror -O0' \
			KHDR_INCLUDES="-isystem $objects/x86/usr/include"
}

# In a copy of this repository, so that build/linux stays as it is.
run_selftests() {
	local copy=$scratch/copy

	mkdir -p "$copy/build"
	tar -C "$top" -c --exclude=./build --exclude=./.git . | tar -C "$copy" -x
	ln -s "$build"/{qemu,sysroot} "$copy/build/"
	make -s -C "$copy" guest ARCH=powerpc BASE= LINUX="$source" TIMEOUT=1500 \
		CMD="MACHINE=$release run-selftests perf_cgroup"
	rm -rf "$copy"
}

need_small_builds
fetch_sysroot
fetch_qemu
use_ktap
source=$scratch/linux objects=$scratch/objects
booted=''

for name in ${BASE:-${bases[*]}}; do
	use_base "$name"
	use_serving_suites
	update_private_apt

	# The oldest first, and one package for each release.
	versions=$(private_apt apt-cache madison "linux-source-$name" | awk '{ print $3 }' | sort -V |
		awk -F- '!seen[$1]++')
	[[ $versions ]] || die "Debian serves no Linux $name"
	for version in $versions; do
		release=${version%%-*}
		fetch_linux "$source" "$version"
		[[ $booted ]] || run_selftests
		booted=yes
		check "$release: make apply" make -C "$top" apply BASE= LINUX="$source"
		check "$release: the kernel's files compile" kernel_compiles
		check "$release: the selftests compile" selftests_compile
		check "$release: perf builds" small_perf
		rm -rf "$source" "$objects"
	done
done
