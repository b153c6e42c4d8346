# SPDX-License-Identifier: GPL-2.0
# Input: KERNEL CPUS CGROUPS, then the line of all_cpus_bench.

BEGIN {
	split("open read close bytes interrupts", column)
	format = "%-8s %5s %8s %9s %9s %9s %7s %11s\n"
	print "\nOne event of one cgroup on every CPU of an emulated POWER9. Times are in"
	print "instructions, of all CPUs together; interrupts are for a read of an idle cgroup.\n"
	printf format, "kernel", "CPUs", "cgroups", "open", "read", "close", "bytes", "interrupts"
}

{
	printf format, $1, $2, $3, $4, $5, $6, $7, $8
	for (i = 1; i <= 5; i++)
		value[$1, $2, $3, column[i]] = $(3 + i)
}

function ours(cpus, cgroups, what) { return value["patched", cpus, cgroups, what] }

END {
	print ""
	target("bytes on one CPU", ours(1, 10000, "bytes"), "<=", 2560)
	target("bytes for each further CPU",
	       (ours(8, 10000, "bytes") - ours(1, 10000, "bytes")) / 7, "<=", 128)
	target("interrupts to read an idle cgroup", ours(8, 1000, "interrupts"), "<=", 0.01)
	for (i = 1; i <= 2; i++)
		target(column[i] ", 8 CPUs: times below stock",
		       value["stock", 8, 1000, column[i]] / ours(8, 1000, column[i]), ">=", 5)
	for (cpus = 1; cpus <= 8; cpus += 7)
		for (i = 1; i <= 3; i++)
			target(column[i] " on " cpus ": 10,000 cgroups against 1,000",
			       ours(cpus, 10000, column[i]) / ours(cpus, 1000, column[i]), "<=", 1.25)

	exit missed > 0
}
