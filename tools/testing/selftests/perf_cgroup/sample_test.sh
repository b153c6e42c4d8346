#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# samples/perf_cgroup tells a busy cgroup from an empty one.

# shellcheck source=/dev/null
. "$(dirname "$0")/../kselftest/ktap_helpers.sh"

root=$(awk '$3 == "cgroup2" { print $2; exit }' /proc/mounts)
busy="$root/sample test busy"
empty="$root/sample test empty"

if [ -z "$root" ] || ! mkdir "$busy" "$empty" || [ ! -e "$busy/perf_event.perf" ]; then
	rmdir "$busy" "$empty" 2>/dev/null
	ktap_skip_all "needs root, and perf_event.perf on a cgroup2 mount"
	exit "$KSFT_SKIP"
fi

sh -c 'echo $$ >"$1/cgroup.procs"; while :; do sleep 0.1; done' - "$busy" &
counts=$(./cgroup_monitor 2 "$busy" "$empty" | awk '{ print $(NF - 2), $NF }' | xargs)
refusal=$(./cgroup_monitor 1 /proc 2>&1)
refused=$?
echo 1 >"$busy/cgroup.kill"
wait
until rmdir "$busy" 2>/dev/null; do sleep 0.1; done
rmdir "$empty"

only_busy_grows() {
	echo "$counts" |
		awk '{ exit !($1 > 0 && $2 > 0 && $5 > $1 && $6 > $2 && $3 + $4 + $7 + $8 == 0) }'
}

is_refused() { [ "$refused $refusal" = "1 cgroup_monitor: /proc is not a cgroup" ]; }

ktap_set_plan 2
ktap_print_msg "$counts; $refusal"
ktap_test_result "counts grow in the busy cgroup only" only_busy_grows
ktap_test_result "a directory that is no cgroup is refused" is_refused
ktap_finished
