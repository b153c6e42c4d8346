#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# perf cgtop --resctrl (exclusive)
#
# Most cases need known figures, and so a simulated RDT with seven free monitoring IDs
# and a cache for each CPU. There a running task holds 1 MiB of its CPU's cache, and
# moves a byte a nanosecond.
# shellcheck disable=SC2086,SC2317 # our paths are plain words; check calls the tests

# The cases name it often. If it exists already, they are skipped.
p=/t
# shellcheck source=tools/perf/tests/shell/lib/cgtop.sh
. "$(dirname "$0")/lib/cgtop.sh"

r=/sys/fs/resctrl
sim=/sys/module/rdt_sim/parameters
mib=1048576

if ! grep -qw resctrl /proc/filesystems || grep -qw resctrl /proc/mounts ||
	[ ! -e /proc/self/cpu_resctrl_groups ] || [ "$(nproc)" -lt 2 ]; then
	echo "ok - cgtop # SKIP needs two CPUs, and a resctrl that nobody has mounted"
	exit 2
fi

# Leave the second CPU to the workloads.
taskset -p 1 $$ >/dev/null

# check_mounted DESCRIPTION COMMAND...: a test with a fresh resctrl.
check_mounted() {
	mount -t resctrl none $r
	check "$@"
	until umount $r 2>/dev/null; do sleep 0.001; done
	# The kernel frees an ID once its cache has drained.
	sleep 3
}

check_simulated() {
	if [ "$(cat $sim/rmids 2>/dev/null)" = 8 ]; then
		check_mounted "$@"
	else
		check "$1" skip 'needs the simulated RDT'
	fi
}

monitor() { start /t 200 --resctrl "$@"; }

# The interval that the signal cut short is left out.
stop_whole() {
	stop
	sed -i "/\"time\": $(last /t time),/d" $out
}

# How many more groups can another program make?
free_ids() {
	for i in 1 2 3 4 5 6 7; do mkdir $r/mon_groups/probe$i 2>/dev/null || break; done
	find $r/mon_groups -name 'probe?' | wc -l
	rmdir $r/mon_groups/probe?
}

groups() { find $r -type d -name 'perf-cgtop.*' | sort; }
where() { xargs <"/proc/$1/cpu_resctrl_groups"; }
ours() { where "$1" | grep "^res:$2 mon:perf-cgtop\.$cgtop\." || fail "$1 is in $(where "$1")"; }

has_no_pmu() {
	! has_pmu || skip 'this machine has a PMU'
	spawn a sh -c 'while :; do sleep 0.02; done'
	start /t 100
	tick
	same "$(cat $err)" 'perf cgtop: no hardware PMU: showing software events'
	[ "$(last /t/a context-switches)" -gt 0 ]
	same "$(last /t/a cycles) $(last /t/a ipc)" 'none none'
	stop
	perf cgtop --json -I 1 -n 1 -e cycles /t >$out
	same "$(last /t cycles)" null
}

sums_by_domain() {
	spin p/b 1
	spawn p/a taskset -c 0 sh -c 'while :; do sleep 0.1; done'
	spawn c taskset -c 0 sh -c 'while :; do sleep 0.1; done'
	mkdir $t/empty
	monitor --prometheus $tmp/totals
	tick 3
	stop
	same "$(last /t/p/b llc_occupancy 0) $(last /t/p/b llc_occupancy 1)" "0 $mib"
	same "$(last /t/p/a llc_occupancy 0)" $mib
	same "$(last /t/empty llc_occupancy 0) $(last /t/empty mbm_total_bytes 0)" '0 0'
	near "$(total /t/p/b mbm_total_bytes 1)" "$(total /t/p/b cpu-clock)" 10
	near "$(total /t/p/b mbm_local_bytes 1)" "$(($(total /t/p/b cpu-clock) / 2))" 10
	same "$(last /t/p llc_occupancy 0) $(last /t llc_occupancy 0)" "$mib $((2 * mib))"
	same "$(total /t mbm_total_bytes 1)" "$(total /t/p/b mbm_total_bytes 1)"
	near "$(total /t mbm_total_bytes 0)" \
		$(($(total /t/p/a mbm_total_bytes 0) + $(total /t/c mbm_total_bytes 0))) 0
	lacks partial
	has "traffic_bytes_total{cgroup=\"/t\",domain=\"1\"} $(total /t mbm_total_bytes 1)" \
		$tmp/totals
	has "occupancy_bytes{cgroup=\"/t/p/b\",domain=\"1\"} $mib" $tmp/totals
}

prints_columns() {
	spin a 1
	perf cgtop --resctrl -I 500 -n 1 -s llc /t >$out
	grep -E ' LLC +MEM/s +LOCAL/s +LLC0 +LLC1 +MEM0/s +MEM1/s +LOCAL0/s +LOCAL1/s +CGROUP' $out
	same "$(awk '$NF == "/t/a" { print $5, $8, $9 }' $out)" "$mib 0 $mib"
	near "$(awk '$NF == "/t/a" { print $6 }' $out)" 1e9 10
}

follows_threads() {
	mkdir $t/b
	monitor
	spawn a perf bench futex hash -s -t 2 -r 1000 >/dev/null
	# It will have left the cgroups that are emptied after a case.
	trap 'kill -9 $cgtop $pid' EXIT
	until [ "$(wc -l <$t/a/cgroup.threads)" = 3 ]; do sleep 0.01; done
	tick 2
	first=$(groups)
	same "$(sort "$first/tasks")" "$(sort $t/a/cgroup.threads)"
	same "$(values /t/a llc_occupancy 1 | grep -c null)" 1
	echo "$pid" >$t/b/cgroup.procs
	tick 2
	same "$(cat "$first/tasks")" ''
	same "$(sort "$(groups | grep -vx "$first")/tasks")" "$(sort $t/b/cgroup.threads)"
	echo "$pid" >/sys/fs/cgroup/cgroup.procs
	tick 2
	same "$(cat $r/mon_groups/*/tasks)" ''
	rmdir $t/a $t/b
	tick 2
	same "$(groups)" ''
}

starts_afresh() {
	spin a 1
	monitor
	old=$(groups)
	kill -STOP "$cgtop"
	remove $t/a
	spawn a taskset -c 0 sleep 1000
	kill -CONT "$cgtop"
	tick 3
	[ ! -d "$old" ]
	ours "$pid" /
	same "$(last /t/a mbm_total_bytes 1)" 0
}

folds_deep_cgroups() {
	spawn a/x sleep 1000
	spin a/y/z 1
	monitor --depth 1
	same "$(groups | wc -l) $(last /t/a llc_occupancy 1)" "1 $mib"
}

keeps_allocation() {
	mkdir "$r/gold class" $r/silver
	spawn a sleep 1000
	plain=$pid
	spin a 1
	echo "$pid" >"$r/gold class/tasks"
	monitor
	ours "$plain" /
	ours "$pid" 'gold class'
	same "$(last /t/a llc_occupancy 1)" $mib
	echo "$pid" >$r/silver/tasks
	tick 2
	ours "$pid" silver
	rmdir "$r/gold class"
	echo "$pid" >/sys/fs/cgroup/cgroup.procs
	tick 2
	same "$(where "$pid")" 'res:silver mon:'
	echo "$pid" >$t/a/cgroup.procs
	tick 2
	ours "$pid" silver
	stop
	same "$(where "$pid")" 'res:silver mon:'
}

# spares_others GROUP FILE: another group has the task, or its CPU.
spares_others() {
	spawn mine taskset -c 0 sleep 1000
	spin theirs 1
	mkdir "$r/$1"
	if [ "$2" = tasks ]; then echo "$pid"; else echo 1; fi >"$r/$1/$2"
	before=$(where "$pid")
	monitor
	tick
	same "$(where "$pid")" "$before"
	same "$(grep -c '/t/theirs is not covered: someone else monitors' $err)" 1
	same "$(last /t/theirs llc_occupancy 1) $(last /t/mine partial)" 'null none'
	last /t partial | grep llc_occupancy
	near "$(cat "$r/$1/mon_data/mon_L3_01/llc_occupancy")" $mib 0
	rmdir "${r:?}/$1"
	tick 3
	same "$(last /t/theirs llc_occupancy 1) $(last /t partial)" "$mib none"
}

gives_back_a_cpu() {
	spin a 1
	monitor
	ours "$pid" /
	mkdir $r/gold
	echo 1 >$r/gold/cpus_list
	tick 2
	same "$(where "$pid")" 'res:/ mon:'
}

keeps_a_reserve() {
	for i in 1 2 3 4 5 6 7; do spawn "$i" sleep 1000; done
	monitor
	same "$(groups | wc -l) $(grep -c 'not covered: resctrl is out' $err)" '5 2'
	has "2 of resctrl's 8 monitoring IDs are kept free" $err
	# Once a runtime has taken some, as many are freed again.
	mkdir $r/mon_groups/runtime $r/gold
	tick 15
	same "$(groups | wc -l) $(free_ids)" '3 2'
}

covers_the_busiest() {
	for i in 1 2 3 4 5 6; do spawn "$i" sleep 1000; done
	monitor
	spin late 1
	tick 15
	ours "$pid" /
	same "$(groups | wc -l) $(last /t/late llc_occupancy 1)" "5 $mib"
	same "$(for i in 1 2 3 4 5 6; do last /t/$i uncovered; done | grep -c 'out of')" 2
	before=$(groups)
	tick 12
	same "$(groups)" "$before"
}

# The simulator has neither, so they are mounted over its own files.
takes_newer_kernels() {
	spin a 1
	mount -t tmpfs none $r/mon_data
	trap 'umount $r/mon_data $r/mon_groups/*/mon_data/*01/mbm_total_bytes' EXIT
	mkdir $r/mon_data/mon_PERF_PKG_00
	refuses 'cannot monitor caches' perf cgtop -n 1 --resctrl /t
	for domain in 00 01; do
		mkdir $r/mon_data/mon_L3_$domain
		touch $r/mon_data/mon_L3_$domain/llc_occupancy \
			$r/mon_data/mon_L3_$domain/mbm_total_bytes
	done
	monitor
	echo Unassigned >$tmp/reading
	mount --bind $tmp/reading "$(groups)/mon_data/mon_L3_01/mbm_total_bytes"
	tick 3
	same "$(last /t/a mbm_total_bytes 1) $(last /t/a llc_occupancy 1)" "null $mib"
	has 'assigned no bandwidth counter' $err
	lacks 'has come online' $err
}

runs_out_of_ids() {
	for i in 1 2 3 4 5 6 7; do spawn "p/$i" sleep 1000; done
	mover=$pid
	# It is asleep by the time that it moves, as to start is to be busy.
	sleep 1000 &
	pid=$!
	monitor --keep-ids 0 --prometheus $tmp/totals
	before=$(groups)
	mkdir -p $t/q/late
	echo $pid >$t/q/late/cgroup.procs
	tick 4
	same "$(groups)" "$before"
	has '/t/q/late is not covered: resctrl is out of monitoring IDs' $err
	same "$(last /t/q/late llc_occupancy 0) $(last /t/p partial)" 'null none'
	same "$(last /t partial)" '["llc_occupancy", "mbm_total_bytes", "mbm_local_bytes"]'
	has 'perf_cgroup_partial{cgroup="/t",event="llc_occupancy",domain="0"} 1' $tmp/totals
	lacks 'occupancy_bytes{cgroup="/t/q/late"' $tmp/totals

	# A group that is left with no thread and no cache gives up its ID.
	echo "$mover" >$t/q/late/cgroup.procs
	tick 2
	where "$mover" | grep -v "$(echo "$before" | sed 's|.*/||;s|$|$|')"
	tick 15
	ours "$pid" /
	ours "$mover" /
	same "$(last /t partial)" none
}

marks_partial_table() {
	for i in 1 2 3 4 5 6 7 8; do spawn "$i" sleep 1000; done
	perf cgtop --resctrl -I 100 -n 1 /t >$out 2>$err
	grep -E '[0-9]\+ +/t$' $out
	grep -E -- "- +$(sed -n 's/^perf cgtop: \(.*\) is not covered.*/\1/p' $err)\$" $out
}

# survives BREAK [MEND]: no reading in the second domain is a zero or a spike.
survives() {
	spin a 1
	monitor
	tick 2
	eval "$1"
	tick 3
	if [ "${2:-}" ]; then
		same "$(last /t/a llc_occupancy 1) $(last /t/a llc_occupancy 0)" 'null 0'
		eval "$2"
		tick 3
	fi
	stop_whole
	values /t/a mbm_total_bytes 1 | grep null
	[ "$(last /t/a mbm_total_bytes 1)" != null ]
	for bytes in $(values /t/a mbm_total_bytes 1 | grep -v null); do near "$bytes" 2e8 40; done
	same "$(values /t/a llc_occupancy 1 | grep -v null | sort -u)" $mib
}

runs_beside_events() {
	spin a 1
	monitor
	perf stat -x, -o $tmp/task -e task-clock,duration_time -p "$pid" -- sleep 1 &
	task=$!
	perf stat -x, -o $tmp/system -e cpu-clock,duration_time -C 1 -- sleep 1 &
	system=$!
	perf stat -x, -o $tmp/cgroup -e cpu-clock,duration_time -a -G t/a, -- sleep 1
	wait $task $system
	# They compete for one CPU as they start, so each takes more than its second.
	for kind in task system cgroup; do
		near "$(awk -F, '/clock/ { print $1 }' $tmp/$kind)" \
			"$(awk -F, '/duration_time/ { print $1 / 1e6 }' $tmp/$kind)" 5
	done
	same "$(values /t/a llc_occupancy 1 | sort -u)" $mib
}

cleans_up() {
	spawn a sleep 1000
	for signal in INT TERM HUP QUIT; do
		monitor
		ours "$pid" /
		stop_with $signal
		same "$(groups)" ''
	done
	sleep 3
	perf cgtop --resctrl -I 10 /t | head -n 1
	same "$(groups)" ''
	! perf cgtop --resctrl -I 10 /t >/dev/full || fail 'it wrote to /dev/full'
	same "$(groups)" ''
}

removes_only_stale_groups() {
	mkdir $r/gold $r/mon_groups/perf-cgtop.notes
	spawn b sleep 1000
	kept=$pid
	spawn a sleep 1000
	echo "$pid" >$r/gold/tasks
	start /t/b 200 --resctrl
	# Stopped, this instance is alive but cannot do the next one's work.
	kill -STOP "$cgtop"
	live=$(groups)
	start /t/a 200 --resctrl
	stop_with KILL || true
	same "$(groups | wc -l)" 3
	monitor
	ours "$pid" gold
	has '/t/b is not covered: someone else' $err
	stop
	same "$(groups)" "$live"
	where "$kept" | grep perf-cgtop
}

unprivileged() {
	need_nobody
	with_paranoia 0
	refuses 'no permission to make resctrl groups; run as root, with CAP_DAC_OVERRIDE' \
		as_nobody perf cgtop --resctrl
	mkdir -m 700 $t/private
	as_nobody perf cgtop --json -I 1 -n 1 /t >$out 2>$err
	same "$(last /t cpu-clock) $(last /t/private cpu-clock)" '0 0'
	has 'no permission to read all of /t/private' $err
}

check 'with no PMU it shows software events, and says so' has_no_pmu
check 'refusal: resctrl is not mounted' refuses "run 'mount -t resctrl" perf cgtop -n 1 --resctrl
check_mounted 'without root it says what it cannot do' unprivileged
check_simulated 'each cache domain has its figures, and parents are sums' sums_by_domain
check_simulated 'the table has a column for each domain' prints_columns
check_simulated 'groups follow threads in, across and out' follows_threads
check_simulated 'a cgroup made again gets a new group' starts_afresh
check_simulated 'cgroups below the depth share their ancestor'"'s group" folds_deep_cgroups
check_simulated 'a task keeps its allocation group' keeps_allocation
check_simulated 'a task that someone else monitors is not taken' \
	spares_others mon_groups/other tasks
check_simulated 'nor is a task on a CPU that someone else monitors' \
	spares_others mon_groups/other cpus_list
check_simulated 'nor one on a CPU of an allocation group' spares_others gold cpus_list
check_mounted 'a task is given back when its CPU is taken' gives_back_a_cpu
check_simulated 'a reserve of IDs stays free' keeps_a_reserve
check_simulated 'the busiest cgroups get the IDs' covers_the_busiest
check_simulated 'refusal: a reserve of every ID' \
	refuses 'has only 7 monitoring IDs' perf cgtop -n 1 --resctrl --keep-ids 7
check_simulated 'Unassigned and mon_PERF_PKG_00 are taken as they are' takes_newer_kernels
check_simulated 'when IDs run out, an idle cgroup takes none from another' runs_out_of_ids
check_simulated 'the table marks partial sums' marks_partial_table
check_simulated 'Unavailable is no zero or spike' \
	survives "echo 2 >$sim/unavailable" "echo 0 >$sim/unavailable"
check_simulated 'Error is no zero or spike' survives "echo 2 >$sim/error" "echo 0 >$sim/error"
check_simulated 'a reset by the hardware is no spike' survives "echo 2 >$sim/reset"
check_simulated 'a reset by the kernel is no spike' \
	survives "echo 1=0x33 >$r/info/L3_MON/mbm_total_bytes_config"
check_simulated 'it runs beside task, system-wide and cgroup events' runs_beside_events
check_mounted 'it removes its groups on exit' cleans_up
check_mounted 'it removes the groups of a killed instance, and no others' removes_only_stale_groups
exit $result
