#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What a PowerPC thread pays to read its own counter, and what others pay for that.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=harness/lib/libperf.sh
. "$top/harness/lib/libperf.sh"

use_arch powerpc
link_with_libperf "$scratch/bench" -I"$tree/samples/pmu_user_read" "$top/harness/bench/self-read.c"
for kernel in stock patched; do
	boot -k "$kernel" -c 1 -f "$scratch/bench=/bin/bench" bench >"$scratch/$kernel"
done

echo 'Reading your own counter: emulated POWER9, one nanosecond an instruction.'
echo 'Emulation leaves out cache misses and the real price of PMU register access.'
awk '
	function row(name, label, remark, met) {
		if (!(stock[name] > 0 && series[name] > 0))
			met = 0
		printf "%-34s %8.0f %8.0f  %s%s\n", label, stock[name], series[name], remark,
			met ? "" : "  MISSED"
		missed += !met
	}
	# Against the cheaper of the two system calls
	function reads(name, call, label, target,  times) {
		times = (stock[call] < series[call] ? stock[call] : series[call]) / series[name]
		row(name, label, sprintf("%.1f times cheaper%s", times,
			target ? " (target " target ")" : ""), times >= target)
	}
	function switches(name, label, limit,  percent) {
		percent = 100 * (series[name] / stock[name] - 1)
		row(name, label, sprintf("%+.2f%%%s", percent, limit ? " (limit " limit "%)" : ""),
			!limit || percent <= limit)
	}
	FILENAME == ARGV[1] { stock[$1] = $2; next }
	{ series[$1] = $2 }
	END {
		printf "%-34s %8s %8s\n", "ns", "stock", "series"
		row("read", "read()", "", 1)
		reads("loop", "read", "documented loop", 30)
		reads("libperf", "read", "perf_evsel__read()", 10)
		row("read-times", "read() with times", "", 1)
		reads("loop-times", "read-times", "loop with current times", 0)
		reads("libperf-times", "read-times", "perf_evsel__read() with times", 10)
		switches("switch", "switch, no events", 1)
		switches("switch-counted", "switch, two events, not mapped", 1)
		switches("switch-mapped", "switch, two events, mapped", 0)
		exit missed > 0
	}' "$scratch/stock" "$scratch/patched"
