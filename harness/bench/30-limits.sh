#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# How long interrupts stay off with 1,000 and with 10,000 watched cgroups.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"

# The memory controller's flush of its statistics would land in some runs only.
append='aux_sim.enable cgroup_disable=memory'

use_arch powerpc
for run in stock-host:10000 host:1000 host:10000; do
	boot -k "${run%:*}" -t 1800 -a "$append" "prime-cgroup2 &&
		mount -t tracefs none /sys/kernel/tracing &&
		/selftests/perf_cgroup/limits_bench ${run#*:}" >"$scratch/result" ||
		die "limits_bench failed: $(<"$scratch/result")"
	sed "s/^/$run /" "$scratch/result" >>"$scratch/limits"
done
awk -f "$top/harness/bench/lib.awk" -f "$top/harness/bench/limits.awk" "$scratch/limits"
