#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What monitoring adds to a context switch, beside an unpatched kernel.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"

for name in powerpc arm64; do
	use_arch $name
	for kernel in stock patched; do
		boot -k $kernel -c 1 'prime-cgroup2; /selftests/perf_cgroup/switch_bench -n 4000' \
			>"$scratch/result" || die "switch_bench failed: $(<"$scratch/result")"
		sed "s/^/$name $kernel /" "$scratch/result" >>"$scratch/switch"
	done
done
cp "$scratch/switch" "$build/switch.txt"
awk -f "$top/harness/bench/lib.awk" -f "$top/harness/bench/switch.awk" "$scratch/switch"
