#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf cgtop against a PMU: its counts, its tree and its refusals.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"

use_arch powerpc
boot -t 1500 -f "$top/harness/cgtop=cgtop" -f "$tree/tools/perf/tests/shell/cgtop.sh=cgtop.sh" \
	/cgtop/counting.sh
