#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf cgtop against the real resctrl filesystem, with its CPUID leaves and MSRs
# simulated; and its outputs against their real parsers.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"

need python3
[[ -d $build/prometheus ]] || unpack "$build/prometheus" prometheus

# With icount the guest's time does not depend on the host's load.
use_arch x86
boot -k debug -t 1500 -a rdt_sim.rmids=8 -q -smp -q sockets=2 -q -icount -q shift=3,sleep=off \
	-f "$top/harness/cgtop=cgtop" /cgtop/resctrl.sh | tee "$scratch/guest" |
	grep -av --line-buffered '^file '

while read -r _ name contents; do
	base64 -d <<<"$contents" >"$scratch/$name"
done < <(grep -a '^file ' "$scratch/guest")

"$top/harness/cgtop/check_names.py" "$scratch"

grep -q llc_occupancy "$scratch/names.prom" &&
	"$build/prometheus/usr/bin/promtool" check metrics <"$scratch/names.prom" >&2 ||
	printf 'not '
echo 'ok - cgtop: the textfile passes promtool check metrics'
