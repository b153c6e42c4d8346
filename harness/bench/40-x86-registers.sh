#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# PMU register accesses in a context switch on x86, beside an unpatched kernel.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"

cases='flat nested bystander idle-default crowded idle-10 sampling'

# measure KERNEL PATH SET_UP CASES: one at a time, as the simulator keeps one tally.
measure() {
	boot -k "$1" -c 2 -t 1800 "$3 && for name in $4; do
		/selftests/perf_cgroup/switch_bench -n 1000 \$name >/dev/null || exit
		echo \$name \$(cat /sys/module/pmu_sim/parameters/tally)
	done" >"$scratch/result" || die "switch_bench failed: $(<"$scratch/result")"
	sed "s/^/$pmu $2 /" "$scratch/result" >>"$scratch/accesses"
}

for name in ${PMU:-intel hybrid amd amd-v1}; do
	use_pmu "$name"
	measure stock stock prime-cgroup2 "$cases"
	measure patched swapped 'echo 0 >/proc/sys/kernel/perf_event_cgroup_share' "$cases"
	measure patched shared true "$cases tree"
done

awk -f "$top/harness/bench/lib.awk" -f "$top/harness/bench/x86-registers.awk" "$scratch/accesses"
