#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every patch builds, as does each posting alone and each option turned off.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"

for name in arm64 x86 powerpc; do
	use_arch $name
	need_compiler
done
need libdw-dev libzstd-dev zlib1g-dev pkg-config rsync
sync_tree
source=$build/each
objects=$build/out/each
check_out_stock "$source"

# Much less than a guest needs, for speed. A warning is an error.
options=(EXPERT SMP CGROUPS CGROUP_PERF PERF_EVENTS CGROUP_PERF_SHARED WERROR
	CC_OPTIMIZE_FOR_SIZE)
powerpc64=(PPC64 PPC_BOOK3S_64 CPU_LITTLE_ENDIAN PPC_PSERIES PPC_RADIX_MMU HOTPLUG_CPU)

# kernel ARCH TARGET OPTION...: an option is on, or off after a minus sign.
kernel() {
	local dir=$objects/$1 option

	use_arch "$1"
	mkdir -p "$dir"
	printf '%s\n' "${options[@]}" "${@:3}" |
		sed 's/^-\(.*\)/CONFIG_\1=n/;t;s/.*/CONFIG_&=y/' >"$dir/wanted"
	kbuild "$source" "$dir" -s KCONFIG_ALLCONFIG="$dir/wanted" allnoconfig || return
	for option in "${@:3}"; do
		[[ $(grep -cx "CONFIG_${option#-}=y" "$dir/.config") == $([[ $option == -* ]]
			echo $?) ]] || die "cannot configure $option"
	done
	kbuild "$source" "$dir" -s "$2"
}

# For this machine, with libdw and zstd, which the guests' perf lacks. Linux 6.12's
# jitdump.c has a warning of its own.
perf() {
	mkdir -p "$objects/perf"
	make -s -C "$source/tools/perf" -f Makefile.perf O="$objects/perf" -j"$(nproc)" \
		CC="ccache gcc" DEBUG=1 EXTRA_CFLAGS=-g0 WERROR=1 SHELLCHECK= PERF_HAVE_JITDUMP= \
		NO_{AUXTRACE,JEVENTS,JVMTI,LIBBPF,LIBLLVM,LIBPERL,LIBPYTHON,LIBTRACEEVENT}=1 \
		NO_{LIBUNWIND,PERF_READ_VDSO32,PERF_READ_VDSOX32,SLANG}=1 "$objects/perf/perf" &&
		[[ -e $objects/perf/util/unwind-libdw.o ]]
}

# user_space PATH: the selftests, the sample or the library in that directory.
user_space() {
	local cross=(-s -j"$(nproc)" ARCH=powerpc CROSS_COMPILE=powerpc64le-linux-gnu-)
	local headers="-isystem $objects/powerpc/usr/include" dir=$objects/$1

	mkdir -p "$dir"
	kernel powerpc headers "${powerpc64[@]}" || return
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
		kernel) kernel powerpc vmlinux "${powerpc64[@]}" ;;
		arch/x86/*) kernel x86 "${part%c}o" 64BIT CPU_SUP_INTEL ;;
		drivers/*) kernel arm64 "${part%c}o" ARM_PMU ;;
		perf) perf ;;
		*) user_space "$part" ;;
		esac || return
	done
}

series=$(commit_queue "$tree" exported_patches)
for commit in $(tree_git rev-list --reverse "stock..$series"); do
	check "$(tree_git log -1 --format=%s "$commit")" builds "$commit^" "$commit"
done

check "without CGROUP_PERF_SHARED" kernel powerpc vmlinux "${powerpc64[@]}" -CGROUP_PERF_SHARED
check "without CGROUP_PERF" kernel powerpc vmlinux "${powerpc64[@]}" -CGROUP_PERF
check "without CGROUPS" kernel powerpc vmlinux "${powerpc64[@]}" -CGROUPS
check "without PERF_EVENTS" kernel powerpc vmlinux "${powerpc64[@]}" -PERF_EVENTS
# pSeries and PowerNV cannot do without it.
check "without SMP" kernel powerpc vmlinux PPC64 PPC_BOOK3S_64 PPC_PMAC PPC_PERF_CTRS \
	CGROUP_PERF_SHARED -SMP
check "32-bit" kernel powerpc vmlinux PPC32 PPC_BOOK3S_32 SMP CGROUP_PERF_SHARED

for posting in $(postings); do
	base=$(commit_queue "$tree" needed_patches "$posting")
	check "the $posting posting, on what it needs alone" \
		builds "$base" "$(commit_on "$tree" "$base" posting_patches "$posting")"
done
