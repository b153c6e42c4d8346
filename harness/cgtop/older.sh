#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# perf stat and perf cgtop where the kernel has no trees and no estimates.
# shellcheck disable=SC2086,SC2317 # our paths are plain words; check calls the tests

# shellcheck source=harness/cgtop/lib.sh
. /cgtop/lib.sh

counts_and_warns() {
	mkdir $t/a
	start /t 50 -e page-faults
	perf stat -a -x, -o $tmp/stat -e '{page-faults,minor-faults}' -G t/a -- \
		sh -c "echo 0 >$t/a/cgroup.procs; ls /" >/dev/null
	stop
	same "$(grep -c 'short jobs can be missed' $err)" 1
	near "$(total /t page-faults)" "$(awk -F, '$3 == "minor-faults" { print $1 }' $tmp/stat)" 2
}

check "perf test's cgtop.sh passes" /tests/cgtop.sh
check 'it counts as perf stat does, and says that short jobs can be missed' counts_and_warns
