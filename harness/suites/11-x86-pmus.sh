#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The real x86 drivers on simulated PMUs: every selftest, and under lockdep those for x86 alone.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"

for name in ${PMU:-intel hybrid amd}; do
	use_pmu "$name"

	# The simulator counts all CPUs' instructions, and lockdep's are more than these allow for.
	boot -t 1500 -a aux_sim.enable 'run-selftests perf_cgroup' | refuse_pmu_skips

	also=
	[[ $pmu != intel ]] || also='x86_mix_test crowded_test tree_test'
	boot -k debug -t 1500 "OPTIONS='-V v1_shared -V v1_swapped' \
		run-selftests perf_cgroup $also $(pmu_tests)" | refuse_pmu_skips
done
