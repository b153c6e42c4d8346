// SPDX-License-Identifier: GPL-2.0
/*
 *	cgroup-tree ROUNDS DIRECTORY
 *
 * prints, once a second, the CPU time and page faults of each cgroup below
 * DIRECTORY that has run, however briefly it lived.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <linux/perf_event.h>
#include <perf/cgroup.h>

static const struct perf_event_attr events[] = {
	{ .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CPU_CLOCK },
	{ .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_PAGE_FAULTS },
};

static int show(const struct perf_cgroup_change *change, void *arg)
{
	printf("%12" PRIu64 " ns %8" PRIu64 " faults  %s%s\n", change->values[0].estimate,
	       change->values[1].estimate, change->path, change->removed ? " (removed)" : "");
	return 0;
}

int main(int argc, char **argv)
{
	struct perf_cgroup_tree *tree = perf_cgroup_tree__new();
	int rounds = argc == 3 ? atoi(argv[1]) : 0;
	int cgroup;

	if (rounds < 1)
		errx(2, "usage: cgroup-tree ROUNDS DIRECTORY");
	cgroup = open(argv[2], O_RDONLY | O_CLOEXEC);
	if (cgroup < 0 || !tree)
		err(1, "%s", argv[2]);

	for (int i = 0; i < 2; i++) {
		errno = -perf_cgroup_tree__open(tree, cgroup, &events[i], 1);
		if (errno == ENOPROTOOPT)
			errx(1, "this kernel cannot count a tree of cgroups");
		if (errno == EBADF)
			errx(1, "%s is not a cgroup", argv[2]);
		if (errno > 0)
			err(1, "counting %s", argv[2]);
	}
	close(cgroup);

	while (rounds--) {
		sleep(1);
		errno = -perf_cgroup_tree__read(tree, show, NULL);
		if (errno)
			err(1, "reading %s", argv[2]);
		fflush(stdout);
	}
	perf_cgroup_tree__delete(tree);
	return 0;
}
