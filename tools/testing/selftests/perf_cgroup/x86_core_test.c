// SPDX-License-Identifier: GPL-2.0
/* What every x86 PMU has: the watchdog, NMIs, and registers that lose power. */

#include <string.h>

#include "x86.h"

#define WATCHDOG_SECONDS	"/proc/sys/kernel/watchdog_thresh"

static bool have_watchdog(void)
{
	return have_pmu() && !access(WATCHDOG, F_OK) && get_number(WATCHDOG);
}

/* Those of CPU 0. */
static long pmu_interrupts(void)
{
	static char text[1 << 20];

	if (cg_read("/proc", "interrupts", text, sizeof(text)) || !text[0])
		err(1, "/proc/interrupts");

	return atol(strstr(text, "PMI:") + strlen("PMI:"));
}

TEST_F(cg, modes_are_told_apart)
{
	struct perf_event_attr attr = work_attr();
	int both, user, kernel;

	if (!have_pmu())
		SKIP(return, NO_PMU);

	both = open_cgroup(attr, "a", 0, -1);
	user = open_cgroup(hardware(PERF_COUNT_HW_INSTRUCTIONS), "a", 0, -1);
	attr.exclude_user = 1;
	kernel = open_cgroup(attr, "a", 0, -1);
	EXPECT_EVENTS("a", 3);

	work_in("a", 1);
	switch_between("a", "b", 100);
	EXPECT_COUNTED(1, user);
	EXPECT_GT(read_event(kernel).count, 100 * 1000);
	EXPECT_NEAR(read_event(both).count, read_event(user).count + read_event(kernel).count);
}

/* On Intel it takes the fixed counter for cycles, so that ours has to move. */
TEST_F(cg, watchdog_comes_and_goes)
{
	struct perf_event_attr attr = hardware(PERF_COUNT_HW_CPU_CYCLES);
	int parent, child;
	__u64 unit;

	if (!have_watchdog())
		SKIP(return, "needs the hard-lockup watchdog");
	unit = alone(attr, 0);
	if (!unit)
		SKIP(return, UNSTEADY);

	set_number(WATCHDOG, 0);
	parent = open_cgroup(attr, "p", 0, -1);
	child = open_cgroup(attr, "p/a", 0, -1);
	EXPECT_EVENTS("p/a", 1);
	for (int i = 0; i < 3; i++) {
		enter("p/a");
		work(1);
		set_number(WATCHDOG, !(i & 1));
		work(1);
		work_in("p/b", 1);
	}

	EXPECT_WHOLE(9 * unit, parent);
	EXPECT_WHOLE(6 * unit, child);
}

TEST_F(cg, watchdog_keeps_its_counter_in_a_crowd)
{
	long seconds, interrupts;
	int fds[12], units = 0;
	__u64 unit;

	if (!have_watchdog())
		SKIP(return, "needs the hard-lockup watchdog");
	unit = alone(general(0), 0);
	if (!unit)
		SKIP(return, UNSTEADY);

	seconds = get_number(WATCHDOG_SECONDS);
	set_number(WATCHDOG_SECONDS, 1);
	for (int i = 0; i < ARRAY_SIZE(fds); i++)
		fds[i] = open_cgroup(general(i), "a", 0, -1);
	EXPECT_EVENTS("a", ARRAY_SIZE(fds));

	interrupts = pmu_interrupts();
	for (__u64 end = now_ns() + 2000 * NSEC_PER_MSEC; now_ns() < end; units += 4) {
		work_in("a", 4);
		usleep(1000);
	}

	EXPECT_GT(pmu_interrupts(), interrupts);
	for (int i = 0; i < ARRAY_SIZE(fds); i++)
		EXPECT_SCALED(units * unit, fds[i]);
	set_number(WATCHDOG_SECONDS, seconds);
}

/* AMD's handlers also update the counters that have not overflowed. */
TEST_F(cg, sampling_beside_counting)
{
	struct perf_event_attr attr = hardware(PERF_COUNT_HW_INSTRUCTIONS);
	const size_t size = 5 * getpagesize();
	struct perf_event_mmap_page *page;
	int parent, child;

	if (!have_pmu())
		SKIP(return, NO_PMU);

	parent = open_cgroup(attr, "p", 0, -1);
	child = open_cgroup(attr, "p/a", 0, -1);
	attr.sample_period = work_unit() / 100;
	page = mmap(NULL, size, PROT_READ, MAP_SHARED, open_cgroup(attr, "p/b", 0, -1), 0);
	ASSERT_NE(MAP_FAILED, page);
	EXPECT_EVENTS("p", 1);

	for (int i = 0; i < 3; i++) {
		work_in("p/a", 1);
		work_in("p/b", 2);
		switch_between("p/a", "p/b", 20);
	}

	EXPECT_COUNTED(9, parent);
	EXPECT_COUNTED(3, child);
	EXPECT_NEAR(600, page->data_head / sizeof(struct perf_event_header));
	munmap(page, size);
}

/* For a fixed and a general counter, and for one with an extra register on Intel. */
static const struct { __u32 type; __u64 config; } kinds[] = {
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS },
	{ PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_LL },
};

struct watched {
	int nr, fds[ARRAY_SIZE(kinds)];
	__u64 units[ARRAY_SIZE(kinds)];
};

static struct watched watch_each_kind(const char *name)
{
	struct watched watched = { };

	for (int i = 0; i < ARRAY_SIZE(kinds) - !intel_model(); i++) {
		struct perf_event_attr attr = user_attr(kinds[i].type, kinds[i].config);

		watched.units[watched.nr] = alone(attr, 0);
		if (watched.units[watched.nr])
			watched.fds[watched.nr++] = open_all_cpus(attr, name, -1);
	}

	return watched;
}

TEST_F(cg, registers_come_back_after_hotplug)
{
	struct watched watched;

	if (!have_pmu())
		SKIP(return, NO_PMU);

	watched = watch_each_kind("a");
	ASSERT_GT(watched.nr, 0);
	for (int i = 0; i < 2; i++) {
		work_on(1, "a", 1);
		if (!set_online(1, false))
			SKIP(return, "CPU 1 cannot go offline");
		work_in("a", 1);
		ASSERT_TRUE(bring_back(1));
	}
	work_on(1, "a", 1);

	for (int i = 0; i < watched.nr; i++)
		EXPECT_WHOLE(5 * watched.units[i], watched.fds[i]);
}

/* A dry run, down to where only this CPU is left. It suspends from inside the cgroup. */
TEST_F_TIMEOUT(cg, registers_come_back_after_suspend, 300)
{
	struct watched watched;

	if (!have_pmu())
		SKIP(return, NO_PMU);
	if (cg_read_strstr("/sys/power", "mem_sleep", "[deep]") ||
	    cg_write("/sys/power", "pm_test", "core"))
		SKIP(return, "needs deep suspend and CONFIG_PM_DEBUG");

	watched = watch_each_kind("a");
	enter("a");
	work(1);
	EXPECT_EQ(0, cg_write("/sys/power", "state", "mem"));
	EXPECT_EQ(0, cg_write("/sys/power", "pm_test", "none"));
	work(1);
	work_on(1, "a", 1);
	work_in("b", 1);

	ASSERT_GT(watched.nr, 0);
	for (int i = 0; i < watched.nr; i++)
		EXPECT_NEAR(3 * watched.units[i], read_event(watched.fds[i]).count);
}

TEST_HARNESS_MAIN
