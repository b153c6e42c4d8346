// SPDX-License-Identifier: GPL-2.0
/*
 * The first cgroup event after boot, and the first on a CPU. These tests use
 * nothing that depends on CONFIG_CGROUP_PERF_SHARED, and must run before any
 * controller has been enabled or moved.
 */

#include "../kselftest_harness.h"
#include "helpers.h"

FIXTURE(first) {
	struct perf_event_attr clock;
};

FIXTURE_SETUP(first)
{
	const char *problem = cgroups_setup(2);

	if (problem)
		SKIP(return, "%s", problem);
	pin(0);

	/* Pinned, to keep it on the swap path, which uses the cgroup's clock. */
	self->clock = event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
	self->clock.pinned = 1;
}

FIXTURE_TEARDOWN(first)
{
	EXPECT_TRUE(cgroups_teardown());
}

TEST_F(first, child_cgroup_takes_events)
{
	EXPECT_LE(0, try_open(self->clock, cgroup("a"), 0, -1, PERF_FLAG_PID_CGROUP));
}

TEST_F(first, root_has_the_files_of_its_children)
{
	EXPECT_EQ(access(cgroup_path("", "perf_event.perf"), F_OK),
		  access(cgroup_path("/", "perf_event.perf"), F_OK));
}

/* cpu-clock counts its own running time. */
static void expect_true_time(struct __test_metadata *_metadata, int fd)
{
	struct reading reading;

	work(2);
	reading = read_event(fd);
	EXPECT_GT(reading.count, 0);
	EXPECT_GE(reading.enabled, reading.count * 9 / 10);
	EXPECT_LE(reading.enabled, reading.count * 11 / 10);
	EXPECT_EQ(reading.enabled, reading.running);
}

TEST_F(first, clock_starts_beside_a_cpu_event)
{
	must(try_open(work_attr(), -1, 0, -1, 0));
	enter("a");
	expect_true_time(_metadata, open_cgroup(self->clock, "a", 0, -1));
}

TEST_F(first, clock_restarts_after_the_last_event)
{
	int fd;

	must(try_open(work_attr(), -1, 0, -1, 0));
	fd = open_cgroup(self->clock, "a", 0, -1);
	work_in("a", 1);
	close(fd);
	usleep(200000);
	expect_true_time(_metadata, open_cgroup(self->clock, "/", 0, -1));
}

TEST_F(first, cpu_event_counts_beside_an_absent_cgroup)
{
	struct perf_event_attr attr = work_attr();
	int fd;

	open_cgroup(self->clock, "a", 0, -1);
	attr.disabled = 1;
	fd = must(try_open(attr, -1, 0, -1, 0));
	control(fd, PERF_EVENT_IOC_ENABLE, 0);
	work(1);
	EXPECT_GE(read_event(fd).count, work_unit());
}

TEST_HARNESS_MAIN
