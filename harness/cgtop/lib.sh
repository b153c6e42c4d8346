# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# For what runs beside the tests of perf cgtop in a guest. Each case has the cgroup /t.

p=/t
tmp=/tmp/case
# shellcheck source=tools/perf/tests/shell/lib/cgtop.sh
. /tests/lib/cgtop.sh

# hand_over NAME FILE: send a file to the host.
hand_over() { echo "file $1 $(base64 -w 0 <"$2")"; }
