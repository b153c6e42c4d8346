#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A PowerPC thread reads its own counters: the selftests, libperf and the sample.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=harness/lib/libperf.sh
. "$top/harness/lib/libperf.sh"

use_arch powerpc
link_evsel_tests "$scratch/libperf-tests"

# run NAME 'TEST...' OPTION...: those selftests, in a guest of their own.
run() {
	boot -f "$scratch/libperf-tests=/selftests/powerpc/user_read/libperf_test" "${@:3}" \
		"export MACHINE=$1 PMU_USER_ACCESS=on; $2"
}

selftests='run-selftests powerpc/user_read'
run allowed "$selftests agree_test offer_test hide_test libperf_test sample_test.sh"
# Its driver sets MMCR0[PMCCEXT], and prefers PMCs 5 and 6.
run power10 "OPTIONS='-t running' $selftests agree_test; $selftests hide_test libperf_test" \
	-q -cpu -q POWER10
run asked "$selftests offer_test libperf_test sample_test.sh" -a pmu_user_access=ask
run forbidden "$selftests forbid_test sample_test.sh" -a pmu_user_access=off

# The rest of that path of libperf's is every architecture's. This one's counters are negative.
use_arch arm64
link_evsel_tests "$scratch/libperf-tests"
boot -a sysctl.kernel.perf_user_access=1 -f "$scratch/libperf-tests=/bin/evsel" evsel
