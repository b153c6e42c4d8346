#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# One descriptor for a tree of cgroups, beside one for each cgroup.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"

# measure CPUS CGROUPS
measure() {
	boot -c "$1" -t 1800 "/selftests/perf_cgroup/tree_bench $2" >"$scratch/result" ||
		die "tree_bench failed: $(<"$scratch/result")"
	sed "s/^/$arch $1 $2 /" "$scratch/result" >>"$scratch/tree"
}

for name in powerpc arm64; do
	use_arch $name
	measure 1 1000
	measure 1 10000
	measure 8 10000
done
awk -f "$top/harness/bench/lib.awk" -f "$top/harness/bench/tree.awk" "$scratch/tree"
