#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# perf cgtop keeps running as a daemon
# shellcheck disable=SC2317 # check calls the cases

# shellcheck source=tools/perf/tests/shell/lib/cgtop.sh
. "$(dirname "$0")/lib/cgtop.sh"

# sample SERIES: the sum of the samples that start so.
sample() {
	series=perf_cgroup_$1 awk 'index($0, ENVIRON["series"]) == 1 { sum += $NF }
		END { printf "%.9f", sum }' "$tmp/dir/a.prom"
}

is_whole() {
	near "$(sample "cpu_seconds_total{cgroup=\"$p\"")" "$(total "$p" cpu-clock)e-9" 0.001
}

# outlasts BREAK MEND
outlasts() {
	cd "$tmp/dir"
	start "$p" 20 --prometheus a.prom
	cd /
	eval "$1"
	tick 2
	work a
	tick 5
	eval "$2"
	await grep -qs "cpu_seconds_total{cgroup=\"$p/a\"} 0.0*[1-9]" "$tmp/dir/a.prom"
	stop
	is_whole
	same "$(grep -c 'cannot write' "$err") $(find "$tmp/dir" -type f | wc -l)" '1 1'
}

lost_directory() {
	mkdir "$tmp/dir"
	# shellcheck disable=SC2016 # for eval
	outlasts 'until rm -rf "$tmp/dir"; do :; done' 'mkdir "$tmp/dir"'
}

full_disk() {
	mkdir "$tmp/dir"
	mount -t tmpfs -o size=256k none "$tmp/dir" || skip 'cannot mount a tmpfs'
	trap 'kill -9 $cgtop 2>/dev/null || true; umount -l "$tmp/dir"' EXIT
	# shellcheck disable=SC2016 # for eval
	outlasts 'until grep -q "No space" "$err"; do
			cat /dev/zero >>"$tmp/dir/fill" || true
		done' 'rm "$tmp/dir/fill"'
}

writes_the_rest() {
	mkdir "$tmp/dir" "$t/a"
	launch "$p" 3600000 --prometheus "$tmp/dir/a.prom"
	work a
	stop_with "$1"
	same "$(intervals)" 1
	between 0 "$(last "$p" interval)" 600
	near "$(total "$p/a" cpu-clock)" "$(total "$p" cpu-clock)" 0.1
	is_whole
}

shares_out_counts() {
	mkdir "$tmp/dir" "$t/ci"
	start "$p" 100 --prometheus "$tmp/dir/a.prom" --scrape-interval 1
	mkdir "$t/ci/long"
	tick 2
	work ci/long
	tick 2
	own="own_cpu_seconds_total{cgroup=\"$p/ci"
	has "$own/long\"} 0.000000000" "$tmp/dir/a.prom"

	for i in $(seq 60); do
		mkdir "$t/ci/$i"
		[ $((i % 10)) != 0 ] || tick
		job "ci/$i"
		between 0 "$(grep -c own_cpu_seconds_total "$tmp/dir/a.prom")" 10
	done
	await grep -q "$own/long\"} 0.0*[1-9]" "$tmp/dir/a.prom"
	rmdir "$t/ci/long"
	tick 3
	near "$(sample "$own/long")" "$(total "$p/ci/long" cpu-clock)e-9" 0.001
	near "$(sample own_cpu)" "$(total "$p" cpu-clock)e-9" 0.001
	sleep 25
	tick
	same "$(grep -c "$own" "$tmp/dir/a.prom")" 1
}

check 'the textfile comes back with its directory' lost_directory
check 'the textfile comes back after a full disk' full_disk
check 'SIGTERM writes out the part of the interval that has passed' writes_the_rest TERM
check 'so does SIGINT' writes_the_rest INT
check 'own totals start at zero, outlast their cgroup, and stay few' shares_out_counts
exit $result
