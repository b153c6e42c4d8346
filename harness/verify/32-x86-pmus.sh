#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The simulated x86 PMUs are right under an unpatched kernel; then longer runs on each.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"

for name in ${PMU:-intel hybrid amd amd-v1}; do
	use_pmu "$name"
	boot -k stock "MACHINE='stock $pmu' OPTIONS='-f global' run-selftests perf_cgroup x86_sim_test" |
		refuse_pmu_skips
	boot -t 3000 "run-selftests perf_cgroup $(pmu_tests)" | refuse_pmu_skips
	boot -k debug -t 3000 "run-selftests perf_cgroup x86_mix_test
		crowds $(seq -s ' ' 10)" | refuse_pmu_skips
done
