// SPDX-License-Identifier: GPL-2.0
/* Who gets the counters, and whom a switch leaves alone. */

#include "fixture.h"

#define MAX_COUNTERS	32

static int open_group(struct perf_event_attr attr, int pid, int cpu, int nr, int *fds)
{
	for (int i = 0; i < nr; i++) {
		fds[i] = try_open(attr, pid, cpu, i ? fds[0] : -1, 0);
		if (fds[i] < 0)
			return i;
		attr.pinned = 0;
		attr.exclusive = 0;
	}

	return nr;
}

static void close_group(int nr, int *fds)
{
	while (nr--)
		close(fds[nr]);
}

/* The largest group that runs: one more counter in use and it would not. */
static int free_counters(int pid, int cpu)
{
	int fds[MAX_COUNTERS], nr = MAX_COUNTERS + 1;
	bool runs = false;

	while (!runs && --nr) {
		__u64 before;

		nr = open_group(work_attr(), pid, cpu, nr, fds);
		before = read_event(fds[0]).running;
		runs = read_event(fds[0]).running > before;
		close_group(nr, fds);
	}

	return nr;
}

/* A group that needs the whole PMU must get it from an idle source. */
static void expect_whole_pmu(struct __test_metadata *_metadata, struct perf_event_attr attr,
			     int pid, int cpu)
{
	int fds[MAX_COUNTERS], nr = free_counters(pid, cpu);
	int watcher = open_cgroup(work_attr(), "a", 0, -1);

	work_in("a", 1);
	ASSERT_EQ(nr, open_group(attr, pid, cpu, nr, fds));
	work(1);
	EXPECT_COUNTED(1, fds[0]);

	/* A task's events must get it back whenever the cgroup has run. */
	if (!pid) {
		struct reading reading;

		switch_between("b", "a", 10);
		reading = read_event(fds[0]);
		EXPECT_EQ(reading.enabled, reading.running);
	}

	close_group(nr, fds);
	control(watcher, PERF_EVENT_IOC_RESET, 0);
	work_in("a", 1);
	EXPECT_COUNTED(1, watcher);
}

TEST_F(cg, idle_source_yields_to_task_events)
{
	if (!have_pmu())
		SKIP(return, NO_PMU);

	expect_whole_pmu(_metadata, work_attr(), 0, -1);
	EXPECT_EVENTS("a", 1);
}

TEST_F(cg, idle_source_yields_to_pinned_events)
{
	struct perf_event_attr attr = work_attr();

	if (!have_pmu())
		SKIP(return, NO_PMU);

	attr.pinned = 1;
	expect_whole_pmu(_metadata, attr, 0, -1);
	EXPECT_EVENTS("a", 1);
}

TEST_F(cg, idle_source_yields_to_cpu_events)
{
	if (!have_pmu())
		SKIP(return, NO_PMU);

	expect_whole_pmu(_metadata, work_attr(), -1, 0);
	EXPECT_EVENTS("a", 1);
}

TEST_F(cg, idle_source_yields_to_exclusive_events)
{
	struct perf_event_attr attr = work_attr();
	int shared, exclusive;

	if (!have_pmu())
		SKIP(return, NO_PMU);

	shared = open_cgroup(attr, "a", 0, -1);
	attr.exclusive = 1;
	exclusive = open_cgroup(attr, "b", 0, -1);
	for (int i = 0; i < 2; i++) {
		work_in("a", 1);
		work_in("b", 1);
	}

	EXPECT_EVENTS("a", 1);
	EXPECT_COUNTED(2, shared);
	EXPECT_COUNTED(2, exclusive);
}

TEST_F(cg, multiplexing_ends_with_the_cgroup)
{
	int fds[MAX_COUNTERS], nr;
	struct reading before, after;

	if (!have_pmu())
		SKIP(return, NO_PMU);

	nr = free_counters(-1, 0);
	open_group(work_attr(), -1, 0, nr, fds);
	open_cgroup(work_attr(), "a", 0, -1);
	EXPECT_EVENTS("a", 1);

	for (int i = 0; i < 6; i++) {
		enter("a");
		usleep(1000 * i);
		work(1);
		leave();
		before = read_event(fds[0]);
		work(1);
		after = read_event(fds[0]);

		EXPECT_LT(before.running, before.enabled);
		EXPECT_EQ(after.enabled - before.enabled, after.running - before.running);
	}
}

TEST_F_TIMEOUT(cg, hundred_different_events, 120)
{
	char name[16];
	int fds[100];

	for (int i = 0; i < ARRAY_SIZE(fds); i++) {
		sprintf(name, "%d", i);
		fds[i] = open_cgroup(distinct_attr(i), name, 0, -1);
		EXPECT_EVENTS(name, 1);
	}
	for (int i = 0; i < ARRAY_SIZE(fds); i++) {
		sprintf(name, "%d", i);
		enter(name);
		work(1);
	}
	leave();

	for (int i = 0; i < ARRAY_SIZE(fds); i++)
		EXPECT_COUNTED(1, fds[i]);
}

/* A mapped page's sequence number changes whenever its event is scheduled. */
static __u32 reschedules_in(const char *a, const char *b)
{
	int fd = must(try_open(work_attr(), -1, 0, -1, 0));
	struct perf_event_mmap_page *page = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, fd, 0);
	__u32 sequence;

	switch_between(a, b, 1);
	sequence = page->lock;
	switch_between(a, b, 100);
	sequence = page->lock - sequence;
	munmap(page, getpagesize());
	close(fd);

	return sequence / 2;
}

static struct perf_event_attr sampling_attr(void)
{
	struct perf_event_attr attr = work_attr();

	attr.sample_period = 1 << 30;
	return attr;
}

TEST_F(cg, unrelated_sampling_reschedules_nothing)
{
	open_cgroup(sampling_attr(), "c", 0, -1);
	open_cgroup(work_attr(), "a", 0, -1);
	open_cgroup(work_attr(), "b", 0, -1);
	EXPECT_PATHS("c", 0, 1);
	EXPECT_EVENTS("a", 1);

	EXPECT_LT(reschedules_in("x", "y"), 10);
	EXPECT_LT(reschedules_in("a", "b"), 10);
}

TEST_F(cg, swapping_leaves_other_events_alone)
{
	int a = open_cgroup(sampling_attr(), "p/a", 0, -1);
	int b = open_cgroup(sampling_attr(), "p/b", 0, -1);

	work_in("p/a", 1);
	work_in("p/b", 2);
	EXPECT_COUNTED(1, a);
	EXPECT_COUNTED(2, b);
	EXPECT_LT(reschedules_in("p/a", "p/b"), 10);
}

TEST_F(cg, pinned_event_displaces_others_on_entry)
{
	struct perf_event_attr attr = work_attr();
	int fds[MAX_COUNTERS], pinned;

	if (!have_pmu())
		SKIP(return, NO_PMU);

	open_group(attr, -1, 0, free_counters(-1, 0), fds);
	attr.pinned = 1;
	pinned = open_cgroup(attr, "a", 0, -1);
	work_in("a", 2);
	EXPECT_COUNTED(2, pinned);
}

TEST_F(cg, disabled_sibling_takes_no_counter)
{
	struct perf_event_attr attr = work_attr();
	int nr, leader, sibling = -1;

	if (!have_pmu())
		SKIP(return, NO_PMU);

	nr = free_counters(-1, 0);
	leader = open_cgroup(attr, "a", 0, -1);
	while (--nr)
		sibling = open_cgroup(attr, "a", 0, leader);
	control(sibling, PERF_EVENT_IOC_DISABLE, 0);

	attr.pinned = 1;
	must(try_open(attr, -1, 0, -1, 0));
	work_in("a", 1);
	EXPECT_COUNTED(1, leader);
}

/* The parent's event is displaced while we run, and is due back as we sleep. */
TEST_F(cg, counters_come_back_from_a_task)
{
	struct perf_event_attr attr = work_attr();
	int fds[MAX_COUNTERS], parent;
	struct reading reading;

	if (!have_pmu())
		SKIP(return, NO_PMU);

	attr.pinned = 1;
	open_group(attr, 0, -1, free_counters(0, -1), fds);
	parent = open_cgroup(work_attr(), "p", 0, -1);
	EXPECT_EVENTS("p", 1);
	switch_between("p/a", "p/b", 100);

	reading = read_event(parent);
	EXPECT_LT(reading.running, reading.enabled);
	EXPECT_GT(reading.running, reading.enabled / 10);
}

TEST_HARNESS_MAIN
