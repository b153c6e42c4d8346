#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Random calls on random trees come out the same shared, swapped and unpatched.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"

steps=400

# outcomes NAME KERNEL SET_UP
outcomes() {
	boot -k "$2" -t 1800 "$3 && for seed in $seeds; do
		/selftests/perf_cgroup/differential_stress \$seed $steps || exit
	done" >"$scratch/$1" || die "differential_stress failed $1: $(tail -n 3 "$scratch/$1")"
}

same_as_stock() { grep -q '^read.*: [1-9]' "$scratch/stock" && diff "$scratch"/{stock,"$1"}; }

for guest in powerpc:11 arm64:21 intel:31 hybrid:41 amd:51; do
	[[ ${PMU:-${guest%:*}} == "${guest%:*}" ]] || continue
	use_guest "${guest%:*}"
	seeds=$(seq -s ' ' "${guest#*:}" $((${guest#*:} + 9)))
	outcomes stock stock prime-cgroup2
	outcomes shared patched true
	outcomes swapped patched 'echo 0 >/proc/sys/kernel/perf_event_cgroup_share'
	for path in shared swapped; do
		check "${pmu:-$arch}, $path: $(wc -l <"$scratch/stock") outcomes as on stock, from seeds $seeds" \
			same_as_stock $path
	done
done
