// SPDX-License-Identifier: GPL-2.0
/*
 * known_work CGROUP UNITS
 *
 * does that many units of work on CPU 0, in a cgroup that is named from the root of
 * cgroup v2. It prints the cgroup, and the number of instructions.
 */

#include "helpers.h"

int main(int argc, char **argv)
{
	int units = argc == 3 ? atoi(argv[2]) : 0;
	char root[256];

	if (units < 1)
		errx(2, "usage: known_work CGROUP UNITS");
	if (!have_pmu() || cg_find_unified_root(root, sizeof(root), NULL))
		errx(1, "needs root, cgroup v2 and a hardware PMU");

	pin(0);
	if (cg_enter_current(cg_name(root, argv[1])))
		err(1, "entering %s", argv[1]);
	work(units);
	printf("%s %llu\n", argv[1], (unsigned long long)units * work_unit());

	return 0;
}
