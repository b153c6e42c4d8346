// SPDX-License-Identifier: GPL-2.0
/*
 * The core of a container monitor: one group of events for each cgroup, on all
 * CPUs, read at intervals.
 *
 *	cgroup_monitor ROUNDS /sys/fs/cgroup/a /sys/fs/cgroup/b ...
 *
 * prints each cgroup's totals once a second. It needs CAP_PERFMON.
 */

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <linux/perf_event.h>

#define NR_EVENTS	2

struct events {
	__u32 type;
	__u64 config[NR_EVENTS];
	const char *name[NR_EVENTS];
};

static const struct events hardware = {
	PERF_TYPE_HARDWARE,
	{ PERF_COUNT_HW_CPU_CYCLES, PERF_COUNT_HW_INSTRUCTIONS },
	{ "cycles", "instructions" },
};

/* For a machine without a PMU, as many virtual ones are. */
static const struct events software = {
	PERF_TYPE_SOFTWARE,
	{ PERF_COUNT_SW_CONTEXT_SWITCHES, PERF_COUNT_SW_PAGE_FAULTS },
	{ "context-switches", "page-faults" },
};

struct watch {
	const struct events *events;
	__u64 estimate;		/* PERF_FORMAT_ESTIMATE, or 0 if the kernel lacks it */
	int leader;
};

/* Returns the leader, or -1 with errno set if the leader cannot be opened. */
static int open_group(const struct watch *watch, int cgroup)
{
	const struct events *events = watch->events;
	int leader = -1;

	for (int i = 0; i < NR_EVENTS; i++) {
		struct perf_event_attr attr = {
			.size		= sizeof(attr),
			.type		= events->type,
			.config		= events->config[i],
			.cgroup_fd	= cgroup,
			.disabled	= i == 0,
			.read_format	= PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
					  PERF_FORMAT_TOTAL_TIME_RUNNING | watch->estimate,
		};
		int fd = syscall(SYS_perf_event_open, &attr, -1, -1, leader,
				 PERF_FLAG_ATTR_CGROUP | PERF_FLAG_FD_CLOEXEC);

		if (fd < 0 && i == 0)
			return -1;
		if (fd < 0)
			err(1, "opening %s", events->name[i]);
		if (i == 0)
			leader = fd;
	}

	return leader;
}

static struct watch start(const char *path)
{
	struct watch watch = { .events = &hardware, .estimate = PERF_FORMAT_ESTIMATE };
	int cgroup = open(path, O_RDONLY | O_CLOEXEC);

	if (cgroup < 0)
		err(1, "%s", path);

	watch.leader = open_group(&watch, cgroup);
	if (watch.leader < 0 && errno == EINVAL) {
		watch.estimate = 0;
		watch.leader = open_group(&watch, cgroup);
	}
	if (watch.leader < 0 && errno == ENOENT) {
		watch.events = &software;
		watch.leader = open_group(&watch, cgroup);
	}
	if (watch.leader < 0 && errno == EBADF)
		errx(1, "%s is not a cgroup", path);
	if (watch.leader < 0 && errno == EINVAL)
		errx(1, "this kernel has no PERF_FLAG_ATTR_CGROUP");
	if (watch.leader < 0 || ioctl(watch.leader, PERF_EVENT_IOC_ENABLE, 0))
		err(1, "counting %s", path);

	/* The events hold on to the cgroup themselves. */
	close(cgroup);

	return watch;
}

static void show(const char *path, const struct watch *watch)
{
	/* Each count is followed by its estimate, if we have those. */
	size_t step = watch->estimate ? 2 : 1;
	struct {
		__u64 nr, enabled, running, values[2 * NR_EVENTS];
	} group;

	if (read(watch->leader, &group, sizeof(group)) < 0)
		err(1, "reading %s", path);

	/* Both times stand still while nothing in the cgroup runs. */
	printf("%s", path);
	for (int i = 0; i < NR_EVENTS; i++) {
		const __u64 *value = &group.values[i * step];

		printf(" %s ", watch->events->name[i]);
		if (group.running == group.enabled)
			printf("%llu", (unsigned long long)value[0]);
		else if (!group.running)
			printf("(not counted)");
		else if (watch->estimate)
			printf("%llu (scaled)", (unsigned long long)value[1]);
		else /* This is right only if all CPUs multiplex alike, or run the same work. */
			printf("%.0f (scaled)", (double)value[0] * group.enabled / group.running);
	}
	printf("\n");
}

int main(int argc, char **argv)
{
	int rounds = argc > 2 ? atoi(argv[1]) : 0;
	struct watch *watches = calloc(argc, sizeof(*watches));

	if (rounds < 1)
		errx(2, "usage: cgroup_monitor ROUNDS CGROUP...");
	if (!watches)
		err(1, "calloc");

	for (int i = 2; i < argc; i++)
		watches[i] = start(argv[i]);

	while (rounds--) {
		sleep(1);
		for (int i = 2; i < argc; i++)
			show(argv[i], &watches[i]);
		fflush(stdout);
	}

	return 0;
}
