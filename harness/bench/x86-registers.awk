# SPDX-License-Identifier: GPL-2.0
# Input: PMU PATH CASE, then the simulator's tally; see testing/x86-pmu/tally.c.

!($1 in seen) { seen[$1]; pmus[++nr_pmus] = $1 }
$2 == "shared" && !($3 in known) { known[$3]; cases[++nr_cases] = $3 }
{
	reads[$1, $2, $3] = $5 / $4
	writes[$1, $2, $3] = $6 / $4
	total[$1, $2, $3] = ($5 + $6 + $7 + $8) / $4
	counters[$1, $2, $3] = $9
}

function cell(pmu, path, name) {
	if (!((pmu, path, name) in total))
		return sprintf("%20s", "-")
	return sprintf("%6.1f %6.1f %6.1f", reads[pmu, path, name], writes[pmu, path, name],
		       total[pmu, path, name])
}

function table(pmu,	i) {
	printf "\n%-14s %20s  %20s  %20s\n", pmu, "stock", "swapped", "shared"
	printf "%-14s", ""
	for (i = 0; i < 3; i++)
		printf " %6s %6s %6s ", "reads", "writes", "all"
	print ""
	for (i = 1; i <= nr_cases; i++)
		printf "%-14s %s  %s  %s\n", cases[i], cell(pmu, "stock", cases[i]),
		       cell(pmu, "swapped", cases[i]), cell(pmu, "shared", cases[i])
	print ""
}

# The timer does not fire equally often in two runs.
function against_stock(pmu, path, name) {
	if ((pmu, "stock", name) in total)
		target(name ": " path ", all accesses", total[pmu, path, name], "<=",
		       1.01 * total[pmu, "stock", name])
}

function targets(pmu, name) {
	against_stock(pmu, "swapped", name)
	against_stock(pmu, "shared", name)
	if (name == "sampling")
		return

	target(name ": shared, writes", writes[pmu, "shared", name], "<=", 0)
	# The watchdog has a counter too.
	target(name ": shared, reads against counters in use", reads[pmu, "shared", name], "<=",
	       counters[pmu, "shared", name] - 1)
}

END {
	print "Accesses to simulated PMU registers for each context switch. \"all\" includes those"
	print "of interrupts, such as the timer that multiplexes."

	for (p = 1; p <= nr_pmus; p++) {
		table(pmus[p])
		for (c = 1; c <= nr_cases; c++)
			targets(pmus[p], cases[c])
	}

	exit missed > 0 || !nr_cases
}
