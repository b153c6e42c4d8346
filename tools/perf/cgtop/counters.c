// SPDX-License-Identifier: GPL-2.0
/*
 * Counts events with descriptors for each cgroup, where the kernel cannot count
 * them for the whole tree.
 *
 * A group of events takes one descriptor a member where the kernel can count it
 * on all CPUs at once, and one for each member and CPU where it cannot.
 */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/ioctl.h>
#include <api/fs/fs.h>
#include <internal/all-cpus.h>
#include <linux/perf_event.h>
#include <linux/string.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include <perf/cpumap.h>
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/pmus.h"
#include "util/rlimit.h"
#include "perf-sys.h"
#include "counters.h"
#include "events.h"
#include "messages.h"
#include "values.h"

/* The layout of a read(). Only an all-CPU event can have an estimate. */
struct reading {
	u64	val, ena, run, estimate;
};

/* One event on one cgroup. */
struct cgtop_counter {
	int	nr_fds;
	struct {
		int		fd;
		struct reading	previous;
	} *fds;
};

static struct cgtop_event *event_of(struct cgtop_counters *counters, struct evsel *evsel)
{
	return cgtop_events__of(counters->events, evsel);
}

int cgtop_counters__init(struct cgtop_counters *counters, struct cgtop_events *events)
{
	enum rlimit_action action = NO_CHANGE;

	/* Up to the hard limit, and no further. */
	rlimit__increase_nofile(&action);

	counters->events = events;
	counters->online = perf_cpu_map__new_online_cpus();
	return counters->online ? 0 : cgtop_fail_nomem();
}

void cgtop_counters__exit(struct cgtop_counters *counters)
{
	perf_cpu_map__put(counters->online);
}

static void close_counter(struct cgtop_counter *counter)
{
	while (counter->nr_fds)
		close(counter->fds[--counter->nr_fds].fd);
	zfree(&counter->fds);
}

static void close_counters(struct cgtop_counters *counters, struct cgtop_node *node)
{
	for (int i = 0; i < evlist__nr_entries(counters->events->evlist); i++)
		close_counter(&node->counters[i]);
	zfree(&node->counters);
}

/* Opens @leader's group on @cpu, or on all CPUs if that is -1. Returns a negative errno. */
static int open_group_on(struct cgtop_node *node, int dirfd, struct evsel *leader, int cpu)
{
	bool alone = leader->core.nr_members <= 1;
	int leader_fd = -1;
	struct evsel *evsel;

	for_each_group_evsel(evsel, leader) {
		struct cgtop_counter *counter = &node->counters[evsel->core.idx];
		struct perf_event_attr attr = evsel->core.attr;
		int fd;

		if (!evsel->supported)
			continue;

		attr.disabled = evsel == leader && !alone;
		if (cpu < 0) {
			attr.read_format |= PERF_FORMAT_ESTIMATE;
			fd = perf_all_cpus__open(&attr, dirfd, leader_fd, 0);
		} else {
			fd = sys_perf_event_open(&attr, dirfd, cpu, leader_fd,
						 PERF_FLAG_PID_CGROUP);
		}
		if (fd < 0)
			return -errno;
		counter->fds[counter->nr_fds++].fd = fd;
		if (alone)
			return 0;
		if (evsel == leader)
			leader_fd = fd;
	}
	return ioctl(leader_fd, PERF_EVENT_IOC_ENABLE, 0) ? -errno : 0;
}

/* The CPUs of the kind of core that @leader's group counts on, or NULL for all. */
static struct perf_cpu_map *core_cpus(struct evsel *leader)
{
	struct evsel *evsel;

	for_each_group_evsel(evsel, leader) {
		if (evsel->core.is_pmu_core && perf_pmus__num_core_pmus() > 1)
			return evsel->core.pmu_cpus;
	}
	return NULL;
}

/* Opens all of @leader's group or none of it. Returns a negative errno. */
static int open_group(struct cgtop_counters *counters, struct cgtop_node *node, int dirfd,
		      struct evsel *leader)
{
	bool per_cpu = event_of(counters, leader)->per_cpu;
	int nr_fds = per_cpu ? perf_cpu_map__nr(counters->online) : 1;
	struct perf_cpu_map *cores = per_cpu ? core_cpus(leader) : NULL;
	struct evsel *evsel;
	int err = 0;

	for_each_group_evsel(evsel, leader) {
		struct cgtop_counter *counter = &node->counters[evsel->core.idx];

		counter->fds = calloc(nr_fds, sizeof(*counter->fds));
		if (!counter->fds)
			err = -ENOMEM;
	}

	for (int i = 0; i < nr_fds && !err; i++) {
		struct perf_cpu cpu = perf_cpu_map__cpu(counters->online, i);

		if (cores && !perf_cpu_map__has(cores, cpu))
			continue;
		err = open_group_on(node, dirfd, leader, per_cpu ? cpu.cpu : -1);
		/* The CPU has just gone offline. */
		if (per_cpu && err == -ENODEV)
			err = 0;
	}
	if (!err)
		return 0;

	for_each_group_evsel(evsel, leader)
		close_counter(&node->counters[evsel->core.idx]);

	if (!per_cpu && cgtop_events__unshared(-err)) {
		pr_debug("%s: using per-CPU events\n", evsel__name(leader));
		event_of(counters, leader)->per_cpu = true;
		return open_group(counters, node, dirfd, leader);
	}
	return err;
}

int cgtop_counters__attach(struct cgtop_counters *counters, struct cgtop_node *node, int dirfd)
{
	char sbuf[STRERR_BUFSIZE];
	struct evsel *evsel;
	int err = 0;

	node->counters = calloc(evlist__nr_entries(counters->events->evlist),
				sizeof(*node->counters));
	if (!node->counters)
		return cgtop_fail_nomem();

	evlist__for_each_entry(counters->events->evlist, evsel) {
		if (!cgtop_events__leads(counters->events, evsel) ||
		    event_of(counters, evsel)->in_tree >= 0)
			continue;
		err = -open_group(counters, node, dirfd, evsel);
		if (!err)
			continue;
		if (err == ENOENT || err == EMFILE || err == ENFILE || evsel->core.idx == 0)
			goto out_close;
		cgtop_note_always("cannot count '%s' for every cgroup: %s", evsel__name(evsel),
				  str_error_r(err, sbuf, sizeof(sbuf)));
	}
	node->attached = true;
	return 0;

out_close:
	close_counters(counters, node);
	if (err == EINVAL)
		return cgtop_fail(CGTOP_NO_CGROUP_PERF);
	if (err != ENOENT) {
		errno = err;
		return cgtop_fail_errno("cannot count '%s' for %s", evsel__name(evsel), node->path);
	}

	/* It is being removed, unless the next scan finds it again. */
	if (node->refused)
		cgtop_note("the kernel has no perf_event state for some cgroups; %s",
			   "enable a controller in the root's cgroup.subtree_control");
	node->refused = true;
	return 0;
}

/* Adds what @counter has counted since its last reading to @sum, scaled on each CPU. */
static void read_counter(struct cgtop_counter *counter, struct cgtop_value *sum)
{
	struct cgtop_share share = {};

	for (int i = 0; i < counter->nr_fds; i++) {
		struct reading now = {}, *before = &counter->fds[i].previous;
		ssize_t len = read(counter->fds[i].fd, &now, sizeof(now));
		struct perf_counts_values delta;

		/* A pinned event that lost its counter reads as end of file. */
		if (len <= 0) {
			sum->missed = true;
			return;
		}
		delta.val = now.val - before->val;
		delta.ena = now.ena - min(now.ena, before->ena);
		delta.run = now.run - min(now.run, before->run);
		if (len == sizeof(now)) {
			cgtop_share__add_kernel(&share, now.estimate - before->estimate, delta.ena,
						delta.run);
		} else {
			if (delta.run)
				perf_counts_values__scale(&delta, /*scale=*/true, NULL);
			cgtop_share__add(&share, delta.val, delta.ena, delta.run);
		}
		*before = now;
	}
	if (counter->nr_fds)
		cgtop_share__settle(&share, sum);
	else
		sum->missed = true;
}

static void read_node(struct cgtop_counters *counters, struct cgtop_node *node)
{
	for (int i = 0; i < evlist__nr_entries(counters->events->evlist); i++) {
		const struct cgtop_event *event = &counters->events->info[i];

		if (event->metric >= 0 && event->in_tree < 0)
			read_counter(&node->counters[i], &node->stats[event->metric].pending);
	}
}

void cgtop_counters__detach(struct cgtop_counters *counters, struct cgtop_node *node)
{
	read_node(counters, node);
	close_counters(counters, node);
}

/* Adds the time that the CPUs have been idle since the last call. */
int cgtop_counters__read_idle(struct cgtop_counters *counters, struct cgtop_tree *tree)
{
	unsigned long long idle, iowait;
	size_t size;
	char *stat;
	u64 now;

	errno = -procfs__read_str("stat", &stat, &size);
	if (errno)
		return cgtop_fail_errno("cannot read /proc/stat");
	if (sscanf(stat, "cpu %*u %*u %*u %llu %llu", &idle, &iowait) == 2) {
		now = (idle + iowait) * (NSEC_PER_SEC / sysconf(_SC_CLK_TCK));
		tree->pending_idle += now - min(now, counters->idle);
		counters->idle = now;
	}
	free(stat);
	return 0;
}

/* Per-CPU events do not follow CPU hotplug: have the next scan open them again. */
static void follow_cpus(struct cgtop_counters *counters, struct cgtop_tree *tree)
{
	struct perf_cpu_map *online = perf_cpu_map__new_online_cpus();
	bool per_cpu = false;
	struct cgtop_node *node;

	if (!online)
		return;

	for (int i = 0; i < evlist__nr_entries(counters->events->evlist); i++)
		per_cpu |= counters->events->info[i].per_cpu;
	if (per_cpu && !perf_cpu_map__equal(online, counters->online)) {
		list_for_each_entry(node, &tree->nodes, entry)
			cgtop_tree__detach(tree, node);
	}
	perf_cpu_map__put(counters->online);
	counters->online = online;
}

/* Adds the counts since the last reading to the pending values of each cgroup. */
void cgtop_counters__read(struct cgtop_counters *counters, struct cgtop_tree *tree)
{
	struct cgtop_node *node;

	list_for_each_entry(node, &tree->nodes, entry) {
		if (node->attached)
			read_node(counters, node);
	}
	if (!tree->followed)
		follow_cpus(counters, tree);
}
