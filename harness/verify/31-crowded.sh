#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Random cases on a crowded PMU, beside an unpatched kernel; and a tree past its limit.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"

# shares KERNEL: fails if any seed does. Stock may.
shares() {
	boot -k "$1" -t 1800 "prime-cgroup2; status=0; for seed in $seeds; do
		/selftests/perf_cgroup/crowd_stress \$seed || status=1
	done; exit \$status" >"$scratch/$1"
}

# In no case does our worst event run for much less than stock's.
as_fair_as_stock() {
	awk '$2 ~ /^event/ && (!((FILENAME, $1) in worst) || $3 < worst[FILENAME, $1]) {
		worst[FILENAME, $1] = $3
		seeds[$1]
	}
	END {
		for (seed in seeds) {
			ours = worst[ARGV[2], seed]
			stock = worst[ARGV[1], seed]
			printf "# seed %d: the worst event ran %.1f%%, and on stock %.1f%%\n", seed, ours, stock
			failed += stock == "" || ours < 0.8 * stock
			nr++
		}
		exit failed || !nr
	}' "$scratch"/{stock,patched}
}

for guest in powerpc:101 arm64:201; do
	use_arch "${guest%:*}"
	seeds=$(seq -s ' ' "${guest#*:}" $((${guest#*:} + 29)))
	shares stock || true
	check "$arch: fair shares and right scaled counts, from seeds $seeds" shares patched
	check "$arch: those shares are as fair as stock's" as_fair_as_stock
done

check "a tree that is not read folds the cgroups past its limit" \
	boot -c 1 -t 1800 '/selftests/perf_cgroup/tree_bench unread'
