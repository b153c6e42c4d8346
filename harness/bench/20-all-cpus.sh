#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# One descriptor for all CPUs, beside per-CPU events on an unpatched kernel.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"

use_arch powerpc

# measure KERNEL CPUS KIND CGROUPS...
measure() {
	boot -k "$1" -c "$2" -t 1800 "prime-cgroup2
		for n in ${*:4}; do
			printf '$1 $2 %s ' \$n
			/selftests/perf_cgroup/all_cpus_bench $3 \$n || exit
		done" >"$scratch/result" || die "all_cpus_bench failed: $(<"$scratch/result")"
	cat "$scratch/result" >>"$scratch/all-cpus"
}

for cpus in 1 8; do
	measure stock $cpus per-cpu 1000
	measure patched $cpus all-cpus 1000 10000
done
awk -f "$top/harness/bench/lib.awk" -f "$top/harness/bench/all-cpus.awk" "$scratch/all-cpus"
