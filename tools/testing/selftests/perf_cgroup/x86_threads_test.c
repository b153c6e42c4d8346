// SPDX-License-Identifier: GPL-2.0
/*
 * Up to Haswell, some events also count in the same counter of the core's other
 * thread. The driver keeps that counter free, and must give it back afterwards.
 */

#include <string.h>

#include "x86.h"

#define NO_ERRATUM	"needs a Haswell PMU, with CPUs 0 and 1 on one core"

static bool have_erratum(void)
{
	char cpus[64] = "";

	cg_read("/sys/devices/system/cpu/cpu0/topology", "core_cpus_list", cpus, sizeof(cpus));
	return is_haswell() && !strcmp(cpus, "0-1\n");
}

/* CPU 1 runs nothing in user mode, so these must count next to nothing. */
static void watch_sibling(int *fds, int nr)
{
	for (int i = 0; i < nr; i++)
		fds[i] = open_cpu(general(i), 1, -1);
}

static void expect_no_spill(struct __test_metadata *_metadata, int *fds, int nr, __u64 unit)
{
	for (int i = 0; i < nr; i++) {
		struct reading reading = read_event(fds[i]);

		EXPECT_LT(reading.count, unit / 100);
		EXPECT_GT(reading.running, 0);
		close(fds[i]);
	}
}

/* With four events the sibling would take every counter when it could, and keep them. */
TEST_F(cg, nothing_spills_to_the_sibling)
{
	int fd, siblings[3];
	__u64 unit;

	if (!have_erratum())
		SKIP(return, NO_ERRATUM);
	unit = alone(spilling(0), 0);
	if (!unit)
		SKIP(return, UNSTEADY);

	fd = open_cgroup(spilling(0), "p", 0, -1);
	open_cgroup(general(0), "p/a", 0, -1);
	open_cgroup(general(1), "p/b", 0, -1);
	EXPECT_EVENTS("p/a", 1);
	enter("p/a");
	watch_sibling(siblings, ARRAY_SIZE(siblings));
	for (int i = 0; i < 3; i++) {
		enter("p/a");
		work(1);
		enter("p/b");
		work(1);
	}
	leave();

	expect_no_spill(_metadata, siblings, ARRAY_SIZE(siblings), unit);
	EXPECT_WHOLE(6 * unit, fd);
}

/* Such an event is swapped if it can be, so that it costs nothing while its cgroup sleeps. */
TEST_F(cg, sibling_gets_its_counters_back)
{
	if (!have_erratum())
		SKIP(return, NO_ERRATUM);

	open_cgroup(spilling(0), "a", 0, -1);
	work_in("a", 1);

	EXPECT_EQ(4, free_general(1));
	EXPECT_PATHS("a", 0, 1);
}

TEST_F(cg, spilling_event_counts_on_all_cpus)
{
	__u64 unit;
	int fd;

	if (!have_erratum())
		SKIP(return, NO_ERRATUM);
	unit = alone(spilling(0), 0);
	if (!unit)
		SKIP(return, UNSTEADY);

	fd = open_all_cpus(spilling(0), "a", -1);
	work_on(0, "a", 1);
	work_on(1, "a", 2);
	work_on(1, "b", 1);
	EXPECT_WHOLE(3 * unit, fd);
}

/* An event that is refused a counter must not free the one that it had before. */
TEST(nothing_spills_while_multiplexing)
{
	int fds[5], siblings[4];
	__u64 unit;

	if (!have_erratum())
		SKIP(return, NO_ERRATUM);
	unit = alone(spilling(0), 0);
	if (!unit)
		SKIP(return, UNSTEADY);

	for (int i = 0; i < ARRAY_SIZE(fds); i++)
		fds[i] = open_cpu(spilling(i), 0, -1);
	watch_sibling(siblings, ARRAY_SIZE(siblings));
	work(10);

	expect_no_spill(_metadata, siblings, ARRAY_SIZE(siblings), unit);
	for (int i = 0; i < ARRAY_SIZE(fds); i++)
		EXPECT_SCALED(10 * unit, fds[i]);
}

/* The second event moves down to the first counter when the third needs a new plan. */
TEST(counter_comes_back_when_an_event_moves)
{
	struct perf_event_attr attrs[] = { general(0), spilling(0), raw(0x0148) };
	int fds[ARRAY_SIZE(attrs)], counters;

	if (!have_erratum())
		SKIP(return, NO_ERRATUM);

	counters = free_general(1);
	for (int i = 0; i < ARRAY_SIZE(attrs); i++) {
		if (i == 2)
			close(fds[0]);
		attrs[i].pinned = i < 2;
		fds[i] = open_cpu(attrs[i], 0, -1);
	}
	close(fds[1]);
	close(fds[2]);

	EXPECT_EQ(4, counters);
	EXPECT_EQ(4, free_general(1));
}

TEST_HARNESS_MAIN
