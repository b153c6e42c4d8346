#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The cgroup selftests, in each guest. x86 has no PMU here, and brings lockdep,
# preemption, fault injection and CPUs that really run in parallel.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"

for guest in powerpc:patched arm64:patched x86:debug; do
	use_arch "${guest%:*}"

	# An unpatched perf must read what ours records. One architecture shows that.
	stock=() append=aux_sim.enable
	if [[ $arch == x86 ]]; then
		build_perf stock
		stock=(-f "$out/perf-stock/perf=/stock/perf")
		append+=" STOCK_PERF=/stock/perf"
	fi
	boot -k "${guest#*:}" -t 1500 -a "$append" "${stock[@]}" 'run-selftests perf_cgroup'
done
