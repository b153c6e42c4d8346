#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each posting that has tests passes them with only the postings that it depends on.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=harness/lib/buildid.sh
. "$top/harness/lib/buildid.sh"
# shellcheck source=harness/lib/cgtop.sh
. "$top/harness/lib/cgtop.sh"
# shellcheck source=harness/lib/libperf.sh
. "$top/harness/lib/libperf.sh"

# alone POSTING ARCH: from here on, "patched" is that posting on what it needs.
alone() {
	local head

	use_base "$linux_base"
	sync_tree
	head=$(commit_on "$tree" "$(commit_queue "$tree" needed_patches "$1")" posting_patches "$1")
	check_out_stock "$base_dir/alone" "$head"
	tree=$base_dir/alone posting=$1
	say "The $posting posting"

	# What is unpatched need not be built twice.
	use_arch "$2"
	mkdir -p "$out"/{kernel,perf}-stock "$out-alone"
	ln -sfn "$out"/{kernel,perf}-stock "$out-alone/"
	out+=-alone
}

named() { sed -uE "s/^((not )?ok) [0-9]* ?(- )?/\1 - $posting: /"; }

# Without the PowerPC postings, only arm64 lets a thread read its counters.
for guest in libperf-fixes:arm64 libperf-self-read:powerpc; do
	alone "${guest%:*}" "${guest#*:}"
	link_evsel_tests "$scratch/evsel"
	boot -k stock -p stock -a sysctl.kernel.perf_user_access=1 -f "$scratch/evsel=/bin/evsel" \
		evsel | named
done

alone powerpc-self-read powerpc
link_evsel_tests "$scratch/evsel"
boot -p stock -f "$scratch/evsel=/selftests/powerpc/user_read/libperf_test" \
	'PMU_USER_ACCESS=on run-selftests powerpc/user_read agree_test offer_test hide_test \
		libperf_test sample_test.sh' | named

alone cgroup-tools powerpc
link_with_libperf "$scratch/trees" -I"$tree/tools/lib/perf/tests" \
	"$tree/tools/lib/perf/tests/test-cgroup.c" "$top/harness/cgtop/libperf.c"
check "libperf's tests of trees" boot -p stock -f "$scratch/trees=/bin/trees" 'trees -v | grep OK' | named

alone cgroup-tests powerpc
boot -t 1500 'run-selftests perf_cgroup' | named

alone cgtop powerpc
# shellcheck disable=SC2016 # for the guest's shell
boot_cgtop 'for test in "" _counts _jobs _daemon _names _mounts; do /tests/cgtop$test.sh; done' | named

alone build-id-cache "$(host_arch)"
build_perf patched
need bzip2
need_runtimes
install "$tree/tools/perf/perf-archive.sh" "$out/perf-patched/perf-archive"
shell_tests=$tree/tools/perf/tests/shell
build_test_programs
for name in "${buildid_tests[@]}"; do
	PATH=$out/perf-patched:$PATH run_shell_test "$name" "$shell_tests/$name.sh" | named
done
