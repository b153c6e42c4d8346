#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# With a PMU: from a container's counters to Prometheus, and Debian's own perf.
# shellcheck disable=SC2317 # check calls the tests

# shellcheck source=harness/debian/lib.sh
. /tests/lib.sh

ipc='container:perf_cgroup_instructions_per_cycle:rate5m{container="web"}'

# counts_since TIME: Prometheus has seen the counts of the present container grow since then.
counts_since() {
	local id

	id=$(podman inspect -f '{{.Id}}' web)
	eventually 400 query "sum(increase(perf_cgroup_own_events_total{cgroup=~\".*$id.*\"}[45s])) > 0
		and on () vector(time()) > $1 + 60"
}

has_its_ipc() {
	local cgroup

	counts_since "$(date +%s)"
	eventually 60 query "$ipc"
	cgroup=$(podman inspect -f '{{.State.CgroupPath}}' web)
	perf stat -a -x, -o /tmp/stat -e instructions,cycles --for-each-cgroup "${cgroup#/}" sleep 5
	near "$(query "$ipc")" "$(awk -F, '/instructions/ { n = $1 } /cycles/ { print n / $1 }' /tmp/stat)" 5
}

start_web() {
	podman_run -d --replace --name web --stop-timeout 0 work \
		sh -c 'while :; do /spin 10; busybox sleep 1; done'
}

first_ipc() {
	sed -i 's|^rule_files:|&\n  - /usr/share/cgperf/rules.yml|' /etc/prometheus/prometheus.yml
	systemctl restart prometheus
	make_image work alpha
	start_web
	has_its_ipc
}

after() { "$@"; has_its_ipc; }

# It and the service count the same events at once, on more levels than there are counters.
debians_perf_shares() {
	local levels=a,a/b,a/b/c,a/b/c/d,a/b/c/d/e

	mkdir -p /sys/fs/cgroup/a/b/c/d/e
	/usr/bin/perf stat -a -x, -o /tmp/stat -e cycles,instructions --for-each-cgroup $levels sh -c \
		'echo 0 >/sys/fs/cgroup/a/b/c/d/e/cgroup.procs; /programs/alpha 100
		cat /sys/fs/cgroup/a/perf_event.perf >/tmp/paths'
	grep -x 'shared 4' /tmp/paths
	grep -x 'swapped 0' /tmp/paths
	(($(awk -F, '$1 > 5e7 && $6 == 100' /tmp/stat | wc -l) == 10))
}

check "Debian's perf counts cgroups, and shares counters" debians_perf_shares
check "Prometheus gives a named container's instructions per cycle" first_ipc
check 'also after a restart of the service' after systemctl restart perf-cgtop
check 'and after the container is replaced' after start_web
