#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What monitoring adds to a context switch, beside an unpatched kernel and bperf.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"

# measure KERNEL PERF ARGUMENTS. The kernel "swapped" is ours with sharing turned off.
measure() {
	local append=

	[[ $1 != swapped ]] || append=sysctl.kernel.perf_event_cgroup_share=0
	boot -k "${1/swapped/patched}" -p "$2" -c 1 -a "$append" \
		"prime-cgroup2; /selftests/perf_cgroup/switch_bench -n 4000 ${3:-}" \
		>"$scratch/result" || die "switch_bench failed: $(<"$scratch/result")"
	sed "s/^/$arch $1 /" "$scratch/result" >>"$scratch/switch"
}

for name in powerpc arm64; do
	use_arch $name
	measure stock patched
	measure patched patched
	measure swapped patched
done
need clang llvm dwarves libzstd-dev zlib1g-dev python3
measure bperf bperf '-b flat many nested bystander tree-1000 tree-10000'

awk -v chart="$build/perf-cgroup-figures.svg" -f "$top/harness/bench/lib.awk" \
	-f "$top/harness/bench/chart.awk" -f "$top/harness/bench/switch.awk" "$scratch/switch"
