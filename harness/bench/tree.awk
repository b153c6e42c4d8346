# SPDX-License-Identifier: GPL-2.0
# Input: ARCH CPUS CGROUPS, then a line of tree_bench.

{ run = $1 " " $2 " " $3; value[run, $4] = $5 }
!(run in known) { known[run]; runs[++nr] = run }

function targets(arch,	one, eight) {
	one = arch " 1 10000"
	eight = arch " 8 10000"
	target(arch ": bytes for a cgroup on one CPU", value[one, "bytes"], "<=", 256 + 64)
	target(arch ": bytes for each further CPU",
	       (value[eight, "bytes"] - value[one, "bytes"]) / 7, "<=", 64)
	target(arch ": read, times below one event each",
	       value[one, "read-each"] / value[one, "read"], ">=", 50)
	target(arch ": the same on 8 CPUs", value[eight, "read-each"] / value[eight, "read"], ">=", 50)
	target(arch ": mkdir and rmdir, against no tree",
	       value[one, "churn"] / value[one, "churn-bare"], "<=", 1.1)
}

END {
	format = "%-8s %5s %8s %7s %9s %11s %9s %9s\n"
	print "\nTrees of cycles and instructions. Reads are in instructions, when 100 cgroups have run;"
	print "churn is for one mkdir and rmdir.\n"
	printf format, "", "CPUs", "cgroups", "bytes", "read", "read each", "churn", "no tree"
	for (i = 1; i <= nr; i++) {
		split(run = runs[i], part)
		printf format, part[1], part[2], part[3], value[run, "bytes"], value[run, "read"],
		       value[run, "read-each"], value[run, "churn"], value[run, "churn-bare"]
	}

	print ""
	targets("powerpc")
	targets("arm64")

	exit missed > 0
}
