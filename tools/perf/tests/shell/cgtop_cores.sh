#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# perf cgtop adds up every kind of core
# shellcheck disable=SC2317 # check calls the cases

# shellcheck source=tools/perf/tests/shell/lib/cgtop.sh
. "$(dirname "$0")/lib/cgtop.sh"

devices=/sys/bus/event_source/devices

# adds_up NAME EVENTS: NAME is among EVENTS, and counts cache misses. A job runs on each
# kind of core, and perf stat watches it with an event for each CPU.
adds_up() {
	[ -e "$devices/cpu_atom" ] || skip 'needs two kinds of core'
	mkdir "$t/job"
	start "$p" 100 -e "$2"
	# shellcheck disable=SC2016 # for the inner shell
	perf stat -a -A -x, -o "$tmp/stat" -e cache-misses,instructions --for-each-cgroup "$p" -- \
		sh -c 'for cpus in "$2"/cpu_*/cpus; do
			taskset -c "$(cat "$cpus")" sh -c "echo 0 >$1/job/cgroup.procs
				head -c 2000000 /dev/zero | md5sum"
		done' - "$t" "$devices"
	stop
	for pmu in cpu_core cpu_atom; do
		between 1 "$(stat_total "$pmu/cache-misses")" 1e18
	done
	for cgroup in "$p" "$p/job"; do
		near "$(total "$cgroup" "$1")" "$(stat_total cache-misses)" 2
		near "$(total "$cgroup" instructions)" "$(stat_total instructions)" 2
	done
	lacks scaled
	lacks partial
}

stat_total() { grep "$1" "$tmp/stat" | awk -F, '{ sum += $2 } END { printf "%.0f", sum }'; }

check 'an event counts on both kinds of core' adds_up cache-misses cache-misses
check 'so does a member of a group' adds_up cache-misses '{branches,cache-misses}'
check 'and one that cannot be shared' adds_up cache-misses:D cache-misses:D
check 'an event that is named twice counts once' adds_up cache-misses cache-misses,cache-misses
exit $result
