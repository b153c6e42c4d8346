// SPDX-License-Identifier: GPL-2.0
/* Groups that change while their cgroup is running. */

#include "fixture.h"

TEST_F(cg, leader_closes_first)
{
	int leader = open_cgroup(work_attr(), "a", 0, -1);
	int second = open_cgroup(work_attr(), "a", 0, leader);
	int third = open_cgroup(work_attr(), "a", 0, leader);

	enter("a");
	work(1);
	close(leader);
	work(2);
	leave();
	work_in("b", 1);

	EXPECT_EVENTS("a", 2);
	EXPECT_COUNTED(3, second);
	EXPECT_COUNTED(3, third);
}

/* Having named no cgroup, it is left counting the whole CPU. */
TEST_F(cg, orphan_without_a_cgroup)
{
	int leader = open_cgroup(work_attr(), "a", 0, -1);
	int sibling = must(try_open(work_attr(), -1, 0, leader, 0));
	struct reading reading;

	work_in("b", 1);
	enter("a");
	work(1);
	EXPECT_EVENTS("a", 2);
	reading = read_event(sibling);
	EXPECT_WORK(1, reading.count);
	EXPECT_GT(reading.enabled, reading.running);

	close(leader);
	EXPECT_PATHS("a", 0, 0);
	work_in("b", 1);
	EXPECT_GE(read_event(sibling).count, 2 * work_unit());
}

TEST_F(cg, sibling_joins_late_and_leaves)
{
	int leader = open_cgroup(work_attr(), "a", 0, -1), sibling;

	enter("a");
	work(2);
	sibling = open_cgroup(work_attr(), "a", 0, leader);
	EXPECT_EVENTS("a", 2);
	work(2);
	EXPECT_COUNTED(2, sibling);

	close(sibling);
	EXPECT_EVENTS("a", 1);
	work(1);
	EXPECT_COUNTED(5, leader);
}

TEST_F(cg, members_are_disabled_alone)
{
	int leader = open_cgroup(work_attr(), "a", 0, -1);
	int sibling = open_cgroup(work_attr(), "a", 0, leader);

	enter("a");
	work(1);
	control(sibling, PERF_EVENT_IOC_DISABLE, 0);
	EXPECT_EQ(variant->shared && !have_pmu(), on_path("a", "shared"));
	work(2);
	control(sibling, PERF_EVENT_IOC_ENABLE, 0);
	EXPECT_EVENTS("a", 2);
	work(1);

	control(leader, PERF_EVENT_IOC_DISABLE, 0);
	EXPECT_PATHS("a", 0, 0);
	work(1);
	control(leader, PERF_EVENT_IOC_ENABLE, 0);
	EXPECT_EVENTS("a", 2);
	work(1);

	EXPECT_COUNTED(5, leader);
	EXPECT_COUNTED(3, sibling);
}

static void expect_swapped_while_joined(struct __test_metadata *_metadata,
					const FIXTURE_VARIANT(cg) * variant,
					struct perf_event_attr attr)
{
	int leader = open_cgroup(work_attr(), "a", 0, -1), sibling;

	enter("a");
	work(2);
	sibling = open_cgroup(attr, "a", 0, leader);
	EXPECT_PATHS("a", 0, 2);
	work(1);
	work_in("b", 1);

	enter("a");
	close(sibling);
	EXPECT_EVENTS("a", 1);
	work(1);
	EXPECT_COUNTED(4, leader);
}

TEST_F(cg, sampling_sibling_joins)
{
	struct perf_event_attr attr = work_attr();

	attr.sample_period = 1 << 30;
	expect_swapped_while_joined(_metadata, variant, attr);
}

TEST_F(cg, sibling_of_another_pmu_joins)
{
	expect_swapped_while_joined(_metadata, variant,
				    event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK));
}

TEST_F(cg, sibling_of_another_pmu_starts_at_once)
{
	struct perf_event_attr attr = event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
	int leader = open_cgroup(event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY), "a", 0, -1);
	int first = open_cgroup(attr, "a", 0, leader);

	enter("a");
	for (int disabled = 0; disabled < 2; disabled++) {
		struct reading reading;
		int sibling;

		attr.disabled = disabled;
		sibling = open_cgroup(attr, "a", 0, leader);
		control(sibling, PERF_EVENT_IOC_ENABLE, 0);
		work(1);
		reading = read_event(sibling);
		EXPECT_GT(reading.running, 0);
		EXPECT_EQ(reading.enabled, reading.running);
	}
	EXPECT_GT(read_event(first).count, 0);
}

TEST_F(cg, hardware_sibling_moves_a_software_group)
{
	int leader, sibling;

	if (!have_pmu())
		SKIP(return, NO_PMU);

	leader = open_cgroup(event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK), "a", 0, -1);
	enter("a");
	work(1);
	EXPECT_EVENTS("a", 1);
	sibling = open_cgroup(work_attr(), "a", 0, leader);
	EXPECT_PATHS("a", 0, 2);
	work(2);
	leave();

	EXPECT_COUNTED(2, sibling);
	EXPECT_NEAR(read_event(leader).running, read_event(leader).count);
}

/* It stays in the hardware PMU's lists, and so on the swap path. */
TEST_F(cg, software_sibling_outlives_a_hardware_leader)
{
	int leader, sibling;

	if (!have_pmu())
		SKIP(return, NO_PMU);

	leader = open_cgroup(work_attr(), "a", 0, -1);
	sibling = open_cgroup(event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK), "a", 0,
			      leader);
	enter("a");
	close(leader);
	control(sibling, PERF_EVENT_IOC_DISABLE, 0);
	control(sibling, PERF_EVENT_IOC_ENABLE, 0);
	work(1);

	EXPECT_PATHS("a", 0, 1);
	EXPECT_NEAR(read_event(sibling).enabled, read_event(sibling).count);
}

TEST_HARNESS_MAIN
