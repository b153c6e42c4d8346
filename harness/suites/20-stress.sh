#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A short random stress, and the same random calls on both paths.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"

# stress KERNEL CPUS OPERATIONS
stress() {
	boot -k "$1" -c "$2" "for version in 2 1; do
		/selftests/perf_cgroup/mix_stress \$version $3 \$version || printf 'not '
		echo ok - $arch: $3 random operations on cgroup v\$version
	done"
}

use_arch x86
stress debug 4 10000
use_arch powerpc
stress patched 4 20000

# shellcheck disable=SC2016 # for the guest's shell
boot 'for seed in 1 2 3 4 5; do
	for share in 0 1; do
		echo $share >/proc/sys/kernel/perf_event_cgroup_share
		/selftests/perf_cgroup/differential_stress $seed 300 >/tmp/$share || echo $share >/tmp/$share
	done
	diff /tmp/0 /tmp/1 && grep -q "^read.*: [1-9]" /tmp/1 || printf "not "
	echo "ok - seed $seed gives the same errors and counts on both paths"
done'
