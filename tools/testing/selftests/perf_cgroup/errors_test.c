// SPDX-License-Identifier: GPL-2.0
/* Both paths refuse the same things in the same way. */

#include "fixture.h"

static int try_cgroup(struct perf_event_attr attr, int dir, int cpu, int group)
{
	return try_open(attr, dir, cpu, group, PERF_FLAG_PID_CGROUP);
}

TEST_F(cg, bad_descriptors)
{
	int gone = cgroup("gone");
	int file = open(cgroup_path("", "perf_event.perf"), O_RDONLY);

	ASSERT_LE(0, file);
	ASSERT_EQ(0, rmdir(cgroup_path("gone", "")));
	EXPECT_EQ(-ENOENT, try_cgroup(work_attr(), gone, 0, -1));
	EXPECT_EQ(-EBADF, try_cgroup(work_attr(), file, 0, -1));
	EXPECT_EQ(-EBADF, try_cgroup(work_attr(), open("/", O_RDONLY), 0, -1));
	EXPECT_EQ(-EBADF, try_cgroup(work_attr(), 999, 0, -1));
	EXPECT_EQ(-EBADF, try_cgroup(work_attr(), cgroup("a"), 0, file));
	EXPECT_EQ(-EINVAL, try_cgroup(work_attr(), -1, 0, -1));
}

TEST_F(cg, bad_attributes)
{
	struct perf_event_attr attr = work_attr();
	int dir = cgroup("a");

	EXPECT_EQ(-EINVAL, try_cgroup(attr, dir, -1, -1));
	EXPECT_EQ(-EINVAL, try_cgroup(attr, dir, 1 << 20, -1));
	EXPECT_EQ(-ENOENT, try_cgroup(event_attr(PERF_TYPE_SOFTWARE, 999), dir, 0, -1));
	attr.read_format = PERF_FORMAT_MAX;
	EXPECT_EQ(-EINVAL, try_cgroup(attr, dir, 0, -1));
	EXPECT_PATHS("a", 0, 0);
}

TEST_F(cg, refused_sibling_changes_nothing)
{
	struct perf_event_attr pinned = work_attr();
	int leader = open_cgroup(work_attr(), "a", 0, -1);

	pinned.pinned = 1;
	work_in("a", 1);
	EXPECT_EQ(-EINVAL, try_cgroup(work_attr(), cgroup("b"), 0, leader));
	EXPECT_EQ(-EINVAL, try_cgroup(work_attr(), cgroup("a"), 1, leader));
	EXPECT_EQ(-EINVAL, try_cgroup(pinned, cgroup("a"), 0, leader));
	EXPECT_EVENTS("a", 1);
	work_in("a", 1);
	EXPECT_COUNTED(2, leader);
}

TEST_F(cg, driver_refuses_an_oversized_group)
{
	int leader, fd, nr = 0;

	if (!have_pmu())
		SKIP(return, NO_PMU);

	leader = open_cgroup(work_attr(), "a", 0, -1);
	do {
		fd = try_cgroup(work_attr(), cgroup("a"), 0, leader);
	} while (++nr < 64 && fd >= 0);

	EXPECT_EQ(-EINVAL, fd);
	EXPECT_EVENTS("a", nr);
}

TEST_F(cg, bad_calls)
{
	int fd = open_cgroup(work_attr(), "a", 0, -1);
	__u64 value = 1000;

	EXPECT_EQ(-1, read(fd, &value, sizeof(value)));
	EXPECT_EQ(ENOSPC, errno);
	EXPECT_EQ(-1, ioctl(fd, PERF_EVENT_IOC_PERIOD, &value));
	EXPECT_EQ(EINVAL, errno);
	EXPECT_EQ(-1, ioctl(fd, PERF_EVENT_IOC_REFRESH, 1));
	EXPECT_EQ(EINVAL, errno);
	EXPECT_EQ(MAP_FAILED, mmap(NULL, getpagesize(), PROT_READ, MAP_PRIVATE, fd, 0));
	EXPECT_EQ(EINVAL, errno);
	EXPECT_EVENTS("a", 1);
}

/* Not even when root has already made the source. */
TEST_F(cg, needs_privilege)
{
	struct perf_event_attr attr = work_attr();
	int dir = cgroup("a"), fd;

	if (get_number("/proc/sys/kernel/perf_event_paranoid") < 1)
		SKIP(return, "perf_event_paranoid lets anyone open CPU events");

	attr.exclude_kernel = 1;
	open_cgroup(attr, "a", 0, -1);
	ASSERT_EQ(0, seteuid(NOBODY));
	fd = try_cgroup(attr, dir, 0, -1);
	ASSERT_EQ(0, seteuid(0));
	EXPECT_EQ(-EACCES, fd);
}

/* Returns 0 or the error of opening perf_event.perf without privilege. */
static int peek_at(const char *name)
{
	int fd, error;

	if (seteuid(NOBODY))
		err(1, "seteuid");
	fd = open(cgroup_path(name, "perf_event.perf"), O_RDONLY);
	error = fd < 0 ? errno : 0;
	if (seteuid(0))
		err(1, "seteuid");

	return error;
}

TEST_F(cg, other_cgroups_paths_need_privilege)
{
	if (get_number("/proc/sys/kernel/perf_event_paranoid") < 1)
		SKIP(return, "perf_event_paranoid lets anyone open CPU events");

	open_cgroup(work_attr(), "a/x", 0, -1);
	open_cgroup(work_attr(), "b", 0, -1);
	enter("a");
	EXPECT_EQ(0, peek_at("a"));
	EXPECT_EQ(EACCES, peek_at("a/x"));
	EXPECT_EQ(EACCES, peek_at("b"));
	EXPECT_EQ(EACCES, peek_at("/"));
}

TEST_HARNESS_MAIN
