#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The guest's side of the perf cgtop benchmark. Prints lines of NAME VALUE.
set -e

# shellcheck source=harness/cgtop/node.sh
. /cgtop/node.sh

t=/sys/fs/cgroup/t
# shellcheck disable=SC3045 # busybox has it
ulimit -n 100000

# grow COUNT: make /t a tree of that many cgroups below it, a hundred to a branch.
grow() {
	seq 0 $(($1 - 1)) | awk -v t=$t '
		{ print t "/p" int($1 / 100) ($1 % 100 ? "/c" $1 : "") }' | xargs mkdir -p
}

# cost NAME COMMAND...: the milliseconds of CPU time that an interval of COMMAND takes.
# COMMAND runs for two intervals and for twelve; set-up and exit cancel out.
cost() {
	name=$1
	shift
	for count in 2 12; do
		perf stat -x, -e task-clock -o /tmp/time.$count -- "$@" $count >/dev/null 2>&1
	done
	awk -F, -v name="$name" '/task-clock/ { ms[n++] = $1 }
		END { print name, (ms[1] - ms[0]) / 10 }' /tmp/time.2 /tmp/time.12
}

# The instructions of one job, as perf cgtop and perf stat see it in turn.
agreement() {
	job="echo 0 >$t/p0/c1/cgroup.procs; head -c 4000000 /dev/zero | md5sum >/dev/null"
	perf cgtop --json -I 500 -n 2 /t/p0/c1 >/tmp/out &
	usleep 200000
	sh -c "$job"
	wait $!
	sed 's/.*"instructions": //' /tmp/out | awk '{ n += $1 } END { print "cgtop_count", n }'
	perf stat -a -x, -e instructions -G t/p0/c1 -- sh -c "$job" 2>&1 |
		awk -F, '{ print "stat_count", $1 }'
}

footprint() {
	echo "$1_descriptors $(find "/proc/$2/fd" -type l | wc -l)"
	echo "$1_kib $(awk '/^RssAnon/ { print $2 }' "/proc/$2/status")"
}

case $1 in
stat)
	prime-cgroup2
	grow 1000
	cost stat perf stat -a -e cpu-clock,cycles,instructions --for-each-cgroup '^t' \
		-I 1000 --interval-count
	;;
fallback)
	prime-cgroup2
	grow 1000
	cost fallback perf cgtop /t -n
	agreement
	;;
refresh)
	for size in 1000 10000; do
		grow $size
		cost table_$size perf cgtop /t -n
		cost json_$size perf cgtop --json /t -n
		cost prometheus_$size perf cgtop --prometheus /tmp/totals /t -n
	done
	;;
node)
	mkfifo /tmp/silence
	for size in 1000 10000; do
		lay_out_node $((size / 2 - 1))
		# A tenth of the cgroups run in each interval: these containers and their pods.
		for i in $(seq 10 10 $((size / 2))); do
			[ ! -e "/tmp/busy$i" ] || continue
			: >"/tmp/busy$i"
			in_container $((i - 1)) sh -c 'while :; do read -t 0.7; done' <>/tmp/silence &
		done
		set -- perf cgtop --why kubepods.slice
		cost node_table_$size "$@" --flat -n
		cost node_json_$size "$@" --json -n
		cost node_prometheus_$size "$@" --prometheus /tmp/totals -n
	done
	;;
churn)
	mkdir $t
	mkfifo /tmp/out
	grep -c '"removed"' </tmp/out >/tmp/seen &
	perf cgtop --json --why --prometheus /tmp/totals --scrape-interval 1 -I 500 /t >/tmp/out &
	for round in $(seq 200); do
		seq 500 | sed "s|^|$t/r$round-|" >/tmp/names
		xargs mkdir </tmp/names
		# This shell is the job of each.
		while read -r name; do echo 0 >"$name/cgroup.procs"; done </tmp/names
		echo 0 >/sys/fs/cgroup/cgroup.procs
		usleep $((round % 2 * 600000))
		xargs rmdir </tmp/names
		usleep 1100000
		[ "$round" != 20 ] || footprint early $!
	done
	footprint late $!
	kill $!
	wait
	echo "seen $(cat /tmp/seen)"
	;;
esac
