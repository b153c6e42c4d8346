# SPDX-License-Identifier: GPL-2.0
# Input: System.map, then the plugin's lines in order of address. The regions
# are each case without its events, and then each with them.

BEGIN { nr = split(names, name) }

NR == FNR { start[NR] = $1 ""; symbol[NR] = $3; symbols = NR; next }

{ which = $2 % nr + 1; sign = $2 < nr ? -1 : 1 }

$1 == "region" { for (i = 3; i <= 7; i++) added[which, i] += sign * $i }

$1 == "at" {
	while (at < symbols && start[at + 1] <= $3 "")
		at++
	spent[name[which] " " (at ? symbol[at] : "(user)")] += sign * $4
}

END {
	for (n = 1; n <= nr; n++) {
		printf "%-10s %-7s", name[n], kernel == "stock" ? kernel : "series"
		for (i = 3; i <= 7; i++)
			printf " %10.1f", added[n, i] ^ 2 < 0.0025 ? 0 : added[n, i]
		print ""
	}

	sort = "sort -k3,3 -k5,5nr >>'" profile "'"
	for (key in spent)
		if (spent[key] ^ 2 >= 1)
			printf "%s %s %-50s %7.1f\n", arch, kernel, key, spent[key] | sort
}
