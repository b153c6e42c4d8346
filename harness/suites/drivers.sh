#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The PowerPC and Arm drivers, on CPUs that have what the usual guests' CPUs lack.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"

# on ARCH CPU TEST...
on() {
	use_arch "$1"
	boot -q -cpu -q "$2" "MACHINE=${2%,*} OPTIONS='-v v2_shared' run-selftests perf_cgroup ${*:3}"
}

# QEMU records branches on no other.
on powerpc POWER10 drivers_test

# Event counters that are 64 bits wide, and so are never chained.
on arm64 max,pauth=off drivers_test counts_test
