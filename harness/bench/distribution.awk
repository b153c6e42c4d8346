# SPDX-License-Identifier: GPL-2.0
# Input: KERNEL, then a line of switch_bench.

$1 == "stock" { cases[++nr] = $2 }
{ bare[$1, $2] = $3; added[$1, $2] = $4 }

function gain(name) { return added["stock", name] / added["patched", name] }

END {
	format = "%-12s %8s %8s\n"
	print "Instructions that monitoring adds to a context switch, on an emulated POWER9 with"
	print "Debian's configuration.\n"
	printf format, "", "stock", "series"
	for (i = 1; i <= nr; i++)
		printf format, cases[i], added["stock", cases[i]], added["patched", cases[i]]
	printf format "\n", "no event", bare["stock", "flat"], bare["patched", "flat"]

	for (i = 1; i <= nr; i++)
		target(cases[i] ": times below stock", gain(cases[i]), ">=", 5)
	exit missed > 0
}
