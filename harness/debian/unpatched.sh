#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Our perf on Debian's own kernel, beside which our packages are installed.
# shellcheck disable=SC2317 # check calls the tests

# shellcheck source=harness/debian/lib.sh
. /tests/lib.sh

counts_a_container() {
	local cgroup before

	make_image work alpha
	# It is idle when the counting starts, and when it ends.
	podman_run -d --name web work sh -c 'busybox mkfifo /go; read line </go
		/spin 2000; >/done; exec busybox sleep 1h'
	cgroup=$(podman inspect -f '{{.State.CgroupPath}}' web)
	eventually 100 test -p "$(podman mount web)/go"
	start_cgtop
	before=$(cpu_stat "$cgroup")
	echo >"$(podman mount web)/go"
	eventually 100 test -e "$(podman mount web)/done"
	stop_cgtop
	near "$(cgtop_ns name web)" $(($(cpu_stat "$cgroup") - before)) 5
	grep 'short jobs' /tmp/notes
	cgperf stat -a -x, -o /tmp/stat -e cpu-clock --for-each-cgroup system.slice /programs/alpha 500
	awk -F, '$1 > 400 { found = 1 } END { exit !found }' /tmp/stat
}

stays_out() {
	[[ $(systemctl show -P ConditionResult perf-cgtop) == no && ! -e $textfile ]]
	{ cgperf-check 2>&1 || (($? == 2)); } | grep 'does not share counters'
}

runs_if_told() {
	drop_in ConditionPathExists
	eventually 60 grep -q '^perf_cgroup_info.*container="web"' $textfile
}

check 'cgtop and stat count a container' counts_a_container
check 'symbols outlast a container and its image' symbols_outlast_the_image
check 'the service and the self-check wait for our kernel' stays_out
check 'but the service runs there if it is told to' runs_if_told
