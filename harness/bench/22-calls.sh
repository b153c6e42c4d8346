#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Opening, reading and closing a per-CPU event, beside an unpatched kernel.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"

use_arch powerpc
for run in {stock,patched}:{1,8}; do
	boot -k "${run%:*}" -c "${run#*:}" \
		'prime-cgroup2; /selftests/perf_cgroup/calls_bench' >"$scratch/result" ||
		die "calls_bench failed: $(<"$scratch/result")"
	sed "s/^/$run /" "$scratch/result" >>"$scratch/calls"
done
awk -f "$top/harness/bench/lib.awk" -f "$top/harness/bench/calls.awk" "$scratch/calls"
