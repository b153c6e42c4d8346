// SPDX-License-Identifier: GPL-2.0
/*
 * Groups go on and off a PMU one at a time, and a switch reads it as it runs.
 * What a driver does for the events that stay must not depend on those that
 * have been there.
 */

#include <limits.h>
#include <signal.h>

#include "fixture.h"

static inline int open_cpu(struct perf_event_attr attr)
{
	return must(try_open(attr, -1, 0, -1, 0));
}

static int open_task(struct perf_event_attr attr)
{
	return must(try_open(attr, 0, -1, -1, 0));
}

#ifdef __powerpc__

#define SAMPLES_PER_UNIT	20
#define RING_PAGES		16

/* From POWER8 on */
#define PM_MRK_INST_CMPL	0x401e0

static struct perf_event_attr profile_attr(__u64 branches)
{
	struct perf_event_attr attr = work_attr();

	attr.sample_period = work_unit() / SAMPLES_PER_UNIT;
	attr.sample_type = PERF_SAMPLE_IP | (branches ? PERF_SAMPLE_BRANCH_STACK : 0);
	attr.branch_sample_type = branches;
	return attr;
}

struct sample {
	struct perf_event_header header;
	__u64 ip;
	__u64 nr_branches;
	struct perf_branch_entry branches[];
};

struct profile {
	int samples;
	int loops;	/* samples whose last branch was a short one backwards */
};

/* What @fd samples while the caller does a unit of work. */
static struct profile profile_work(int fd)
{
	size_t size = (1 + RING_PAGES) * getpagesize();
	struct perf_event_mmap_page *page;
	struct profile profile = {};
	struct sample *sample;
	__u64 head;

	page = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (page == MAP_FAILED)
		err(1, "mapping an event");

	work(1);
	head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
	for (__u64 at = 0; at < head; at += sample->header.size) {
		sample = (void *)page + page->data_offset + at;
		if (sample->header.type != PERF_RECORD_SAMPLE)
			continue;

		profile.samples++;
		if (sample->header.size > sizeof(*sample))
			profile.loops += sample->branches[0].from - sample->branches[0].to < 512;
	}

	munmap(page, size);
	return profile;
}

/* While instructions are being marked, a sample of any other is dropped. */
TEST_F(cg, marking_ends_with_its_cgroup)
{
	int cpu, marked;

	if (!have_pmu())
		SKIP(return, NO_PMU);

	cpu = open_cpu(profile_attr(0));
	marked = open_cgroup(event_attr(PERF_TYPE_RAW, PM_MRK_INST_CMPL), "a", 0, -1);
	EXPECT_PATHS("a", 0, 1);

	work_in("a", 1);
	EXPECT_GT(read_event(marked).running, 0);
	EXPECT_GE(profile_work(cpu).samples, SAMPLES_PER_UNIT - 1);
}

TEST_F(cg, marking_ends_with_its_task)
{
	pid_t pid;
	int cpu;

	if (!have_pmu())
		SKIP(return, NO_PMU);

	cpu = open_cpu(profile_attr(0));
	pid = fork_worker(STDIN_FILENO);
	if (!pid) {
		open_task(event_attr(PERF_TYPE_RAW, PM_MRK_INST_CMPL));
		for (;;)
			raise(SIGSTOP);
	}
	waitpid(pid, NULL, WUNTRACED);

	EXPECT_GE(profile_work(cpu).samples, SAMPLES_PER_UNIT - 1);
	stop_workers();
}

TEST_F(cg, branch_filter_ends_with_its_cgroup)
{
	int cpu;

	if (!have_pmu())
		SKIP(return, NO_PMU);

	cpu = open_cpu(profile_attr(PERF_SAMPLE_BRANCH_ANY));
	if (!profile_work(cpu).loops)
		SKIP(return, "the CPU records no branches");

	open_cgroup(profile_attr(PERF_SAMPLE_BRANCH_ANY_CALL), "a", 0, -1);
	work_in("a", 1);
	EXPECT_GT(profile_work(cpu).loops, SAMPLES_PER_UNIT / 2);
}

TEST_F(cg, opening_an_event_sets_no_branch_filter)
{
	int cpu;

	if (!have_pmu())
		SKIP(return, NO_PMU);

	cpu = open_cpu(profile_attr(PERF_SAMPLE_BRANCH_ANY));
	if (!profile_work(cpu).loops)
		SKIP(return, "the CPU records no branches");

	open_cgroup(profile_attr(PERF_SAMPLE_BRANCH_ANY_CALL), "a", 0, -1);
	EXPECT_GT(profile_work(cpu).loops, SAMPLES_PER_UNIT / 2);
}

TEST_F(cg, refused_event_sets_no_branch_filter)
{
	/* One for each PMC but the first, which the profile takes. */
	static const __u64 fillers[] = { 0x2001e, 0x3001e, 0x4001e, 0x500fa, 0x600f4 };
	struct perf_event_attr attr = profile_attr(PERF_SAMPLE_BRANCH_ANY);
	int cpu;

	if (!have_pmu())
		SKIP(return, NO_PMU);

	attr.pinned = 1;
	cpu = open_cpu(attr);
	if (!profile_work(cpu).loops)
		SKIP(return, "the CPU records no branches");

	for (int i = 0; i < ARRAY_SIZE(fillers); i++) {
		attr = event_attr(PERF_TYPE_RAW, fillers[i]);
		attr.pinned = 1;
		open_cpu(attr);
	}
	open_cgroup(profile_attr(PERF_SAMPLE_BRANCH_ANY_CALL), "a", 0, -1);
	enter("a");
	EXPECT_GT(profile_work(cpu).loops, SAMPLES_PER_UNIT / 2);
}

#elif defined(__aarch64__)

#define MAX_COUNTERS	32

/* In config1 of PMUv3 */
#define ARM_LONG	0x1
#define ARM_RDPMC	0x2

static struct perf_event_attr cycles_attr(__u64 config1)
{
	struct perf_event_attr attr = event_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);

	attr.config1 = config1;
	return attr;
}

/* How many events that count work fit on the PMU, which is the largest group. */
static int nr_counters(void)
{
	int fds[MAX_COUNTERS + 1], n;

	for (n = 0; n <= MAX_COUNTERS; n++) {
		fds[n] = try_open(work_attr(), -1, 0, n ? fds[0] : -1, 0);
		if (fds[n] < 0)
			break;
	}
	for (int i = 0; i < n; i++)
		close(fds[i]);

	return n;
}

#define EXPECT_ALWAYS_ON(fd) do {					\
	struct reading reading = read_event(fd);			\
									\
	EXPECT_GT(reading.count, 0);					\
	EXPECT_EQ(reading.enabled, reading.running);			\
} while (0)

/* The task's events are added without rescheduling those of the CPU. */
TEST_F(cg, cycles_move_to_the_cycle_counter)
{
	int fds[MAX_COUNTERS], n, cycles;
	__u64 before;

	if (!have_pmu())
		SKIP(return, NO_PMU);

	n = nr_counters();
	enter("a");
	open_cgroup(cycles_attr(0), "a", 0, -1);
	cycles = open_cpu(cycles_attr(0));
	leave();

	for (int i = 0; i < n; i++)
		fds[i] = open_task(work_attr());
	before = read_event(cycles).count;
	work(1);

	for (int i = 0; i < n; i++)
		EXPECT_COUNTED(1, fds[i]);
	EXPECT_ALWAYS_ON(cycles);
	EXPECT_GT(read_event(cycles).count, before);
}

TEST_F(cg, events_move_to_free_a_pair)
{
	struct perf_event_attr attr = work_attr();
	int fds[MAX_COUNTERS], n, chained;

	if (!have_pmu())
		SKIP(return, NO_PMU);

	n = nr_counters() / 2;
	if (n < 2)
		SKIP(return, "needs four event counters");

	/* Every other counter is the cgroup's. */
	enter("a");
	for (int i = 0; i < n; i++) {
		open_cgroup(distinct_attr(i), "a", 0, -1);
		fds[i] = open_cpu(work_attr());
	}
	work(1);
	leave();

	attr.config1 = ARM_LONG;
	chained = open_task(attr);
	work(1);

	EXPECT_COUNTED(1, chained);
	for (int i = 0; i < n; i++)
		EXPECT_COUNTED(2, fds[i]);
}

TEST_F(cg, long_cycles_take_the_cycle_counter)
{
	int narrow, wide, n, last = -1;

	if (!have_pmu())
		SKIP(return, NO_PMU);

	n = nr_counters();
	enter("a");
	narrow = open_cgroup(cycles_attr(0), "a", 0, -1);
	wide = open_cpu(cycles_attr(ARM_LONG));
	for (int i = 1; i < n; i++)
		last = open_task(work_attr());
	work(1);

	EXPECT_COUNTED(1, last);
	EXPECT_ALWAYS_ON(narrow);
	EXPECT_ALWAYS_ON(wide);
}

/* User space cannot read a pair, so no other counter will do. */
TEST_F(cg, long_cycles_for_user_space_take_the_cycle_counter)
{
	int narrow, wide;

	if (!have_pmu())
		SKIP(return, NO_PMU);

	enter("a");
	narrow = open_cgroup(cycles_attr(0), "a", 0, -1);
	wide = open_task(cycles_attr(ARM_LONG | ARM_RDPMC));
	work(1);

	EXPECT_ALWAYS_ON(narrow);
	EXPECT_ALWAYS_ON(wide);
}

/* What a read finds that @fd has gained, with its low half set to wrap after @events. */
static __u64 gain_near_carry(int fd, __u64 events)
{
	__u64 period = (1ULL << 32) + events, before = read_event(fd).count;

	control(fd, PERF_EVENT_IOC_PERIOD, (unsigned long)&period);
	return read_event(fd).count - before;
}

/* The carry comes at each instruction in turn, from the ioctl to after the read. */
TEST_F(cg, carry_during_the_read_of_a_pair)
{
	struct perf_event_attr attr = work_attr();
	__u64 span;
	int fd;

	if (!have_pmu())
		SKIP(return, NO_PMU);

	attr.config1 = ARM_LONG;
	attr.sample_period = 1ULL << 40;
	fd = open_task(attr);
	if (gain_near_carry(fd, 1) > INT_MAX)
		SKIP(return, "the PMU does not implement CHAIN");

	span = gain_near_carry(fd, INT_MAX);
	for (__u64 events = 1; events < span; events++)
		ASSERT_LE(gain_near_carry(fd, events), INT_MAX);
}

#endif

/* Reads between overflows change neither the count nor the period. */
TEST_F(cg, reads_of_a_running_counter)
{
	struct perf_event_attr attr = work_attr();
	struct perf_event_mmap_page *page;
	int sampling, counting;
	__u64 count;

	if (!have_pmu())
		SKIP(return, NO_PMU);

	attr.sample_period = work_unit() / 3;
	sampling = open_task(attr);
	counting = open_task(work_attr());
	page = mmap(NULL, 2 * getpagesize(), PROT_READ, MAP_SHARED, sampling, 0);
	ASSERT_NE(MAP_FAILED, page);

	do {
		for (int i = 0; i < 10000; i++)
			asm volatile("");
		count = read_event(sampling).count;
	} while (count < attr.sample_period * 7 / 2);

	EXPECT_NEAR(read_event(counting).count, count);
	EXPECT_EQ(3, page->data_head / sizeof(struct perf_event_header));
	munmap(page, 2 * getpagesize());
}

TEST_HARNESS_MAIN
