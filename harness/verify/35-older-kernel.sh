#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Our perf stat and perf cgtop on an unpatched kernel.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=harness/lib/cgtop.sh
. "$top/harness/lib/cgtop.sh"

use_arch powerpc
boot_cgtop -k stock 'prime-cgroup2; /cgtop/older.sh; /tests/cgtop_daemon.sh'
