// SPDX-License-Identifier: GPL-2.0
/*
 * Only a thread that has mapped an event of its own sees the PMU. To any other
 * it looks idle.
 */
#include <fcntl.h>
#include <pthread.h>

#include "counter.h"

#define SPR_SIER	768
#define SPR_MMCR2	769
#define SPR_PMC1	771
#define SPR_MMCR0	779
#define SPR_SIAR	780
#define SPR_SDAR	781

#define MMCR0_FROZEN	0x80000000UL

#define mfspr(spr) ({							\
	unsigned long __value = -1;					\
	asm volatile("mfspr %0, %1" : "+r" (__value) : "i" (spr));	\
	__value;							\
})

static void write_pmc1(unsigned long value)
{
	asm volatile("mtspr %0, %1" : : "i" (SPR_PMC1), "r" (value));
}

static bool sees_counters(void)
{
	unsigned long seen = 0;

	burn(1000);
	for (int index = 1; index <= 6; index++)
		seen |= read_pmc(index);
	return seen;
}

/* The PMCs that these use are not in the way of an event of the thread's own. */
#define WATCHER		((struct perf_event_attr){ RAW(0x600f4) })
#define PROFILER	((struct perf_event_attr){ RAW(0x3001e), .sample_period = 100000 })
#define OWN		((struct perf_event_attr){ CYCLES })

/* A counter runs for the whole of the test's CPU. */
FIXTURE(watched) {
	struct target cpu;
	struct counter c;
};

FIXTURE_SETUP(watched)
{
	require_pmu(_metadata, true);
	self->cpu = (struct target){ .pid = -1, .cpu = sched_getcpu(), .group_fd = -1 };
	move_to(_metadata, self->cpu.cpu);
	self->c = open_unmapped(_metadata, WATCHER, self->cpu);
}

FIXTURE_TEARDOWN(watched)
{
	EXPECT_GT(read_fd(&self->c).count, 0);
	close(self->c.fd);
}

static void *map(struct counter *c)
{
	return mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, c->fd, 0);
}

TEST_F(watched, without_an_event)
{
	EXPECT_FALSE(sees_counters());
	usleep(1000);
	EXPECT_FALSE(sees_counters());
}

/* The handler rewrites MMCR0. */
TEST_F(watched, after_overflows)
{
	open_unmapped(_metadata, PROFILER, self->cpu);
	burn(1000000);
	EXPECT_FALSE(sees_counters());

	open_on(_metadata, OWN, THIS_THREAD);
	burn(1000000);
	EXPECT_TRUE(sees_counters());
}

TEST_F(watched, other_registers)
{
	open_unmapped(_metadata, PROFILER, self->cpu);
	open_unmapped(_metadata, (struct perf_event_attr){ CYCLES, .exclude_user = 1 }, self->cpu);
	burn(1000000);

	EXPECT_EQ(MMCR0_FROZEN, mfspr(SPR_MMCR0));
	EXPECT_EQ(0, mfspr(SPR_MMCR2));

	/* Power10 allows the sampling registers only to EBB. */
	if (getauxval(AT_HWCAP2) & PPC_FEATURE2_ARCH_3_1)
		return;
	EXPECT_EQ(0, mfspr(SPR_SIAR));
	EXPECT_EQ(0, mfspr(SPR_SDAR));
	EXPECT_EQ(0, mfspr(SPR_SIER));
}

TEST_F(watched, with_mapped_events_of_others)
{
	struct target parent = { .pid = getppid(), .cpu = -1, .group_fd = -1 };

	open_on(_metadata, OWN, self->cpu);
	open_on(_metadata, OWN, parent);
	EXPECT_FALSE(sees_counters());
}

TEST_F(watched, only_while_mapped)
{
	struct counter c = open_unmapped(_metadata, OWN, THIS_THREAD);
	void *first, *second;

	EXPECT_FALSE(sees_counters());
	first = map(&c);
	EXPECT_TRUE(sees_counters());
	second = map(&c);
	ASSERT_EQ(0, munmap(first, getpagesize()));
	EXPECT_TRUE(sees_counters());
	ASSERT_EQ(0, munmap(second, getpagesize()));
	EXPECT_FALSE(sees_counters());
}

TEST_F(watched, only_while_enabled)
{
	struct counter c = open_on(_metadata, OWN, THIS_THREAD);

	ASSERT_EQ(0, ioctl(c.fd, PERF_EVENT_IOC_DISABLE, 0));
	EXPECT_FALSE(sees_counters());
	ASSERT_EQ(0, ioctl(c.fd, PERF_EVENT_IOC_ENABLE, 0));
	EXPECT_TRUE(sees_counters());
}

/* Parent and child take turns on the CPU. */
TEST_F(watched, access_stays_with_the_thread)
{
	pid_t child;
	int status;

	open_on(_metadata, OWN, THIS_THREAD);
	child = fork();
	ASSERT_GE(child, 0);
	if (!child) {
		for (int i = 0; i < 20; i++) {
			if (sees_counters())
				_exit(1);
			raise(SIGSTOP);
		}
		_exit(0);
	}

	while (waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status)) {
		EXPECT_TRUE(sees_counters());
		kill(child, SIGCONT);
	}
	EXPECT_EQ(0, status);
}

static void *map_for_other(void *arg)
{
	struct counter *c = arg;

	usleep(1000);
	__atomic_store_n(&c->page, map(c), __ATOMIC_RELEASE);
	return NULL;
}

/* The thread does not leave its CPU in between. */
TEST_F(watched, mapped_from_another_cpu)
{
	struct counter c = open_unmapped(_metadata, OWN, THIS_THREAD);
	pthread_t thread;
	int cpus[2];
	cpu_set_t all;

	memset(&all, 0xff, sizeof(all));
	ASSERT_EQ(0, sched_setaffinity(0, sizeof(all), &all));
	find_two_cpus(_metadata, cpus);
	move_to(_metadata, cpus[0]);
	ASSERT_EQ(0, pthread_create(&thread, NULL, map_for_other, &c));
	move_to(_metadata, cpus[1]);

	while (!__atomic_load_n(&c.page, __ATOMIC_ACQUIRE))
		burn(1000);
	EXPECT_TRUE(sees_counters());
	pthread_join(thread, NULL);
}

/* The kernel has to decode an instruction that the thread itself cannot read. */
TEST_F(watched, from_execute_only_code)
{
	static const __u32 code[] = {
		0x7c68c2a6,	/* mfspr r3, PMC6 */
		0x4e800020,	/* blr */
	};
	void *page = mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	unsigned long value;

	ASSERT_TRUE(page != MAP_FAILED);
	memcpy(page, code, sizeof(code));
	ASSERT_EQ(0, mprotect(page, getpagesize(), PROT_EXEC));

	asm volatile("mtctr %1; li 3, -1; bctrl; mr %0, 3"
		     : "=r" (value) : "r" (page) : "r3", "ctr", "lr", "memory");
	EXPECT_EQ(0, value);
}

static void exit_quietly(int sig)
{
	_exit(0);
}

TEST_F(watched, writes_are_illegal)
{
	pid_t child = fork();
	int status;

	if (!child) {
		signal(SIGILL, exit_quietly);
		write_pmc1(1);
		_exit(1);
	}
	ASSERT_EQ(child, waitpid(child, &status, 0));
	EXPECT_EQ(0, status);
}

/* Its counter stays on the PMU whichever cgroup runs. */
static struct counter watch_root_cgroup(struct __test_metadata *_metadata)
{
	struct target t = { .cpu = sched_getcpu(), .group_fd = -1, .flags = PERF_FLAG_PID_CGROUP };

	require_pmu(_metadata, true);
	if (access("/sys/fs/cgroup/cgroup.controllers", F_OK))
		SKIP_NOW("cgroup2 is not at /sys/fs/cgroup");
	t.pid = open("/sys/fs/cgroup", O_RDONLY);
	move_to(_metadata, t.cpu);
	return open_unmapped(_metadata, OWN, t);
}

TEST(beside_a_cgroup_event)
{
	struct counter c = watch_root_cgroup(_metadata);

	usleep(1000);
	EXPECT_FALSE(sees_counters());
	EXPECT_GT(read_fd(&c).count, 0);
}

/* PMC6 runs whenever PMC5 does, without an event whose removal would clear it. */
TEST(after_the_last_event)
{
	struct counter c;

	require_pmu(_metadata, true);
	move_to(_metadata, sched_getcpu());
	c = open_counter(RAW(0x500fa));
	burn(1000000);
	ASSERT_NE(0, read_pmc(6));
	close_counter(&c);
	EXPECT_FALSE(sees_counters());
}

/* EBB takes the whole PMU, and gives it back. */
TEST(ebb_needs_no_mapping)
{
	struct counter cgroup = watch_root_cgroup(_metadata), ebb;
	__u64 before;

	ebb = open_unmapped(_metadata, (struct perf_event_attr){ EBB_IN_PMC1 }, THIS_THREAD);
	write_pmc1(JUMP);
	usleep(1000);
	EXPECT_GE(read_pmc(1), JUMP);
	close(ebb.fd);
	EXPECT_FALSE(sees_counters());

	usleep(20000);
	before = read_fd(&cgroup).count;
	EXPECT_LT(before, JUMP);
	EXPECT_FALSE(sees_counters());
	EXPECT_GT(read_fd(&cgroup).count, before);
}

TEST_HARNESS_MAIN
