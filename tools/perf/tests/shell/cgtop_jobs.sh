#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# perf cgtop counts short jobs
# shellcheck disable=SC2317 # check calls the cases

# shellcheck source=tools/perf/tests/shell/lib/cgtop.sh
. "$(dirname "$0")/lib/cgtop.sh"

# jobs_total KEY: the sum over the rows of the jobs.
jobs_total() {
	grep -F "{\"cgroup\": \"$p/job" "$out" | sed "s/.*\"$1\": //" |
		awk '{ sum += $1 } END { printf "%.0f", sum }'
}

adds_up() {
	for key in cpu-clock page-faults; do
		near "$(jobs_total "$key")" "$(total "$p" "$key")" 0.1
	done
}

# Two at a time, so that some end while the tree is being read.
run_jobs() {
	(for i in $(seq 60); do job "job-a$i"; done) &
	for i in $(seq 60); do job "job-b$i"; done
	wait $!
}

one_row_each() {
	need_trees
	launch "$p" 3600000 -e page-faults
	run_jobs
	stop
	same "$(grep -c /job "$out")" 120
	same "$(grep -c '/job.*"page-faults": [1-9].*"removed": true' "$out")" 120
	adds_up
}

removed_once() {
	need_trees
	start "$p" 10 -e page-faults
	run_jobs
	tick 30
	stop
	same "$(awk -F'"' '/\/job/ { late += $4 in gone } /"removed"/ { gone[$4]; n++ }
			   END { print n, late + 0 }' "$out")" '120 0'
	adds_up
}

nested_and_reused() {
	need_trees
	launch "$p" 3600000 -e page-faults
	for _ in 1 2 3; do
		job 'job/a b/c'
		rmdir "$t/job/a b" "$t/job"
	done
	stop
	same "$(grep -c '"removed": true' "$out") $(wc -l <"$out")" '3 4'
	near "$(total "$p/job/a b/c" page-faults)" "$(total "$p" page-faults)" 0
}

below_the_depth() {
	need_trees
	mkdir "$t/job"
	launch "$p" 3600000 -e page-faults --depth 1
	job job/deep
	stop
	same "$(wc -l <"$out") $(last "$p/job" removed)" '2 none'
	adds_up
}

# The number of cgroups is the same afterwards, and none of them runs.
finds_idle_cgroups() {
	mkdir -p "$t/a/old" "$t/b"
	start "$p" 50
	tick 2
	kill -STOP "$cgtop"
	mkdir "$t/b/new"
	rmdir "$t/a/old"
	kill -CONT "$cgtop"
	tick 3
	same "$(last "$p/b/new" cpu-clock) $(last "$p/a/old" removed)" '0 true'
}

few_descriptors() {
	need_trees
	seq 1000 | sed "s|^|$t/|" | xargs mkdir
	start "$p" 1000
	between 1 "$(descriptors)" 31
	has "\"$p/1000\""
}

check 'a short job gets one row, and the rows add up' one_row_each
check 'with short intervals, its last row is the one marked as removed' removed_once
check 'short jobs can be nested, and use a name again' nested_and_reused
check 'a short job below the depth counts for its ancestor' below_the_depth
check 'cgroups that never run come and go too' finds_idle_cgroups
check '1,000 cgroups take fewer than 32 descriptors' few_descriptors
exit $result
