#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# perf cgtop says why a container is slow
# shellcheck disable=SC2317 # check calls the cases

# shellcheck source=tools/perf/tests/shell/lib/cgtop.sh
. "$(dirname "$0")/lib/cgtop.sh"

# The first three are the situations of Documentation/admin-guide/perf-cgtop.rst.
# $THRASH_FILE, if set, is a file or a disk with at least 32 MiB to read.

need() {
	[ -e "$t/cpu.pressure" ] || skip 'the kernel has no pressure files'
	echo "+$1" >"$t/cgroup.subtree_control" || skip "the $1 controller is not enabled"
}

# The table is for whoever reads the log.
look() {
	perf cgtop --flat --why -n 1 "$p" | grep -v '^#' >"$tmp/table" &
	perf cgtop --json --why -n 1 --prometheus "$tmp/a.prom" "$p" >"$out"
	wait $!
	cat "$tmp/table"
}

worst() {
	perf cgtop --flat --why --top 1 --sort "$1" -n 1 "$p" | awk '/^ *[0-9]/ { print $NF }'
}

throttled() {
	need cpu
	spawn db sleep 1000
	spin web 0
	echo '10000 100000' >"$t/web/cpu.max"
	look
	between 60 "$(last "$p/web" throttled)" 100
	same "$(last "$p/db" throttled) $(last "$p/db" cpu_pressure)" '0.0 0.0'
	grep "^perf_cgroup_cpu_throttled_periods_total{cgroup=\"$p/web\"} [1-9]" "$tmp/a.prom"
	same "$(worst throt)" "$p/web"
}

starved() {
	need cpu
	spin batch 0
	spin web 0
	echo 1000 >"$t/batch/cpu.weight"
	look
	between 70 "$(last "$p/web" cpu_pressure)" 100
	same "$(last "$p/web" throttled)" 0.0
	grep "_pressure_seconds_total{cgroup=\"$p/web\",resource=\"cpu\"} [0-9.]*[1-9]" \
		"$tmp/a.prom"
	same "$(worst psi-cpu) $(worst cpu)" "$p/web $p/batch"
}

thrashing() {
	need memory
	file=${THRASH_FILE:-$tmp/data}
	if [ -z "${THRASH_FILE:-}" ]; then
		[ "$(stat -f -c %T "$tmp")" != tmpfs ] || skip "$tmp is not on a disk"
		dd if=/dev/zero of="$file" bs=1M count=32 oflag=direct
	fi
	mkdir "$t/web"
	echo 8M >"$t/web/memory.max"
	spawn db sleep 1000
	# shellcheck disable=SC2016 # for the inner shell
	spawn web sh -c 'exec 3<"$1"; while :; do dd if="$1" of=/dev/null bs=64k count=512; done' \
		- "$file" 2>/dev/null
	await grep -q '^max [1-9]' "$t/web/memory.events"
	look
	between 1 "$(last "$p/web" memory_pressure)" 100
	between 4000000 "$(last "$p/web" memory_bytes)" 8400000
	same "$(last "$p/db" memory_pressure) $(last "$p/db" io_pressure)" '0.0 0.0'
	same "$(worst psi-mem)" "$p/web"
}

# With this many, a cgroup that does not run is read only in its turn.
idle_in_turn() {
	need memory
	seq 100 | sed "s|^|$t/|" | xargs mkdir
	mkdir "$tmp/ram"
	mount -t tmpfs none "$tmp/ram" || skip 'cannot mount a tmpfs'
	trap 'kill -9 $cgtop || true; umount "$tmp/ram"' EXIT
	(inside 50 dd if=/dev/zero of="$tmp/ram/file" bs=1M count=8)
	start "$p" 200 --why
	between 8000000 "$(last "$p/50" memory_bytes)" 10000000
	rm "$tmp/ram/file"
	tick 6
	between 0 "$(last "$p/50" memory_bytes)" 1000000
}

only_if_asked() {
	mkdir "$t/a"
	perf cgtop --json -I 1 -n 1 --prometheus "$tmp/a.prom" "$p" >"$out"
	lacks pressure
	lacks pressure "$tmp/a.prom"
	perf cgtop --json -I 1 -n 1 --why "$p" >"$out"
	same "$(last "$p/a" throttled) $(last "$p/a" memory_bytes)" 'null null'
}

check 'a container that is throttled' throttled
check 'one that is starved by a neighbour' starved
check 'one that is thrashing its memory' thrashing
check 'an idle cgroup is read in its turn' idle_in_turn
check 'the figures need --why, and are null without their controller' only_if_asked
exit $result
