// SPDX-License-Identifier: GPL-2.0
/*
 * Whatever happens to an event, a read from its mmap page lies between a
 * read() before it and a read() after it.
 */
#include <sys/time.h>

#include "counter.h"

#define PERIOD	50021

FIXTURE(event) {
	struct counter c;
};

FIXTURE_VARIANT(event) {
	struct perf_event_attr attr;
	int pmc;
};

FIXTURE_VARIANT_ADD(event, pmc1) { { RAW(0x1001e) }, 1 };
FIXTURE_VARIANT_ADD(event, pmc2) { { RAW(0x20002) }, 2 };
FIXTURE_VARIANT_ADD(event, pmc3) { { RAW(0x3001e) }, 3 };
FIXTURE_VARIANT_ADD(event, pmc4) { { RAW(0x40002) }, 4 };
FIXTURE_VARIANT_ADD(event, pmc5) { { RAW(0x500fa) }, 5 };
FIXTURE_VARIANT_ADD(event, pmc6) { { RAW(0x600f4) }, 6 };
FIXTURE_VARIANT_ADD(event, sampled_cycles) { { CYCLES, .sample_period = PERIOD } };
FIXTURE_VARIANT_ADD(event, sampled_instructions) { { INSTRUCTIONS, .sample_period = PERIOD } };
FIXTURE_VARIANT_ADD(event, frequency) { { CYCLES, .freq = 1, .sample_freq = 1000 } };

static struct counter open_readable(struct __test_metadata *_metadata, struct perf_event_attr attr)
{
	struct counter c;

	require_pmu(_metadata, true);
	c = open_on(_metadata, attr, THIS_THREAD);
	ASSERT_TRUE(!!c.page->cap_user_rdpmc);
	ASSERT_TRUE(!!c.page->cap_user_time);

	/* Long enough for an interrupt to be less than 1% of the times */
	burn(10000000);
	return c;
}

FIXTURE_SETUP(event)
{
	self->c = open_readable(_metadata, variant->attr);
}

FIXTURE_TEARDOWN(event)
{
	/* A test that never read a PMC has shown nothing. */
	EXPECT_GT(self->c.on, 0);
	close_counter(&self->c);
}

TEST_F(event, running)
{
	__u64 start = read_fd(&self->c).count;

	for (int i = 0; i < 1000; i++) {
		burn(i * 20);
		ASSERT_TRUE(agrees(&self->c));
	}
	EXPECT_GT(read_fd(&self->c).count, start);
	if (variant->pmc)
		EXPECT_EQ(variant->pmc, self->c.page->index);
}

/* The times leave out the sleeps. */
TEST_F(event, context_switch)
{
	for (int i = 0; i < 100; i++) {
		usleep(1000);
		ASSERT_TRUE(agrees(&self->c));
	}
}

TEST_F(event, migration)
{
	int cpus[2];

	ASSERT_TRUE(agrees(&self->c));
	find_two_cpus(_metadata, cpus);
	for (int i = 0; i < 50; i++) {
		move_to(_metadata, cpus[i % 2]);
		ASSERT_TRUE(agrees(&self->c));
	}
}

TEST_F(event, multiplexing)
{
	struct counter *c = &self->c;
	struct reading r;

	/* A sampling event also has index 0 while it is throttled. */
	c->waits = !variant->attr.sample_period;
	for (int i = 0; i < 6; i++)
		open_on(_metadata, variant->attr, THIS_THREAD);

	/* Until it has left the PMU and come back, twice */
	for (int turn = 0; turn < 4; turn++) {
		do {
			burn(100000);
			ASSERT_TRUE(agrees(c));
			r = read_fd(c);
		} while (turn % 2 ? !c->page->index : c->page->index || r.running == r.enabled);
	}
	ASSERT_TRUE(agrees(c));
	EXPECT_LT(r.running, r.enabled);
}

TEST_F(event, reset)
{
	struct reading r;

	for (int i = 0; i < 20; i++) {
		__u64 old;

		burn(1000000);
		old = read_fd(&self->c).count;
		ASSERT_EQ(0, ioctl(self->c.fd, PERF_EVENT_IOC_RESET, 0));
		read_page(self->c.page, &r, false);
		ASSERT_LE(r.count, read_fd(&self->c).count);
		ASSERT_TRUE(agrees(&self->c));
		if (!i)
			ASSERT_LT(r.count, old);
	}
}

TEST_F(event, disable_enable)
{
	struct reading r;

	for (int i = 0; i < 20; i++) {
		ASSERT_EQ(0, ioctl(self->c.fd, PERF_EVENT_IOC_DISABLE, 0));
		burn(500000);
		ASSERT_FALSE(read_page(self->c.page, &r, false));
		ASSERT_EQ(read_fd(&self->c).count, r.count);

		ASSERT_EQ(0, ioctl(self->c.fd, PERF_EVENT_IOC_ENABLE, 0));
		ASSERT_TRUE(agrees(&self->c));
	}
}

TEST_F(event, group)
{
	struct target group = { .cpu = -1, .group_fd = self->c.fd };
	struct counter a = open_on(_metadata, (struct perf_event_attr){ CYCLES }, group);
	struct counter b = open_on(_metadata, (struct perf_event_attr){ INSTRUCTIONS }, group);
	const struct { int fd, request, flags; } steps[] = {
		{ self->c.fd, PERF_EVENT_IOC_RESET, PERF_IOC_FLAG_GROUP },
		{ self->c.fd, PERF_EVENT_IOC_DISABLE, PERF_IOC_FLAG_GROUP },
		{ self->c.fd, PERF_EVENT_IOC_ENABLE, PERF_IOC_FLAG_GROUP },
		{ a.fd, PERF_EVENT_IOC_DISABLE },
		{ a.fd, PERF_EVENT_IOC_ENABLE },
		{ self->c.fd, PERF_EVENT_IOC_DISABLE },
		{ self->c.fd, PERF_EVENT_IOC_ENABLE },
	};

	burn(10000000);
	for (int i = 0; i < ARRAY_SIZE(steps); i++) {
		ASSERT_EQ(0, ioctl(steps[i].fd, steps[i].request, steps[i].flags));
		burn(100000);
		ASSERT_TRUE(agrees(&self->c) && agrees(&a) && agrees(&b)) TH_LOG("step %d", i);
	}
	EXPECT_GT(a.on, 0);
	EXPECT_GT(b.on, 0);
}

static struct counter *interrupted;
static sig_atomic_t interruptions, handler_failed;

static void read_in_handler(int sig)
{
	struct counter c = *interrupted;

	if (!c.in_loop)
		return;

	/* Sleeping reloads the PMC under the interrupted loop. */
	if (interruptions++ % 2)
		usleep(1);
	handler_failed |= !agrees(&c);
}

TEST_F(event, signal_in_loop)
{
	struct itimerval timer = { { .tv_usec = 97 }, { .tv_usec = 97 } };

	interrupted = &self->c;
	signal(SIGALRM, read_in_handler);
	ASSERT_EQ(0, setitimer(ITIMER_REAL, &timer, NULL));
	while (interruptions < 60)
		ASSERT_TRUE(agrees(&self->c));
	signal(SIGALRM, SIG_IGN);
	EXPECT_FALSE(handler_failed);
}

/* A new event that needs this one's PMC pushes it to another. */
TEST(move_to_another_pmc)
{
	struct counter c = open_readable(_metadata, (struct perf_event_attr){ INSTRUCTIONS });
	__u32 pmc = c.page->index;

	ASSERT_TRUE(between("index", 1, pmc, 4));
	open_counter(RAW(pmc << 16 | 0x1e));
	EXPECT_NE(pmc, c.page->index);
	EXPECT_TRUE(agrees(&c));
	EXPECT_GT(c.on, 0);
}

/* Far from the last update of the page, the times are still right to the call. */
TEST(times_advance)
{
	struct counter c = open_readable(_metadata, (struct perf_event_attr){ CYCLES });
	struct reading before, r, after;

	burn(200000000);
	before = read_fd(&c);
	ASSERT_TRUE(read_page(c.page, &r, true));
	after = read_fd(&c);
	EXPECT_TRUE(between("enabled", before.enabled, r.enabled, after.enabled));
	EXPECT_TRUE(between("running", before.running, r.running, after.running));
}

TEST(throttling)
{
	struct perf_event_attr attr = { CYCLES, .sample_period = PERIOD };
	struct counter c = open_readable(_metadata, attr);
	__u64 period = 1000;

	ASSERT_EQ(0, ioctl(c.fd, PERF_EVENT_IOC_PERIOD, &period));
	while (!c.off)
		ASSERT_TRUE(agrees(&c));
	for (c.on = 0; !c.on; burn(10000))
		ASSERT_TRUE(agrees(&c));
}

/* What is left of the old period must not end up in the count. */
TEST(change_period)
{
	const __u64 periods[] = { 1ULL << 29, PERIOD, 1ULL << 40, 1ULL << 31, 1ULL << 29 };
	struct counter c = open_readable(_metadata,
					 (struct perf_event_attr){ CYCLES, .sample_period = JUMP });

	for (int i = 0; i < 2 * ARRAY_SIZE(periods); i++) {
		__u64 start = read_fd(&c).count;
		bool disabled = i >= ARRAY_SIZE(periods);

		if (disabled)
			ASSERT_EQ(0, ioctl(c.fd, PERF_EVENT_IOC_DISABLE, 0));
		ASSERT_EQ(0, ioctl(c.fd, PERF_EVENT_IOC_PERIOD, &periods[i % ARRAY_SIZE(periods)]));
		ASSERT_EQ(0, ioctl(c.fd, PERF_EVENT_IOC_ENABLE, 0));
		ASSERT_TRUE(agrees(&c));
		ASSERT_TRUE(between("read()", start, read_fd(&c).count, start + (1 << 27)));
	}
	EXPECT_GT(c.on, 0);
}

/* How many more events until the PMC overflows, or 0 if the event has none */
static long to_overflow(struct counter *c)
{
	__u32 index = __atomic_load_n(&c->page->index, __ATOMIC_RELAXED);

	return index ? PMC_OVERFLOW - read_pmc(index) : 0;
}

/* A counting event overflows only after 2^31 events without a context switch. */
TEST(counting_overflow)
{
	struct counter c = open_readable(_metadata, (struct perf_event_attr){ CYCLES });
	__u64 start;
	int cpus[2];
	long left;

	/* The first CPU has the most housekeeping to do. */
	find_two_cpus(_metadata, cpus);
	move_to(_metadata, cpus[1]);

	while ((left = to_overflow(&c)) > 1000000 || !left) {
		burn(left > 100000000 ? 10000000 : 100000);
		ASSERT_TRUE(agrees(&c));
		if (read_fd(&c).count > 10ULL * PMC_OVERFLOW)
			SKIP(return, "the thread is never left on the CPU for 2^31 cycles");
	}

	start = read_fd(&c).count;
	while (read_fd(&c).count < start + 2000000)
		ASSERT_TRUE(agrees(&c));
	EXPECT_GT(read_fd(&c).count, PMC_OVERFLOW);
	EXPECT_GT(to_overflow(&c), JUMP);
}

/* Make the overflow interrupt land on each instruction of a system call. */
FIXTURE(overflow_in) {
	struct counter c;
};

FIXTURE_VARIANT(overflow_in) {
	bool reset;
};

FIXTURE_VARIANT_ADD(overflow_in, read) { false };
FIXTURE_VARIANT_ADD(overflow_in, reset) { true };

FIXTURE_SETUP(overflow_in)
{
	self->c = open_readable(_metadata,
				(struct perf_event_attr){ CYCLES, .sample_period = PERIOD });
}

FIXTURE_TEARDOWN(overflow_in)
{
	EXPECT_GT(self->c.on, 0);
	close_counter(&self->c);
}

TEST_F(overflow_in, syscall)
{
	struct counter *c = &self->c;

	for (long lead = 100; lead < 3000; lead++) {
		__u64 start = read_fd(c).count;
		long left;

		/* Enter a period in which nothing has read the event. */
		burn(to_overflow(c) + 1000);
		while ((left = to_overflow(c)) > lead)
			if (left > lead + 2000)
				burn((left - lead) / 2);

		if (variant->reset) {
			ASSERT_EQ(0, ioctl(c->fd, PERF_EVENT_IOC_RESET, 0));
			start = 0;
		} else {
			read_fd(c);
		}
		ASSERT_TRUE(agrees(c));
		ASSERT_TRUE(between("read()", start, read_fd(c).count, start + JUMP));
	}
}

TEST_HARNESS_MAIN
