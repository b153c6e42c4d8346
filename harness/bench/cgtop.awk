# SPDX-License-Identifier: GPL-2.0
# Input: the NAME VALUE lines of cgtop/cost.sh.

{ value[$1] = $2 }

function abs(x) { return x < 0 ? -x : x }

END {
	split("table json prometheus", output)
	format = "%-40s %8s %8s\n"
	print "\nMillions of instructions for one interval of three events, on an emulated POWER9"
	print "with 8 CPUs.\n"
	printf format, "cgroups", "1,000", "10,000"
	printf format, "stock: perf stat -I", sprintf("%.1f", value["stat"]), ""
	printf format, "stock: perf cgtop, table", sprintf("%.1f", value["fallback"]), ""
	for (i = 1; i <= 3; i++)
		printf format, "series: perf cgtop, " output[i],
		       sprintf("%.1f", value[output[i] "_1000"]),
		       sprintf("%.1f", value[output[i] "_10000"])
	for (i = 1; i <= 3; i++)
		printf format, "a tenth busy, names, --why, " output[i],
		       sprintf("%.1f", value["node_" output[i] "_1000"]),
		       sprintf("%.1f", value["node_" output[i] "_10000"])
	printf "\nAfter 10,000 and after 100,000 creations and removals: %d and %d descriptors,\n",
	       value["early_descriptors"], value["late_descriptors"]
	printf "%d and %d KiB of anonymous memory.\n\n", value["early_kib"], value["late_kib"]

	for (i = 1; i <= 3; i++) {
		small = value[output[i] "_1000"]
		target(output[i] ": times below stock perf stat", value["stat"] / small, ">=", 3)
		target(output[i] ": a cgroup of 10,000 against one of 1,000",
		       value[output[i] "_10000"] / 10 / small, "<=", 1.25)
		small = value["node_" output[i] "_1000"]
		target(output[i] ", --why: millions for 1,000", small, "<=", 16.5)
		target(output[i] ", --why: a cgroup of 10,000 against 1,000",
		       value["node_" output[i] "_10000"] / 10 / small, "<=", 1.25)
	}
	target("churn: cgroups seen", value["seen"], ">=", 100000)
	target("churn: descriptors gained",
	       value["late_descriptors"] - value["early_descriptors"], "<=", 0)
	target("churn: memory at the end against early on",
	       value["late_kib"] / value["early_kib"], "<=", 1.05)
	target("stock kernel: percent off perf stat's count",
	       100 * abs(value["cgtop_count"] / value["stat_count"] - 1), "<=", 1)

	exit missed > 0
}
