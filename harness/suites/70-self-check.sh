#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# cgperf-check passes on our kernel, fails on a broken one, and leaves nothing behind.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"

build_check() {
	build_selftests
	logged self-check make -B -C "$top/packaging" LINUX="$tree" O="$scratch" CC="$triplet-gcc" \
		HEADERS="$out/headers/usr/include" CFLAGS=-Werror LDFLAGS=-static
}

# says PATTERN OPTION... COMMAND: which prints its own status.
says() {
	boot -f "$scratch/cgperf-check=/bin/" "${@:2:$#-2}" "${!#}; echo status \$?" | tee "$scratch/said" &&
		[[ $(tr '\n' ' ' <"$scratch/said") =~ $1 ]]
}

# broken FUNCTION: the PowerPC kernel, with that function returning at once.
broken() {
	local kernel=$out/kernel-patched/vmlinux address start offset

	address=$("$triplet-nm" "$kernel" | awk -v name="$1" '$3 == name { print $1 }')
	[[ $address ]] || die "the kernel has no $1()"
	read -r start offset < <("$triplet-objdump" -h "$kernel" | awk '$2 == ".text" { print $4, $6 }')
	cp "$kernel" "$scratch/broken"
	# blr, at the entry for local callers
	printf '\x20\x00\x80\x4e' | dd of="$scratch/broken" bs=1 conv=notrunc status=none \
		seek=$((0x$address - 0x$start + 0x$offset + 8))
	echo "$scratch/broken"
}

use_arch powerpc
build_kernel patched
build_check
boot -f "$scratch/cgperf-check=/bin/" self-check-cases
check "cgperf-check fails on a kernel that does not switch between cgroups" \
	says 'FAIL: too far off.*FAIL: do not trust.*status 1' -i "$(broken perf_cgroup_switch_to)" \
	'cgperf-check 1'

use_pmu intel
build_check
check "cgperf-check passes on x86, beside the watchdog" says 'watchdog +1 .*PASS: .*status 0' \
	'cgperf-check 4'
use_arch x86
check "cgperf-check does not pass without a PMU" says 'tree .* ok .*INCOMPLETE: .*status 4' \
	'cgperf-check 1'
