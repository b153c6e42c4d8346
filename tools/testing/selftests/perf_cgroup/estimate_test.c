// SPDX-License-Identifier: GPL-2.0
/* PERF_FORMAT_ESTIMATE: an all-CPU event that is scaled on each CPU. */

#define ONLY_SHARED
#include "attr.h"
#include "fixture.h"

struct estimated {
	struct reading sum;
	__u64 estimate;
};

static struct perf_event_attr with_estimate(struct perf_event_attr attr)
{
	attr.read_format |= PERF_FORMAT_ESTIMATE;
	return attr;
}

static struct estimated read_estimate(int fd)
{
	struct estimated value;

	if (read(fd, &value, sizeof(value)) != sizeof(value))
		err(1, "reading an estimate");

	return value;
}

/* Another tool, which keeps the PMU of @cpu multiplexed. */
static void crowd(int cpu)
{
	for (int i = 0; i < 24; i++)
		must(try_open(distinct_attr(100 + i), -1, cpu, -1, 0));
}

static void spin_in(const char *name, __u64 ns)
{
	enter(name);
	for (__u64 end = now_ns() + ns; now_ns() < end;)
		;
	leave();
}

TEST_F(cg, it_is_the_count_until_something_waits)
{
	int fd = open_all_cpus(with_estimate(work_attr()), "a", -1);
	struct estimated value;

	work_in("a", 1);
	pin(1);
	work_in("a", 1);
	value = read_estimate(fd);
	EXPECT_WORK(2, value.estimate);
	EXPECT_EQ(value.sum.count, value.estimate);

	control(fd, PERF_EVENT_IOC_RESET, 0);
	work_in("a", 1);
	control(fd, PERF_EVENT_IOC_DISABLE, 0);
	work_in("a", 1);
	EXPECT_WORK(1, read_estimate(fd).estimate);
}

/* As a reader of per-CPU events would scale them, for each member of a group. */
TEST_F_TIMEOUT(cg, each_cpu_is_scaled_by_its_own_times, 300)
{
	struct perf_event_attr attr = with_estimate(work_attr());
	int leader, per_cpu[2][2];
	struct {
		__u64 nr, enabled, running;
		struct {
			__u64 count, estimate;
		} member[2];
	} group;

	if (!have_pmu())
		SKIP(return, NO_PMU);

	attr.read_format |= PERF_FORMAT_GROUP;
	leader = open_all_cpus(attr, "a", -1);
	open_all_cpus(distinct_attr(0), "a", leader);
	for (int cpu = 0; cpu < 2; cpu++) {
		per_cpu[cpu][0] = open_cgroup(work_attr(), "a", cpu, -1);
		per_cpu[cpu][1] = open_cgroup(distinct_attr(0), "a", cpu, per_cpu[cpu][0]);
	}
	crowd(1);

	/* The CPUs run at different rates: an emulated one slows while another is busy. */
	work_in("a", 3);
	start_worker("b", 0);
	pin(1);
	spin_in("a", 300 * NSEC_PER_MSEC);
	stop_workers();

	ASSERT_EQ(sizeof(group), read(leader, &group, sizeof(group)));
	EXPECT_LT(group.running, group.enabled);
	for (int i = 0; i < 2; i++) {
		struct reading first = read_event(per_cpu[0][i]);
		struct reading second = read_event(per_cpu[1][i]);
		__u64 expected = scaled_count(first) + scaled_count(second);

		EXPECT_EQ(first.count + second.count, group.member[i].count);
		EXPECT_LE(llabs((long long)(expected - group.member[i].estimate)), 2);
	}
}

/* Many of those intervals have no count at all. */
TEST_F_TIMEOUT(cg, frequent_reads_lose_no_time, 300)
{
	int fd = open_all_cpus(with_estimate(work_attr()), "a", -1);
	struct estimated value = { };
	siginfo_t info = { };
	pid_t job;

	if (!have_pmu())
		SKIP(return, NO_PMU);

	crowd(0);
	job = start_job("a", 10, 0, 0);
	while (!info.si_pid) {
		__u64 before = value.estimate;

		usleep(1000);
		waitid(P_PID, job, &info, WEXITED | WNOHANG | WNOWAIT);
		value = read_estimate(fd);
		ASSERT_GE(value.estimate, before);
	}
	wait_for_jobs();

	EXPECT_LT(value.sum.running, value.sum.enabled / 2);
	EXPECT_LE(abs((int)(100 * value.estimate / work_unit()) - 1000), 20);
}

TEST_F(cg, errors)
{
	struct perf_event_attr attr = with_estimate(work_attr());
	int dir = cgroup("a"), fd = open_all_cpus(attr, "a", -1);
	struct reading small;

	EXPECT_EQ(-EINVAL, try_open(attr, 0, -1, -1, 0));
	EXPECT_EQ(-EINVAL, try_open_attr(attr, dir, 0, -1));
	EXPECT_EQ(-EINVAL, try_open_attr(attr, dir, -1, open_all_cpus(work_attr(), "a", -1)));
	EXPECT_EQ(-1, read(fd, &small, sizeof(small)));
	EXPECT_EQ(ENOSPC, errno);
}

TEST_HARNESS_MAIN
