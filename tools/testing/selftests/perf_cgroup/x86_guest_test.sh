#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# perf counts cgroups on the real driver beside a simulated VM with a mediated vPMU,
# for which it must exclude guests.

# shellcheck source=/dev/null
. "$(dirname "$0")/../kselftest/ktap_helpers.sh"

sim=/sys/module/removable_sim/parameters
name=x86_guest_test
dir=$(awk '$3 == "cgroup2" { print $2; exit }' /proc/mounts)/$name

if [ ! -e $sim/vm ]; then
	ktap_skip_all "this kernel lends no counters to guests"
	exit "$KSFT_SKIP"
fi

# No such VM can be made while an event counts in guests, as the watchdog's does.
watchdog=/proc/sys/kernel/nmi_watchdog
was=$(cat $watchdog)
trap 'echo 0 >$sim/vm; rmdir "$dir"; echo "$was" >$watchdog' EXIT
echo 0 >$watchdog
mkdir "$dir" && echo 1 >$sim/vm || exit "$KSFT_FAIL"
job="echo 0 >$dir/cgroup.procs; echo 20 >$sim/guest_ms"

# All of the time, although the counter is off while the guest runs.
stat_counts() {
	perf stat -a -x, -e instructions --for-each-cgroup $name -- sh -c "$job" 2>&1 |
		grep -E "^[1-9][0-9]*,,instructions:H,$name,[0-9]+,100.00"
}

cgtop_counts() {
	{ sleep 1; sh -c "$job"; } &
	perf cgtop --json -I 2000 -n 1 /$name | grep '"instructions": [1-9]' | grep -v scaled
}

ktap_set_plan 2
ktap_test_result "perf stat counts beside a VM" stat_counts
ktap_test_result "perf cgtop counts beside a VM" cgtop_counts
wait
ktap_finished
