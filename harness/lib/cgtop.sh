# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Boots guests for the tests of perf cgtop. Source it after lib.sh.

# boot_cgtop OPTION... COMMAND: boot, with perf's shell tests in /tests and ours in
# /cgtop. What the guest hands over is left in $scratch.
boot_cgtop() {
	local name contents

	sync_tree
	boot -t 1500 -f "$top/harness/cgtop=cgtop" -f "$tree/tools/perf/tests/shell=tests" "$@" |
		tee "$scratch/guest" | grep -av --line-buffered '^file '
	while read -r _ name contents; do
		base64 -d <<<"$contents" >"$scratch/$name"
	done < <(grep -a '^file ' "$scratch/guest")
}

promtool() {
	[[ -d $build/prometheus ]] || unpack "$build/prometheus" prometheus
	"$build/prometheus/usr/bin/promtool" "$@"
}
