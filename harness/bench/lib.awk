# SPDX-License-Identifier: GPL-2.0
# Prints a target with its verdict. A report exits with "missed".

function target(what, value, relation, limit,	met) {
	met = relation == "<=" ? value <= limit : value >= limit
	missed += !met
	printf "  %-6s %-58s %8.2f %s %g\n", met ? "met" : "MISSED", what, value, relation, limit
}
