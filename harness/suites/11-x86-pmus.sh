#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The real x86 drivers on simulated PMUs: every selftest, and a stress under lockdep.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"

for name in ${PMU:-intel hybrid amd}; do
	use_pmu "$name"

	# The simulator counts all CPUs' instructions, and lockdep's are more than these allow for.
	boot -t 1500 -a aux_sim.enable "run-selftests perf_cgroup
		run-selftests perf_cgroup $(pmu_tests)" | refuse_pmu_skips
	boot -k debug -t 1500 "OPTIONS='-v v2_shared' run-selftests perf_cgroup x86_mix_test
		stress 1 4000" | refuse_pmu_skips
done
