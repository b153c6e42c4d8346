// SPDX-License-Identifier: GPL-2.0
/*
 * Has the kernel count every cgroup of the tree, with one descriptor an event.
 *
 * It reports what each cgroup's own tasks have counted, also for cgroups that
 * came and went between two reads, and the sums are made here. Groups that it
 * cannot count so are left to counters.c.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/stat.h>
#include <perf/cgroup.h>
#include "util/evlist.h"
#include "events.h"
#include "follow.h"
#include "messages.h"
#include "values.h"

/* Returns a negative errno. */
static int open_group(struct cgtop_follow *follow, int dirfd, struct evsel *leader)
{
	struct perf_event_attr *attrs = calloc(leader->core.nr_members + 1, sizeof(*attrs));
	struct evsel *evsel;
	int nr = 0, index;

	if (!attrs)
		return -ENOMEM;
	for_each_group_evsel(evsel, leader) {
		if (evsel->supported)
			attrs[nr++] = evsel->core.attr;
	}
	index = perf_cgroup_tree__open(follow->kernel, dirfd, attrs, nr);
	free(attrs);
	if (index < 0)
		return index;

	for_each_group_evsel(evsel, leader) {
		if (evsel->supported)
			cgtop_events__of(follow->events, evsel)->in_tree = index++;
	}
	return 0;
}

/* A metric can have several events, and has own values if all of them are in the tree. */
static void mark_metrics(struct cgtop_follow *follow)
{
	struct cgtop_event *event, *first = follow->events->info;
	struct cgtop_event *end = first + evlist__nr_entries(follow->events->evlist);
	struct cgtop_metric *metrics = follow->tree->metrics;

	for (event = first; event < end; event++) {
		if (event->metric >= 0)
			metrics[event->metric].has_own = true;
	}
	for (event = first; event < end; event++) {
		if (event->metric >= 0 && event->in_tree < 0)
			metrics[event->metric].has_own = false;
	}
}

static int open_tree(struct cgtop_follow *follow, int dirfd)
{
	bool any = false, all = true;
	struct evsel *evsel;

	follow->kernel = perf_cgroup_tree__new();
	if (!follow->kernel)
		return cgtop_fail_nomem();

	evlist__for_each_entry(follow->events->evlist, evsel)
		cgtop_events__of(follow->events, evsel)->in_tree = -1;

	evlist__for_each_entry(follow->events->evlist, evsel) {
		if (!cgtop_events__leads(follow->events, evsel))
			continue;
		errno = -open_group(follow, dirfd, evsel);
		any |= !errno;
		all &= !errno;
		if (errno == EMFILE || errno == ENFILE || errno == ENOMEM)
			return cgtop_fail_errno("cannot count '%s'", evsel__name(evsel));
		if (errno == ENOPROTOOPT)
			cgtop_note_always("this kernel cannot count a tree of cgroups, %s",
					  "so short jobs can be missed");
		else if (cgtop_events__unshared(errno))
			cgtop_note_always("'%s' cannot be counted for the tree, %s",
					  evsel__name(evsel), "so it can miss short jobs");
	}

	if (!any)
		cgtop_follow__exit(follow);
	follow->tree->followed = all;
	mark_metrics(follow);
	return 0;
}

static int take_change(const struct perf_cgroup_change *change, void *arg)
{
	struct cgtop_follow *follow = arg;
	struct cgtop_event *event, *first = follow->events->info;
	struct cgtop_event *end = first + evlist__nr_entries(follow->events->evlist);
	struct cgtop_node *node;
	bool ran = false;

	if (change->folded)
		cgtop_note_always("the kernel could not follow every cgroup; %s",
				  "some are counted as their nearest ancestor");

	for (event = first; event < end; event++)
		ran |= event->in_tree >= 0 && change->values[event->in_tree].ena;
	if (cgtop_tree__reported(follow->tree, change->path, change->id, ran, change->removed,
				 &node))
		return -ENOMEM;

	for (event = first; node && event < end; event++) {
		const struct perf_cgroup_values *values, *totals;
		struct cgtop_share *share;

		if (event->in_tree < 0 || event->metric < 0)
			continue;
		values = &change->values[event->in_tree];
		totals = &change->totals[event->in_tree];
		share = &node->stats[event->metric].share;
		cgtop_share__add_kernel(share, values->estimate, values->ena, values->run);
		if (change->removed && !totals->run && !totals->estimate)
			cgtop_share__give_up(share, totals->ena);
	}
	return 0;
}

/* Takes in what the kernel has counted, and moves on if the top has been replaced. */
int cgtop_follow__read(struct cgtop_follow *follow)
{
	struct stat st = {};
	int fd, err;

	if (follow->kernel) {
		errno = -perf_cgroup_tree__read(follow->kernel, take_change, follow);
		if (errno)
			return cgtop_fail_errno("cannot read the counts of the tree");
	}

	/* The scan deals with any error here. */
	stat(follow->tree->where.dir, &st);
	if (st.st_ino == follow->ino)
		return 0;
	cgtop_follow__exit(follow);
	follow->tree->stale = true;
	follow->ino = 0;

	fd = open(follow->tree->where.dir, O_RDONLY | O_DIRECTORY);
	if (fd < 0)
		return 0;
	follow->ino = st.st_ino;
	err = open_tree(follow, fd);
	close(fd);
	return err;
}

static void sum_metric(struct cgtop_tree *tree, int metric)
{
	struct cgtop_node *node;

	list_for_each_entry(node, &tree->nodes, entry) {
		struct cgtop_stat *stat = &node->stats[metric];

		memset(&stat->own, 0, sizeof(stat->own));
		cgtop_share__settle(&stat->share, &stat->own);
	}
	list_for_each_entry_reverse(node, &tree->nodes, entry) {
		struct cgtop_stat *stat = &node->stats[metric];
		struct cgtop_share *share = &stat->share;
		u64 known = share->count;

		cgtop_share__settle(share, &stat->pending);
		/* What was allowed for its descendants is in no row of theirs. */
		stat->own.count += share->count - known;
		stat->own.scaled |= share->count != known;
		if (node->parent) {
			struct cgtop_share *above = &node->parent->stats[metric].share;

			above->count += share->count;
			above->counted += share->counted;
			above->uncounted += share->uncounted;
			above->deferred += share->deferred;
			above->scaled |= share->scaled;
		}
		memset(share, 0, sizeof(*share));
	}
}

/* Completes the interval: each cgroup's pending values take in its descendants'. */
void cgtop_follow__sum(struct cgtop_follow *follow)
{
	const struct cgtop_events *events = follow->events;

	for (int metric = 0; metric < follow->tree->nr_metrics; metric++) {
		for (int i = 0; i < evlist__nr_entries(events->evlist); i++) {
			if (events->info[i].metric == metric && events->info[i].in_tree >= 0) {
				sum_metric(follow->tree, metric);
				break;
			}
		}
	}
}

void cgtop_follow__exit(struct cgtop_follow *follow)
{
	perf_cgroup_tree__delete(follow->kernel);
	follow->kernel = NULL;
}
