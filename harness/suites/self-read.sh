#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A PowerPC thread reads its own counters: the selftests, libperf and the sample.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=harness/lib/libperf.sh
. "$top/harness/lib/libperf.sh"

use_arch powerpc
tests=$tree/tools/lib/perf/tests
link_with_libperf "$scratch/libperf-tests" -I"$tests" "$tests/test-evsel.c" \
	"$top/harness/suites/self-read-libperf.c"

# run PART OPTION...: one part of self-read.guest, in a guest of its own.
run() {
	boot -f "$top/harness/suites/self-read.guest=/bin/self-read" \
		-f "$scratch/libperf-tests=/bin/libperf-tests" "${@:2}" "sh /bin/self-read $1"
}

run allowed
run power10 -q -cpu -q POWER10
run asked -a pmu_user_access=ask
run forbidden -a pmu_user_access=off
