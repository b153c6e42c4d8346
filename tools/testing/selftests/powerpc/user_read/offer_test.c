// SPDX-License-Identifier: GPL-2.0
/*
 * Which events can be read from the mmap page, and what the page gives to
 * everyone else.
 */
#include <fcntl.h>
#include <pthread.h>

#include "counter.h"

enum whom { SELF, SELF_ON_CPU, PARENT, CPU, CGROUP };

FIXTURE(refused) {
	struct counter c;
};

FIXTURE_VARIANT(refused) {
	enum whom whom;
	struct perf_event_attr attr;
};

FIXTURE_VARIANT_ADD(refused, other_process) { PARENT, { CYCLES } };
FIXTURE_VARIANT_ADD(refused, cpu) { CPU, { CYCLES } };
FIXTURE_VARIANT_ADD(refused, cgroup) { CGROUP, { CYCLES } };
FIXTURE_VARIANT_ADD(refused, inherited) { SELF_ON_CPU, { CYCLES, .inherit = 1 } };
FIXTURE_VARIANT_ADD(refused, ebb) { SELF, { EBB_IN_PMC1 } };

/* Its hrtimer overlays the flags of a hardware event. */
FIXTURE_VARIANT_ADD(refused, software) {
	SELF, { PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_TASK_CLOCK, .sample_period = 1000000 }
};

FIXTURE_SETUP(refused)
{
	struct target t = THIS_THREAD;

	require_pmu(_metadata, true);
	if (variant->whom != SELF && variant->whom != PARENT) {
		t.cpu = sched_getcpu();
		move_to(_metadata, t.cpu);
	}

	if (variant->whom == PARENT) {
		t.pid = getppid();
	} else if (variant->whom == CPU) {
		t.pid = -1;
	} else if (variant->whom == CGROUP) {
		if (access("/sys/fs/cgroup/cgroup.controllers", F_OK))
			SKIP(return, "cgroup2 is not at /sys/fs/cgroup");
		t.pid = open("/sys/fs/cgroup", O_RDONLY);
		t.flags = PERF_FLAG_PID_CGROUP;
	}
	self->c = open_on(_metadata, variant->attr, t);
}

FIXTURE_TEARDOWN(refused)
{
	close_counter(&self->c);
}

TEST_F(refused, says_use_read)
{
	/* When it is mapped, and again after it is scheduled in */
	for (int i = 0; i < 2; i++) {
		EXPECT_FALSE(!!self->c.page->cap_user_rdpmc);
		EXPECT_EQ(0, self->c.page->index);
		EXPECT_TRUE(!!self->c.page->cap_user_time);
		usleep(1000);
	}
}

TEST(unasked_depends_on_the_mode)
{
	const char *mode = user_access_mode();
	struct target t = THIS_THREAD;
	struct counter c;
	bool offered;

	require_pmu(_metadata, true);
	if (!mode)
		SKIP(return, "neither pmu_user_access= nor $PMU_USER_ACCESS gives the mode");

	offered = strcmp(mode, "ask");
	t.unasked = true;
	c = open_on(_metadata, (struct perf_event_attr){ CYCLES }, t);
	burn(100000);
	EXPECT_EQ(offered, !!c.page->cap_user_rdpmc);
	EXPECT_EQ(offered, !!c.page->index);

	/* Nor does mapping it show the counters. */
	EXPECT_EQ(offered, read_pmc(c.page->index ?: 1) || read_pmc(2) || read_pmc(3) ||
		  read_pmc(4) || read_pmc(5) || read_pmc(6));
	EXPECT_GT(read_fd(&c).count, 0);
}

FIXTURE(own) {
	struct counter c;
	int cpus[2];
};

FIXTURE_SETUP(own)
{
	require_pmu(_metadata, true);
	find_two_cpus(_metadata, self->cpus);
	move_to(_metadata, self->cpus[0]);
	self->c = open_counter(INSTRUCTIONS);
	ASSERT_TRUE(!!self->c.page->cap_user_rdpmc);
	burn(1000000);
}

FIXTURE_TEARDOWN(own)
{
	close_counter(&self->c);
}

TEST_F(own, needs_no_sign_extension)
{
	EXPECT_EQ(64, self->c.page->pmc_width);
}

TEST_F(own, named_by_tid)
{
	struct target t = { .pid = syscall(SYS_gettid), .cpu = -1, .group_fd = -1 };
	struct counter c = open_on(_metadata, (struct perf_event_attr){ CYCLES }, t);

	EXPECT_TRUE(agrees(&c));
	EXPECT_GT(c.on, 0);
}

TEST_F(own, opened_disabled)
{
	struct counter c = open_counter(CYCLES, .disabled = 1);

	EXPECT_TRUE(!!c.page->cap_user_rdpmc);
	EXPECT_EQ(0, c.page->index);
	EXPECT_EQ(0, c.page->offset);
}

TEST_F(own, bound_to_one_cpu)
{
	struct target t = { .cpu = self->cpus[0], .group_fd = -1 };
	struct counter c = open_on(_metadata, (struct perf_event_attr){ CYCLES }, t);

	EXPECT_TRUE(agrees(&c));
	EXPECT_GT(c.on, 0);

	move_to(_metadata, self->cpus[1]);
	EXPECT_EQ(0, c.page->index);
	EXPECT_EQ(read_fd(&c).count, c.page->offset);
}

/* Wait for the event's thread to sleep. The offset is then the whole count. */
static bool sees_count_of_sleeper(struct counter *c)
{
	for (int i = 0; i < 1000; i++) {
		usleep(1000);
		if (!c->page->index)
			return c->page->offset > 0 && c->page->offset == read_fd(c).count;
	}
	return false;
}

TEST_F(own, after_fork)
{
	struct counter *c = &self->c;
	pid_t child = fork();
	int status;

	ASSERT_GE(child, 0);
	if (!child) {
		if (!msync(c->page, getpagesize(), MS_ASYNC) || errno != ENOMEM)
			_exit(1);

		/* Mapped again, it is still the parent's event. */
		c->page = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, c->fd, 0);
		_exit(c->page != MAP_FAILED && sees_count_of_sleeper(c) ? 0 : 2);
	}
	ASSERT_EQ(child, waitpid(child, &status, 0));
	EXPECT_EQ(0, status);
	EXPECT_TRUE(agrees(c));
	EXPECT_GT(c->on, 0);
}

static void *watch_sleeper(void *c)
{
	return sees_count_of_sleeper(c) ? c : NULL;
}

TEST_F(own, other_thread_while_asleep)
{
	pthread_t thread;
	void *seen;

	ASSERT_EQ(0, pthread_create(&thread, NULL, watch_sleeper, &self->c));
	ASSERT_EQ(0, pthread_join(thread, &seen));
	EXPECT_TRUE(!!seen);
}

/* The page has an index, the PMC can be read, and the sum is not the count. */
static void *watch_runner(void *arg)
{
	struct counter *c = arg;

	for (int i = 0; i < 1000; i++) {
		__u64 before = read_fd(c).count;
		struct reading r;

		if (read_page(c->page, &r, false) &&
		    (r.count < before || r.count > read_fd(c).count))
			return c;
		usleep(100);
	}
	return NULL;
}

TEST_F(own, other_thread_while_running)
{
	pthread_t thread;
	void *seen;

	/* The new thread stays behind on this CPU. */
	ASSERT_EQ(0, pthread_create(&thread, NULL, watch_runner, &self->c));
	move_to(_metadata, self->cpus[1]);
	while (pthread_tryjoin_np(thread, &seen))
		burn(10000);
	EXPECT_TRUE(!!seen);
}

TEST_HARNESS_MAIN
