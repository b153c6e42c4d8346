#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What monitoring adds to a context switch in a kernel that is configured as Debian's is.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"

cases='flat nested bystander default idle-10 crowded'

use_arch powerpc
for kernel in stock patched; do
	boot -k $kernel-distribution -c 1 -t 1800 \
		"prime-cgroup2; /selftests/perf_cgroup/switch_bench -n 4000 $cases" \
		>"$scratch/result" || die "switch_bench failed: $(<"$scratch/result")"
	sed "s/^/$kernel /" "$scratch/result" >>"$scratch/switch"
done
awk -f "$top/harness/bench/lib.awk" -f "$top/harness/bench/distribution.awk" "$scratch/switch"
