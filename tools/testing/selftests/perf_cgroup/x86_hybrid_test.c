// SPDX-License-Identifier: GPL-2.0
/* Two kinds of core, each with a PMU of its own. */

#include <string.h>

#include "tree.h"
#include "x86.h"

#define NO_HYBRID	"needs two kinds of core, with two CPUs of each"

#define SLOTS		0x0400
#define RETIRING	0x8000

struct kind {
	__u64 type;
	int cpu;	/* the first; the next is of the same kind */
};

static struct kind big, small;

static bool find_kind(struct kind *kind, const char *pmu)
{
	char cpus[64] = "";

	kind->type = cg_read_long(pmu, "type");
	cg_read(pmu, "cpus", cpus, sizeof(cpus));
	kind->cpu = atoi(cpus);

	return strchr(cpus, '-');
}

static bool have_kinds(void)
{
	return is_hybrid() && find_kind(&big, PMUS "cpu_core") &&
	       find_kind(&small, PMUS "cpu_atom");
}

static struct perf_event_attr typed(struct kind kind, __u64 config)
{
	return hardware(kind.type << PERF_PMU_TYPE_SHIFT | config);
}

static struct perf_event_attr instructions(struct kind kind)
{
	return typed(kind, PERF_COUNT_HW_INSTRUCTIONS);
}

TEST_F(cg, task_moves_between_kinds)
{
	int on_big, on_small, small_cycles;
	__u64 cycles;

	if (!have_kinds())
		SKIP(return, NO_HYBRID);
	cycles = alone(typed(small, PERF_COUNT_HW_CPU_CYCLES), small.cpu);
	if (!cycles)
		SKIP(return, UNSTEADY);

	on_big = open_all_cpus(instructions(big), "a", -1);
	on_small = open_all_cpus(instructions(small), "a", -1);
	small_cycles = open_all_cpus(typed(small, PERF_COUNT_HW_CPU_CYCLES), "a", -1);
	enter("a");
	for (int i = 0; i < 2; i++) {
		pin(big.cpu + i);
		work(1);
		pin(small.cpu + i);
		work(2);
	}
	work_on(0, "b", 1);

	EXPECT_PATHS("a", 3, 0);
	EXPECT_COUNTED(2, on_big);
	EXPECT_COUNTED(4, on_small);
	EXPECT_WHOLE(4 * cycles, small_cycles);
}

/* For one CPU it goes to the PMU of that CPU, and for all of them to the big cores'. */
TEST_F(cg, generic_event_without_a_type)
{
	struct perf_event_attr attr = hardware(PERF_COUNT_HW_INSTRUCTIONS);
	int on_big, on_small, on_all, with_type;

	if (!have_kinds())
		SKIP(return, NO_HYBRID);

	on_small = open_cgroup(attr, "a", small.cpu, -1);
	on_big = open_cgroup(attr, "a", big.cpu, -1);
	with_type = open_cgroup(instructions(small), "a", small.cpu, -1);
	EXPECT_EVENTS("a", 3);
	on_all = open_all_cpus(attr, "a", -1);
	work_on(big.cpu, "a", 1);
	work_on(small.cpu, "a", 2);

	EXPECT_COUNTED(1, on_big);
	EXPECT_COUNTED(2, on_small);
	EXPECT_COUNTED(2, with_type);
	EXPECT_COUNTED(1, on_all);
}

TEST_F(cg, kinds_do_not_mix)
{
	int dir = cgroup("a"), leader;

	if (!have_kinds())
		SKIP(return, NO_HYBRID);

	EXPECT_EQ(-ENOENT, try_open(instructions(big), dir, small.cpu, -1, PERF_FLAG_PID_CGROUP));
	EXPECT_EQ(-ENOENT, try_open(instructions(small), dir, big.cpu, -1, PERF_FLAG_PID_CGROUP));

	leader = open_all_cpus(instructions(small), "a", -1);
	EXPECT_GT(0, try_open_attr(instructions(big), dir, -1, leader));
	work_on(small.cpu, "a", 1);
	EXPECT_COUNTED(1, leader);
}

TEST_F(cg, eight_levels_on_each_kind)
{
	const char *leaf = "1/2/3/4/5/6/7/8";
	int fds[8][2];

	if (!have_kinds())
		SKIP(return, NO_HYBRID);

	for (int level = 0; level < 8; level++) {
		char *name = strndupa(leaf, 2 * level + 1);

		fds[level][0] = open_all_cpus(instructions(big), name, -1);
		fds[level][1] = open_all_cpus(instructions(small), name, -1);
		EXPECT_PATHS(name, 2, 0);
	}
	work_on(big.cpu, leaf, 1);
	work_on(small.cpu, leaf, 2);

	for (int level = 0; level < 8; level++) {
		EXPECT_COUNTED(1, fds[level][0]);
		EXPECT_COUNTED(2, fds[level][1]);
	}
}

/* Slots alone can be shared. With a metric, reading resets their fixed counter. */
TEST_F(cg, topdown_beside_shared_events)
{
	int lone, leader, metrics[4], parent;
	__u64 slots, sum = 0;

	if (!have_kinds())
		SKIP(return, NO_HYBRID);
	slots = alone(raw(SLOTS), big.cpu);
	if (!slots)
		SKIP(return, UNSTEADY);

	parent = open_cgroup(instructions(big), "p", big.cpu, -1);
	lone = open_cgroup(raw(SLOTS), "p/a", big.cpu, -1);
	leader = open_cgroup(raw(SLOTS), "p/b", big.cpu, -1);
	for (int i = 0; i < 4; i++)
		metrics[i] = open_cgroup(raw(RETIRING + (i << 8)), "p/b", big.cpu, leader);
	EXPECT_EVENTS("p/a", 1);
	EXPECT_PATHS("p/b", 0, 5);

	pin(big.cpu);
	for (int i = 0; i < 2; i++) {
		enter("p/a");
		work(1);
		enter("p/b");
		work(1);
		read_event(leader);
		work(1);
	}
	leave();

	EXPECT_COUNTED(6, parent);
	EXPECT_WHOLE(2 * slots, lone);
	EXPECT_WHOLE(4 * slots, leader);
	for (int i = 0; i < 4; i++)
		sum += read_event(metrics[i]).count;
	EXPECT_NEAR(4 * slots, sum);
}

/* The driver does not know the kind of a CPU that is offline. */
TEST_F(cg, cpu_that_was_offline_counts)
{
	int early[2], late[2];

	if (!have_kinds())
		SKIP(return, NO_HYBRID);
	if (!set_online(big.cpu + 1, false) || !set_online(small.cpu + 1, false))
		SKIP(return, "CPUs cannot go offline");

	early[0] = try_open_attr(instructions(big), cgroup("a"), -1, -1);
	early[1] = try_open_attr(instructions(small), cgroup("a"), -1, -1);
	ASSERT_TRUE(set_online(big.cpu + 1, true) && set_online(small.cpu + 1, true));
	ASSERT_LE(0, early[0]);
	ASSERT_LE(0, early[1]);

	work_on(big.cpu + 1, "a", 1);
	work_on(small.cpu + 1, "a", 2);
	EXPECT_COUNTED(1, early[0]);
	EXPECT_COUNTED(2, early[1]);

	late[0] = open_all_cpus(instructions(big), "a", -1);
	late[1] = open_all_cpus(instructions(small), "a", -1);
	work_on(big.cpu + 1, "a", 2);
	work_on(small.cpu + 1, "a", 1);
	EXPECT_COUNTED(2, late[0]);
	EXPECT_COUNTED(1, late[1]);
	EXPECT_COUNTED(3, early[0]);
	EXPECT_COUNTED(3, early[1]);
}

/* The second CPU of each kind comes online after the trees were opened. */
TEST_F(cg, tree_on_each_kind)
{
	int dir = cgroup(""), fds[2];
	struct tree on_big, on_small;

	if (!have_kinds())
		SKIP(return, NO_HYBRID);
	if (!set_online(big.cpu + 1, false) || !set_online(small.cpu + 1, false))
		SKIP(return, "CPUs cannot go offline");

	fds[0] = try_open_tree(instructions(big), dir, -1);
	fds[1] = try_open_tree(instructions(small), dir, -1);
	ASSERT_TRUE(set_online(big.cpu + 1, true) && set_online(small.cpu + 1, true));
	on_big = tree_of(must(fds[0]));
	on_small = tree_of(must(fds[1]));

	for (int i = 0; i < 2; i++) {
		work_on(big.cpu + i, "a", 1);
		work_on(small.cpu + i, "a", 2);
		work_on(small.cpu + i, "a/x", 3);
	}

	tree_read(&on_big);
	tree_read(&on_small);
	EXPECT_WORK(2, tree_find(&on_big, "a").count);
	EXPECT_WORK(0, tree_find(&on_big, "a/x").count);
	EXPECT_WORK(4, tree_find(&on_small, "a").count);
	EXPECT_WORK(6, tree_find(&on_small, "a/x").count);
	EXPECT_WORK(10, on_small.total.estimate);
	EXPECT_EQ(on_small.total.time_enabled, on_small.total.time_running);
}

TEST_F(cg, every_small_core_goes_and_returns)
{
	int on_big, on_small, cpus = sysconf(_SC_NPROCESSORS_CONF);

	if (!have_kinds() || !small.cpu)
		SKIP(return, NO_HYBRID);

	on_big = open_all_cpus(instructions(big), "a", -1);
	on_small = open_all_cpus(instructions(small), "a", -1);
	work_on(small.cpu, "a", 1);
	for (int cpu = small.cpu; cpu < cpus; cpu++)
		EXPECT_TRUE(set_online(cpu, false));
	work_on(big.cpu, "a", 1);
	for (int cpu = small.cpu; cpu < cpus; cpu++)
		EXPECT_TRUE(set_online(cpu, true));
	work_on(small.cpu + 1, "a", 1);

	EXPECT_COUNTED(1, on_big);
	EXPECT_COUNTED(2, on_small);
}

TEST_HARNESS_MAIN
