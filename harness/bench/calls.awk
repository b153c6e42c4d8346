# SPDX-License-Identifier: GPL-2.0
# Input: KERNEL:CPUS, then a line of calls_bench.

{ cost[$1, $2] = $3 }
$1 == "stock:1" { calls[++nr] = $2 }

END {
	format = "%-12s %12s %8s %14s %8s\n"
	print "\nInstructions for a per-CPU event on an emulated POWER9, of all CPUs together.\n"
	printf format, "", "1 CPU: stock", "series", "8 CPUs: stock", "series"
	for (i = 1; i <= nr; i++)
		printf format, calls[i], cost["stock:1", calls[i]], cost["patched:1", calls[i]],
		       cost["stock:8", calls[i]], cost["patched:8", calls[i]]

	print ""
	# Runs repeat within 1%.
	for (cpus = 1; cpus <= 8; cpus += 7)
		for (i = 1; i <= nr; i++)
			target(calls[i] " on " cpus ", against stock",
			       cost["patched:" cpus, calls[i]] / cost["stock:" cpus, calls[i]], "<=", 1.01)

	exit missed > 0
}
