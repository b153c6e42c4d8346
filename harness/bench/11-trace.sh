#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What a switch adds besides instructions, and which functions it spends those in.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"

cases=(flat nested bystander sampling different)

need gcc libc6-dev
gcc -O2 -Wall -Werror -shared -fPIC -o "$scratch/trace.so" "$top/harness/bench/trace-plugin.c"

# address MAP PATTERN: that function's third instruction, which on PowerPC is
# the first that every caller reaches.
address() { printf '%#x' $((0x$(awk "\$3 ~ /^$2\$/ { print \$1; exit }" "$1") + 8)); }

: >"$build/profile.txt"
for name in powerpc arm64; do
	use_arch $name
	printf '\n%-18s %10s %10s %10s %10s %10s\n' "$name: added" "PMU reads" "PMU writes" \
		atomics lines "of which written"
	for kernel in stock patched; do
		build_kernel $kernel
		map=$out/kernel-$kernel/System.map
		plugin="$scratch/trace.so,arch=$name"
		plugin+=",mark=$(address "$map" '(__arm64_)?sys_sched_get_priority_min')"
		plugin+=",switch=$(address "$map" __switch_to),out=$scratch/trace"
		boot -k $kernel -c 1 -q -plugin -q "$plugin" \
			"prime-cgroup2; /selftests/perf_cgroup/switch_bench -n 1000 ${cases[*]}" \
			>"$scratch/result" || die "switch_bench failed: $(<"$scratch/result")"
		sort -k3,3 "$scratch/trace" | awk -v arch=$name -v kernel=$kernel \
			-v names="${cases[*]}" -v profile="$build/profile.txt" \
			-f "$top/harness/bench/trace.awk" "$map" -
	done
done
echo
echo "The instructions that each function adds are in build/profile.txt."
