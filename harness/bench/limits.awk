# SPDX-License-Identifier: GPL-2.0
# Input: KERNEL:CGROUPS, then a line of limits_bench.

{
	longest[$1, $2] = $3
	if ($1 == "host:1000")
		operation[++n] = $2
}

END {
	format = "%-12s %14s %14s %14s\n"
	print "\nThe longest section with interrupts off on an emulated POWER9, in thousands of"
	print "instructions, by the number of watched cgroups.\n"
	printf format, "", "stock, 10,000", "series, 1,000", "series, 10,000"
	for (i = 1; i <= n; i++)
		printf format, operation[i], longest["stock-host:10000", operation[i]],
		       longest["host:1000", operation[i]], longest["host:10000", operation[i]]

	print ""
	# Linear growth is 10.
	for (i = 1; i <= n; i++)
		target(operation[i] ": 10,000 cgroups against 1,000",
		       longest["host:10000", operation[i]] / longest["host:1000", operation[i]], "<=", 2)

	exit missed > 0
}
