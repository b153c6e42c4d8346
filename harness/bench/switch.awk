# SPDX-License-Identifier: GPL-2.0
# Input: ARCH KERNEL, then a line of switch_bench.

!($3 in known) { known[$3]; cases[++nr] = $3 }
{ bare[$1, $2, $3] = $4; added[$1, $2, $3] = $5; running[$1, $2, $3] = $6 }

function ours(arch, name) { return added[arch, "patched", name] }
function gain(arch, name) { return added[arch, "stock", name] / ours(arch, name) }

function cell(arch, kernel, name) { return added[arch, kernel, name] ? added[arch, kernel, name] : "-" }

function table(arch,	i, name, bperf, format) {
	format = "%-12s %8s %8s %8s %8s   %s\n"
	printf "\n" format, arch, "stock", "bperf", "swapped", "series", "worst running"
	for (i = 1; i <= nr; i++) {
		name = cases[i]
		bperf = added[arch, "bperf", name]
		printf format, name, cell(arch, "stock", name), cell(arch, "bperf", name),
		       name ~ /tree/ ? "-" : cell(arch, "swapped", name), ours(arch, name),
		       name ~ /tree/ ? "" : sprintf("%3.0f%% -> %3.0f%%", running[arch, "stock", name],
						    running[arch, "patched", name])
		if (name !~ /flat|nested|bystander|sampling/)
			continue

		bar(arch " " name, "stock", added[arch, "stock", name])
		if (bperf)
			bar(arch " " name, "bperf", bperf)
		bar(arch " " name, "shared", ours(arch, name))
	}
	printf format "\n", "no event", bare[arch, "stock", "flat"], "-", "-",
	       bare[arch, "patched", "flat"], "(the whole switch)"
}

function against_bperf(name, times) {
	target(name ": times below bperf", added["arm64", "bperf", name] / ours("arm64", name),
	       ">=", times)
}

function crowded_targets(arch,	list, n, i) {
	n = split("idle-default 1200 default 1200 idle-5 800 idle-10 1000 idle-50 1500 " \
		  "idle-8+4 1700 own-event 1500 software 200 tree 480 tree-30 480 " \
		  "tree-1000 480 tree-10000 480", list)
	for (i = 1; i < n; i += 2)
		target(list[i] ": instructions", ours(arch, list[i]), "<=", list[i + 1])
	target("tree: depth 30 against depth 1", ours(arch, "tree-30") / ours(arch, "tree"), "<=", 1.1)

	for (i = 1; i <= nr; i++) {
		if (cases[i] !~ /tree/)
			target(cases[i] ": swapped, against stock",
			       added[arch, "swapped", cases[i]] / added[arch, "stock", cases[i]], "<=", 1.01)
	}
}

function common_targets(arch) {
	target("1,000 cgroups against 2", ours(arch, "many") / ours(arch, "flat"), "<=", 1.1)
	target("no event, against stock",
	       bare[arch, "patched", "flat"] / bare[arch, "stock", "flat"], "<=", 1.01)
	target("nested: percent running", running[arch, "patched", "nested"], ">=", 100)
	target("bystander: instructions", ours(arch, "bystander"), "<=", 150)
	target("sampling, against stock", 1 / gain(arch, "sampling"), "<=", 0.7)
	target("three tools against one", ours(arch, "tools") / ours(arch, "flat"), "<=", 1.05)
	target("depth 16 against depth 4", ours(arch, "deep") / ours(arch, "nested"), "<=", 1.05)
	target("100 different events, against stock", 1 / gain(arch, "different"), "<=", 1.25)
	target("100 different events: percent running",
	       running[arch, "patched", "different"], ">=", 100)
	crowded_targets(arch)
}

END {
	print "Instructions that monitoring adds to a context switch. They come from emulation,"
	print "which leaves out cache misses and the real price of PMU register access."

	table("powerpc")
	target("flat: times below stock", gain("powerpc", "flat"), ">=", 8)
	target("nested: times below stock", gain("powerpc", "nested"), ">=", 18)
	common_targets("powerpc")

	table("arm64")
	against_bperf("flat", 3)
	against_bperf("many", 3)
	against_bperf("nested", 4)
	common_targets("arm64")

	draw("Instructions that monitoring adds to a context switch (emulated)")
	print "\nThe chart is " chart

	exit missed > 0
}
