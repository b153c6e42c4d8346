// SPDX-License-Identifier: GPL-2.0
/* Counts and times against work of known length. */

#include <sys/prctl.h>
#include <time.h>

#include "fixture.h"

TEST_F(cg, each_level_counts_its_own)
{
	int parent = open_cgroup(work_attr(), "p", 0, -1);
	int a = open_cgroup(work_attr(), "p/a", 0, -1);
	int b = open_cgroup(work_attr(), "p/x/y/b", 0, -1);
	int other_cpu = open_cgroup(work_attr(), "p", 1, -1);

	EXPECT_EVENTS("p", 2);
	work_in("p/a", 1);
	work_in("p/x/y/b/below", 2);
	work_in("p/x", 1);
	work_in("q", 1);

	EXPECT_COUNTED(1, a);
	EXPECT_COUNTED(2, b);
	EXPECT_COUNTED(4, parent);
	EXPECT_EQ(0, read_event(other_cpu).enabled);
}

TEST_F(cg, a_hundred_levels)
{
	struct perf_event_attr attr = work_attr();
	char name[201] = "";
	int fds[100];

	/* Swapped, they could not all be on a PMU. */
	if (!variant->shared && have_pmu())
		attr = event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
	for (int level = 0; level < 100; level++)
		fds[level] = open_cgroup(attr, strcat(name, "d/"), 0, -1);
	EXPECT_EVENTS(name, 1);

	work_in(name, 4);
	name[100] = '\0';
	work_in(name, 4);

	for (int level = 0; level < 100; level++) {
		struct reading reading = read_event(fds[level]);

		EXPECT_NEAR(read_event(fds[level < 50 ? 0 : 99]).count, reading.count);
		EXPECT_EQ(reading.enabled, reading.running);
	}
	EXPECT_NEAR(2 * read_event(fds[99]).count, read_event(fds[0]).count);
	EXPECT_GT(read_event(fds[99]).count, 0);
}

TEST_F(cg, eight_levels)
{
	struct perf_event_attr attrs[2] = {
		work_attr(),
		have_pmu() ? event_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES) :
			     event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK),
	};
	const char *leaf = "1/2/3/4/5/6/7/8";
	int fds[8][2];

	for (int level = 0; level < 8; level++) {
		char *name = strndupa(leaf, 2 * level + 1);

		for (int i = 0; i < 2; i++)
			fds[level][i] = open_cgroup(attrs[i], name, 0, -1);
		EXPECT_EVENTS(name, 2);
	}
	work_in(leaf, 4);

	for (int level = 0; level < 8; level++) {
		for (int i = 0; i < 2; i++) {
			struct reading reading = read_event(fds[level][i]);

			/* Swapped, sixteen events fit on no PMU. */
			if (!variant->shared && have_pmu()) {
				EXPECT_GT(reading.running, 0);
				EXPECT_LT(reading.running, reading.enabled);
				continue;
			}
			EXPECT_EQ(reading.enabled, reading.running);
			EXPECT_NEAR(read_event(fds[7][i]).count, reading.count);
			if (!i)
				EXPECT_WORK(4, reading.count);
		}
	}
}

TEST_F(cg, tools_do_not_disturb_each_other)
{
	int first = open_cgroup(work_attr(), "a", 0, -1), second;

	enter("a");
	work(1);
	second = open_cgroup(work_attr(), "a", 0, -1);
	EXPECT_EVENTS("a", 2);
	work(2);
	control(first, PERF_EVENT_IOC_DISABLE, 0);
	work(1);
	EXPECT_COUNTED(3, second);

	control(second, PERF_EVENT_IOC_RESET, 0);
	control(first, PERF_EVENT_IOC_ENABLE, 0);
	work(2);
	EXPECT_COUNTED(2, second);
	close(second);
	work(1);
	EXPECT_COUNTED(6, first);
}

TEST_F(cg, exclusions_are_not_mixed_up)
{
	struct perf_event_attr attr = event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS);
	int all = open_cgroup(attr, "a", 0, -1), kernel;
	char *area = NULL;

	attr.exclude_user = 1;
	kernel = open_cgroup(attr, "a", 0, -1);
	enter("a");
	for (int i = 0; i < 100; i++) {
		area = fresh_pages(area, 1);
		*area = 1;
	}
	leave();

	EXPECT_EVENTS("a", 2);
	EXPECT_GE(read_event(all).count, 100);
	EXPECT_LT(read_event(kernel).count, 10);
}

/* A PowerPC counter interrupts at 2^31, and an Arm one wraps at 2^32. */
TEST_F_TIMEOUT(cg, past_32_bits, 300)
{
	int units = (1ULL << 32) / work_unit() + 2;
	int fd;

	if (!have_pmu())
		SKIP(return, NO_PMU);

	fd = open_cgroup(work_attr(), "a", 0, -1);
	work_in("a", units);
	EXPECT_EVENTS("a", 1);
	EXPECT_COUNTED(units, fd);
}

/* A view is inactive, and the core reads inactive events without an IPI. */
TEST_F(cg, read_from_another_cpu)
{
	int fd = open_cgroup(work_attr(), "a", 1, -1);
	struct reading last = { };

	start_worker("a", 1);
	EXPECT_EVENTS("a", 1);
	for (int i = 0; i < 5; i++) {
		struct reading reading;

		usleep(100000);
		reading = read_event(fd);
		EXPECT_GT(reading.count, last.count);
		EXPECT_GT(reading.running, last.running);
		EXPECT_EQ(reading.enabled, reading.running);
		last = reading;
	}
}

/* A task changes cgroup before its CPU is told. */
TEST_F(cg, children_add_up_while_a_task_moves)
{
	int fds[] = {
		open_cgroup(work_attr(), "p", 1, -1),
		open_cgroup(work_attr(), "p/a", 1, -1),
		open_cgroup(work_attr(), "p/b", 1, -1),
	};
	struct reading parent, a, b;
	pid_t pid = start_worker("p/a", 1);

	/* So that the task is also switched out while it is being moved. */
	start_worker("q", 1);
	for (int i = 0; i < 20; i++) {
		usleep(5000);
		move_task(pid, i & 1 ? "p/a" : "p/b");
	}
	stop_workers();

	EXPECT_EVENTS("p", 1);
	parent = read_event(fds[0]);
	a = read_event(fds[1]);
	b = read_event(fds[2]);
	EXPECT_GT(a.count, 0);
	EXPECT_GT(b.count, 0);
	EXPECT_EQ(parent.enabled, a.enabled + b.enabled);
	EXPECT_SAME_COUNT(parent.count, a.count + b.count);
}

/* The other CPU updates the times at every point of a read, sooner or later. */
TEST(running_never_exceeds_enabled)
{
	struct perf_event_attr attr = event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS);
	int fd, torn = 0;
	pid_t pid;

	if (sysconf(_SC_NPROCESSORS_ONLN) < 2)
		SKIP(return, "needs two CPUs");

	pin(1);
	pid = fork_worker(STDIN_FILENO);
	if (!pid)
		prctl(PR_SET_TIMERSLACK, 1);
	while (!pid)
		nanosleep(&(struct timespec) { .tv_nsec = 10000 + rand() % 5000 }, NULL);

	pin(0);
	fd = must(try_open(attr, pid, -1, -1, 0));
	for (__u64 end = now_ns() + 300 * NSEC_PER_MSEC; now_ns() < end;) {
		struct reading reading = read_event(fd);

		torn += reading.running > reading.enabled;
	}
	stop_workers();
	EXPECT_EQ(0, torn);
}

TEST_HARNESS_MAIN
