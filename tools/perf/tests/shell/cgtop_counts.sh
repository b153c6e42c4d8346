#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# perf cgtop's counts, its tree and its refusals (exclusive)
# shellcheck disable=SC2086,SC2317 # our paths are plain words; check calls the tests

# The cases name it often. If it exists already, they are skipped.
p=/t
# shellcheck source=tools/perf/tests/shell/lib/cgtop.sh
. "$(dirname "$0")/lib/cgtop.sh"

if ! has_pmu || [ "$(nproc)" -lt 2 ]; then
	echo "ok - cgtop # SKIP needs a hardware PMU and two CPUs"
	exit 2
fi

need_power9() { grep -q POWER9 /proc/cpuinfo || skip "needs POWER9's events"; }

agrees_with_stat() {
	mkdir -p $t/a/x $t/a/y $t/b
	start /t 20 -e '{page-faults,minor-faults}' --prometheus $tmp/totals
	mkfifo $tmp/go $tmp/done
	perf stat -a -x, -o $tmp/stat -e cpu-clock,cycles,instructions,page-faults,minor-faults \
		--for-each-cgroup t,t/a,t/a/x,t/a/y,t/b -- sh -c "echo >$tmp/go; cat $tmp/done" &
	cat $tmp/go
	work a/x 2000000
	work a/y
	work b
	echo >$tmp/done
	wait $!
	tick 2
	stop
	same "$(grep -c ,t $tmp/stat)" 25
	grep ,t $tmp/stat | while IFS=, read -r count unit event cgroup _; do
		[ "$unit" != msec ] || count=${count}e6
		near "$(total "/$cgroup" "$event")" "$count" 1
	done
	has "{cgroup=\"/t/a\",event=\"cycles\"} $(total /t/a cycles)" $tmp/totals
	near "$(sed -n 's|^perf_cgroup_cpu_seconds_total{cgroup="/t"} ||p' $tmp/totals)" \
		"$(total /t cpu-clock)e-9" 0.001
	lacks scaled
}

one_descriptor_each() {
	need_trees
	[ ! -e /sys/bus/event_source/devices/cpu_atom ] || skip 'needs one kind of core'
	mkdir $t/a $t/b $t/c
	start /t 20
	same "$(find "/proc/$cgtop/fd" -type l -exec readlink {} \; | grep -c perf_event)" 3
}

# A pinned event cannot be shared, so it takes the path that a stock kernel needs.
falls_back() {
	need_trees
	[ ! -e /sys/bus/event_source/devices/cpu_atom ] || skip 'needs one kind of core'
	mkdir -p $t/a/x
	start /t 20 -e page-faults,page-faults:D,'{minor-faults:u,faults:u}:D'
	same "$(find "/proc/$cgtop/fd" -type l -exec readlink {} \; | grep -c perf_event)" \
		$((4 + 9 * $(nproc)))
	(inside a/x taskset 1 true)
	(inside a/x taskset 2 true)
	tick 2
	near "$(total /t page-faults:D)" "$(total /t/a/x page-faults)" 0
	near "$(total /t faults:u)" "$(total /t/a minor-faults:u)" 0
}

follows_hotplug() {
	need_whole_machine
	online=/sys/devices/system/cpu/cpu1/online
	trap 'echo 1 >$online' EXIT
	mkdir $t/a
	start /t 20 -e page-faults,page-faults:D
	echo 0 >$online
	tick 2
	echo 1 >$online
	tick 2
	(inside a taskset 2 true)
	tick 2
	near "$(total /t/a page-faults:D)" "$(total /t/a page-faults)" 0
}

follows_cgroups() {
	start /t 50
	before=$(descriptors)
	mkdir -p $t/new/leaf
	tick
	same "$(values /t/new/leaf cycles | head -n 1)" 0
	tick
	same "$(last /t/new/leaf cycles)" 0
	work new/leaf
	remove $t/new
	tick 3
	near "$(total /t/new/leaf instructions)" "$(total /t instructions)" 0.1
	same "$(values /t/new/leaf removed | grep -c true) $(last /t/new/leaf removed)" '1 true'
	same "$(descriptors)" "$before"
}

follows_replacement() {
	mkdir $t/a
	start /t 50
	kill -STOP "$cgtop"
	work a
	rmdir $t/a
	mkdir $t/a
	kill -CONT "$cgtop"
	tick 2
	work a
	tick 2
	stop
	near "$(total /t/a instructions)" "$(total /t instructions)" 0.1
	same "$(rows /t/a | wc -l)" "$(intervals)"
}

waits_for_top() {
	start /t 20
	rmdir $t
	sleep 0.1
	has '/t was removed' $err
	mkdir $t
	tick 2
	work .
	tick 2
	[ "$(total /t instructions)" -gt 1000000 ]
}

scans_within_long_interval() {
	perf cgtop --json -I 5000 -n 1 /t >$out &
	sleep 0.2
	mkdir $t/late
	sleep 2
	work late
	wait $!
	near "$(total /t/late instructions)" "$(total /t instructions)" 0.1
}

# Both raw events need the first counter. One is cycles, the other instructions.
marks_scaled() {
	need_power9
	spin a 1
	perf cgtop --json -I 200 -n 1 -e r1001e,r10002 --prometheus $tmp/totals /t >$out
	same "$(last /t/a scaled | grep -c '"r1001e", "r10002"')" 1
	near "$(last /t/a r1001e)" "$(last /t/a cycles)" 20
	has 'perf_cgroup_scaled{cgroup="/t/a",event="r1001e"} 1' $tmp/totals
	perf cgtop -I 100 -n 1 -e r1001e,r10002 /t >$out
	grep -E '[0-9]\* +[0-9]+\* +/t/a$' $out
	has '* scaled'
}

marks_unavailable() {
	need_power9
	spin a 1
	set -- -I 50 -n 1 -e r1001e:D,r10002,software/config=99,name=odd/ /t/a
	perf cgtop --json --prometheus $tmp/totals "$@" >$out 2>$err
	same "$(last /t/a r10002) $(last /t/a odd)" 'null null'
	has "'odd' is not supported" $err
	lacks 'events_total{cgroup="/t/a",event="r10002"}' $tmp/totals
	has 'perf_cgroup_partial{cgroup="/t/a",event="r10002"} 1' $tmp/totals
	perf cgtop "$@" >$out
	grep -E '[0-9] +- +- +/t/a$' $out
}

order() { perf cgtop -I 30 -n 1 "$@" /t | awk '/^ *[0-9]/ { print $NF }' | xargs; }

prints_tables() {
	mkdir -p $t/a $t/b/idle $t/c
	spin b/spin 1
	perf cgtop -I 100 -n 2 /t >$out
	same "$(grep -cE '^ +CPU% +CPU-MS +cycles +instructions +IPC +CGROUP$' $out)" 2
	lacks "$(printf '\033')"
	same "$(grep -c ' /t/b/spin$' $out)" 2
	grep ' /t/b/spin$' $out | while read -r percent ms cycles instructions ipc _; do
		near "$percent" 100 5
		near "$ms" 100 20
		near "$ipc" "$(echo "$instructions $cycles" | awk '{ print $1 / $2 }')" 2
	done
	same "$(order)" '/t /t/b /t/b/spin /t/b/idle /t/a /t/c'
	same "$(order --sort name)" '/t /t/a /t/b /t/b/idle /t/b/spin /t/c'
	same "$(order --sort name --reverse)" '/t /t/c /t/b /t/b/spin /t/b/idle /t/a'
	same "$(order -s instr -r)" '/t /t/a /t/c /t/b /t/b/idle /t/b/spin'
	same "$(order --depth 1)" '/t /t/b /t/a /t/c'
	same "$(order --depth 0)" /t
}

# Idle time comes in hundredths of a second, which is much of such an interval.
root_is_not_below_child() {
	spawn a sh -c 'while :; do head -c 100000 /dev/zero | md5sum >/dev/null; sleep 0.003; done'
	perf cgtop -I 25 -n 60 -d 1 >$out
	same "$(awk '$NF == "/" { root = $2 } $NF == "/t" { n += root >= $2 }
		     END { print n }' $out)" 60
}

# Per-CPU events are read one cgroup after another, while the job runs on.
parent_is_not_below_child() {
	for i in $(seq 30); do mkdir "$t/$i"; done
	spin z 1
	taskset 1 perf cgtop --json -I 20 -n 30 -e instructions:D /t >$out
	values /t instructions:D >$tmp/parent
	same "$(values /t/z instructions:D | paste $tmp/parent - | awk '$1 >= $2' | wc -l)" 30
	near "$(total /t instructions:D)" "$(total /t instructions)" 1
}

computes_metrics() {
	need_power9
	work a
	spin a/x 1
	perf cgtop --json -I 100 -n 1 -M cpi -M ipc --prometheus $tmp/totals /t >$out
	near "$(last /t/a/x metrics cpi)" \
		"$(awk "BEGIN { print $(last /t/a/x cycles) / $(last /t/a/x instructions) }")" 2
	near "$(last /t/a metrics ipc)" "$(last /t/a ipc)" 2
	has "perf_cgroup_metric{cgroup=\"/t/a\",metric=\"cpi\"} $(last /t/a metrics cpi)" \
		$tmp/totals
	lacks PM_CYC
	lacks PM_CYC $tmp/totals
	perf cgtop -I 100 -n 1 -M cpi --flat --sort cpi /t >$out
	same "$(awk '/^ *[0-9]/ { print $2 == "-" ? "none" : "some", $NF }' $out | xargs)" \
		'some /t/a/x none /t/a none /t'
	# A group, of which the emulator counts few events.
	perf cgtop --json -I 100 -n 1 -M general /t/a/x >$out
	has '"cpi": '
	has '"ipc": '
}

# perf's metric code says a line of its own.
unknown_metric() {
	! perf cgtop -n 1 -M cpi,nope 2>$err || fail 'it succeeded'
	has "unknown metric in 'cpi,nope'; see 'perf list" $err
}

unprivileged() {
	need_nobody
	with_paranoia 2
	refuses 'run as root or with CAP_PERFMON' as_nobody perf cgtop -n 1
}

paranoid() {
	need_nobody
	with_paranoia 3
	refuses 'paranoid is 3, so CAP_PERFMON is not enough' as_nobody perf cgtop -n 1
}

root_leaves_out_idle() {
	need_whole_machine
	spin a 1
	near "$(perf cgtop -I 300 -n 1 -d 0 | awk '$NF == "/" { print $1 }')" 100 15
}

takes_any_spelling() {
	mkdir "$t/a b"
	cd $t
	for name in '/t/a b' 't/a b/' "$t/a b" 'a b' './a b' '//t/../t/a b'; do
		perf cgtop --json -I 1 -n 1 "$name" >$out
		same "$(rows '/t/a b' | wc -l)" 1
	done
}

replaces_textfile() {
	mkdir $tmp/text
	cd $tmp/text
	echo old >'a b.prom'
	chmod 640 'a b.prom'
	ln -s 'a b.prom' link
	exec 3<./link
	same "$(perf cgtop -I 1 -n 2 --prometheus link /t)" ''
	same "$(cat <&3) $(stat -c %a 'a b.prom') $(find . | wc -l)" 'old 640 3'
	has perf_cgroup_cpu_seconds_total 'a b.prom'
}

keeps_textfile_on_full_disk() {
	mkdir $tmp/full
	mount -t tmpfs -o size=4k none $tmp/full
	trap 'umount $tmp/full' EXIT
	echo old >$tmp/full/a.prom
	refuses 'No space left' perf cgtop -I 1 -n 1 --prometheus $tmp/full/a.prom /t
	same "$(cat $tmp/full/a.prom) $(find $tmp/full | wc -l)" 'old 2'
}

ends_with_its_reader() {
	timeout 5 sh -c 'perf cgtop -I 1 /t | head -n 1' 2>$err
	same "$(cat $err)" ''
}

ends_on_a_full_pipe() {
	mkfifo $tmp/pipe
	exec 3<>$tmp/pipe
	perf cgtop -I 1 /t >$tmp/pipe &
	cgtop=$!
	until grep -q pipe_write /proc/$cgtop/wchan; do sleep 0.1; done
	stop
}

with_few_descriptors() {
	for i in $(seq 20); do mkdir "$t/$i"; done
	sh -c "ulimit $1 40; perf cgtop -I 1 -n 1 -e page-faults:D /t"
}

without_resctrl() {
	! grep -qw resctrl /proc/filesystems || skip 'this machine has resctrl'
	refuses 'leave out --resctrl' perf cgtop -n 1 --resctrl
}

# controller_has COLUMN VALUE: in /proc/cgroups.
controller_has() { [ "$(grep ^perf_event /proc/cgroups | cut -f "$1")" = "$2" ]; }

# A hierarchy that still has dying cgroups would outlive its mount, and keep the controller.
leave_cgroup_v1() {
	kill $cgtop
	wait
	find $t -depth -type d -exec rmdir {} +
	await controller_has 3 1
	umount $tmp/v1
	await controller_has 2 0
}

on_cgroup_v1() {
	need_whole_machine
	rmdir $t
	mkdir $tmp/v1
	until mount -t cgroup -o perf_event none $tmp/v1; do sleep 1; done
	t=$tmp/v1/t
	trap leave_cgroup_v1 EXIT
	mkdir -p $t/a
	start /t 20
	mv $t/a $t/b
	tick 2
	work b
	tick 2
	same "$(last /t/a removed)" true
	near "$(total /t/b instructions)" "$(total /t instructions)" 0.1
}

check 'counts agree with perf stat within 1%' agrees_with_stat
check 'an event takes one descriptor for the tree' one_descriptor_each
check 'per-CPU events count what cannot be shared' falls_back
check 'per-CPU events follow CPU hotplug' follows_hotplug
check 'a new cgroup appears in one interval, and a removed one keeps its last counts' \
	follows_cgroups
check 'a cgroup made again under its name is counted' follows_replacement
check 'the top cgroup can go and return' waits_for_top
check 'a long interval counts a new cgroup' scans_within_long_interval
check 'a multiplexed count is scaled and marked' marks_scaled
check 'an unavailable count is not 0' marks_unavailable
check 'tables are plain, sorted and limited in depth' prints_tables
check "the root's CPU% leaves out idle time" root_leaves_out_idle
check "the root's CPU time is never below a child's" root_is_not_below_child
check "nor is any parent's count" parent_is_not_below_child
check "-M computes perf's metrics" computes_metrics
check 'any spelling of a cgroup works' takes_any_spelling
check 'the textfile is replaced whole' replaces_textfile
check 'a full disk leaves the textfile as it was' keeps_textfile_on_full_disk
check 'it ends when its reader does' ends_with_its_reader
check 'a signal ends it on a full pipe' ends_on_a_full_pipe
check 'it raises the soft limit on descriptors' with_few_descriptors -Sn
check 'refusal: too few descriptors' refuses "raise it with 'ulimit -n'" with_few_descriptors -n
check 'refusal: no permission' unprivileged
check 'refusal: a paranoia that CAP_PERFMON does not pass' paranoid
check 'refusal: an unknown metric' unknown_metric
check 'refusal: no such cgroup' refuses "no such cgroup 'nope'; name a" perf cgtop -n 1 nope
check 'refusal: a path out of the hierarchy' refuses 'no such cgroup' perf cgtop -n 1 ../../kernel
check 'refusal: an unknown event' refuses "'cycles,nope'; see 'perf list'" perf cgtop -e cycles,nope
check 'refusal: a tool event' refuses 'cannot be counted' perf cgtop -n 1 -e duration_time
check 'refusal: an unknown column' refuses "no column 'nope'" perf cgtop -n 1 -s nope
check 'refusal: an interval of 0' refuses 'at least 1 ms' perf cgtop -n 1 -I 0
check 'refusal: an event named as a JSON key' \
	refuses "has a key 'time'" perf cgtop -n 1 --json -e page-faults/name=time/
check 'refusal: a textfile in no directory' refuses 'No such file' perf cgtop --prometheus /no/file
check 'refusal: a textfile that is a device' \
	refuses 'not a regular file' perf cgtop -n 1 --prometheus /dev/null
check 'refusal: resctrl is absent' without_resctrl
# This takes the controller away from cgroup2, so it is the last.
check 'it follows a rename on cgroup v1' on_cgroup_v1
exit $result
