#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# perf cgtop tests

set -e

mount=$(awk '$3 == "cgroup2" && !dir || $3 == "cgroup" && $4 ~ /perf_event/ { dir = $2 }
	     END { print dir }' /proc/mounts)
if [ -z "$mount" ] || ! top=$(mktemp -d "$mount/perf-test-cgtop.XXXXXX"); then
	echo "Skipping: cannot make a cgroup"
	exit 2
fi
path=${top#"$mount"}
child=$top/$(printf 'a"b\033\377')
tmp=$(mktemp -d /tmp/__perf_test.cgtop.XXXXXX)
pid=

cleanup() {
	[ -z "$pid" ] || kill "$pid" || true
	[ ! -d "$child" ] || rmdir "$child"
	rmdir "$top"
	rm -rf "$tmp"
}
trap cleanup EXIT
trap 'exit 1' INT TERM

# expect FILE PATTERN: wait for a line that matches.
expect() {
	for _ in $(seq 100); do
		! grep -qs -- "$2" "$tmp/$1" || return 0
		sleep 0.1
	done
	echo "No '$2' in the $1 output:"
	cat "$tmp/$1"
	exit 1
}

if ! perf stat -a -e cpu-clock -G "$path" true >/dev/null 2>&1; then
	echo "Skipping: cannot count a cgroup"
	exit 2
fi

perf cgtop -I 100 -e page-faults --json --prometheus "$tmp/prometheus" "$path" >"$tmp/json" &
pid=$!
expect json "^{\"cgroup\": \"$path\", \"time\": [0-9.]*, \"cpu-clock\": 0,"

echo "Testing a cgroup that is made later"
row='^{"cgroup": "'$path'/a\\"b\\u001b\\\\xff",'
mkdir "$child"
expect json "$row"
sh -c 'echo $$ >"$1/cgroup.procs"; exec ls /' - "$child" >/dev/null
expect json "$row.*\"page-faults\": [1-9]"

echo "Testing the totals of the cgroup and its parent"
for label in "$path" "$path"'/a\\"b\\\\x1b\\\\xff'; do
	expect prometheus "^perf_cgroup_events_total{cgroup=\"$label\",event=\"page-faults\"} [1-9]"
done

echo "Testing the table"
perf cgtop -I 10 -n 1 "$path" >"$tmp/table"
expect table " $path"'/a"b\\x1b\\xff$'

echo "Testing its removal"
rmdir "$child"
expect json "$row.*\"removed\": true}"
