#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf's shell tests of perf cgtop, and libperf's tests and example of trees.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=harness/lib/cgtop.sh
. "$top/harness/lib/cgtop.sh"
# shellcheck source=harness/lib/libperf.sh
. "$top/harness/lib/libperf.sh"

use_arch powerpc
lib=$tree/tools/lib/perf
link_with_libperf "$scratch/libperf-tests" -I"$lib/tests" "$lib/tests/test-cgroup.c" \
	"$top/harness/cgtop/libperf.c"
link_with_libperf "$scratch/cgroup-tree" "$lib/Documentation/examples/cgroup-tree.c"
"$triplet-gcc" -O2 -Wall -Werror -static -o "$scratch/unshare" "$top/harness/cgtop/unshare.c"
# shellcheck disable=SC2016 # the guest expands it
boot_cgtop -f "$scratch/libperf-tests=usr/bin/libperf-tests" -f "$scratch/unshare=usr/bin/unshare" \
	-f "$scratch/cgroup-tree=usr/bin/cgroup-tree" \
	'/cgtop/libperf.sh; for test in jobs daemon names mounts; do /tests/cgtop_$test.sh; done'

# Here the jobs really run beside the reader.
use_arch x86
boot_cgtop -k debug /tests/cgtop_jobs.sh

# With icount the guest's time does not depend on the host's load.
boot_cgtop -k debug -a psi=1 -q -icount -q shift=3,sleep=off \
	'echo +cpu +memory >/sys/fs/cgroup/cgroup.subtree_control
	THRASH_FILE=/dev/ram0 /tests/cgtop_why.sh'

use_pmu hybrid
boot_cgtop -k debug /tests/cgtop_cores.sh
