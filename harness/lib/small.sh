# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Builds of $source in $objects that are much less than a guest needs, for speed. A
# warning is an error. Source it after lib.sh.

powerpc64=(PPC64 PPC_BOOK3S_64 CPU_LITTLE_ENDIAN PPC_PSERIES PPC_RADIX_MMU HOTPLUG_CPU)

need_small_builds() {
	local name

	for name in arm64 x86 powerpc; do
		use_arch $name
		need_compiler
	done
	need libdw-dev libzstd-dev zlib1g-dev pkg-config rsync
}

# small_kernel ARCH 'TARGET...' OPTION...: an option is on, or off after a minus sign.
small_kernel() {
	local dir=$objects/$1 option

	use_arch "$1"
	mkdir -p "$dir"
	printf '%s\n' EXPERT SMP CGROUPS CGROUP_PERF PERF_EVENTS CGROUP_PERF_SHARED WERROR \
		CC_OPTIMIZE_FOR_SIZE "${@:3}" |
		sed 's/^-\(.*\)/CONFIG_\1=n/;t;s/.*/CONFIG_&=y/' >"$dir/wanted"
	kbuild "$source" "$dir" -s KCONFIG_ALLCONFIG="$dir/wanted" allnoconfig || return
	for option in "${@:3}"; do
		[[ $(grep -cx "CONFIG_${option#-}=y" "$dir/.config") == $([[ $option == -* ]]
			echo $?) ]] || die "cannot configure $option"
	done
	# shellcheck disable=SC2086 # one word a target
	kbuild "$source" "$dir" -s $2
}

# For this machine, with libdw and zstd, which the guests' perf lacks. Linux 6.12's
# jitdump.c has a warning of its own.
small_perf() {
	local without=(NO_{AUXTRACE,JEVENTS,JVMTI,LIBBPF,LIBLLVM,LIBPERL,LIBPYTHON,LIBTRACEEVENT}"=1"
		NO_{LIBUNWIND,PERF_READ_VDSO32,PERF_READ_VDSOX32,RUST,SLANG}"=1")

	[[ $linux_base != 6.12 ]] || without+=(PERF_HAVE_JITDUMP=)
	mkdir -p "$objects/perf"
	make -s -C "$source/tools/perf" -f Makefile.perf O="$objects/perf" -j"$(nproc)" \
		CC="ccache gcc" DEBUG=1 EXTRA_CFLAGS=-g0 WERROR=1 SHELLCHECK= "${without[@]}" \
		"$objects/perf/perf" && [[ -e $objects/perf/util/unwind-libdw.o ]]
}
