#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# perf cgtop's outputs for awkward names, for the host's parsers to judge.
# shellcheck disable=SC2086,SC2317 # our paths are plain words; check calls the tests

# shellcheck source=harness/cgtop/lib.sh
. /cgtop/lib.sh

print_awkward_names() {
	while IFS= read -r name; do
		# shellcheck disable=SC2059 # the name has octal escapes
		mkdir "$t/$(printf "$name")"
	done </cgtop/names
	echo +cpu +memory >$mount/cgroup.subtree_control
	spin busy 1
	set -- -I 100 -n 2 --resctrl --why -e 'page-faults/name=a.b-c/' /t
	perf cgtop --json --prometheus /tmp/names.prom "$@" >/tmp/names.json
	perf cgtop "$@" >/tmp/names.table
}

mount -t resctrl resctrl /sys/fs/resctrl
check 'it runs on cgroups with awkward names' print_awkward_names
for kind in json prom table; do hand_over names.$kind /tmp/names.$kind; done
