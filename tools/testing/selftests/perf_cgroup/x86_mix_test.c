// SPDX-License-Identifier: GPL-2.0
/*
 * Random events with every kind of constraint come and go while cgroups switch.
 * A simulated event counts at a rate of its own, so whichever counters it has been
 * on, its count must fit its time_running. The simulator warns of the rest.
 */

#include "x86_sim.h"

#define STEPS	400

static const char * const names[] = { "p", "p/a", "p/b", "q" };

static struct kind {
	struct perf_event_attr attr;
	double rate;	/* for each nanosecond */
} kinds[8];
static int nr_kinds;

static struct slot {
	struct {
		int fd;
		struct kind *kind;
	} member[3];
	int nr;
} slots[10];

static void add_kind(struct perf_event_attr attr)
{
	kinds[nr_kinds++] = (struct kind) { attr, (double)alone(attr, 0) / work_unit() };
}

static void find_kinds(void)
{
	add_kind(hardware(PERF_COUNT_HW_INSTRUCTIONS));
	add_kind(raw(0x00c4));
	add_kind(raw(0x00c5));
	if (!intel_model()) {
		add_kind(paired(0));
		return;
	}

	add_kind(raw(limited_event()));
	for (int i = 0; i < 3; i++)
		add_kind(offcore(i));
	add_kind(is_haswell() ? spilling(0) : hardware(PERF_COUNT_HW_REF_CPU_CYCLES));
}

/* A group for a cgroup or for this task. The driver may refuse a member. */
static void open_slot(struct slot *slot)
{
	int which = rand() % (ARRAY_SIZE(names) + 1), size = rand() % 3 ? 1 : 2 + rand() % 2;
	int dir = which < ARRAY_SIZE(names) ? cgroup(names[which]) : 0;

	while (size--) {
		struct kind *kind = &kinds[rand() % nr_kinds];
		struct perf_event_attr attr = kind->attr;
		int fd;

		attr.pinned = !slot->nr && rand() % 5 == 0;
		attr.sample_period = rand() % 6 ? 0 : kind->rate * work_unit() / 10;
		fd = try_open(attr, dir, 0, slot->nr ? slot->member[0].fd : -1,
			      dir ? PERF_FLAG_PID_CGROUP : 0);
		if (fd == -EINVAL && slot->nr)
			break;

		slot->member[slot->nr].kind = kind;
		slot->member[slot->nr++].fd = must(fd);
	}
	if (dir)
		close(dir);
}

/* Returns how many of its events ran for long enough to tell. */
static int close_slot(struct __test_metadata *_metadata, struct slot *slot)
{
	int checked = 0;

	while (slot->nr) {
		double rate = slot->member[--slot->nr].kind->rate;
		int fd = slot->member[slot->nr].fd;
		struct reading reading;

		/* A pinned event that has lost its counter reads as empty. */
		if (read(fd, &reading, sizeof(reading)) > 0) {
			/* The time also has that of the system calls in it. */
			EXPECT_LE(reading.count, (__u64)(1.01 * rate * reading.running));
			if (reading.running > work_unit()) {
				EXPECT_GE(reading.count, (__u64)(0.9 * rate * reading.running));
				checked++;
			}
		}
		close(fd);
	}

	return checked;
}

/* The other thread of a Haswell core runs nothing in user mode. */
static void expect_no_spill(struct __test_metadata *_metadata, int fd)
{
	EXPECT_LT(read_event(fd).count, work_unit() / 1000);
	close(fd);
}

TEST_F_TIMEOUT(cg, counts_fit_their_times, 300)
{
	int siblings[3], checked = 0;

	if (!simulated())
		SKIP(return, NO_SIMULATOR);

	find_kinds();
	srand(getenv("SEED") ? atoi(getenv("SEED")) : variant->version);
	for (int i = 0; i < ARRAY_SIZE(siblings); i++)
		siblings[i] = open_cpu(general(0), 1, -1);

	for (int step = 0; step < STEPS; step++) {
		struct slot *slot = &slots[rand() % ARRAY_SIZE(slots)];
		int *sibling = &siblings[rand() % ARRAY_SIZE(siblings)];

		if (!slot->nr)
			open_slot(slot);
		else if (rand() % 2)
			checked += close_slot(_metadata, slot);

		enter(names[rand() % ARRAY_SIZE(names)]);
		expect_no_spill(_metadata, *sibling);
		*sibling = open_cpu(general(0), 1, -1);
		work(1);
	}

	EXPECT_GT(checked, STEPS / 20);
}

TEST_HARNESS_MAIN
