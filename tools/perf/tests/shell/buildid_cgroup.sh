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

one_tenant() {
	record_as "$1" -a -G "$group" -- sh -c "
		container short_id /other 100; container jit /other jit_code first
		echo \$\$ >$dir/below/cgroup.procs; container alpha $HOME/app 300
		find .debug >during"
	expect_named spin_alpha
	# An archive has these entries and no others.
	{ cat during; find .debug; perf buildid-list --with-hits --entries; } >files
	expect_lines 0 'other\|jit' files
}

test_one_tenant() {
	make_cgroup
	mkdir "$dir/below"
	trap 'eventually rmdir "$dir/below" "$dir"' EXIT
	one_tenant plain
	one_tenant pipe
}

test_moves_in_during_recording() {
	make_cgroup
	start_waiting alpha "$HOME/app"
	record -a -G "/$group/" -- sh -c "test ! -e $(entry_of alpha) || exit
		echo $WAITING >$dir/cgroup.procs
		eventually test -e $(entry_of alpha) && { $RELEASE; }"
	expect_named spin_alpha
}

run_cases "$(sed -n 's/^\(test_.*\)() {$/\1/p' "$0")" "$@"
