// SPDX-License-Identifier: GPL-2.0
/* PERF_FLAG_ATTR_CGROUP: naming the cgroup, and what is refused. */

#include "attr.h"
#include "fixture.h"

static int cgroup_file(const char *name, const char *file)
{
	close(cgroup(name));
	return open(cgroup_path(name, file), O_RDONLY);
}

TEST_F(cg, directory_or_file)
{
	int names[] = { cgroup("a"), cgroup_file("a", "perf_event.perf") };
	int one_cpu[2], all_cpus[2];

	for (int i = 0; i < 2; i++) {
		one_cpu[i] = must(try_open_attr(work_attr(), names[i], 0, -1));
		close(names[i]);
	}
	EXPECT_EVENTS("a", 2);
	all_cpus[0] = open_all_cpus(work_attr(), "a", -1);
	all_cpus[1] = must(try_open_attr(work_attr(), cgroup_file("a", "perf_event.perf"), -1, -1));

	work_in("a", 1);
	work_in("b", 1);
	for (int i = 0; i < 2; i++) {
		EXPECT_COUNTED(1, one_cpu[i]);
		EXPECT_COUNTED(1, all_cpus[i]);
	}
}

TEST_F(cg, groups_with_the_older_flag)
{
	int leader = must(try_open_attr(work_attr(), cgroup("a"), 0, -1));
	int sibling = open_cgroup(work_attr(), "a", 0, leader);

	must(try_open(work_attr(), -1, 0, leader, 0));
	EXPECT_EVENTS("a", 3);
	work_in("a", 1);
	EXPECT_COUNTED(1, sibling);
}

TEST_F(cg, samples_on_one_cpu)
{
	struct perf_event_attr attr = work_attr();
	struct perf_event_mmap_page *page;
	size_t size = 2 * getpagesize();

	attr.sample_period = work_unit() / 10;
	page = mmap(NULL, size, PROT_READ, MAP_SHARED,
		    must(try_open_attr(attr, cgroup("a"), 0, -1)), 0);
	ASSERT_NE(MAP_FAILED, page);

	work_in("b", 1);
	EXPECT_EQ(0, page->data_head);
	work_in("a", 1);
	EXPECT_GE(page->data_head / sizeof(struct perf_event_header), 9);
	munmap(page, size);
}

TEST_F(cg, bad_descriptors)
{
	int dir = cgroup("a"), other = cgroup_file("a", "cgroup.procs");
	int gone_dir = cgroup("gone"), gone_file = cgroup_file("gone", "perf_event.perf");
	int sysfs = open("/sys/devices/system/cpu/online", O_RDONLY), root = open("/", O_RDONLY);

	ASSERT_EQ(0, rmdir(cgroup_path("gone", "")));
	for (int cpu = -1; cpu <= 0; cpu++) {
		EXPECT_EQ(-EBADF, try_open_attr(work_attr(), other, cpu, -1));
		EXPECT_EQ(-EBADF, try_open_attr(work_attr(), sysfs, cpu, -1));
		EXPECT_EQ(-EBADF, try_open_attr(work_attr(), root, cpu, -1));
		EXPECT_EQ(-EBADF, try_open_attr(work_attr(), 999, cpu, -1));
		EXPECT_EQ(-EBADF, try_open_attr(work_attr(), 1ULL << 32 | dir, cpu, -1));
		EXPECT_EQ(-EBADF, try_open_attr(work_attr(), 0xffffffff, cpu, -1));
		EXPECT_EQ(-EBADF, try_open_attr(work_attr(), -1, cpu, -1));
		EXPECT_EQ(-ENOENT, try_open_attr(work_attr(), gone_dir, cpu, -1));
		EXPECT_EQ(-ENOENT, try_open_attr(work_attr(), gone_file, cpu, -1));
	}
}

TEST_F(cg, bad_arguments)
{
	struct perf_event_attr attr = work_attr(), sigtrap;
	unsigned long both = PERF_FLAG_ATTR_CGROUP | PERF_FLAG_PID_CGROUP;
	int dir = cgroup("a");

	attr.cgroup_fd = dir;
	sigtrap = attr;
	sigtrap.sigtrap = 1;
	sigtrap.remove_on_exec = 1;
	for (int cpu = -1; cpu <= 0; cpu++) {
		int leader = must(try_open_attr(attr, dir, cpu, -1));

		EXPECT_EQ(-EINVAL, try_open(attr, 0, cpu, -1, PERF_FLAG_ATTR_CGROUP));
		EXPECT_EQ(-EINVAL, try_open(attr, dir, cpu, -1, both));
		EXPECT_EQ(-EINVAL, try_open(attr, -1, cpu, -1, both));
		EXPECT_EQ(-EINVAL, try_open_attr(sigtrap, dir, cpu, -1));
		EXPECT_EQ(-EINVAL, try_open_attr(attr, cgroup("b"), cpu, leader));
		EXPECT_EQ(-EINVAL, try_open_attr(attr, dir, -1 - cpu, leader));
		EXPECT_EQ(-EINVAL, try_open(work_attr(), -1, -1, leader, 0));
		EXPECT_EQ(-EINVAL, try_open(work_attr(), 0, -1, leader, 0));
	}
	EXPECT_EQ(-EINVAL, try_open_attr(attr, dir, -2, -1));
}

TEST_F(cg, needs_privilege)
{
	struct perf_event_attr attr = work_attr();
	int dir = cgroup("a"), one_cpu, all_cpus;

	if (get_number("/proc/sys/kernel/perf_event_paranoid") < 1)
		SKIP(return, "perf_event_paranoid lets anyone open CPU events");

	attr.exclude_kernel = 1;
	open_all_cpus(attr, "a", -1);
	ASSERT_EQ(0, seteuid(NOBODY));
	one_cpu = try_open_attr(attr, dir, 0, -1);
	all_cpus = try_open_attr(attr, dir, -1, -1);
	ASSERT_EQ(0, seteuid(0));
	EXPECT_EQ(-EACCES, one_cpu);
	EXPECT_EQ(-EACCES, all_cpus);
}

TEST_HARNESS_MAIN
