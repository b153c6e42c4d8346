#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every patch builds, as does each posting alone and each option turned off.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=harness/lib/small.sh
. "$top/harness/lib/small.sh"

need_small_builds
sync_tree
source=$base_dir/each
objects=$base_dir/out/each
check_out_stock "$source"

# user_space PATH: the selftests, the sample or the library in that directory.
user_space() {
	local cross=(-s -j"$(nproc)" ARCH=powerpc CROSS_COMPILE=powerpc64le-linux-gnu-)
	local headers="-isystem $objects/powerpc/usr/include" dir=$objects/$1

	mkdir -p "$dir"
	small_kernel powerpc headers "${powerpc64[@]}" || return
	case $1 in
	samples/*) "$triplet-gcc" -Wall -Werror -D_GNU_SOURCE= -o "$dir/sample" "$source/$1"/*.c \
		-isystem "$objects/powerpc/usr/include" ;;
	tools/lib/*) make -C "$source/$1" "${cross[@]}" O="$dir" "$dir/libperf.a" ;;
	*) make -C "$source/$1" "${cross[@]}" OUTPUT="$dir" KHDR_INCLUDES="$headers" \
		USERCFLAGS=-Werror ;;
	esac
}

# builds FROM TO: all that differs between two commits, in the second.
builds() {
	local part

	plain_git -C "$source" checkout -q --detach "$2"
	for part in $(tree_git diff --name-only "$1" "$2" | sed -nE '
		/\.(rst|svg|txt|sh)$|^MAINTAINERS$|^(samples|tools\/testing\/selftests)\/[^/]*$/d
		s,^(samples/[^/]*|tools/lib/perf|tools/testing/.*)/.*,\1,p;t
		s,^tools/.*,perf,p;t
		s,^(arch/x86|drivers)/.*\.c$,&,p;t
		s,.*,kernel,p' | sort -u); do
		case $part in
		kernel) small_kernel powerpc vmlinux "${powerpc64[@]}" ;;
		arch/x86/*) small_kernel x86 "${part%c}o" 64BIT CPU_SUP_INTEL ;;
		drivers/*) small_kernel arm64 "${part%c}o" ARM_PMU ;;
		perf) small_perf ;;
		*) user_space "$part" ;;
		esac || return
	done
}

series=$(commit_queue "$tree" exported_patches)
for commit in $(tree_git rev-list --reverse "stock..$series"); do
	check "$(tree_git log -1 --format=%s "$commit")" builds "$commit^" "$commit"
done

check "without CGROUP_PERF_SHARED" small_kernel powerpc vmlinux "${powerpc64[@]}" -CGROUP_PERF_SHARED
check "without CGROUP_PERF" small_kernel powerpc vmlinux "${powerpc64[@]}" -CGROUP_PERF
check "without CGROUPS" small_kernel powerpc vmlinux "${powerpc64[@]}" -CGROUPS
check "without PERF_EVENTS" small_kernel powerpc vmlinux "${powerpc64[@]}" -PERF_EVENTS
# pSeries and PowerNV cannot do without it.
check "without SMP" small_kernel powerpc vmlinux PPC64 PPC_BOOK3S_64 PPC_PMAC PPC_PERF_CTRS \
	CGROUP_PERF_SHARED -SMP
check "32-bit" small_kernel powerpc vmlinux PPC32 PPC_BOOK3S_32 SMP CGROUP_PERF_SHARED

for posting in $(postings); do
	base=$(commit_queue "$tree" needed_patches "$posting")
	check "the $posting posting, on what it needs alone" \
		builds "$base" "$(commit_on "$tree" "$base" posting_patches "$posting")"
done
