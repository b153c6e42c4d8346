#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A short random stress, random crowded PMUs, and the same random calls on both paths.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"

use_arch x86
boot -k debug -c 4 'stress 1 20000'
use_arch powerpc
boot -c 4 'stress 1 40000'

# shellcheck disable=SC2016 # for the guest's shell
boot 'for seed in 1 2 3 4 5 6; do
	/selftests/perf_cgroup/crowd_stress $seed >/tmp/shares || { sed "s/^/# /" /tmp/shares; printf "not "; }
	echo "ok - seed $seed gives fair shares and right scaled counts on a crowded PMU"
done'

# shellcheck disable=SC2016 # for the guest's shell
boot 'for seed in 1 2 3 4 5; do
	for share in 0 1; do
		echo $share >/proc/sys/kernel/perf_event_cgroup_share
		/selftests/perf_cgroup/differential_stress $seed 300 >/tmp/$share || echo $share >/tmp/$share
	done
	diff /tmp/0 /tmp/1 && grep -q "^read.*: [1-9]" /tmp/1 || printf "not "
	echo "ok - seed $seed gives the same errors and counts on both paths"
done'
