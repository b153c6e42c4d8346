#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Scrapes of perf cgtop's textfile, for the host's Prometheus to judge.
# shellcheck disable=SC2086,SC2317 # our paths are plain words; check calls the tests

# shellcheck source=harness/cgtop/lib.sh
. /cgtop/lib.sh

# pod N: print its cgroup, once the kubelet's directory for it is there.
pod() {
	mkdir -p "$tmp/var/log/pods/ci_job-$1_$(printf %032d "$1")"
	printf pod%032d "$1"
}

# The host has Prometheus's own increase() go over these scrapes. Half of the work is in
# pods that no scrape sees, and half in pods that live just long enough to keep their counts.
scrape_churn() {
	start /t 250 --prometheus $tmp/totals --scrape-interval 1 --host-root $tmp
	for second in $(seq 38); do
		sed -n "/^perf_cgroup_\(.*cpu_seconds\|info\)/s/^/$second /p" $tmp/totals >>/tmp/scrapes
		if [ "$second" -le 9 ]; then
			work "$(pod "$second")"
			rmdir "$t/$(pod "$second")"
			work "$(pod $((100 + second)))"
		fi
		[ "$second" -le 3 ] || [ "$second" -gt 12 ] || rmdir "$t/$(pod $((97 + second)))"
		sleep 1
	done
}

check 'it is scraped while jobs come and go' scrape_churn
hand_over scrapes /tmp/scrapes
