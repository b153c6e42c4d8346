// SPDX-License-Identifier: GPL-2.0
/* Intel's fixed counters, constraints and offcore registers. */

#include "x86.h"

#define NO_INTEL	"needs an Intel PMU"
#define NO_LIMITED	"needs a Haswell or Alder Lake PMU"

/*
 * An event with the wrong constraint usually just makes the driver's scheduling
 * fail. It goes through if another event is as limited as this one should be.
 */
static void add_limited_bystander(void)
{
	struct perf_event_attr attr = hardware(PERF_COUNT_HW_REF_CPU_CYCLES);

	attr.pinned = 1;
	open_cpu(attr, 0, -1);
}

TEST_F(cg, fixed_and_general_counters_all_count)
{
	static const __u64 fixed[] = {
		PERF_COUNT_HW_INSTRUCTIONS, PERF_COUNT_HW_CPU_CYCLES, PERF_COUNT_HW_REF_CPU_CYCLES,
	};
	int fds[16], nr;
	__u64 units[16];

	if (!have_pmu() || !intel_model())
		SKIP(return, NO_INTEL);

	/* The watchdog, if there is one, pushes cycles on to a general counter. */
	nr = ARRAY_SIZE(fixed) + free_general(0);
	nr -= !access(WATCHDOG, F_OK) && get_number(WATCHDOG);
	for (int i = 0; i < nr; i++) {
		units[i] = alone(i < ARRAY_SIZE(fixed) ? hardware(fixed[i]) : general(i), 0);
		if (!units[i])
			SKIP(return, UNSTEADY);
	}
	for (int i = nr - 1; i >= 0; i--)
		fds[i] = open_cgroup(i < ARRAY_SIZE(fixed) ? hardware(fixed[i]) : general(i),
				     "a", 0, -1);
	EXPECT_EVENTS("a", nr);

	work_in("a", 1);
	work_in("b", 1);
	work_in("a", 1);
	for (int i = 0; i < nr; i++)
		EXPECT_WHOLE(2 * units[i], fds[i]);
}

/* The parent's event stays, while one before it in the driver's list goes and one comes. */
TEST_F(cg, limited_event_stays_on_its_counter)
{
	struct perf_event_attr sampling = general(0);
	int parent, a, b;
	__u64 unit, other;

	if (!limited_event())
		SKIP(return, NO_LIMITED);
	unit = alone(raw(limited_event()), 0);
	other = alone(general(0), 0);
	if (!unit || !other)
		SKIP(return, UNSTEADY);

	add_limited_bystander();
	sampling.sample_period = 1 << 30;
	a = open_cgroup(sampling, "p/a", 0, -1);
	b = open_cgroup(sampling, "p/b", 0, -1);
	parent = open_cgroup(raw(limited_event()), "p", 0, -1);
	EXPECT_EVENTS("p", 1);
	for (int i = 0; i < 2; i++) {
		enter("p/a");
		work(1);
		work_in("p/b", 1);
	}

	EXPECT_WHOLE(4 * unit, parent);
	EXPECT_WHOLE(2 * other, a);
	EXPECT_WHOLE(2 * other, b);
}

/* The same without cgroups: opening a flexible event leaves pinned ones in place. */
TEST(limited_event_outlives_its_predecessor)
{
	struct perf_event_attr first = general(0), limited = raw(limited_event());
	int before, fd, after;
	__u64 unit;

	if (!limited_event())
		SKIP(return, NO_LIMITED);
	unit = alone(limited, 0);
	if (!unit)
		SKIP(return, UNSTEADY);

	add_limited_bystander();
	first.pinned = 1;
	limited.pinned = 1;
	before = open_cpu(first, 0, -1);
	fd = open_cpu(limited, 0, -1);
	close(before);
	after = open_cpu(general(0), 0, -1);
	work(2);

	EXPECT_WHOLE(2 * unit, fd);
	EXPECT_GT(read_event(after).count, 0);
}

TEST_F(cg, cgroups_take_turns_on_one_counter)
{
	struct perf_event_attr attr = raw(limited_event());
	int a, b, second;
	__u64 unit;

	if (!limited_event())
		SKIP(return, NO_LIMITED);
	unit = alone(attr, 0);
	if (!unit)
		SKIP(return, UNSTEADY);

	a = open_cgroup(attr, "a", 0, -1);
	attr.config2 = 1;
	b = open_cgroup(attr, "b", 0, -1);
	for (int i = 0; i < 2; i++) {
		work_in("a", 1);
		work_in("b", 2);
	}
	EXPECT_WHOLE(2 * unit, a);
	EXPECT_WHOLE(4 * unit, b);

	second = open_cgroup(attr, "a", 0, -1);
	EXPECT_EVENTS("a", 2);
	work_in("a", 10);
	EXPECT_SCALED(12 * unit, a);
	EXPECT_SCALED(10 * unit, second);
}

TEST_F(cg, offcore_registers_follow_the_cgroup)
{
	__u64 units[4];
	int fds[4];

	if (!limited_event())
		SKIP(return, NO_LIMITED);
	for (int i = 0; i < 4; i++) {
		units[i] = alone(offcore(i), 0);
		if (!units[i])
			SKIP(return, UNSTEADY);
	}

	for (int i = 0; i < 4; i++)
		fds[i] = open_cgroup(offcore(i), i < 2 ? "a" : "b", 0, -1);
	EXPECT_EVENTS("a", 2);
	for (int i = 0; i < 2; i++) {
		enter("a");
		work(1);
		work_in("b", 1);
	}
	for (int i = 0; i < 4; i++)
		EXPECT_WHOLE(2 * units[i], fds[i]);

	for (int i = 0; i < 4; i++)
		fds[i] = open_cgroup(offcore(i), "c", 0, -1);
	work_in("c", 12);
	for (int i = 0; i < 4; i++)
		EXPECT_SCALED(12 * units[i], fds[i]);
}

TEST_HARNESS_MAIN
