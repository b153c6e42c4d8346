// SPDX-License-Identifier: GPL-2.0
/*
 * Calls that run out of memory or room. Each allocation of a call is failed in
 * turn: the call gives ENOMEM or the event swaps, and nothing is left behind.
 */

#include "attr.h"
#include "fixture.h"

#define NO_INJECTION	"needs CONFIG_FAILSLAB and debugfs"

enum call { OPEN_LEADER, OPEN_SIBLING, ENABLE, CLOSE_LEADER, CLOSE_SIBLING, NR_CALLS };

/* How often an injected failure had each result. */
struct results {
	int refused, swapped;
};

static int try_member(int dir, int cpu, int group, bool disabled)
{
	struct perf_event_attr attr = work_attr();

	attr.disabled = disabled;
	return try_open_attr(attr, dir, cpu, group);
}

/* Returns whether the call has an @nth allocation. */
static bool fail_call(struct __test_metadata *_metadata, enum call call, int cpu, int nth,
		      struct results *results)
{
	int dir = cgroup("a"), fd[2] = { -1, -1 }, ret = 0, open = 0;
	bool injected;

	if (call != OPEN_LEADER)
		fd[0] = must(try_member(dir, cpu, -1, call == ENABLE));
	if (call > OPEN_SIBLING)
		fd[1] = must(try_member(dir, cpu, fd[0], false));

	fail_allocation(nth);
	if (call <= OPEN_SIBLING) {
		ret = try_member(dir, cpu, fd[0], false);
		fd[call] = ret;
	} else if (call == ENABLE) {
		control(fd[0], PERF_EVENT_IOC_ENABLE, 0);
	} else {
		close(fd[call - CLOSE_LEADER]);
		fd[call - CLOSE_LEADER] = -1;
	}
	injected = allocation_failed();

	if (ret < 0)
		EXPECT_EQ(injected ? -ENOMEM : 0, ret);
	results->refused += ret < 0;
	results->swapped += injected && on_path("a", "swapped");

	work_in("a", 1);
	for (int i = 0; i < 2; i++)
		open += fd[i] >= 0;
	EXPECT_EQ(open, on_path("a", "shared") + on_path("a", "swapped"));
	for (int i = 1; i >= 0; i--) {
		if (fd[i] >= 0)
			EXPECT_ROUGHLY(1, fd[i]);
		close(fd[i]);
	}
	close(dir);

	return injected;
}

static struct results fail_each(struct __test_metadata *_metadata, enum call call, int cpu)
{
	struct results results = { };
	int nth = 1;

	while (fail_call(_metadata, call, cpu, nth, &results))
		nth++;
	TH_LOG("call %d: %d allocations, %d refused, %d swapped", call, nth - 1,
	       results.refused, results.swapped);

	return results;
}

TEST_F_TIMEOUT(cg, per_cpu_events, 600)
{
	if (!can_fail_allocations())
		SKIP(return, NO_INJECTION);

	for (enum call call = 0; call < NR_CALLS; call++) {
		struct results results = fail_each(_metadata, call, 0);

		EXPECT_EQ(call <= OPEN_SIBLING, results.refused > 0);

		/* Enabling tries to share twice, and only one allocation fails. */
		if (variant->shared && call != ENABLE)
			EXPECT_GT(results.swapped, 0);
	}
}

TEST_F_TIMEOUT(cg, all_cpu_events, 600)
{
	if (!can_fail_allocations())
		SKIP(return, NO_INJECTION);

	for (enum call call = 0; call < NR_CALLS; call++) {
		struct results results = fail_each(_metadata, call, -1);

		EXPECT_EQ(call <= OPEN_SIBLING, results.refused > 0);
		EXPECT_EQ(0, results.swapped);
	}
}

/* No failure, here or in any test before, has kept a source. */
FIXTURE(afterwards) { };

FIXTURE_SETUP(afterwards)
{
	const char *problem = cgroups_setup(2);

	if (problem)
		SKIP(return, "%s", problem);
}

FIXTURE_TEARDOWN(afterwards)
{
	EXPECT_TRUE(cgroups_teardown());
}

TEST_F_TIMEOUT(afterwards, every_source_is_free, 600)
{
	struct perf_event_attr clock = event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
	int dir = cgroup("a"), leader = open_all_cpus(work_attr(), "a", -1);

	EXPECT_EQ(-EOPNOTSUPP, try_open_attr(clock, dir, -1, leader));
	close(leader);

	raise_fd_limit();
	clock.disabled = 1;
	for (clock.config2 = 0; clock.config2 < MAX_SOURCES; clock.config2++)
		ASSERT_LE(0, try_open_attr(clock, dir, -1, -1));
	EXPECT_EQ(-ENOSPC, try_open_attr(clock, dir, -1, -1));

	/* One that exists takes no more room. */
	clock.config2 = 0;
	open_all_cpus(clock, "b", -1);

	/* The limit is each user's own. */
	clock.config2 = MAX_SOURCES;
	ASSERT_EQ(0, setresuid(NOBODY, 0, 0));
	EXPECT_LE(0, try_open_attr(clock, dir, -1, -1));
	ASSERT_EQ(0, setresuid(0, 0, 0));
}

static long charged(const char *name)
{
	return get_number(cgroup_path(name, "memory.current"));
}

TEST_F_TIMEOUT(afterwards, the_opener_pays, 600)
{
	struct perf_event_attr clock = event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
	long before, each = 1024 * sysconf(_SC_NPROCESSORS_CONF);
	int dir = cgroup("a");
	char name[16];

	if (!enable_memory_controller())
		SKIP(return, "needs the memory controller");

	/* A source has an event on each CPU. */
	enter("opener");
	before = charged("opener");
	for (clock.config2 = 5000; clock.config2 < 5500; clock.config2++)
		must(try_open_attr(clock, dir, -1, -1));
	EXPECT_GT(charged("opener") - before, 500 * (each + 1024));

	/* Whoever makes the cgroups of a tree. */
	for (int i = 0; i < 32; i++)
		must(try_open_tree(clock, dir, -1));
	leave();
	before = charged("opener");
	for (int i = 0; i < 200; i++) {
		sprintf(name, "a/%d", i);
		close(cgroup(name));
	}
	EXPECT_GT(charged("opener") - before, 32 * 200 * 100);
}

TEST_HARNESS_MAIN
