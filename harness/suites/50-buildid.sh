#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf's shell tests of build ids, and both ways against an unpatched perf, on
# this machine's kernel. PERF=stock runs perf's own tests with that one.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=harness/lib/buildid.sh
. "$top/harness/lib/buildid.sh"

install_host_perfs
need_runtimes
build_test_programs
export PATH=$scratch/${PERF:-patched}:$PATH

# Linux builds perf with -Werror, which we cannot as its jitdump.c has a warning.
# shellcheck disable=SC2317 # check calls it
no_warnings() {
	new_files | sed -n 's|^tools/perf/\(.*\)|\1:|p' >"$scratch/ours"
	! grep -E ': (warning|note: in expansion)' "$base_dir/log/perf-$arch-patched.log" |
		grep -Ff "$scratch/ours"
}
check "perf's new files compile without a warning" no_warnings

status=0
for name in "${buildid_tests[@]}"; do
	run_shell_test "$name" "$shell_tests/$name.sh" || status=1
done
manual_examples >"$scratch/examples"
TOP=$top SHELL_TESTS=$shell_tests PERFS=$scratch \
	run_shell_test compat "$top/harness/buildid-compat.sh" || status=1

check "perf test: Peek at mmap events" sh -c "perf test 'Peek at mmap events' 2>&1 | grep ': Ok\$'"

# The tests that Linux already has for what the series changes.
for name in buildid pipe_test diff; do
	if perf record -B -o "$scratch/probe" true 2>/dev/null; then
		check "$name.sh" env -C "$scratch" HOME="$scratch" "$shell_tests/$name.sh"
	else
		skip "$name.sh" 'there is no permission to record'
	fi
done
exit $status
