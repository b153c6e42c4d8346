#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf cgtop against the real resctrl filesystem, with its CPUID leaves and MSRs
# simulated; and its outputs against their real parsers.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=harness/lib/cgtop.sh
. "$top/harness/lib/cgtop.sh"

need python3

# With icount the guest's time does not depend on the host's load.
use_arch x86
boot_cgtop -k debug -a 'rdt_sim.rmids=8 psi=1' -q -smp -q sockets=2 \
	-q -icount -q shift=3,sleep=off '/tests/cgtop_resctrl.sh && /cgtop/names.sh' | refuse_skips

"$top/harness/cgtop/check_names.py" "$scratch"

passes_promtool() {
	local family

	for family in llc_occupancy own_events info throttled_periods pressure memory_bytes; do
		grep "^perf_cgroup_.*$family" "$scratch/names.prom" || return
	done
	promtool check metrics <"$scratch/names.prom"
}
check 'cgtop: the textfile passes promtool check metrics' passes_promtool
