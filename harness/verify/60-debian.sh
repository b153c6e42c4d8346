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

# on ours|debian TESTS [OPTION]...
on() {
	boot_debian "$1" "${@:3}" -t 3000 -f "$top/harness/debian=/tests" -f "$scratch/programs=/programs" \
		-f "$tree/tools/testing/selftests/kselftest/ktap_helpers.sh=/tests/" "/tests/$2.sh"
}

# As if its library were missing or too old.
fails_without_the_tui() {
	! (out=$scratch NO_SLANG=1 build_perf_package) 2>"$scratch/said" &&
		grep 'error: perf was built without libslang' "$scratch/said"
}

use_arch x86
check "perf's package is not built if a feature drops out" fails_without_the_tui
on ours containers
on debian unpatched
use_pmu intel
on ours counters
on ours cache -c 1 -a rdt_sim.rmids=64
