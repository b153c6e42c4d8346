#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The real x86 drivers on simulated PMUs, under lockdep. make verify runs every selftest on each.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"

for name in ${PMU:-intel hybrid amd}; do
	use_pmu "$name"

	also=
	[[ $pmu != intel ]] || also='x86_mix_test crowded_test tree_test estimate_test'
	boot -k debug -t 1500 "OPTIONS='$pmu_left_out -V v1_shared -V v1_swapped' \
		run-selftests perf_cgroup $also $(pmu_tests)" | refuse_pmu_skips
done
