#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The tests of -G, which need a cgroup, and the main container tests on our kernel.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=harness/lib/buildid.sh
. "$top/harness/lib/buildid.sh"

install_host_perfs
build_test_programs

# The number of samples must not depend on the load of the host.
icount=()
[[ $arch != x86 ]] || icount=(-q -icount -q "shift=2,sleep=off")

manual_examples | grep -e ' -G ' | sed 's/sleep 60/sleep 1/' >"$scratch/example"

# pivot_root does not work in an initramfs, so the tests run in a bind mount of it.
# shellcheck disable=SC2016 # for the guest's shell
run_shell_test guest boot -k debug -t 1500 "${icount[@]}" -f "$PERF_TEST_PROGRAMS=/programs" \
	-f "$shell_tests/lib/buildid.sh=/t/lib/buildid.sh" \
	-f "$shell_tests/buildid_cgroup.sh=/t/cgroup.sh" \
	-f "$shell_tests/buildid_container.sh=/t/container.sh" -f "$scratch/example=/t/example" '
	mkdir /new && mount --rbind / /new && cd /new && mount --move . / || exit
	export PERF_TEST_PROGRAMS=/programs
	chroot . /t/cgroup.sh
	status=$?
	mkdir "$(awk "\$3 == \"cgroup2\" { print \$2; exit }" /proc/mounts)/my.slice"
	sh -e /t/example && echo "example_of_the_manual [Success]" || status=1
	chroot . /t/container.sh test_attach test_two_containers test_inode_events \
		test_idle_machine_is_left_asleep && exit $status'
