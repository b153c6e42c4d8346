#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What a refresh of perf cgtop costs, beside perf stat -I on an unpatched kernel.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"

use_arch powerpc

# measure KERNEL PERF PART
measure() {
	boot -k "$1" -p "$2" -c 8 -a psi=1 -t 3600 -f "$top/harness/cgtop=cgtop" "/cgtop/cost.sh $3" \
		>"$scratch/result" || die "cost.sh $3 failed: $(<"$scratch/result")"
	cat "$scratch/result" >>"$scratch/cgtop"
}

measure stock stock stat
measure stock patched fallback
measure patched patched refresh
measure patched-pressure patched node
measure patched-pressure patched churn
awk -f "$top/harness/bench/lib.awk" -f "$top/harness/bench/cgtop.awk" "$scratch/cgtop"
