// SPDX-License-Identifier: GPL-2.0
/* Events that outlive their CPU or their cgroup, or sleep with the machine. */

#include "fixture.h"

#define CPU1_HOTPLUG	"/sys/devices/system/cpu/cpu1/hotplug"

static void work_on_cpu1(int units)
{
	pin(1);
	work_in("a", units);
	pin(0);
}

/* In software: with two kinds of core, the driver says ENOENT for an offline CPU. */
static int try_cpu1(void)
{
	return try_open(event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS), cgroup("a"), 1,
			-1, PERF_FLAG_PID_CGROUP);
}

TEST_F(cg, hotplug_ends_events_for_good)
{
	int leader = open_cgroup(work_attr(), "a", 1, -1);
	int sibling = open_cgroup(work_attr(), "a", 1, leader);
	int root = open_cgroup(work_attr(), "/", 1, -1);
	int new_leader, new_sibling;
	struct reading last;

	work_on_cpu1(1);
	EXPECT_EVENTS("a", 2);
	if (!set_online(1, false))
		SKIP(return, "CPU 1 cannot go offline");
	EXPECT_PATHS("a", 0, 0);
	EXPECT_COUNTED(1, leader);
	EXPECT_EQ(-ENODEV, try_cpu1());
	last = read_event(root);
	EXPECT_GE(last.count, work_unit());

	ASSERT_TRUE(bring_back(1));
	control(leader, PERF_EVENT_IOC_ENABLE, 0);
	new_leader = open_cgroup(work_attr(), "a", 1, -1);
	new_sibling = open_cgroup(work_attr(), "a", 1, new_leader);
	EXPECT_EVENTS("a", 2);
	work_on_cpu1(2);

	EXPECT_COUNTED(2, new_leader);
	EXPECT_COUNTED(2, new_sibling);
	EXPECT_WORK(1, read_event(leader).count);
	EXPECT_COUNTED(1, sibling);
	EXPECT_EQ(last.count, read_event(root).count);
}

TEST_F(cg, sibling_outlives_a_leader_that_hotplug_ended)
{
	int leader = open_cgroup(work_attr(), "a", 1, -1), sibling;

	if (!set_online(1, false))
		SKIP(return, "CPU 1 cannot go offline");
	ASSERT_TRUE(bring_back(1));

	sibling = open_cgroup(work_attr(), "a", 1, leader);
	close(leader);
	EXPECT_EVENTS("a", 1);
	work_on_cpu1(1);
	EXPECT_COUNTED(1, sibling);
}

TEST_F(cg, cpu_on_its_way_up_takes_no_event)
{
	char states[4096] = "", *state;

	cg_read("/sys/devices/system/cpu/hotplug", "states", states, sizeof(states));
	state = strstr(states, ": timers:prepare");
	ASSERT_NE(NULL, state);
	state[0] = '\0';
	state -= strlen("NNN");

	if (!set_online(1, false) || cg_write(CPU1_HOTPLUG, "target", state + strspn(state, " ")))
		SKIP(return, "needs CONFIG_CPU_HOTPLUG_STATE_CONTROL");
	EXPECT_EQ(-ENODEV, try_cpu1());
}

/* It is removed from here, and must not be taken for one of this CPU's. */
TEST_F(cg, close_while_the_cpu_is_offline)
{
	int here = open_cgroup(work_attr(), "a", 0, -1);
	int there = open_cgroup(work_attr(), "a", 1, -1);

	if (!set_online(1, false))
		SKIP(return, "CPU 1 cannot go offline");
	enter("a");
	work(1);
	close(there);
	work(1);
	leave();

	EXPECT_EVENTS("a", 1);
	EXPECT_COUNTED(2, here);
}

TEST_F(cg, removed_cgroup_keeps_its_count_until_closed)
{
	int keeps_the_source = open_cgroup(work_attr(), "b", 0, -1);
	int alive = cgroups_alive();
	int fd = open_cgroup(work_attr(), "a", 0, -1);

	work_in("a", 1);
	EXPECT_EVENTS("a", 1);
	ASSERT_EQ(0, rmdir(cgroup_path("a", "")));

	/* The same name again is another cgroup. */
	work_in("a", 1);
	ASSERT_EQ(0, rmdir(cgroup_path("a", "")));
	EXPECT_TRUE(wait_for_cgroups(alive + 1));
	EXPECT_COUNTED(1, fd);
	EXPECT_EQ(alive + 1, cgroups_alive());

	close(fd);
	EXPECT_TRUE(wait_for_cgroups(alive));
	work_in("b", 1);
	EXPECT_COUNTED(1, keeps_the_source);
}

/* A dry run of hibernation, down to where only this CPU is left. */
TEST_F_TIMEOUT(cg, counting_goes_on_after_suspend, 300)
{
	int a = open_cgroup(work_attr(), "a", 0, -1), b = open_cgroup(work_attr(), "b", 0, -1);
	int root = open_cgroup(work_attr(), "/", 0, -1);
	__u64 before;

	if (cg_read_strstr("/sys/power", "state", "disk") ||
	    cg_write("/sys/power", "pm_test", "core"))
		SKIP(return, "needs CONFIG_HIBERNATION and CONFIG_PM_DEBUG");

	work_in("a", 1);
	EXPECT_EQ(0, cg_write("/sys/power", "state", "disk"));
	EXPECT_EQ(0, cg_write("/sys/power", "pm_test", "none"));

	/* Before any switch of cgroups could put its counter back. */
	before = read_event(root).count;
	work(1);
	EXPECT_GE(read_event(root).count - before, work_unit());

	work_in("a", 1);
	work_in("b", 1);
	EXPECT_EVENTS("a", 1);
	EXPECT_EVENTS("b", 1);
	EXPECT_ROUGHLY(2, a);
	EXPECT_ROUGHLY(1, b);
}

TEST_HARNESS_MAIN
