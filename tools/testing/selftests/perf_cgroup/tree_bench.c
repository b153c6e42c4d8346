// SPDX-License-Identifier: GPL-2.0
/*
 * What a tree of many cgroups costs.
 *
 *	tree_bench CGROUPS
 *
 * counts cycles and instructions in that many, and prints lines of NAME VALUE:
 *
 *	bytes		kernel memory for each cgroup
 *	read		ns to read the trees when 100 cgroups have run
 *	read-each	the same with all-CPU events on each cgroup instead
 *	churn		ns to make and remove a cgroup, with the work that follows
 *	churn-bare	the same without the trees
 *
 *	tree_bench unread
 *
 * makes and removes more cgroups than a tree holds without reading it, and fails
 * unless the rest are folded, with their work.
 */

#include <sys/stat.h>

#include "tree.h"

#define NR_ACTIVE	100
#define NR_CHURNED	500
#define MAX_NODES	65536

static int nr_cgroups;

static const char *number(int n)
{
	static char name[16];

	sprintf(name, "%d", n);
	return name;
}

static void run_some(void)
{
	for (int i = 0; i < NR_ACTIVE; i++)
		enter(number(i * (nr_cgroups / NR_ACTIVE)));
	leave();
}

static void read_report(int fd)
{
	static __u64 buffer[1 << 13];
	struct perf_cgroup_record *last;

	do {
		ssize_t len = read(fd, buffer, sizeof(buffer));

		if (len <= 0)
			err(1, "reading a tree");
		for (last = (void *)buffer; (void *)last + last->size < (void *)buffer + len;)
			last = (void *)last + last->size;
	} while (!(last->flags & PERF_CGROUP_RECORD_LAST));
}

static void churn(int times)
{
	char *path = strdupa(cgroup_path("churn", ""));

	while (times--) {
		if (mkdir(path, 0755) || rmdir(path))
			err(1, "%s", path);
	}
}

/* Most of an rmdir is done later by other threads, so this is the time of the whole CPU. */
static __u64 time_churn(void)
{
	int fd = must(try_open(work_attr(), -1, 0, -1, 0)), alive = cgroups_alive();
	__u64 count;

	churn(NR_CHURNED);
	wait_for_cgroups(alive);
	count = read_event(fd).count;
	close(fd);

	return count / NR_CHURNED;
}

static void measure_trees(void)
{
	int trees[2];
	long bytes;
	__u64 time;

	/* The sources are made once, whatever the number of cgroups. */
	for (int i = 0; i < 2; i++)
		open_all_cpus(event_attr(PERF_TYPE_HARDWARE, i), "0", -1);
	printf("churn-bare %llu\n", (unsigned long long)time_churn());

	bytes = kernel_bytes();
	for (int i = 0; i < 2; i++)
		trees[i] = open_cgroup_tree(event_attr(PERF_TYPE_HARDWARE, i), "", -1);
	printf("bytes %ld\n", (kernel_bytes() - bytes) / nr_cgroups);

	for (int pass = 0; pass < 2; pass++) {
		run_some();
		time = now_ns();
		read_report(trees[0]);
		read_report(trees[1]);
		time = now_ns() - time;
	}
	printf("read %llu\n", (unsigned long long)time);
	printf("churn %llu\n", (unsigned long long)time_churn());
	closefrom(STDERR_FILENO + 1);
}

static void measure_events(void)
{
	int *fds = calloc(2 * nr_cgroups, sizeof(*fds));
	__u64 time;

	if (!fds)
		err(1, "calloc");
	for (int i = 0; i < 2 * nr_cgroups; i++)
		fds[i] = open_all_cpus(event_attr(PERF_TYPE_HARDWARE, i % 2), number(i / 2), -1);
	run_some();

	time = now_ns();
	for (int i = 0; i < 2 * nr_cgroups; i++)
		read_event(fds[i]);
	printf("read-each %llu\n", (unsigned long long)(now_ns() - time));
}

static void overflow(void)
{
	struct tree tree = tree_of(open_cgroup_tree(work_attr(), "", -1));
	int alive = cgroups_alive();

	for (int i = 0; i < MAX_NODES / 1024; i++) {
		churn(1024);
		wait_for_cgroups(alive);
	}
	work_in("late", 1);
	tree_read(&tree);
	if (tree.nr != MAX_NODES || tree.total.folded != 2 ||
	    tree_find(&tree, "").count < work_unit())
		errx(1, "%d cgroups have records, and %d are folded", tree.nr,
		     (int)tree.total.folded);

	/* The read has made room. */
	work_in("later", 1);
	tree_read(&tree);
	if (tree_find(&tree, "later").count < work_unit())
		errx(1, "a new cgroup has no record after a read");
}

int main(int argc, char **argv)
{
	bool unread = argc == 2 && !strcmp(argv[1], "unread");
	const char *problem;

	nr_cgroups = argc == 2 ? atoi(argv[1]) : 0;
	if (nr_cgroups < NR_ACTIVE && !unread)
		errx(2, "usage: tree_bench CGROUPS|unread, with at least %d cgroups", NR_ACTIVE);
	problem = have_pmu() ? cgroups_setup(2) : "needs root and a hardware PMU";
	if (problem)
		errx(1, "%s", problem);
	raise_fd_limit();
	pin(0);

	if (unread) {
		overflow();
	} else {
		for (int i = 0; i < nr_cgroups; i++)
			close(cgroup(number(i)));
		measure_trees();
		measure_events();
	}

	return !cgroups_teardown();
}
