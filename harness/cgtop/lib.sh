# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# What the tests of perf cgtop share in the guest. Each test has the cgroup /t.

t=/sys/fs/cgroup/t
out=/tmp/out
err=/tmp/err

# check DESCRIPTION COMMAND...: run one test, print its result and clean up.
check() {
	mkdir "$t"
	: >"$out" 2>"$err"
	(shift; set -e; "$@") >/tmp/log 2>&1
	status=$?
	if [ $status = 0 ]; then
		echo "ok - cgtop $(uname -m): $1"
	else
		echo "not ok - cgtop $(uname -m): $1"
		tail -n 20 /tmp/log "$out" "$err" | sed 's/^/# /'
	fi
	killall -q -9 perf
	remove "$t"
}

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

# refuses TEXT COMMAND...: it fails, and says one line with TEXT in it.
refuses() {
	text=$1
	shift
	! "$@" >"$out" 2>"$err" || fail "$* succeeded"
	same "$(cat "$out" "$err" | wc -l)" 1
	has "$text" "$err"
}

as_nobody() {
	echo nobody:x:65534:65534::/:/bin/sh >/etc/passwd
	su nobody -c "/usr/bin/$*"
}

# remove DIRECTORY: kill what runs in a tree of cgroups, and remove it.
remove() {
	[ -d "$1" ] || return 0
	echo 1 >"$1/cgroup.kill"
	while grep -q 'populated 1' "$1/cgroup.events"; do usleep 1000; done
	find "$1" -depth -type d -exec rmdir {} +
}

# inside CGROUP COMMAND...: become COMMAND, in a cgroup below /t.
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
	until grep -qsx $pid "$t/$1/cgroup.procs"; do usleep 1000; done
}

# spin CGROUP CPU: keep a CPU busy, with code that is cheap to emulate.
spin() { spawn "$1" taskset -c "$2" sha512sum /dev/zero; }

intervals() { grep -c "^{\"cgroup\": \"$watched\"," "$out" || true; }

# tick [N]: wait for N more intervals to end.
tick() {
	goal=$(($(intervals) + ${1:-1}))
	while [ "$(intervals)" -lt $goal ]; do
		kill -0 "$cgtop" || fail "perf cgtop has exited"
		usleep $((period * 250))
	done
}

# start CGROUP MS [OPTION]...: run perf cgtop --json as $cgtop, and wait for an interval.
start() {
	watched=$1 period=$2
	shift 2
	: >"$out"
	perf cgtop --json -I "$period" "$@" "$watched" >>"$out" 2>"$err" &
	cgtop=$!
	until [ "$(intervals)" -gt 0 ]; do
		kill -0 $cgtop || fail "perf cgtop has exited"
		usleep $((period * 250))
	done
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
	awk -v mode="$1" -v row="{\"cgroup\": \"$2\"," -v key="\"$3\": " -v domain="${4:+\"$4\": }" '
		function after(text, what) { return substr(text, index(text, what) + length(what)) }
		index($0, row) == 1 {
			value = index($0, key) ? after($0, key) : "none"
			if (domain)
				value = after(value, domain)
			sub(value ~ /^\[/ ? "].*" : "[,}].*", value ~ /^\[/ ? "]" : "", value)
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

# hand_over NAME FILE: send a file to the host.
hand_over() { echo "file $1 $(base64 -w 0 <"$2")"; }
