#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Linux's own tests do as well with the series as without it, in the same guest.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=harness/lib/libperf.sh
. "$top/harness/lib/libperf.sh"

use_arch powerpc
stock=$(source_of stock)
tests=$out/linux-tests
build_selftests

# perf's tests need more than busybox: bash, GNU's mktemp, and a sleep that maps libc.
[[ -d $build/gnu ]] || unpack "$build/gnu" {bash-static,coreutils,libc6}":$debian_arch"
gnu=()
for file in bash-static=/bin/bash mktemp=/usr/bin/mktemp sleep=/usr/bin/sleep \
	libc.so.6=/lib/libc.so.6 ld64.so.2=/lib64/ld64.so.2; do
	gnu+=(-f "$(find "$build/gnu" -name "${file%=*}" -type f -executable)=${file#*=}")
done

# The cgroup tests of 6.12.122 use three names that only later kernels define.
touch "$scratch/missing.h"
grep -rq 'define CG_NAMED_NAME' "$stock/tools/testing/selftests/cgroup" ||
	printf '%s\n' '#define CG_NAMED_NAME "selftest"' '#define BUF_SIZE 4096' \
		'__attribute__((weak)) _Bool cg_test_v1_named;' >"$scratch/missing.h"

say "Building Linux's selftests"
for name in perf_events cgroup powerpc/pmu; do
	mkdir -p "$tests-objects/$name"
	logged linux-tests make -C "$stock/tools/testing/selftests/$name" -j"$(nproc)" ARCH="$arch" \
		CROSS_COMPILE="$triplet-" OUTPUT="$tests-objects/$name" INSTALL_PATH="$tests/$name" \
		KHDR_INCLUDES="-isystem $out/headers/usr/include" CC="ccache $triplet-gcc -static -s" \
		USERCFLAGS="$([[ $name != cgroup ]] || echo "-include $scratch/missing.h")" install
done

# The same tests of libperf for both, each with its own library.
sources=("$stock"/tools/lib/perf/tests/*.c)
link_with_libperf "$tests-objects/libperf-patched" "${sources[@]}"
tree=$stock libperf=$out/libperf-stock \
	link_with_libperf "$tests-objects/libperf-stock" "${sources[@]}"

# results KERNEL FLAVOR [PROGRAM]...: one line a test: its result, program and name.
# Some look for perf's own symbols. Many spin for seconds, which counting
# instructions would make minutes.
results() {
	boot -k "$1" -p "$2" -P -t 3600 -f "$tests=/linux" \
		-f "$tests-objects/libperf-$2=/linux/libperf" \
		-f "$out/perf-$2/perf=/usr/bin/perf" "${gnu[@]}" \
		-f "$stock/tools/perf/tests/shell=/root/tests/shell" \
		-f "$top/harness/verify/linux-tests.guest=/bin/linux-tests" \
		"prime-cgroup2 && sh /bin/linux-tests ${*:3}"
}

# Print the tests that pass on stock, and have not with the series.
worse() { grep '^pass' "$log-stock" | { grep -vxFf "$log-patched" || true; }; }

log=$base_dir/log/linux-tests
for flavor in stock-host host; do build_kernel $flavor; done
for flavor in stock patched; do build_perf $flavor; done
fetch_qemu

# Side by side, as much of the time is spent waiting.
scratch=$(mktemp -d -p "$scratch") results stock-host stock >"$log-stock" &
results host patched >"$log-patched"
wait $!

# Some depend on timing, so they get two more chances.
for _ in 1 2; do
	mapfile -t again < <(worse | cut -f2 | sort -u)
	((${#again[@]})) || break
	echo "# again: ${again[*]}"
	results host patched "${again[@]}" >>"$log-patched"
done

passes() { sort -u "$log-$1" | grep -c "^pass	$2"; }
no_worse() { (($(passes stock "$1"))) && ! worse | grep "^pass	$1"; }

for part in perf_events cgroup powerpc/pmu libperf perf-test; do
	check "$part: of $(grep -c "^[a-z]*	$part" "$log-stock") tests, $(passes stock $part) pass on stock\
 and $(passes patched $part) with the series" no_worse $part
done
