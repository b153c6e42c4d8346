# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# For the tests of perf cgtop that need a guest to themselves. Each has the cgroup /t.

p=/t
tmp=/tmp/case
# shellcheck source=tools/perf/tests/shell/lib/cgtop.sh
. /tests/lib/cgtop.sh

clean_up() { killall -q -9 perf; }

as_nobody() {
	echo nobody:x:65534:65534::/:/bin/sh >/etc/passwd
	su nobody -c "/usr/bin/$*"
}

# hand_over NAME FILE: send a file to the host.
hand_over() { echo "file $1 $(base64 -w 0 <"$2")"; }
