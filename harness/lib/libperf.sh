# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2154 # lib.sh and use_arch set these
# Links guest programs with the patched libperf. Source it after lib.sh.

# The options that find libperf's headers, its internal ones included.
libperf_includes() {
	printf -- "-I$tree/tools/%s\n" lib/perf/include lib include \
		"arch/$arch/include" "arch/$arch/include/uapi" include/uapi
}

# link_with_libperf PROGRAM ARG...: compile and link a static program.
# The library is that of $tree, and is built in $libperf if that is set.
link_with_libperf() {
	local dir=${libperf:-$out/libperf} includes

	sync_tree
	need_compiler
	mkdir -p "$dir"
	logged "libperf-$arch" make -C "$tree/tools/lib/perf" O="$dir" -j"$(nproc)" ARCH="$arch" \
		CROSS_COMPILE="$triplet-" EXTRA_CFLAGS=-O2 "$dir"/lib{perf,api}.a
	mapfile -t includes < <(libperf_includes)
	logged "libperf-$arch" "$triplet-gcc" -O2 -Wall -Werror -static "${includes[@]}" \
		-o "$@" "$dir"/lib{perf,api}.a -lpthread
}

# link_evsel_tests PROGRAM: libperf's own tests of an event.
link_evsel_tests() {
	link_with_libperf "$1" -I"$tree"/tools/{lib/perf/tests,testing/selftests} \
		"$tree/tools/lib/perf/tests/test-evsel.c" "$top/harness/suites/self-read-libperf.c"
}
