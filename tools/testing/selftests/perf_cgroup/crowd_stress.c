// SPDX-License-Identifier: GPL-2.0
/*
 * Known work on a crowded PMU, in a case that is drawn from a seed.
 *
 *	crowd_stress SEED
 *
 * draws a tree of cgroups; busy and periodic jobs in it, some with events of their
 * own; a list of groups that a tool counts in most cgroups; and a second tool, on a
 * cgroup or on the CPU. For each event of a cgroup with work it prints
 *
 *	SEED  EVENT  PERCENT-RUNNING  PERCENT-OF-THE-TRUTH  GROUPS-THAT-COMPETE
 *
 * where the truth is compared with the scaled count. The cases are the same on an
 * unpatched kernel. On one that has trees, the job of each cgroup is counted by a
 * tree as well.
 *
 * It fails if a scaled count is 2% off, or if a group ran for less than 80% of the
 * time that it would have had by taking turns alone with each of the others.
 */

#include "tree.h"

#define NR_CGROUPS	5
#define MAX_EVENTS	256
#define UNITS		10

static char names[NR_CGROUPS][2 * NR_CGROUPS + 1];
static bool has_job[NR_CGROUPS];

static struct event {
	int fd, cgroup;
} events[MAX_EVENTS];

static int nr_events, nr_groups, seed;
static bool failed;

/* A group's configuration is a function of its number. */
static void open_group(int cgroup, int number, int size)
{
	int leader = -1;

	for (int i = 0; i < size; i++) {
		int fd = open_cgroup(distinct_attr(4 * number + i), names[cgroup], 0, leader);

		events[nr_events++] = (struct event) { fd, cgroup };
		leader = i ? leader : fd;
	}
}

static void open_tools(void)
{
	int groups = 3 + rand() % 8, second = rand() % 4, where = rand() % (NR_CGROUPS + 2);

	for (nr_groups = 0; nr_groups < groups; nr_groups++) {
		int size = 1 + rand() % 3;

		for (int i = 0; i < NR_CGROUPS; i++) {
			if (rand() % 5)
				open_group(i, nr_groups, size);
		}
	}

	for (; second--; nr_groups++) {
		if (where >= NR_CGROUPS)
			must(try_open(distinct_attr(4 * nr_groups), -1, 0, -1, 0));
		else if (second % 2)
			open_group(where, nr_groups, 2);
		else
			events[nr_events++] = (struct event) {
				open_cgroup(distinct_attr(4 * second), names[where], 0, -1), where
			};
	}
}

static void run_jobs(void)
{
	static const int period_us[] = { 0, 0, 0, 2000, 4000, 10000, 7919 };

	for (int i = 0, jobs = 2 + rand() % 2; i < jobs; i++) {
		__u64 period = 1000ULL * period_us[rand() % 7];
		int cgroup = rand() % NR_CGROUPS;
		bool own_event = !(rand() % 3);
		pid_t pid;

		if (has_job[cgroup])
			continue;

		has_job[cgroup] = true;
		pid = start_job(names[cgroup], UNITS, period < 5000000 ? 1000000 : 2000000, period);
		if (own_event)
			must(try_open(work_attr(), pid, -1, -1, 0));
	}
	wait_for_jobs();
}

static void judge(const char *what, int number, struct reading reading, double scaled, int jobs)
{
	double truth = 100 * scaled / (jobs * UNITS * work_unit());

	printf("%d %s%d %.2f %.2f %d\n", seed, what, number, 100 * running_share(reading), truth,
	       nr_groups);
	failed |= truth < 98 || truth > 102 || running_share(reading) < 0.8 / nr_groups;
}

static int jobs_below(int cgroup)
{
	int jobs = 0;

	for (int i = 0; i < NR_CGROUPS; i++)
		jobs += has_job[i] && !strncmp(names[i], names[cgroup], strlen(names[cgroup]));

	return jobs;
}

static void judge_tree(int fd)
{
	struct tree tree = tree_of(fd);

	tree_read(&tree);
	for (int i = 0; i < NR_CGROUPS; i++) {
		char *name = strndupa(names[i], strlen(names[i]) - 1);
		struct perf_cgroup_record record = tree_find(&tree, name);
		struct reading times = { 0, record.time_enabled, record.time_running };

		if (has_job[i])
			judge("tree", i, times, record.estimate, 1);
	}
}

int main(int argc, char **argv)
{
	const char *problem;
	int tree;

	if (argc != 2)
		errx(2, "usage: crowd_stress SEED");
	problem = have_pmu() ? cgroups_setup(2) : "needs root and a hardware PMU";
	if (problem)
		errx(1, "%s", problem);
	pin(0);
	seed = atoi(argv[1]);
	srand(seed);

	/* Each cgroup goes at the top, or below an earlier one. */
	for (int i = 0; i < NR_CGROUPS; i++) {
		char *end = stpcpy(names[i], i && rand() % 3 ? names[rand() % i] : "");

		*end++ = 'a' + i;
		*end = '/';
	}

	/* It counts what the first group's leader does. */
	tree = try_open_tree(distinct_attr(0), cgroup(""), -1);
	open_tools();
	nr_groups += tree >= 0;
	run_jobs();

	for (int i = 0; i < nr_events; i++) {
		struct reading reading = read_event(events[i].fd);
		int jobs = jobs_below(events[i].cgroup);

		if (jobs)
			judge("event", i, reading, scaled_count(reading), jobs);
	}
	if (tree >= 0)
		judge_tree(tree);

	return !cgroups_teardown() || failed;
}
