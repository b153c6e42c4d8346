#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# With simulated RDT: the service and resctrl.
# shellcheck disable=SC2317 # check calls the tests

# shellcheck source=harness/debian/lib.sh
. /tests/lib.sh

monitors_the_cache() {
	mount -t resctrl none /sys/fs/resctrl
	echo 'ARGS=--resctrl' >/etc/default/perf-cgtop
	drop_in ReadWritePaths
	eventually 60 grep -q '^perf_cgroup_llc_occupancy_bytes.*/system.slice/.* [1-9]' $textfile
	systemctl stop perf-cgtop
	[[ ! $(ls /sys/fs/resctrl/mon_groups) ]]
}

check 'the service can monitor the cache, and gives its groups back' monitors_the_cache
