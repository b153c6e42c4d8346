#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# perf stat uses one descriptor for all CPUs exactly when it prints their sum.
# $STOCK_PERF, if set, is an older perf, to compare with and to read our files.

# shellcheck source=/dev/null
. "$(dirname "$0")/../kselftest/ktap_helpers.sh"

root=$(awk '$3 == "cgroup2" { print $2; exit }' /proc/mounts)
top=perf_stat_test
tmp=$(mktemp -d)
cpus=$(grep -c ^processor /proc/cpuinfo)

trap 'find "$root/$top" -depth -type d -exec rmdir {} +; rm -r "$tmp"' EXIT
if [ -z "$root" ] || ! mkdir -p "$root/$top/a" "$root/$top/b" ||
	[ ! -e "$root/$top/perf_event.perf" ] || ! command -v perf >/dev/null; then
	ktap_skip_all "needs root, perf, and perf_event.perf on a cgroup2 mount"
	exit "$KSFT_SKIP"
fi

# The workload runs in cgroup a, and notes how many events that has.
cat >"$tmp/work" <<EOF
echo \$\$ >"$root/$top/a/cgroup.procs"
xargs <"$root/$top/a/perf_event.perf" >"$tmp/paths"
EOF

# check NAME EXPECTED SEEN
check() {
	if [ "$2" = "$3" ]; then
		ktap_test_pass "$1"
	else
		printf '# expected: %s\n# seen: %s\n' "$2" "$3"
		ktap_test_fail "$1"
	fi
}

# paths OPTION...: the events that perf stat has on a while it runs.
paths() {
	perf stat -a -o "$tmp/out" "$@" -- sh "$tmp/work" && cat "$tmp/paths"
}

# shape PERF OPTION...: its output, with every number made the same.
shape() {
	program=$1
	shift
	"$program" stat -a -e cpu-clock,page-faults --for-each-cgroup "$top/a,$top/b" "$@" \
		-- sh "$tmp/work" 2>&1 |
		sed '/stats for/d; s/[0-9][0-9.]*/0/g; s,[KMG]/sec,/sec,; s/  */ /g'
}

a=$top/a
check summed "shared 2 swapped 0" "$(paths -e cpu-clock,page-faults -G "$a,$a")"
check for-each-cgroup "shared 1 swapped 0" "$(paths -e page-faults --for-each-cgroup "$a,$top/b")"
check group "shared 2 swapped 0" "$(paths -e '{page-faults,minor-faults}' -G "$a")"
check repeat "shared 1 swapped 0" "$(paths -r 2 -e page-faults -G "$a")"
check per-cpu-output "shared $cpus swapped 0" "$(paths -A -e page-faults -G "$a")"
check per-core-output "shared $cpus swapped 0" "$(paths --per-core -e page-faults -G "$a")"
check cpu-list "shared $cpus swapped 0" "$(paths -C "0-$((cpus - 1))" -e page-faults -G "$a")"
check pinned "shared 1 swapped $cpus" "$(paths -e page-faults:D,minor-faults -G "$a")"
check mixed-group "shared 0 swapped $((2 * cpus))" "$(paths -e '{cpu-clock,page-faults}' -G "$a")"

paths -x, -e page-faults,page-faults:D -G "$a" >/dev/null
check same-count-as-per-cpu 1 "$(grep page-faults "$tmp/out" | cut -d, -f1 | grep '^[1-9]' |
	uniq -c | awk '{ print $1 == 2 }')"

perf stat record -o "$tmp/data" -a -e page-faults -G "$a" -- sh "$tmp/work" 2>"$tmp/out"
check record-is-per-cpu "shared $cpus swapped 0" "$(cat "$tmp/paths")"
check record-is-read "$(awk '$2 == "page-faults" { print $1 }' "$tmp/out")" \
	"$("${STOCK_PERF:-perf}" stat report -i "$tmp/data" 2>&1 |
		awk '$2 == "page-faults" { print $1 }')"

# A list of all the CPUs prints the same sums, from per-CPU events.
for format in '' '-x,' -j --metric-only '-I 10000 -x,'; do
	# shellcheck disable=SC2086 # several words
	check "format $format" "$(shape "${STOCK_PERF:-perf}" -C "0-$((cpus - 1))" $format)" \
		"$(shape perf $format)"
done

# shellcheck disable=SC2046 # one word a cgroup
mkdir $(seq 300 | sed "s|^|$root/$top/many|")
check 300-cgroups-in-1024-descriptors 600 "$(
	# shellcheck disable=SC3045 # every shell has it
	ulimit -n 1024
	perf stat -a -x, -e cpu-clock,page-faults --for-each-cgroup "^$top/many" -- true 2>&1 |
		grep -c ",$top/many")"

ktap_set_plan $((KTAP_TESTNO - 1))
ktap_finished
