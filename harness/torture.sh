#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make torture: a long random stress, in guests with every check that Linux has.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/lib.sh"

[[ ${SEED:=$RANDOM} =~ ^(0|[1-9][0-9]{0,6})$ ]] || die "SEED=$SEED is not a number below 10000000"
[[ ${OPS:=1000000} =~ ^[1-9][0-9]{0,8}$ ]] || die "OPS=$OPS is not a number from 1 to 999999999"

# A seed fixes what each thread does, but not how the threads interleave.
again="make torture SEED=$SEED OPS=$OPS${PMU:+ PMU=$PMU}"
trap '(($? == 0)) || echo "To repeat this run: $again" >&2; rm -rf "$scratch"' EXIT
say "$again"

# Stop at the first fault, as the rest would only follow from it.
at_once='panic_on_warn=1 sysctl.kernel.panic_on_rcu_stall=1 sysctl.kernel.hung_task_panic=1'

# torture ARCH|PMU PREEMPTION PERCENT: that share of the operations, on four CPUs at once.
torture() {
	local operations=$(((OPS * $3 + 99) / 100))

	use_guest "$1"
	say "$1, preemption $2: $operations operations"
	boot -k debug-torture -P -c 4 -a "preempt=$2 $at_once" -t $((900 + operations / 20)) \
		"stress $((SEED++)) $operations && find-leaks"
}

if [[ ${PMU:-} ]]; then
	use_pmu "$PMU"
	torture "$PMU" full 100
	say "No fault in $OPS operations"
	exit
fi

torture arm64 full 40
torture arm64 none 35
torture powerpc full 10
torture intel full 5
torture hybrid full 5
torture amd none 5

say "Failed allocations and suspend, with exact counts"
use_arch arm64
boot -k debug-torture -t 3000 'mount -t debugfs debugfs /sys/kernel/debug &&
	cd /selftests/perf_cgroup && ./memory_test -v v2_shared -f afterwards &&
	./lifetime_test -r cg.v2_shared.counting_goes_on_after_suspend && find-leaks' |
	tee "$scratch/exact"
! grep -q '# SKIP' "$scratch/exact" || die "a test was skipped"

say "No fault in $OPS operations"
