#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Symbols of a cgroup whose container has exited

# shellcheck source=/dev/null
. "$(dirname "$0")/lib/buildid.sh"

make_cgroup() {
	need_system_wide
	group=perf-test-buildid-$$
	dir=$(awk '$3 == "cgroup2" { print $2; exit }' /proc/self/mounts)/$group
	[ "$dir" != "/$group" ] || skip "cgroup2 is not mounted"
	mkdir "$dir" || skip "cannot make a cgroup"
	trap 'eventually rmdir "$dir"' EXIT
	cp "$PROGRAMS/beta" app
}

test_starts_during_recording() {
	make_cgroup
	record -a -G "$group" -- sh -c "echo \$\$ >$dir/cgroup.procs; container alpha $HOME/app 300"
	expect_named spin_alpha
}

test_running_before() {
	make_cgroup
	start_waiting alpha "$HOME/app"
	echo "$WAITING" >"$dir/cgroup.procs"
	record -a -G "$group" --buildid-mmap -- sh -c "$RELEASE"
	expect_named spin_alpha
}

run_cases "$(sed -n 's/^\(test_.*\)() {$/\1/p' "$0")" "$@"
