#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf cgtop against a PMU: its counts, its tree and its refusals.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=harness/lib/cgtop.sh
. "$top/harness/lib/cgtop.sh"

need python3
use_arch powerpc
boot_cgtop '/tests/cgtop.sh && /cgtop/scrapes.sh && /tests/cgtop_counts.sh' | refuse_skips

"$top/harness/cgtop/check_increase.py" <"$scratch/scrapes" >"$scratch/increase.yml"
check "cgtop: Prometheus's increase() adds up to the truth with short jobs" \
	promtool test rules "$scratch/increase.yml"
