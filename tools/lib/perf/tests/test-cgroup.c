// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <api/fs/fs.h>
#include <linux/kernel.h>
#include <linux/perf_event.h>
#include <perf/cgroup.h>
#include <internal/tests.h>
#include "tests.h"

#define PAGES		100
#define SLACK		50	/* the faults of a job's own code */
#define NR_JOBS		300	/* their records take several buffers */

enum { CLOCK, FAULTS, MINOR_FAULTS, NR_EVENTS };

static const struct perf_event_attr attrs[NR_EVENTS] = {
	{ .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CPU_CLOCK },
	{ .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_PAGE_FAULTS },
	{ .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_PAGE_FAULTS_MIN },
};

/* The sum of the changes at one path. */
struct seen {
	const char	*path;
	uint64_t	count[NR_EVENTS];
	uint64_t	total_faults;	/* in the last one */
	int		nr_removed;
};

static int top;

static int add_change(const struct perf_cgroup_change *change, void *arg)
{
	struct seen *seen = arg;

	if (strcmp(change->path, seen->path))
		return 0;
	for (int i = 0; i < NR_EVENTS; i++)
		seen->count[i] += change->values[i].estimate;
	seen->total_faults = change->totals[FAULTS].estimate;
	seen->nr_removed += change->removed;
	return 0;
}

static int refuse_change(const struct perf_cgroup_change *change __maybe_unused,
			 void *arg __maybe_unused)
{
	return 42;
}

/* Takes a fault on each of @pages in the cgroup @name. */
static int run_job(const char *name, int pages)
{
	size_t size = sysconf(_SC_PAGESIZE);
	char path[PATH_MAX], *memory;
	int status = -1;

	snprintf(path, sizeof(path), "%s/cgroup.procs", name);
	if (!fork()) {
		memory = mmap(NULL, pages * size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		madvise(memory, pages * size, MADV_NOHUGEPAGE);
		if (write(openat(top, path, O_WRONLY), "0", 1) != 1)
			_exit(1);
		for (int i = 0; i < pages; i++)
			memory[i * size] = 1;
		_exit(0);
	}
	wait(&status);
	return status;
}

/* The kernel finishes a removal in the background. */
static int await_removals(struct perf_cgroup_tree *tree, struct seen *seen, int nr)
{
	for (int i = 0; i < 1000 && seen->nr_removed < nr; i++) {
		__T("failed to read", !perf_cgroup_tree__read(tree, add_change, seen));
		usleep(10000);
	}
	__T("failed to read", !perf_cgroup_tree__read(tree, add_change, seen));
	__T("wrong number of removals", seen->nr_removed == nr);
	return 0;
}

static bool has_faults(const struct seen *seen, uint64_t pages, uint64_t jobs)
{
	__T_VERBOSE("\t%s: %llu faults\n", seen->path, (unsigned long long)seen->count[FAULTS]);
	return seen->count[CLOCK] && seen->count[FAULTS] == seen->count[MINOR_FAULTS] &&
	       seen->count[FAULTS] >= pages * jobs && seen->count[FAULTS] < (pages + SLACK) * jobs;
}

static int test_open(struct perf_cgroup_tree *tree)
{
	struct perf_event_attr bad[] = {
		attrs[FAULTS], { .type = PERF_TYPE_SOFTWARE, .config = -1 }
	};
	struct seen none = { .path = "" };

	__T("opened no cgroup", perf_cgroup_tree__open(tree, -1, attrs, 1) == -EBADF);
	__T("opened no event", perf_cgroup_tree__open(tree, top, attrs, 0) == -EINVAL);
	__T("opened a bad member", perf_cgroup_tree__open(tree, top, bad, 2) == -ENOENT);
	__T("failed to open a group", perf_cgroup_tree__open(tree, top, attrs + 1, 2) == FAULTS);
	__T("failed to read", !perf_cgroup_tree__read(tree, add_change, &none));
	__T("opened after a read", perf_cgroup_tree__open(tree, top, attrs, 1) == -EBUSY);
	return 0;
}

static int test_changes(struct perf_cgroup_tree *tree)
{
	struct seen seen = { .path = "/live" };

	__T("failed to make a cgroup", !mkdirat(top, "live", 0755));
	for (int i = 1; i <= 2; i++) {
		__T("failed to run", !run_job("live", PAGES));
		__T("lost an error", perf_cgroup_tree__read(tree, refuse_change, NULL) == 42);
		__T("failed to read", !perf_cgroup_tree__read(tree, add_change, &seen));
		__T("wrong counts", has_faults(&seen, PAGES, i) && !seen.nr_removed);
		__T("wrong totals", seen.total_faults == seen.count[FAULTS]);
	}
	__T("failed to remove a cgroup", !unlinkat(top, "live", AT_REMOVEDIR));
	__T("no removal", !await_removals(tree, &seen, 1));
	__T("wrong final counts", has_faults(&seen, PAGES, 2));
	return 0;
}

/* All of them, and their parent, come and go between two reads. */
static int test_short_jobs(struct perf_cgroup_tree *tree)
{
	struct seen seen = { .path = "/a b/job" };

	__T("failed to make a parent", !mkdirat(top, "a b", 0755));
	for (int i = 0; i < NR_JOBS; i++) {
		__T("failed to make a cgroup", !mkdirat(top, "a b/job", 0755));
		__T("failed to run", !run_job("a b/job", PAGES));
		__T("failed to remove a cgroup", !unlinkat(top, "a b/job", AT_REMOVEDIR));
	}
	__T("failed to remove the parent", !unlinkat(top, "a b", AT_REMOVEDIR));
	__T("no removals", !await_removals(tree, &seen, NR_JOBS));
	__T("wrong counts", has_faults(&seen, PAGES, NR_JOBS));
	return 0;
}

/* A group that is opened after a removal never reports it. */
static int test_late_group(void)
{
	struct perf_cgroup_tree *tree = perf_cgroup_tree__new();
	struct seen seen = { .path = "/early" };

	__T("failed to open", tree && !perf_cgroup_tree__open(tree, top, attrs, 1));
	__T("failed to make a cgroup", !mkdirat(top, "early", 0755));
	__T("failed to run", !run_job("early", 1));
	__T("failed to remove a cgroup", !unlinkat(top, "early", AT_REMOVEDIR));
	usleep(200000);
	__T("failed to open a group", perf_cgroup_tree__open(tree, top, attrs + 1, 2) == FAULTS);
	__T("no removal", !await_removals(tree, &seen, 1));
	__T("wrong counts", seen.count[CLOCK] && !seen.count[FAULTS]);
	perf_cgroup_tree__delete(tree);
	return 0;
}

int test_cgroup(int argc, char **argv)
{
	struct perf_cgroup_tree *tree = perf_cgroup_tree__new();
	char dir[PATH_MAX];
	int err;

	__T_START;
	__T("failed to allocate", tree);

	if (cgroupfs_find_mountpoint(dir, sizeof(dir) - 32, "perf_event") ||
	    !mkdtemp(strcat(dir, "/libperf.XXXXXX"))) {
		fprintf(stdout, "SKIP (cannot make a cgroup)\n");
		perf_cgroup_tree__delete(tree);
		return 0;
	}
	top = open(dir, O_RDONLY);

	err = perf_cgroup_tree__open(tree, top, attrs, 1);
	if (!err && !test_open(tree)) {
		test_changes(tree);
		test_short_jobs(tree);
		test_late_group();
	}
	perf_cgroup_tree__delete(tree);
	close(top);
	rmdir(dir);

	if (err == -ENOPROTOOPT) {
		fprintf(stdout, "SKIP (the kernel cannot count trees)\n");
		return 0;
	}
	__T("failed to open", !err);
	__T_END;
	return tests_failed == 0 ? 0 : -1;
}
