#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# samples/pmu_user_read times a region more cheaply from the page than with read().

cd "$(dirname "$0")" || exit
# shellcheck source=/dev/null
. ../../kselftest/ktap_helpers.sh

if ! cycles=$(./time_region 2>&1) && echo "$cycles" | grep -q perf_event_open; then
	ktap_skip_all "needs a PMU that this user may count with"
	exit "$KSFT_SKIP"
fi

# shows CONDITION: on the sample's cycles by "page" and by "call".
shows() {
	echo "$cycles" |
		awk "/page:/ { page = \$NF } /read..:/ { call = \$NF } END { exit !($1) }"
}

measures() { shows 'page >= 100 && page < call'; }
measures_when_asked() { shows 'page >= 100 && page < call / 2'; }
falls_back() { shows 'page > 100 && page > call / 2'; }
refuses_arguments() { ./time_region 1 2>&1 | grep -q 'no arguments' && ! ./time_region 1 2>&-; }

ktap_set_plan 2
echo "$cycles" | sed 's/^/# /'
case " $(cat /proc/cmdline) " in
*' pmu_user_access=off '*) ktap_test_result 'the sample falls back to read()' falls_back ;;
*' pmu_user_access=ask '*) ktap_test_result 'the sample measures its region' measures_when_asked ;;
*) ktap_test_result 'the sample measures its region' measures ;;
esac
ktap_test_result 'the sample refuses arguments' refuses_arguments
ktap_finished
