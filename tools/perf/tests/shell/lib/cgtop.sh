# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# What the tests of perf cgtop share. Each case has an empty cgroup, whose
# directory is $t and whose path is $p, and an empty directory $tmp.

mount=$(awk '$3 == "cgroup2" { print $2; exit }' /proc/mounts)
p=${p:-/perf-test-cgtop.$$}
t=$mount$p
tmp=${tmp:-/tmp/__perf_test.cgtop.$$}
out=$tmp/out
err=$tmp/err
result=2

if [ -z "$mount" ] || grep -q ' cgroup .*,perf_event' /proc/mounts || ! mkdir "$t"; then
	echo "ok - cgtop # SKIP cannot make a cgroup on a cgroup2 mount that has perf_event"
	exit 2
fi
rmdir "$t"

# check DESCRIPTION COMMAND...: run one case, print its result and clean up.
# A script ends with "exit $result".
check() {
	mkdir "$t" "$tmp" || exit 1
	: >"$out" 2>"$err"
	(shift; set -e; trap 'kill -9 $cgtop 2>/dev/null || true' EXIT; "$@") >"$tmp/log" 2>&1
	case $? in
	0)
		echo "ok - cgtop $(uname -m): $1"
		[ $result = 1 ] || result=0 ;;
	77)
		echo "ok - cgtop $(uname -m): $1 # SKIP $(tail -n 1 "$tmp/log")" ;;
	*)
		echo "not ok - cgtop $(uname -m): $1"
		tail -n 20 "$tmp/log" "$out" "$err" | sed 's/^/# /'
		result=1 ;;
	esac
	# Only those that the case itself has started.
	[ ! -e "$tmp/pids" ] || while read -r pid; do
		! grep -qsx perf "/proc/$pid/comm" || kill -9 "$pid"
	done <"$tmp/pids"
	remove "$t"
	rm -rf "$tmp"
}

skip() { echo "$*"; exit 77; }
fail() { echo "$*"; exit 1; }
same() { [ "$1" = "$2" ] || fail "got '$1', expected '$2'"; }
has() { grep -qF -- "$1" "${2:-$out}" || fail "no '$1' in ${2:-$out}"; }
lacks() { ! grep -qF -- "$1" "${2:-$out}" || fail "'$1' is in ${2:-$out}"; }

# near VALUE EXPECTED PERCENT
near() {
	awk -v v="$1" -v e="$2" -v p="$3" 'BEGIN {
		exit !(v ~ /^[0-9.]+$/ && e > 0 && v >= e * (1 - p / 100) && v <= e * (1 + p / 100))
	}' || fail "got '$1', expected $2 within $3%"
}

# between LOW VALUE HIGH
between() {
	awk -v l="$1" -v v="$2" -v h="$3" 'BEGIN { exit !(v ~ /^[0-9.]+$/ && v >= l && v <= h) }' ||
		fail "got '$2', expected $1 to $3"
}

# await COMMAND...: the time limit is reached only by a failure.
await() {
	for _ in $(seq 1200); do
		! "$@" || return 0
		sleep 0.05
	done
	fail "no success: $*"
}

# refuses TEXT COMMAND...: it fails, and says one line with TEXT in it.
refuses() {
	text=$1
	shift
	! "$@" >"$out" 2>"$err" || fail "$* succeeded"
	same "$(cat "$out" "$err" | wc -l)" 1
	has "$text" "$err"
}

# remove DIRECTORY: kill what runs in a tree of cgroups, and remove it.
remove() {
	[ -d "$1" ] || return 0
	echo 1 >"$1/cgroup.kill"
	while grep -q 'populated 1' "$1/cgroup.events"; do sleep 0.001; done
	find "$1" -depth -type d -exec rmdir {} +
}

# inside CGROUP COMMAND...: become COMMAND, in a cgroup below $t.
inside() {
	mkdir -p "$t/$1"
	echo 0 >"$t/$1/cgroup.procs"
	shift
	exec "$@"
}

# spawn CGROUP COMMAND...: start that in the background, as $pid.
spawn() {
	inside "$@" &
	pid=$!
	until grep -qsx $pid "$t/$1/cgroup.procs"; do sleep 0.001; done
}

# spin CGROUP CPU: keep a CPU busy, with code that is cheap to emulate.
spin() { spawn "$1" taskset -c "$2" sha512sum /dev/zero; }

# work CGROUP [BYTES]: a job of a few milliseconds.
work() { (inside "$1" sh -c "head -c ${2:-1000000} /dev/zero | md5sum" >/dev/null); }

# job CGROUP: a shorter one, which has its cgroup only while it runs.
job() {
	(inside "$1" true)
	rmdir "$t/$1"
}

need_trees() {
	! perf cgtop -I 1 -n 1 "$p" 2>&1 | grep -q 'cannot count a tree' ||
		skip 'the kernel cannot count trees'
}

has_pmu() { perf stat -x, -C 0 -e cycles true 2>&1 | grep -q '^[0-9]'; }

# For a case that others on the machine would feel.
need_whole_machine() {
	[ "$PERF_TEST_WHOLE_MACHINE" ] || skip 'disturbs the machine; set PERF_TEST_WHOLE_MACHINE=1'
}

# with_paranoia LEVEL: until the case ends.
with_paranoia() {
	need_whole_machine
	paranoia=$(cat /proc/sys/kernel/perf_event_paranoid)
	trap 'echo "$paranoia" >/proc/sys/kernel/perf_event_paranoid' EXIT
	echo "$1" >/proc/sys/kernel/perf_event_paranoid
}

# as_nobody perf ARGUMENT...: in plain words.
as_nobody() { su -s /bin/sh nobody -c "PATH='$PATH' $*"; }

need_nobody() {
	as_nobody perf --version >/dev/null || skip 'the user nobody cannot run this perf'
}

intervals() { grep -c "^{\"cgroup\": \"$watched\"," "$out" || true; }

# tick [N]: wait for N more intervals to end.
tick() {
	goal=$(($(intervals) + ${1:-1}))
	while [ "$(intervals)" -lt $goal ]; do
		kill -0 "$cgtop" || fail "perf cgtop has exited"
		sleep "$pause"
	done
}

# launch CGROUP MS [OPTION]...: run perf cgtop --json as $cgtop, and wait until it counts.
launch() {
	watched=$1 period=$2
	pause=$(awk "BEGIN { print $period / 4000 }")
	shift 2
	: >"$out"
	perf cgtop --json -I "$period" "$@" "$watched" >>"$out" 2>"$err" &
	cgtop=$!
	echo $cgtop >>"$tmp/pids"
	until grep -q poll "/proc/$cgtop/wchan" || [ -s "$out" ]; do
		kill -0 $cgtop || fail "perf cgtop has exited"
		sleep 0.005
	done
}

# start CGROUP MS [OPTION]...: the same, and wait for an interval.
start() {
	launch "$@"
	[ -s "$out" ] || tick 1
}

stop_with() { kill "-$1" "$cgtop"; wait "$cgtop"; }

# The workloads stand still from here on, so that the checks are not slowed by them.
stop() {
	stop_with TERM
	echo 1 >"$t/cgroup.freeze"
}

descriptors() { find "/proc/$cgtop/fd" -type l | wc -l; }

rows() { grep -F "{\"cgroup\": \"$1\"," "$out" || true; }

# pick values|last|total CGROUP KEY [DOMAIN]: "none" stands for a key that is absent.
pick() {
	row="{\"cgroup\": \"$2\"," awk -v mode="$1" -v key="\"$3\": " -v domain="${4:+\"$4\": }" '
		function after(text, what) { return substr(text, index(text, what) + length(what)) }
		index($0, ENVIRON["row"]) == 1 {
			value = index($0, key) ? after($0, key) : "none"
			if (domain)
				value = after(value, domain)
			if (value ~ /^"/) {
				match(value, /^"([^"\\]|\\.)*"/)
				value = substr(value, 2, RLENGTH - 2)
			} else if (value ~ /^\[/)
				sub("].*", "]", value)
			else
				sub("[,}].*", "", value)
			sum += value
			if (mode == "values")
				print value
		}
		END {
			if (mode != "values")
				print mode == "last" ? value : sprintf("%.0f", sum)
		}' "$out"
}

values() { pick values "$@"; }
last() { pick last "$@"; }
total() { pick total "$@"; }
