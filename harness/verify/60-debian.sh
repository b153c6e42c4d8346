#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The packages, on a Debian with systemd, Podman, containerd and Prometheus.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=harness/lib/buildid.sh
. "$top/harness/lib/buildid.sh"
# shellcheck source=harness/lib/debian.sh
. "$top/harness/lib/debian.sh"

sync_tree
shell_tests=$tree/tools/perf/tests/shell
build_test_programs

# on ours|debian TESTS
on() {
	boot_debian "$1" -t 3000 -f "$top/harness/debian=/tests" -f "$scratch/programs=/programs" \
		-f "$tree/tools/testing/selftests/kselftest/ktap_helpers.sh=/tests/" "/tests/$2.sh"
}

use_arch x86
on ours containers
on debian unpatched
use_pmu intel
on ours counters
