# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For the tests that run in the Debian guest.

# shellcheck source=/dev/null
. /tests/ktap_helpers.sh

textfile=/var/lib/prometheus/node-exporter/perf-cgtop.prom

# check NAME COMMAND...: which stops at its first failure.
check() {
	(set -eux -o pipefail; "${@:2}") >/tmp/said 2>&1
	# shellcheck disable=SC2181 # in a condition, set -e would do nothing
	if (($?)); then
		tail -n 25 /tmp/said | cut -c-300 | sed 's/^/# /'
		ktap_test_fail "$(uname -r): $1"
	else
		ktap_test_pass "$(uname -r): $1"
	fi
}

# eventually SECONDS COMMAND...
eventually() {
	local end=$((SECONDS + $1))

	until "${@:2}"; do
		((SECONDS < end)) || return
		sleep 2
	done
}

# near A B PERCENT [MORE]
near() { awk "BEGIN { exit !($1 > 0 && $2 > 0 && ($1 - $2) ^ 2 <= ($2 * $3 / 100 + ${4:-0}) ^ 2) }"; }

# make_image NAME PROGRAM: that of /programs as "/spin MILLISECONDS", and busybox.
make_image() {
	local root

	root=$(mktemp -d)
	mkdir "$root/bin"
	cp "/programs/$2" "$root/spin"
	cp /bin/busybox "$root/bin/"
	ln -s busybox "$root/bin/sh"
	tar -C "$root" -c . | podman import -q - "localhost/$1:latest"
	rm -r "$root"
}

podman_run() { podman run --network=none "$@"; }

# cpu_stat CGROUP: in nanoseconds.
cpu_stat() { awk '$1 == "usage_usec" { print $2 "000" }' "/sys/fs/cgroup$1/cpu.stat"; }

start_cgtop() {
	cgperf cgtop --json >/tmp/cgtop 2>/tmp/notes &
	cgtop=$!
	eventually 60 test -s /tmp/cgtop
}

stop_cgtop() {
	sleep 3
	kill "$cgtop"
	wait "$cgtop"
}

# cgtop_ns KEY VALUE: the CPU time of the outermost cgroup whose rows have that.
cgtop_ns() {
	jq -s --arg key "$1" --arg value "$2" 'map(select(.[$key] == $value)) | group_by(.cgroup) |
		.[0] | map(."cpu-clock") | add' /tmp/cgtop
}

# query EXPRESSION: print its only value.
query() {
	curl -sf localhost:9090/api/v1/query --data-urlencode "query=$1" |
		jq -er '.data.result | select(length == 1) | .[0].value[1]'
}

# drop_in SETTING: restart the service with the manual's change that starts with that.
drop_in() {
	local dir=/etc/systemd/system/perf-cgtop.service.d

	mkdir -p $dir
	zcat /usr/share/doc/cgperf/installing.rst.gz | awk -v RS= "/]\n  $1=/" >"$dir/$1.conf"
	systemctl daemon-reload
	systemctl stop perf-cgtop
	rm -f $textfile
	systemctl start perf-cgtop
}

symbols_outlast_the_image() {
	cd "$(mktemp -d)"
	export HOME=$PWD
	make_image first alpha
	make_image second beta
	[[ $(podman info -f '{{.Store.GraphDriverName}}') == overlay ]]
	# shellcheck disable=SC2016 # for the inner shell
	cgperf record -e cpu-clock -F 200 -a -- \
		sh -c 'for name in first second; do podman run --network=none --rm $name /spin 1000; done'
	podman rmi first second
	cgperf report --stdio --comm spin --sort symbol -F sample,symbol >symbols
	for name in alpha beta; do
		(($(awk "/spin_$name/ { print \$1 }" symbols) > 100))
	done
}
