# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For the build-id suites and benchmark, which run perf on this machine.

buildid_tests=(buildid_container buildid_shared buildid_runtimes buildid_cache archive)

# What those tests run, and would be skipped without.
need_runtimes() { need patchelf golang-go nodejs default-jdk-headless xfsprogs e2fsprogs; }

# The commands that the manual shows, without their comments.
manual_examples() {
	sed -n 's/^  # \(perf [^#]*\).*/\1/p' "$top/Documentation/admin-guide/perf-buildid-cache.rst"
}

# Build both perfs, and put each with its "perf archive" in $scratch/FLAVOR.
install_host_perfs() {
	local flavor

	use_arch "$(host_arch)"
	need bzip2
	for flavor in patched stock; do
		build_perf "$flavor"
		mkdir "$scratch/$flavor"
		cp "$out/perf-$flavor/perf" "$scratch/$flavor/"
		install "$(source_of "$flavor")/tools/perf/perf-archive.sh" "$scratch/$flavor/perf-archive"
	done
	shell_tests=$tree/tools/perf/tests/shell
}

# Build the programs of perf's tests once, in $scratch/programs.
build_test_programs() {
	mkdir "$scratch/programs"
	export PERF_TEST_PROGRAMS=$scratch/programs
	sh -c '. "$1" && build_programs' - "$shell_tests/lib/buildid.sh"
}

# as_tap PREFIX: turn the lines that those tests print into TAP.
as_tap() {
	sed -u -e "s/^\(.*\) \[Success\]$/ok - $1 \1/;t" -e "s/^\(.*\) \[Failed\]$/not ok - $1 \1/;t" \
		-e "s/^\(.*\) \[Skipped: \(.*\)\]$/ok - $1 \1 # SKIP \2/;t" -e 's/^/# /'
}

# run_shell_test NAME SCRIPT [CASE]...: status 2 is perf's for a skip.
run_shell_test() {
	{ "${@:2}" 2>&1 || (($? == 2)); } | as_tap "$1"
}
