// SPDX-License-Identifier: GPL-2.0
/*
 * One descriptor for all CPUs. It always shares: in the "swapped" variants it
 * runs beside per-CPU events that do not.
 */

#include <string.h>

#include "attr.h"
#include "fixture.h"

static void work_on(int cpu, const char *name, int units)
{
	pin(cpu);
	work_in(name, units);
	pin(0);
}

TEST_F(cg, equals_the_sum_of_the_cpus)
{
	int all = open_all_cpus(work_attr(), "a", -1);
	int cpu0 = open_cgroup(work_attr(), "a", 0, -1);
	int cpu1 = open_cgroup(work_attr(), "a", 1, -1);
	struct reading sum, first, second;

	work_on(0, "a", 1);
	work_on(1, "a/below", 2);
	work_on(1, "b", 1);
	EXPECT_PATHS("a", variant->shared ? 3 : 1, variant->shared ? 0 : 2);
	EXPECT_COUNTED(3, all);

	sum = read_event(all);
	first = read_event(cpu0);
	second = read_event(cpu1);
	EXPECT_EQ(sum.enabled, first.enabled + second.enabled);
	EXPECT_SAME_COUNT(sum.count, first.count + second.count);
}

TEST_F(cg, opened_and_read_while_running_elsewhere)
{
	struct reading last = { };
	int fd;

	start_worker("a", 1);
	fd = open_all_cpus(work_attr(), "a", -1);
	for (int i = 0; i < 3; i++) {
		struct reading reading;

		usleep(100000);
		reading = read_event(fd);
		EXPECT_GT(reading.count, last.count);
		EXPECT_EQ(reading.enabled, reading.running);
		last = reading;
	}
}

TEST_F(cg, ioctls)
{
	struct perf_event_attr attr = work_attr();
	int leader, sibling;

	attr.disabled = 1;
	leader = open_all_cpus(attr, "a", -1);
	sibling = open_all_cpus(attr, "a", leader);
	enter("a");
	work(1);
	EXPECT_PATHS("a", 0, 0);
	EXPECT_EQ(0, read_event(leader).count);

	control(leader, PERF_EVENT_IOC_ENABLE, 0);
	work(1);
	control(sibling, PERF_EVENT_IOC_ENABLE, 0);
	EXPECT_PATHS("a", 2, 0);
	work(2);
	control(leader, PERF_EVENT_IOC_DISABLE, 0);
	EXPECT_PATHS("a", 0, 0);
	work(1);
	EXPECT_COUNTED(3, leader);
	EXPECT_COUNTED(2, sibling);

	control(sibling, PERF_EVENT_IOC_ENABLE, PERF_IOC_FLAG_GROUP);
	work(1);
	control(leader, PERF_EVENT_IOC_RESET, PERF_IOC_FLAG_GROUP);
	work(1);
	control(sibling, PERF_EVENT_IOC_DISABLE, 0);
	work(1);
	EXPECT_COUNTED(2, leader);
	EXPECT_COUNTED(1, sibling);
}

/* Each format is laid out as a per-CPU event's is. */
TEST_F(cg, read_formats)
{
	for (int format = 0; format < PERF_FORMAT_MAX; format++) {
		struct perf_event_attr attr = work_attr();
		__u64 words[2][16], ids[2][2];
		int fds[2][2], size;

		attr.read_format = format;
		for (int i = 0; i < 4; i++) {
			int all = i / 2, member = i % 2;

			fds[all][member] = must(try_open_attr(attr, cgroup("a"), -all,
							      member ? fds[all][0] : -1));
			control(fds[all][member], PERF_EVENT_IOC_ID,
				(unsigned long)&ids[all][member]);
		}
		work_in("a", 1);

		size = read(fds[0][0], words[0], sizeof(words[0]));
		ASSERT_GT(size, 0);
		ASSERT_EQ(size, read(fds[1][0], words[1], sizeof(words[1])));
		for (int i = 0, member = 0; i < size / 8; i++) {
			if (member < 2 && words[0][i] == ids[0][member] &&
			    format & PERF_FORMAT_ID) {
				EXPECT_EQ(ids[1][member++], words[1][i]);
				continue;
			}
			EXPECT_NEAR(words[0][i], words[1][i]);
		}
		closefrom(STDERR_FILENO + 1);
	}
}

TEST_F(cg, group_changes_while_counting)
{
	struct perf_event_attr clock = event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
	int leader, second, third, fourth;

	if (have_pmu())
		clock = event_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);

	leader = open_all_cpus(clock, "a", -1);
	enter("a");
	work(1);
	second = open_all_cpus(work_attr(), "a", leader);
	work(2);
	third = open_all_cpus(work_attr(), "a", leader);
	EXPECT_EQ(-EINVAL, try_open_attr(work_attr(), cgroup("a"), -1, third));
	work(1);
	close(leader);
	EXPECT_PATHS("a", 2, 0);
	work(1);
	EXPECT_COUNTED(4, second);

	close(second);
	fourth = open_all_cpus(work_attr(), "a", third);
	work(1);
	EXPECT_COUNTED(1, fourth);
	close(fourth);
	work(1);
	EXPECT_COUNTED(4, third);
	EXPECT_PATHS("a", 1, 0);
}

TEST_F(cg, follows_hotplug)
{
	int leader = open_all_cpus(work_attr(), "a", -1);
	int sibling = open_all_cpus(work_attr(), "a", leader);
	int root = open_all_cpus(distinct_attr(0), "/", -1), late;
	struct reading before;

	work_on(1, "a", 1);
	if (!set_online(1, false))
		SKIP(return, "CPU 1 cannot go offline");
	EXPECT_COUNTED(1, sibling);

	late = open_all_cpus(event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK), "a", -1);
	control(root, PERF_EVENT_IOC_DISABLE, 0);
	control(root, PERF_EVENT_IOC_ENABLE, 0);
	usleep(100000);
	ASSERT_TRUE(bring_back(1));

	before = read_event(root);
	work_on(1, "a", 2);
	EXPECT_COUNTED(3, leader);
	EXPECT_COUNTED(3, sibling);
	EXPECT_GT(read_event(late).count, 0);
	EXPECT_NEAR(read_event(late).enabled, read_event(late).count);
	EXPECT_GE(read_event(root).count - before.count, 2 * work_unit());
	EXPECT_EQ(before.enabled, before.running);
}

TEST_F(cg, outlives_its_cgroup)
{
	int alive = cgroups_alive();
	int fd = open_all_cpus(work_attr(), "a", -1);

	work_on(1, "a", 1);
	ASSERT_EQ(0, rmdir(cgroup_path("a", "")));
	work(1);
	EXPECT_COUNTED(1, fd);
	close(fd);
	EXPECT_TRUE(wait_for_cgroups(alive));
}

TEST_F(cg, handed_to_an_unprivileged_process)
{
	struct perf_event_attr attr = work_attr();
	int fd;

	attr.disabled = 1;
	fd = open_all_cpus(attr, "a", -1);
	enter("a");
	ASSERT_EQ(0, seteuid(NOBODY));
	control(fd, PERF_EVENT_IOC_ENABLE, 0);
	work(1);
	control(fd, PERF_EVENT_IOC_DISABLE, 0);
	EXPECT_COUNTED(1, fd);
	ASSERT_EQ(0, seteuid(0));
}

TEST_F(cg, only_counts)
{
	struct perf_event_attr attrs[] = { work_attr(), work_attr(), work_attr(), work_attr() };
	int dir = cgroup("a"), fd = open_all_cpus(work_attr(), "a", -1);

	attrs[0].sample_period = 1 << 30;
	attrs[1].pinned = 1;
	attrs[2].exclusive = 1;
	attrs[3].comm = 1;
	for (int i = 0; i < ARRAY_SIZE(attrs); i++)
		EXPECT_EQ(-EOPNOTSUPP, try_open_attr(attrs[i], dir, -1, -1));

	attrs[0] = event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
	EXPECT_EQ(-EOPNOTSUPP, try_open_attr(attrs[0], dir, -1, fd));
	EXPECT_EQ(-ENOENT, try_open_attr(event_attr(PERF_TYPE_SOFTWARE, 999), dir, -1, -1));

	EXPECT_EQ(MAP_FAILED, mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, fd, 0));
	EXPECT_EQ(EOPNOTSUPP, errno);
	EXPECT_EQ(-1, ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, must(try_open(attrs[0], 0, -1, -1, 0))));
	EXPECT_EQ(EOPNOTSUPP, errno);
	EXPECT_EQ(-EOPNOTSUPP, try_give_to_bpf(fd));

	EXPECT_PATHS("a", 1, 0);
	work_in("a", 1);
	EXPECT_COUNTED(1, fd);
}

TEST_F(cg, oversized_group)
{
	int dir = cgroup("a"), leader = open_all_cpus(work_attr(), "a", -1);
	int fd, nr = 0;

	stop_watchdog();
	do {
		fd = try_open_attr(work_attr(), dir, -1, leader);
	} while (++nr <= MAX_MEMBERS && fd >= 0);

	EXPECT_EQ(have_pmu() ? -EINVAL : -E2BIG, fd);
	EXPECT_PATHS("a", nr, 0);
	work_in("a", 1);
	EXPECT_COUNTED(1, leader);
}

/* In a child, as a memory cgroup is not freed while a page is charged to it. */
TEST_F(cg, charged_to_the_opener)
{
	const int nr = 900;

	if (variant->version != 2 || !enable_memory_controller())
		SKIP(return, "needs the memory controller on cgroup v2");

	if (!fork()) {
		char *current = strdupa(cgroup_path("opener", "memory.current"));
		long before;

		enter("opener");
		before = get_number(current);
		for (int i = 0; i < nr; i++)
			open_all_cpus(work_attr(), "a", -1);

		/* The file alone is charged for any event, and takes less than this. */
		EXPECT_GT((get_number(current) - before) / nr, 1500);
		_exit(0);
	}
	wait(NULL);
}

TEST_HARNESS_MAIN
