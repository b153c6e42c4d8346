// SPDX-License-Identifier: GPL-2.0
/*
 * What needs the simulated PMUs of testing/x86-pmu. The tests outside the fixture
 * use no cgroup, and show on an unpatched kernel that the simulator is right.
 */

#include <x86intrin.h>

#include "x86_sim.h"

/* It counts 2^27 for each instruction, and so overflows after every million. */
#define FAST		0x1bb9
#define FAST_SHIFT	27

static int open_task(struct perf_event_attr attr)
{
	pin(0);
	return must(try_open(attr, 0, -1, -1, 0));
}

TEST(counting)
{
	int instructions, cycles, fast;

	if (!simulated())
		SKIP(return, NO_SIMULATOR);

	instructions = open_task(hardware(PERF_COUNT_HW_INSTRUCTIONS));
	cycles = open_task(hardware(PERF_COUNT_HW_CPU_CYCLES));
	fast = open_task(raw(FAST));
	work(2);
	usleep(100000);
	work(2);

	EXPECT_COUNTED(4, instructions);
	EXPECT_WHOLE(6 * work_unit(), cycles);
	EXPECT_WHOLE(4 * work_unit() << FAST_SHIFT, fast);
}

TEST(halted_cpu_counts_nothing)
{
	int fd;

	if (!simulated())
		SKIP(return, NO_SIMULATOR);

	pin(0);
	fd = open_cpu(work_attr(), 1, -1);
	work(10);
	EXPECT_GT(read_event(fd).count, 0);
	EXPECT_LT(read_event(fd).count, work_unit() / 10);
}

TEST(multiplexing)
{
	__u64 units[12];
	int fds[12];

	if (!simulated())
		SKIP(return, NO_SIMULATOR);

	for (int i = 0; i < ARRAY_SIZE(fds); i++)
		units[i] = alone(raw(0xc4 | i << 8), 0);
	EXPECT_NE(units[0], units[1]);
	for (int i = 0; i < ARRAY_SIZE(fds); i++)
		fds[i] = open_task(raw(0xc4 | i << 8));
	work(20);

	for (int i = 0; i < ARRAY_SIZE(fds); i++)
		EXPECT_SCALED(20 * units[i], fds[i]);
}

/* The samples name the loop that was running, which lies within 512 bytes. */
TEST(sampling)
{
	struct perf_event_attr attr = hardware(PERF_COUNT_HW_INSTRUCTIONS);
	struct { struct perf_event_header header; __u64 ip; } *samples;
	struct perf_event_mmap_page *page;
	int nr, in_loop = 0;

	if (!simulated())
		SKIP(return, NO_SIMULATOR);

	attr.sample_period = work_unit() / 100;
	attr.sample_type = PERF_SAMPLE_IP;
	page = mmap(NULL, 5 * getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED,
		    open_task(attr), 0);
	ASSERT_NE(MAP_FAILED, page);
	work(5);

	samples = (void *)page + getpagesize();
	nr = page->data_head / sizeof(*samples);
	for (int i = 0; i < nr; i++)
		in_loop += samples[i].ip / 512 == samples[nr / 2].ip / 512;
	EXPECT_NEAR(500, nr);
	EXPECT_NEAR(500, in_loop);
	EXPECT_LT(samples[nr / 2].ip - (__u64)work + 4096, 8192);
}

TEST(user_space_read)
{
	struct perf_event_mmap_page *page;
	__u64 before;

	if (!simulated())
		SKIP(return, NO_SIMULATOR);

	page = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED,
		    open_task(hardware(PERF_COUNT_HW_INSTRUCTIONS)), 0);
	ASSERT_NE(MAP_FAILED, page);
	ASSERT_NE(0, page->index);
	before = __rdpmc(page->index - 1);
	work(1);
	EXPECT_WORK(1, __rdpmc(page->index - 1) - before);
}

/* In the kernel too, so that some overflows come within a switch. */
TEST_F(cg, counter_overflows_all_the_time)
{
	struct perf_event_attr attr = event_attr(PERF_TYPE_RAW, FAST);
	int fast[3], instructions;

	if (!simulated())
		SKIP(return, NO_SIMULATOR);

	fast[0] = open_cgroup(attr, "p", 0, -1);
	fast[1] = open_cgroup(attr, "p/a", 0, -1);
	fast[2] = open_cgroup(attr, "p/b", 0, -1);
	instructions = open_cgroup(work_attr(), "p", 0, -1);
	EXPECT_EVENTS("p", 2);
	work_in("p/a", 2);
	switch_between("p/a", "p/b", 1000);

	/* The counters stand still for a part of each NMI, but all of them do. */
	EXPECT_NEAR(read_event(instructions).count, read_event(fast[0]).count >> FAST_SHIFT);
	EXPECT_GT(read_event(fast[2]).count, 0);
	if (variant->shared)
		EXPECT_EQ(read_event(fast[0]).count,
			  read_event(fast[1]).count + read_event(fast[2]).count);
}

/* It comes between the RDPMC and the driver's use of the value. */
TEST_F(cg, nmi_in_the_middle_of_a_read)
{
	struct perf_event_attr attrs[] = { hardware(PERF_COUNT_HW_INSTRUCTIONS), general(0) };
	int fds[2][2];
	__u64 unit;

	if (!simulated())
		SKIP(return, NO_SIMULATOR);

	unit = alone(general(0), 0);
	for (int i = 0; i < 2; i++) {
		fds[i][0] = open_cgroup(attrs[i], "a", 0, -1);
		fds[i][1] = open_cgroup(attrs[i], "b", 0, -1);
	}
	EXPECT_EVENTS("a", 2);

	set_number(INTERRUPT_READS, 3);
	for (int i = 0; i < 3; i++) {
		work_in("a", 1);
		switch_between("a", "b", 50);
		work_in("b", 2);
	}
	set_number(INTERRUPT_READS, 0);

	for (int i = 0; i < 2; i++) {
		EXPECT_COUNTED(3 + 3 * i, fds[0][i]);
		EXPECT_WHOLE((3 + 3 * i) * unit, fds[1][i]);
	}
}

TEST_HARNESS_MAIN
