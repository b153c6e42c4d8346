// SPDX-License-Identifier: GPL-2.0
/*
 * Counts the same events for every cgroup in the tree.
 *
 * One evlist describes the events. It is opened only once, to learn what the
 * machine supports: an evsel for each cgroup would cost more than its counter.
 * A group of events takes one descriptor a member where the kernel can count it
 * on all CPUs at once, and one for each member and CPU where it cannot.
 */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/ioctl.h>
#include <api/fs/fs.h>
#include <linux/perf_event.h>
#include <linux/string.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include <perf/cpumap.h>
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/parse-events.h"
#include "util/pmus.h"
#include "util/rlimit.h"
#include "util/target.h"
#include "perf-sys.h"
#include "counters.h"
#include "messages.h"
#include "tree.h"

struct cgtop_event {
	int	metric;		/* -1 if it is not shown */
	bool	per_cpu;	/* of a leader: its group has no all-CPU descriptors */
};

/* One event on one cgroup. */
struct cgtop_counter {
	struct perf_counts_values	previous;
	int				nr_fds;
	int				*fds;
};

#define SOFTWARE_EVENTS	"context-switches,page-faults"
#define NO_CGROUP_PERF	"the kernel cannot count cgroups; boot one with CONFIG_CGROUP_PERF"

static struct cgtop_event *event_of(struct cgtop_counters *counters, struct evsel *evsel)
{
	return &counters->events[evsel->core.idx];
}

static int probe_event(struct evsel *evsel)
{
	struct perf_event_attr *attr = &evsel->core.attr;
	struct evsel *leader = evsel__leader(evsel);
	int err = -EINVAL;

	if (evsel__is_tool(evsel) || evsel__is_retire_lat(evsel))
		return cgtop_fail("'%s' cannot be counted for a cgroup; leave it out of -e",
				  evsel__name(evsel));

	attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	attr->sample_period = 0;
	attr->sample_type = 0;
	attr->disabled = evsel == leader;

	if (evsel == leader || leader->supported)
		err = evsel__open_per_cpu(evsel, evsel__cpus(evsel), 0);
	if (err && evsel != leader && evsel->weak_group) {
		evlist__reset_weak_group(evsel->evlist, evsel, /*close=*/false);
		evsel->weak_group = false;
		return probe_event(evsel);
	}
	evsel->supported = !err;

	errno = -err;
	if (errno == EACCES || errno == EPERM)
		return cgtop_fail("no permission to count '%s'; run as root or with CAP_PERFMON",
				  evsel__name(evsel));
	if (errno == EMFILE || errno == ENFILE || errno == ENOMEM)
		return cgtop_fail_errno("cannot open '%s'", evsel__name(evsel));
	return 0;
}

/* Adds @names to the evlist, and returns the first of the new evsels. */
static struct evsel *add_events(struct cgtop_counters *counters, const char *names)
{
	struct target target = { .system_wide = true };
	struct evlist *evlist = counters->evlist;
	int first_idx = evlist->core.nr_entries;
	struct evsel *evsel, *first = NULL;
	struct parse_events_error error;
	struct cgtop_event *events;
	int err;

	parse_events_error__init(&error);
	err = parse_events(evlist, names, &error);
	if (err && verbose > 0)
		parse_events_error__print(&error, names);
	parse_events_error__exit(&error);
	if (err || evlist->core.nr_entries == first_idx) {
		cgtop_fail("unknown event in '%s'; see 'perf list', or add -v for details", names);
		return NULL;
	}

	events = reallocarray(counters->events, evlist->core.nr_entries, sizeof(*events));
	if (events)
		counters->events = events;
	if (!events || evlist__create_maps(evlist, &target)) {
		cgtop_fail_errno("cannot list the CPUs");
		return NULL;
	}

	evlist__for_each_entry(evlist, evsel) {
		if (evsel->core.idx < first_idx)
			continue;
		first = first ?: evsel;
		*event_of(counters, evsel) = (struct cgtop_event){ .metric = -1 };
		err = err ?: probe_event(evsel);
	}
	evlist__close(evlist);
	return err ? NULL : first;
}

/*
 * Adds one metric for @name, which is an evsel for each kind of core. Returns
 * its index, or 0 if the machine cannot count it.
 */
static int add_builtin_event(struct cgtop_counters *counters, struct cgtop_tree *tree,
			     const char *name)
{
	struct evsel *evsel = add_events(counters, name);
	int metric;

	if (!evsel)
		return -1;
	if (!evsel->supported)
		return 0;

	metric = cgtop_tree__add_metric(tree, CGTOP_EVENT, name, 0);
	evlist__for_each_entry_from(counters->evlist, evsel)
		event_of(counters, evsel)->metric = metric;
	return metric;
}

static bool has_metric(const struct cgtop_tree *tree, const char *name)
{
	for (int i = 0; i < tree->nr_metrics; i++) {
		if (!strcmp(tree->metrics[i].name, name))
			return true;
	}
	return false;
}

/* Adds a metric for each event in @names that does not have one yet. */
static int add_named_events(struct cgtop_counters *counters, struct cgtop_tree *tree,
			    const char *names)
{
	struct evsel *evsel = add_events(counters, names);

	if (!evsel)
		return -1;

	evlist__for_each_entry_from(counters->evlist, evsel) {
		const char *name = evsel__name(evsel);
		int metric;

		if (has_metric(tree, name))
			continue;
		metric = cgtop_tree__add_metric(tree, CGTOP_EVENT, name, 0);
		if (metric < 0)
			return -1;
		event_of(counters, evsel)->metric = metric;
		if (!evsel->supported)
			cgtop_note_always("'%s' is not supported here%s", name,
					  evsel__is_group_leader(evsel) ? "" : " in its group");
	}
	return 0;
}

/* Adds the metrics of the default events and of @events, which can be NULL. */
int cgtop_counters__init(struct cgtop_counters *counters, struct cgtop_tree *tree,
			 const char *events)
{
	enum rlimit_action action = NO_CHANGE;

	/* Up to the hard limit, and no further. */
	rlimit__increase_nofile(&action);

	counters->evlist = evlist__new();
	counters->online = perf_cpu_map__new_online_cpus();
	if (!counters->evlist || !counters->online)
		return cgtop_fail_nomem();

	if (add_builtin_event(counters, tree, "cpu-clock") < 0)
		return -1;
	if (!tree->nr_metrics)
		return cgtop_fail(NO_CGROUP_PERF);
	tree->cycles = add_builtin_event(counters, tree, "cycles");
	if (tree->cycles < 0)
		return -1;
	tree->instructions = add_builtin_event(counters, tree, "instructions");
	if (tree->instructions < 0)
		return -1;

	if (!tree->cycles && !tree->instructions) {
		cgtop_note_always("no hardware PMU: showing software events");
		if (add_named_events(counters, tree, SOFTWARE_EVENTS))
			return -1;
	} else if (!tree->cycles || !tree->instructions) {
		cgtop_note_always("'%s' is not supported here",
				  tree->cycles ? "instructions" : "cycles");
	}
	return events ? add_named_events(counters, tree, events) : 0;
}

void cgtop_counters__exit(struct cgtop_counters *counters)
{
	evlist__delete(counters->evlist);
	perf_cpu_map__put(counters->online);
	zfree(&counters->events);
}

static void close_counter(struct cgtop_counter *counter)
{
	while (counter->nr_fds)
		close(counter->fds[--counter->nr_fds]);
	zfree(&counter->fds);
}

static void close_counters(struct cgtop_counters *counters, struct cgtop_node *node)
{
	for (int i = 0; i < counters->evlist->core.nr_entries; i++)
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
			attr.cgroup_fd = dirfd;
			fd = sys_perf_event_open(&attr, -1, -1, leader_fd, PERF_FLAG_ATTR_CGROUP);
		} else {
			fd = sys_perf_event_open(&attr, dirfd, cpu, leader_fd,
						 PERF_FLAG_PID_CGROUP);
		}
		if (fd < 0)
			return -errno;
		counter->fds[counter->nr_fds++] = fd;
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
			return evsel->core.own_cpus;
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
		node->counters[evsel->core.idx].fds = calloc(nr_fds, sizeof(int));
		if (!node->counters[evsel->core.idx].fds)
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

	/* The kernel lacks the flag, cannot share this group, or shares too many. */
	if (!per_cpu && (err == -EINVAL || err == -EOPNOTSUPP || err == -ENOSPC)) {
		pr_debug("%s: using per-CPU events\n", evsel__name(leader));
		event_of(counters, leader)->per_cpu = true;
		return open_group(counters, node, dirfd, leader);
	}
	return err;
}

static bool is_wanted(struct cgtop_counters *counters, struct evsel *leader)
{
	struct evsel *evsel;

	if (!evsel__is_group_leader(leader) || !leader->supported)
		return false;
	for_each_group_evsel(evsel, leader) {
		if (event_of(counters, evsel)->metric >= 0)
			return true;
	}
	return false;
}

int cgtop_counters__attach(struct cgtop_counters *counters, struct cgtop_node *node, int dirfd)
{
	char sbuf[STRERR_BUFSIZE];
	struct evsel *evsel;
	int err = 0;

	node->counters = calloc(counters->evlist->core.nr_entries, sizeof(*node->counters));
	if (!node->counters)
		return cgtop_fail_nomem();

	evlist__for_each_entry(counters->evlist, evsel) {
		if (!is_wanted(counters, evsel))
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
		return cgtop_fail(NO_CGROUP_PERF);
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

/* Adds what @counter has counted since its last reading to @sum. */
static void read_counter(struct cgtop_counter *counter, struct cgtop_value *sum)
{
	struct perf_counts_values now = {}, delta;
	bool valid = counter->nr_fds;
	s8 scaled = 0;

	for (int i = 0; valid && i < counter->nr_fds; i++) {
		u64 values[3] = {};

		/* A pinned event that lost its counter reads as end of file. */
		valid = read(counter->fds[i], values, sizeof(values)) == sizeof(values);
		now.val += values[0];
		now.ena += values[1];
		now.run += values[2];
	}
	if (!valid) {
		sum->missed = true;
		return;
	}

	delta.val = now.val - counter->previous.val;
	delta.ena = now.ena - min(now.ena, counter->previous.ena);
	delta.run = now.run - min(now.run, counter->previous.run);
	counter->previous = now;

	/* A cgroup that did not run has no enabled time either, and its zero is true. */
	if (delta.ena)
		perf_counts_values__scale(&delta, /*scale=*/true, &scaled);
	cgtop_value__add(sum, &(struct cgtop_value){
		.count = delta.val,
		.measured = scaled >= 0,
		.missed = scaled < 0,
		.scaled = scaled > 0,
	});
}

static void read_node(struct cgtop_counters *counters, struct cgtop_node *node)
{
	for (int i = 0; i < counters->evlist->core.nr_entries; i++) {
		int metric = counters->events[i].metric;

		if (metric >= 0)
			read_counter(&node->counters[i], &node->stats[metric].pending);
	}
}

void cgtop_counters__detach(struct cgtop_counters *counters, struct cgtop_node *node)
{
	read_node(counters, node);
	close_counters(counters, node);
}

static int read_idle_time(struct cgtop_counters *counters, struct cgtop_tree *tree)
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
		tree->idle = now - min(now, counters->idle);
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

	for (int i = 0; i < counters->evlist->core.nr_entries; i++)
		per_cpu |= counters->events[i].per_cpu;
	if (per_cpu && !perf_cpu_map__equal(online, counters->online)) {
		list_for_each_entry(node, &tree->nodes, entry)
			cgtop_tree__detach(tree, node);
	}
	perf_cpu_map__put(counters->online);
	counters->online = online;
}

/* Adds the counts since the last reading to the pending values of each cgroup. */
int cgtop_counters__read(struct cgtop_counters *counters, struct cgtop_tree *tree)
{
	struct cgtop_node *node;

	if (read_idle_time(counters, tree))
		return -1;
	list_for_each_entry(node, &tree->nodes, entry) {
		if (node->attached)
			read_node(counters, node);
	}
	follow_cpus(counters, tree);
	return 0;
}
