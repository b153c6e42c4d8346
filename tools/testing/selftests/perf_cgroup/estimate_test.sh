#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Another tool multiplexes one CPU, and a cgroup does different work there and on
# another. Scaling the sums would be wrong. A pinned event knows the truth.

# shellcheck source=/dev/null
. "$(dirname "$0")/../kselftest/ktap_helpers.sh"

root=$(awk '$3 == "cgroup2" { print $2; exit }' /proc/mounts)
name=estimate_test
tmp=$(mktemp -d)

trap 'kill $rival $hog 2>/dev/null; wait; rmdir "$root/$name" 2>/dev/null; rm -r "$tmp"' EXIT
if [ -z "$root" ] || ! mkdir "$root/$name" || [ ! -e "$root/$name/perf_event.perf" ] ||
	! perf stat -x, -C 1 -e instructions true 2>&1 | grep -q '^[0-9]'; then
	ktap_skip_all "needs root, perf, two CPUs, a PMU, and perf_event.perf on a cgroup2 mount"
	exit "$KSFT_SKIP"
fi

# check NAME TRUTH SEEN
check() {
	if awk -v truth="$2" -v seen="$3" 'BEGIN {
		printf "# %.0f for %.0f\n", seen, truth
		exit !(truth > 0 && seen > 0.98 * truth && seen < 1.02 * truth)
	}'; then
		ktap_test_pass "$1"
	else
		ktap_test_fail "$1"
	fi
}

# watch FILE OPTION...: perf stat, until the work is over.
watch() {
	file=$tmp/$1
	shift
	perf stat -a -x, -o "$file" "$@" --for-each-cgroup $name -- \
		sh -c ": >$file.ready; until [ -e $tmp/done ]; do sleep 0.2; done" &
	watchers="$watchers $!"
	until [ -e "$file.ready" ]; do sleep 0.01; done
}

# count FILE EVENT: with two kinds of core, the name of a PMU comes before it.
count() {
	awk -F, -v event="$2" '$3 ~ event { sum += $1 } $4 ~ event { sum += $2 }
		END { printf "%.0f", sum }' "$tmp/$1"
}

work() {
	sh -c 'echo $$ >"$1/cgroup.procs"; shift; exec "$@"' - "$root/$name" \
		taskset -c "$1" sha512sum /dev/zero &
	sleep "$2"
	kill $!
	wait $! 2>/dev/null
}

has_cgtop=$(perf --list-cmds | grep -ow cgtop)
taskset -p 1 $$ >/dev/null
perf stat -C 1 -o /dev/null -e "$(seq 12 | sed 's/.*/cycles/' | paste -sd,)" &
rival=$!

watch truth -e cycles:D,instructions:D
watch lone -e instructions
watch group -e '{cycles,instructions}' -I 300
watch raw -e instructions --no-scale
./cgroup_monitor 3 "$root/$name" >"$tmp/sample" &
watchers="$watchers $!"
[ -z "$has_cgtop" ] || perf cgtop --json -I 1000 -n 3 \
	-e '{cycles/name=c/,instructions/name=i/}' $name >"$tmp/cgtop" &
watchers="$watchers $!"
sleep 0.5

# The first job has the machine to itself. The second has a busy neighbour, which
# takes the emulator's time or the core's other thread.
work 1 0.8
taskset -c 1 sha512sum /dev/zero &
hog=$!
work 0 0.5
kill $hog
: >"$tmp/done"
# shellcheck disable=SC2086 # one word a process
wait $watchers

cycles=$(count truth cycles)
instructions=$(count truth instructions)
awk -F, '$3 ~ /instructions/ && $6 > 0 && $1 + 0 {
	printf "# the scaled sum is %.0f\n", $1 * 100 / $6
}' "$tmp/raw"
check stat "$instructions" "$(count lone instructions)"
check stat-leader "$cycles" "$(count group cycles)"
check stat-member "$instructions" "$(count group instructions)"
check stat-no-scale 1 "$(($(count raw instructions) * 100 < instructions * 95))"
check sample-leader "$cycles" "$(sed -n '$s/.* cycles \([0-9]*\) (scaled).*/\1/p' "$tmp/sample")"
check sample-member "$instructions" "$(sed -n '$s/.* instructions \([0-9]*\).*/\1/p' "$tmp/sample")"
for key in "instructions $instructions" "c $cycles" "i $instructions"; do
	if [ -z "$has_cgtop" ]; then
		ktap_test_skip "cgtop-${key% *}, as this perf has no cgtop"
		continue
	fi
	check "cgtop-${key% *}" "${key#* }" "$(sed "s/.*\"${key% *}\": //" "$tmp/cgtop" |
		awk '{ n += $1 } END { printf "%.0f", n }')"
done

ktap_set_plan $((KTAP_TESTNO - 1))
ktap_finished
