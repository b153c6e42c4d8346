// SPDX-License-Identifier: GPL-2.0
/* From Zen on, counting FLOPs takes an even counter and the odd one after it. */

#include "x86.h"

#define NO_PAIRS	"needs an AMD PMU with paired counters"

static bool have_pairs(void)
{
	unsigned int eax, ebx, ecx, edx;

	__cpuid(1, eax, ebx, ecx, edx);
	return have_pmu() && __builtin_cpu_is("amd") && 0xf + (eax >> 20 & 0xff) >= 0x17;
}

/* Single events come and go around the pair, and make it move. */
TEST_F(cg, pair_stays_whole)
{
	struct perf_event_attr sampling = general(0);
	int parent, a, b[3];
	__u64 unit, other;

	if (!have_pairs())
		SKIP(return, NO_PAIRS);
	unit = alone(paired(0), 0);
	other = alone(general(0), 0);
	if (!unit || !other)
		SKIP(return, UNSTEADY);

	sampling.sample_period = other / 10;
	a = open_cgroup(paired(1), "p/a", 0, -1);
	for (int i = 0; i < ARRAY_SIZE(b); i++)
		b[i] = open_cgroup(sampling, "p/b", 0, -1);
	parent = open_cgroup(paired(0), "p", 0, -1);
	EXPECT_EVENTS("p", 1);
	for (int i = 0; i < 2; i++) {
		enter("p/b");
		work(1);
		work_in("p/a", 2);
	}

	EXPECT_WHOLE(6 * unit, parent);
	EXPECT_WHOLE(4 * unit, a);
	for (int i = 0; i < ARRAY_SIZE(b); i++)
		EXPECT_WHOLE(2 * other, b[i]);
}

TEST_F(cg, idle_pairs_give_back_both_counters)
{
	int counters, fds[4];
	__u64 unit;

	if (!have_pairs())
		SKIP(return, NO_PAIRS);
	unit = alone(paired(0), 0);
	if (!unit)
		SKIP(return, UNSTEADY);

	counters = free_general(0);
	for (int i = 0; i < ARRAY_SIZE(fds); i++)
		fds[i] = open_cgroup(paired(i), "a", 0, -1);
	EXPECT_EVENTS("a", ARRAY_SIZE(fds));
	work_in("a", 12);

	for (int i = 0; i < ARRAY_SIZE(fds); i++)
		EXPECT_SCALED(12 * unit, fds[i]);
	EXPECT_EQ(counters, free_general(0));
}

TEST_HARNESS_MAIN
