#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The PowerPC files that the series touches compile for big-endian and 32-bit CPUs.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=harness/lib/libperf.sh
. "$top/harness/lib/libperf.sh"

use_arch powerpc
need_compiler
need libc6-dev-powerpc-cross libc6-dev-ppc64-cross
sync_tree

# is_big_endian BITS OBJECT
is_big_endian() { [[ $("$triplet-objdump" -f "$2") == *"elf$1-powerpc"$'\n'* ]]; }

# kernel BITS OBJECT...
kernel() {
	local dir=$out/cross-$1 objects=("${@:2}")

	objects=("${objects[@]/#/arch/powerpc/perf/}")
	mkdir -p "$dir"
	printf 'CONFIG_%s=y\n' PERF_EVENTS CPU_BIG_ENDIAN "PPC$1" "PPC_BOOK3S_$1" PPC_WERROR \
		PPC_PERF_USER_READ_ASK >"$dir/wanted"
	kbuild "$tree" "$dir" KCONFIG_ALLCONFIG="$dir/wanted" allnoconfig &&
		kbuild "$tree" "$dir" KCFLAGS=-Werror "${objects[@]}" &&
		is_big_endian "$1" "$dir/${objects[0]}"
}

# user BITS LIBC_TRIPLET
user() {
	local file includes sample=$tree/samples/pmu_user_read

	for file in "$tree"/tools/lib/perf/{mmap,evsel,tests/test-evsel}.c "$sample"/*.c \
		"$tree"/tools/testing/selftests/powerpc/user_read/*.c; do
		includes=(-I"$sample" -D_GNU_SOURCE=)
		[[ $file != */lib/perf/* ]] || mapfile -t includes < <(libperf_includes)
		ccache "$triplet-gcc" -m"$1" -mbig-endian -Wall -Werror "${includes[@]}" -nostdinc \
			-isystem "$("$triplet-gcc" -print-file-name=include)" -isystem "/usr/$2/include" \
			"${abi[@]}" -c -o "$scratch/user.o" "$file" &&
			is_big_endian "$1" "$scratch/user.o" || return
	done
}

check '64-bit big-endian kernel' kernel 64 core-book3s.o user_access.o user_count.o user_time.o
check '32-bit kernel' kernel 32 core-book3s.o
abi=(-mabi=elfv1)
check '64-bit big-endian libperf, sample and selftests' user 64 powerpc64-linux-gnu
abi=(-mcpu=powerpc)
check '32-bit libperf, sample and selftests' user 32 powerpc-linux-gnu
