#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# samples/perf_cgroup tells a busy cgroup from an empty one.

root=$(awk '$3 == "cgroup2" { print $2; exit }' /proc/mounts)
busy="$root/sample test busy"
empty="$root/sample test empty"

if [ -z "$root" ] || ! mkdir "$busy" "$empty" || [ ! -e "$busy/perf_event.perf" ]; then
	rmdir "$busy" "$empty" 2>/dev/null
	echo "1..0 # SKIP needs root, and perf_event.perf on a cgroup2 mount"
	exit 4
fi

sh -c 'echo $$ >"$1/cgroup.procs"; while :; do sleep 0.1; done' - "$busy" &
counts=$(./cgroup_monitor 2 "$busy" "$empty" | awk '{ print $(NF - 2), $NF }' | xargs)
refusal=$(./cgroup_monitor 1 /proc 2>&1)
refused=$?
echo 1 >"$busy/cgroup.kill"
wait
until rmdir "$busy" 2>/dev/null; do sleep 0.1; done
rmdir "$empty"

echo 1..2
echo "# $counts; $refusal"
status=0
echo "$counts" |
	awk '{ exit !($1 > 0 && $2 > 0 && $5 > $1 && $6 > $2 && $3 + $4 + $7 + $8 == 0) }' ||
	{ printf 'not '; status=1; }
echo "ok 1 counts grow in the busy cgroup only"
[ "$refused $refusal" = "1 cgroup_monitor: /proc is not a cgroup" ] || { printf 'not '; status=1; }
echo "ok 2 a directory that is no cgroup is refused"
exit $status
