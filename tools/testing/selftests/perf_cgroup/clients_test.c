// SPDX-License-Identifier: GPL-2.0
/* The calls that real monitors make. All of them must share. */

#include <sys/prctl.h>

#include "fixture.h"

struct group_reading {
	__u64 nr, enabled, running;
	struct {
		__u64 count, id;
	} member[2];
};

static struct perf_event_attr monitor_attr(struct perf_event_attr attr, __u64 read_format)
{
	attr.disabled = 1;
	attr.inherit = 1;
	attr.sample_type = PERF_SAMPLE_IDENTIFIER;
	attr.read_format |= read_format;
	return attr;
}

static void expect_group(struct __test_metadata *_metadata, int fds[2], int units)
{
	struct group_reading group;

	ASSERT_EQ(sizeof(group), read(fds[0], &group, sizeof(group)));
	EXPECT_EQ(2, group.nr);
	EXPECT_GT(group.running, 0);
	EXPECT_EQ(group.enabled, group.running);
	for (int i = 0; i < 2; i++) {
		__u64 id;

		control(fds[i], PERF_EVENT_IOC_ID, (unsigned long)&id);
		EXPECT_EQ(id, group.member[i].id);
		EXPECT_WORK(units, group.member[i].count);
	}
}

TEST_F(cg, perf_stat)
{
	struct perf_event_attr attrs[] = {
		work_attr(),
		event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK),
		event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK),
		event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES),
		event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS),
	};
	int fds[ARRAY_SIZE(attrs)];

	for (int i = 0; i < ARRAY_SIZE(attrs); i++) {
		attrs[i].exclude_guest = 1;
		fds[i] = open_cgroup(monitor_attr(attrs[i], 0), "a", 0, -1);
	}
	work_in("a", 1);
	EXPECT_PATHS("a", 0, 0);

	for (int i = 0; i < ARRAY_SIZE(attrs); i++)
		control(fds[i], PERF_EVENT_IOC_ENABLE, 0);
	EXPECT_EVENTS("a", ARRAY_SIZE(attrs));
	work_in("a", 2);
	work_in("b", 1);

	EXPECT_COUNTED(2, fds[0]);
	EXPECT_NEAR(read_event(fds[1]).running, read_event(fds[1]).count);
	EXPECT_NEAR(read_event(fds[2]).running, read_event(fds[2]).count);

	control(fds[3], PERF_EVENT_IOC_RESET, 0);
	switch_between("a", "b", 100);
	EXPECT_GE(read_event(fds[3]).count, 100);
	EXPECT_LT(read_event(fds[3]).count, 250);
}

TEST_F(cg, cadvisor)
{
	struct perf_event_attr attr = monitor_attr(work_attr(), PERF_FORMAT_GROUP | PERF_FORMAT_ID);
	int fds[2];

	fds[0] = open_cgroup(attr, "a", 0, -1);
	attr.disabled = 0;
	fds[1] = must(try_open(attr, -1, 0, fds[0], 0));
	control(fds[0], PERF_EVENT_IOC_RESET, 0);
	control(fds[0], PERF_EVENT_IOC_ENABLE, 0);
	EXPECT_EVENTS("a", 2);

	work_in("a", 2);
	work_in("b", 1);
	expect_group(_metadata, fds, 2);
}

TEST_F(cg, koordinator)
{
	struct perf_event_attr attr = monitor_attr(work_attr(), PERF_FORMAT_GROUP | PERF_FORMAT_ID);
	int fds[2];

	for (int minute = 1; minute <= 3; minute++) {
		fds[0] = open_cgroup(attr, "a", 0, -1);
		fds[1] = open_cgroup(attr, "a", 0, fds[0]);
		control(fds[0], PERF_EVENT_IOC_RESET, PERF_IOC_FLAG_GROUP);
		control(fds[0], PERF_EVENT_IOC_ENABLE, PERF_IOC_FLAG_GROUP);
		EXPECT_EVENTS("a", 2);
		work_in("a", minute);

		control(fds[0], PERF_EVENT_IOC_DISABLE, PERF_IOC_FLAG_GROUP);
		EXPECT_PATHS("a", 0, 0);
		work_in("a", 1);
		expect_group(_metadata, fds, minute);
		close(fds[0]);
		close(fds[1]);
	}
}

/* Seven events may be more than the PMU holds: each must then get its turn. */
TEST_F(cg, datadog)
{
	int fds[7];

	for (int i = 0; i < ARRAY_SIZE(fds); i++)
		fds[i] = open_cgroup(distinct_attr(i), "a", 0, -1);
	EXPECT_EVENTS("a", ARRAY_SIZE(fds));

	for (int i = 0; i < 4; i++) {
		work_in("a", 2);
		work_in("b", 1);
	}

	for (int i = 0; i < ARRAY_SIZE(fds); i++) {
		struct reading reading = read_event(fds[i]);

		ASSERT_GT(reading.running, reading.enabled / 3);
		EXPECT_LE(reading.running, reading.enabled);
		EXPECT_WORK(8, (double)reading.count * reading.enabled / reading.running);
	}
}

TEST_F(cg, prctl)
{
	int fd = open_cgroup(monitor_attr(work_attr(), 0), "a", 0, -1);

	ASSERT_EQ(0, prctl(PR_TASK_PERF_EVENTS_ENABLE));
	EXPECT_EVENTS("a", 1);
	work_in("a", 1);
	ASSERT_EQ(0, prctl(PR_TASK_PERF_EVENTS_DISABLE));
	work_in("a", 1);
	EXPECT_COUNTED(1, fd);
}

TEST_F(cg, privilege_dropped_before_enabling)
{
	int fd = open_cgroup(monitor_attr(work_attr(), 0), "a", 0, -1);

	ASSERT_EQ(0, seteuid(NOBODY));
	control(fd, PERF_EVENT_IOC_ENABLE, 0);
	ASSERT_EQ(0, seteuid(0));
	EXPECT_EVENTS("a", 1);
}

TEST_HARNESS_MAIN
