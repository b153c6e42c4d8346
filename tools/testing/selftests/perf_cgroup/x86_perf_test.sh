#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# perf stat and perf cgtop count what a cgroup did on every CPU, and so on both
# kinds of core. The truth is what perf stat counts for the same tasks.

# shellcheck source=/dev/null
. "$(dirname "$0")/../kselftest/ktap_helpers.sh"

root=$(awk '$3 == "cgroup2" { print $2; exit }' /proc/mounts)
top=x86_perf_test

leaf=$top/2/3/4/5/6/7/8
tmp=$(mktemp -d)
trap 'find "$root/$top" -depth -type d -exec rmdir {} +; rm -r "$tmp"' EXIT
if [ -z "$root" ] || ! mkdir -p "$root/$leaf" || [ ! -e "$root/$top/perf_event.perf" ] ||
	! command -v perf >/dev/null ||
	! ls /sys/bus/event_source/devices/cpu*/rdpmc >/dev/null; then
	ktap_skip_all "needs root, perf, an x86 PMU, and perf_event.perf on a cgroup2 mount"
	exit "$KSFT_SKIP"
fi

levels=$(cd "$root" && find $top -type d | paste -sd,)
events=instructions:u,cache-misses:u

# One process at a time, on each CPU in turn.
head -c 2000000 /dev/zero >"$tmp/data"
cat >"$tmp/work" <<EOF
echo \$\$ >"$root/$leaf/cgroup.procs"
for cpu in $(seq -s ' ' 0 $(($(nproc) - 1))); do
	taskset -c \$cpu md5sum "$tmp/data"
done >/dev/null
xargs <"$root/$leaf/perf_event.perf" >"$tmp/paths"
EOF

# check NAME EXPECTED SEEN [PERCENT]
check() {
	if awk -v e="$2" -v s="$3" -v p="${4:-0}" 'BEGIN {
		exit !(p ? s > e * (1 - p / 100) && s < e * (1 + p / 100) : e == s) }'; then
		ktap_test_pass "$1"
	else
		printf '# expected: %s\n# seen: %s\n' "$2" "$3"
		ktap_test_fail "$1"
	fi
}

# sum FILE EVENT [CGROUP]: of perf stat's lines, which name the PMU if there are two.
sum() {
	awk -F, -v event="$2" -v cgroup="${3:-}" '
		index($3, event) && (!cgroup || $4 == cgroup) { sum += $1 }
		END { printf "%.0f", sum }' "$1"
}

perf stat --no-scale -x, -o "$tmp/truth" -e $events -- sh "$tmp/work"

perf stat -a -x, -o "$tmp/stat" -e $events --for-each-cgroup "$levels" -- sh "$tmp/work"
pmus=$(find /sys/bus/event_source/devices/cpu*/rdpmc | wc -l)
check stat-shares "shared $((2 * pmus)) swapped 0" "$(cat "$tmp/paths")"
check stat-counts-eight-levels-all-the-time $((16 * pmus)) \
	"$(grep -c ",$top.*,100.00," "$tmp/stat")"

perf cgtop --json -I 100 -e $events "/$top" >"$tmp/cgtop" &
until [ -s "$tmp/cgtop" ] || ! kill -0 $!; do sleep 0.1; done
sh "$tmp/work"
sleep 0.3
kill $!
wait

for event in instructions cache-misses; do
	truth=$(sum "$tmp/truth" $event)
	check "stat-$event-top" "$truth" "$(sum "$tmp/stat" $event $top)" 2
	check "stat-$event-leaf" "$truth" "$(sum "$tmp/stat" $event $leaf)" 2
	check "cgtop-$event" "$truth" "$(grep -F "\"/$leaf\"" "$tmp/cgtop" |
		sed -n "s|.*\"$event:u\": \([0-9]*\).*|\1|p" |
		awk '{ sum += $1 } END { printf "%.0f", sum }')" 2
done

ktap_set_plan $((KTAP_TESTNO - 1))
ktap_finished
