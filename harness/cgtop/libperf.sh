#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# libperf's tests of trees, and its example.
# shellcheck disable=SC2086,SC2317 # our paths are plain words; check calls the tests

# shellcheck source=harness/cgtop/lib.sh
. /cgtop/lib.sh

tests_pass() {
	libperf-tests -v >$out
	has OK
}

example_shows_a_job() {
	cgroup-tree 2 $t >$out &
	usleep 200000
	job 'a b'
	wait $!
	grep -E '^ *[1-9][0-9]* ns +[1-9][0-9]* faults  /a b \(removed\)$' $out
	refuses '/proc is not a cgroup' cgroup-tree 1 /proc
}

check "libperf's tests of trees pass" tests_pass
check "libperf's example shows a short job" example_shows_a_job
