// SPDX-License-Identifier: GPL-2.0
/* More events than counters. */

#include <glob.h>
#include <linux/sched/types.h>
#include <sys/syscall.h>

#define ONLY_SHARED
#include "fixture.h"
#include "tree.h"

/* A cgroup is promised its share once it has run for 400 ms. */
#define UNITS		10
#define MAX_GROUPS	40

static const char * const names[] = { "a", "b", "c" };

static int open_group(const char *name, int first, int size)
{
	int leader = open_cgroup(distinct_attr(first), name, 0, -1);

	for (int i = 1; i < size; i++)
		open_cgroup(distinct_attr(first + i), name, 0, leader);

	return leader;
}

/* Groups of one size have the same due. */
static void expect_fair(struct __test_metadata *_metadata, struct reading *readings, int nr)
{
	double mean = 0;

	for (int i = 0; i < nr; i++)
		mean += running_share(readings[i]) / nr;
	EXPECT_LT((int)(100 * mean), 99);
	EXPECT_GE((int)(100 * mean * nr), 95);

	for (int i = 0; i < nr; i++) {
		int permille = 1000 * scaled_count(readings[i]) / (UNITS * work_unit());

		EXPECT_GE((int)(100 * running_share(readings[i]) / mean), 80);
		EXPECT_LE(abs(permille - 1000), 20);
	}
}

static void take_turns(struct __test_metadata *_metadata, int cgroups, int groups, int size,
		       __u64 burst, __u64 period)
{
	int fds[ARRAY_SIZE(names)][MAX_GROUPS];
	struct reading readings[MAX_GROUPS];

	for (int c = 0; c < cgroups; c++) {
		for (int g = 0; g < groups; g++)
			fds[c][g] = open_group(names[c], g * size, size);
		EXPECT_PATHS(names[c], groups * size, 0);
	}

	/* An emulator counts the clean-up after the last test too, and a turn would scale it. */
	sleep(2);
	for (int c = 0; c < cgroups; c++)
		start_job(names[c], UNITS, burst, period);
	wait_for_jobs();

	for (int c = 0; c < cgroups; c++) {
		for (int g = 0; g < groups; g++)
			readings[g] = read_event(fds[c][g]);
		expect_fair(_metadata, readings, groups);
	}
}

TEST_F_TIMEOUT(cg, two_busy_cgroups_with_four_groups, 600)
{
	if (!have_pmu())
		SKIP(return, NO_PMU);

	take_turns(_metadata, 2, 4, 3, 0, 0);
}

TEST_F_TIMEOUT(cg, three_busy_cgroups_with_forty_events, 600)
{
	if (!have_pmu())
		SKIP(return, NO_PMU);

	take_turns(_metadata, 3, 40, 1, 0, 0);
}

TEST_F_TIMEOUT(cg, tasks_that_wake_on_the_tick, 600)
{
	if (!have_pmu())
		SKIP(return, NO_PMU);

	take_turns(_metadata, 2, 4, 3, 1000000, 4 * NSEC_PER_MSEC);
}

/* Returns the interval that the first core PMU had. */
static long set_mux_interval(long ms)
{
	long before = 0;
	glob_t files;

	if (glob("/sys/bus/event_source/devices/{cpu,armv}*/perf_event_mux_interval_ms",
		 GLOB_BRACE, NULL, &files))
		errx(1, "no core PMU has a multiplexing interval");
	for (size_t i = 0; i < files.gl_pathc; i++) {
		before = before ?: get_number(files.gl_pathv[i]);
		set_number(files.gl_pathv[i], ms);
	}
	globfree(&files);

	return before;
}

TEST_F_TIMEOUT(cg, a_long_multiplexing_interval, 600)
{
	long before;

	if (!have_pmu())
		SKIP(return, NO_PMU);

	before = set_mux_interval(1000);
	take_turns(_metadata, 2, 4, 3, 0, 0);
	set_mux_interval(before);
}

TEST_F_TIMEOUT(cg, cpu_events_get_their_turns, 600)
{
	struct reading readings[12];
	int fds[12];

	if (!have_pmu())
		SKIP(return, NO_PMU);

	enter("a");
	for (int i = 0; i < ARRAY_SIZE(fds); i++)
		fds[i] = i % 2 ? must(try_open(distinct_attr(i), -1, 0, -1, 0)) :
				 open_cgroup(distinct_attr(i), "a", 0, -1);
	work(UNITS);
	for (int i = 0; i < ARRAY_SIZE(fds); i++)
		readings[i] = read_event(fds[i]);
	expect_fair(_metadata, readings, ARRAY_SIZE(fds));
}

TEST_F_TIMEOUT(cg, each_cgroup_of_a_tree_gets_its_turns, 600)
{
	/* A switch about once a tick, also where a timer of its own ends the slice. */
	struct sched_attr slice = { .size = sizeof(slice), .sched_runtime = 3900000 };
	struct reading readings[12];
	struct tree trees[12];

	if (!have_pmu())
		SKIP(return, NO_PMU);

	for (int i = 0; i < ARRAY_SIZE(trees); i++)
		trees[i] = tree_of(open_cgroup_tree(distinct_attr(i), "", -1));
	ASSERT_EQ(0, syscall(SYS_sched_setattr, 0, &slice, 0));
	start_job("a", UNITS, 0, 0);
	start_job("b", UNITS, 0, 0);
	wait_for_jobs();

	for (int c = 0; c < 2; c++) {
		for (int i = 0; i < ARRAY_SIZE(trees); i++) {
			struct perf_cgroup_record record;

			tree_read(&trees[i]);
			record = tree_find(&trees[i], names[c]);
			readings[i] = (struct reading) {
				record.count, record.time_enabled, record.time_running
			};
			EXPECT_WORK(UNITS, record.estimate);
		}
		expect_fair(_metadata, readings, ARRAY_SIZE(trees));
	}
}

/* The largest group that a CPU event can be, opened in a cgroup. */
static int open_full_group(const char *name, int *fds)
{
	int nr = 0, dir = cgroup(name);

	while ((fds[nr] = try_open(distinct_attr(nr), dir, 0, nr ? fds[0] : -1,
				   PERF_FLAG_PID_CGROUP)) >= 0)
		nr++;
	close(dir);

	/* A watchdog may hold a counter that the driver has not allowed for. */
	for (;;) {
		__u64 before = read_event(fds[0]).running;

		work_in(name, 0);
		if (read_event(fds[0]).running > before)
			return nr;
		close(fds[--nr]);
	}
}

TEST_F(cg, lone_events_use_the_counters_of_a_group)
{
	int group[MAX_MEMBERS + 1], lone[MAX_MEMBERS], nr;

	if (!have_pmu())
		SKIP(return, NO_PMU);

	nr = open_full_group("a", group);
	for (int i = 0; i < nr; i++)
		lone[i] = open_cgroup(distinct_attr(i), "a/x", 0, -1);
	work_in("a/x", 1);
	for (int i = 0; i < nr; i++)
		EXPECT_COUNTED(1, lone[i]);

	/* They go on when the group is gone. */
	for (int i = nr - 1; i >= 0; i--)
		close(group[i]);
	work_in("a/x", 1);
	sleep(2);
	work_in("a/x", 1);
	for (int i = 0; i < nr; i++)
		EXPECT_COUNTED(3, lone[i]);
}

TEST_F(cg, a_group_that_only_carries_another_gives_way)
{
	int group[MAX_MEMBERS + 1], lone, task;

	if (!have_pmu())
		SKIP(return, NO_PMU);

	open_full_group("a/x", group);
	lone = open_cgroup(distinct_attr(0), "a", 0, -1);
	work_in("a/x", 1);
	enter("a");
	task = must(try_open(work_attr(), 0, -1, -1, 0));
	work(1);
	EXPECT_COUNTED(1, task);
	EXPECT_COUNTED(2, lone);
}

TEST_F(cg, a_group_that_never_fits_holds_up_no_other)
{
	struct perf_event_attr pinned = work_attr();
	int group[MAX_MEMBERS + 1], lone;

	if (!have_pmu())
		SKIP(return, NO_PMU);

	open_full_group("a", group);
	pinned.pinned = 1;
	must(try_open(pinned, -1, 0, -1, 0));
	lone = open_cgroup(distinct_attr(MAX_MEMBERS), "a", 0, -1);
	work_in("a", 2);
	EXPECT_COUNTED(2, lone);
	EXPECT_LT(read_event(group[0]).count, work_unit() / 100);
}

static long timer_interrupts(void)
{
	FILE *list = fopen("/proc/timer_list", "r");
	char line[256];
	long nr = -1;

	if (!list)
		return -1;

	while (fgets(line, sizeof(line), list)) {
		if (sscanf(line, " .nr_events : %ld", &nr) == 1)
			break;
	}
	fclose(list);

	return nr;
}

TEST_F(cg, no_short_turns_while_nothing_fits)
{
	struct perf_event_attr hog = work_attr();
	long before = timer_interrupts();
	__u64 start = now_ns();
	int fd;

	if (!have_pmu())
		SKIP(return, NO_PMU);
	if (before < 0)
		SKIP(return, "needs /proc/timer_list");

	stop_watchdog();
	hog.pinned = 1;
	hog.exclusive = 1;
	must(try_open(hog, -1, 0, -1, 0));
	fd = open_cgroup(work_attr(), "a", 0, -1);
	work_in("a", 4);
	if (read_event(fd).running)
		SKIP(return, "another pinned event keeps the exclusive one off");

	/* At most the tick, and two turns, in each millisecond. */
	EXPECT_LE(timer_interrupts() - before, 3 * (now_ns() - start) / NSEC_PER_MSEC);
}

TEST_HARNESS_MAIN
