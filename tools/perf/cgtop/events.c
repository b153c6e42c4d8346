// SPDX-License-Identifier: GPL-2.0
/*
 * The events that are counted for every cgroup in the tree.
 *
 * One evlist describes them. It is opened only once, to learn what the machine
 * supports: an evsel for each cgroup would cost more than its counter.
 */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <linux/perf_event.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include "util/debug.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/parse-events.h"
#include "util/target.h"
#include "events.h"
#include "messages.h"
#include "tree.h"

#define SOFTWARE_EVENTS	"context-switches,page-faults"

/* Debian's and Android's kernels have a level of paranoia that asks for CAP_SYS_ADMIN. */
static int refused(struct evsel *evsel)
{
	int paranoid = perf_event_paranoid();

	if (paranoid > 2 && paranoid != INT_MAX)
		return cgtop_fail("no permission to count '%s': %s is %d, %s; %s",
				  evsel__name(evsel), "kernel.perf_event_paranoid", paranoid,
				  "so CAP_PERFMON is not enough",
				  "run with CAP_SYS_ADMIN, or set it to 2 with sysctl");
	return cgtop_fail("no permission to count '%s'; run as root or with CAP_PERFMON",
			  evsel__name(evsel));
}

static int probe_event(struct evsel *evsel)
{
	struct perf_event_attr *attr = &evsel->core.attr;
	struct evsel *leader = evsel__leader(evsel);
	int err = -EINVAL;

	attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	attr->sample_period = 0;
	attr->sample_type = 0;
	attr->disabled = evsel == leader;

	if (evsel == leader || leader->supported)
		err = evsel__open_per_cpu(evsel, evsel__cpus(evsel), 0);

	/* Some PMUs cannot count in guests, and none can while a VM has a mediated vPMU. */
	if (err == -EOPNOTSUPP && !attr->exclude_guest && !evsel->exclude_GH) {
		attr->exclude_guest = 1;
		return probe_event(evsel);
	}
	if (err && evsel != leader && evsel->weak_group) {
		evlist__reset_weak_group(evsel->evlist, evsel, /*close=*/false);
		evsel->weak_group = false;
		return probe_event(evsel);
	}
	evsel->supported = !err;

	errno = -err;
	if (errno == EACCES || errno == EPERM)
		return refused(evsel);
	if (errno == EMFILE || errno == ENFILE || errno == ENOMEM)
		return cgtop_fail_errno("cannot open '%s'", evsel__name(evsel));
	return 0;
}

/*
 * Tries the evsels from @first_idx on, which have just been added to the evlist,
 * and returns the first. A formula can use the length of the interval.
 */
struct evsel *cgtop_events__probe(struct cgtop_events *events, int first_idx, bool for_formula)
{
	struct target target = { .system_wide = true };
	struct evlist *evlist = events->evlist;
	struct evsel *evsel, *first = NULL;
	struct cgtop_event *info;
	int err = 0;

	info = reallocarray(events->info, evlist__nr_entries(evlist), sizeof(*info));
	if (info)
		events->info = info;
	if (!info || evlist__create_maps(evlist, &target)) {
		cgtop_fail_errno("cannot list the CPUs");
		return NULL;
	}

	evlist__for_each_entry(evlist, evsel) {
		if (evsel->core.idx < first_idx)
			continue;
		first = first ?: evsel;
		info[evsel->core.idx] = (struct cgtop_event){ .metric = -1, .in_tree = -1 };
		if (for_formula && evsel__name_is(evsel, "duration_time"))
			evsel->supported = false;
		else if (evsel__is_non_perf_event_open_pmu(evsel) || evsel__is_retire_lat(evsel))
			err = cgtop_fail("'%s' cannot be counted for a cgroup; leave %s",
					 evsel__name(evsel),
					 for_formula ? "its metric out of -M" : "it out of -e");
		else
			err = err ?: probe_event(evsel);
	}
	evlist__close(evlist);
	return err ? NULL : first;
}

/* Adds @names to the evlist, and returns the first of the new evsels. */
static struct evsel *add_events(struct cgtop_events *events, const char *names)
{
	int err, first_idx = evlist__nr_entries(events->evlist);
	struct parse_events_error error;

	parse_events_error__init(&error);
	/* The warning would also give each kind of core its own name for an event. */
	err = __parse_events(events->evlist, names, /*pmu_filter=*/NULL, /*cputype_filter=*/false,
			     &error, /*fake_pmu=*/false, /*warn_if_reordered=*/false,
			     /*fake_tp=*/false);
	if (err && verbose > 0)
		parse_events_error__print(&error, names);
	parse_events_error__exit(&error);
	if (err || evlist__nr_entries(events->evlist) == first_idx) {
		cgtop_fail("unknown event in '%s'; see 'perf list', or add -v for details", names);
		return NULL;
	}
	return cgtop_events__probe(events, first_idx, /*for_formula=*/false);
}

/*
 * Adds one metric for @name, which is an evsel for each kind of core. Returns
 * its index, or 0 if the machine cannot count it.
 */
static int add_builtin_event(struct cgtop_events *events, struct cgtop_tree *tree,
			     const char *name)
{
	struct evsel *evsel = add_events(events, name);
	int metric;

	if (!evsel)
		return -1;
	if (!evsel->supported)
		return 0;

	metric = cgtop_tree__add_metric(tree, CGTOP_EVENT, name, 0);
	evlist__for_each_entry_from(events->evlist, evsel)
		cgtop_events__of(events, evsel)->metric = metric;
	return metric;
}

/*
 * Returns the metric that @evsel is part of, the number of metrics if it needs a
 * new one, or -1 if it is a repeat. One name is an evsel for each kind of core.
 */
static int find_metric(struct cgtop_events *events, const struct cgtop_tree *tree,
		       struct evsel *evsel)
{
	int found = tree->nr_metrics;
	struct evsel *other;

	evlist__for_each_entry(events->evlist, other) {
		int metric = cgtop_events__of(events, other)->metric;

		if (metric < 0 || strcmp(tree->metrics[metric].name, evsel__name(evsel)))
			continue;
		if (!evsel->core.is_pmu_core || !other->core.is_pmu_core ||
		    evsel->pmu == other->pmu)
			return -1;
		found = metric;
	}
	return found;
}

/* Adds a metric for each event in @names that does not have one yet. */
static int add_named_events(struct cgtop_events *events, struct cgtop_tree *tree,
			    const char *names)
{
	struct evsel *evsel = add_events(events, names);

	if (!evsel)
		return -1;

	evlist__for_each_entry_from(events->evlist, evsel) {
		const char *name = evsel__name(evsel);
		int metric = find_metric(events, tree, evsel);

		if (metric < 0)
			continue;
		if (metric == tree->nr_metrics &&
		    cgtop_tree__add_metric(tree, CGTOP_EVENT, name, 0) < 0)
			return -1;
		cgtop_events__of(events, evsel)->metric = metric;
		if (!evsel->supported)
			cgtop_note_always("'%s' is not supported here%s", name,
					  evsel__is_group_leader(evsel) ? "" : " in its group");
	}
	return 0;
}

/* Adds the metrics of the default events and of @names, which can be NULL. */
int cgtop_events__init(struct cgtop_events *events, struct cgtop_tree *tree, const char *names)
{
	events->evlist = evlist__new();
	if (!events->evlist)
		return cgtop_fail_nomem();

	if (add_builtin_event(events, tree, "cpu-clock") < 0)
		return -1;
	if (!tree->nr_metrics)
		return cgtop_fail(CGTOP_NO_CGROUP_PERF);
	tree->cycles = add_builtin_event(events, tree, "cycles");
	if (tree->cycles < 0)
		return -1;
	tree->instructions = add_builtin_event(events, tree, "instructions");
	if (tree->instructions < 0)
		return -1;

	if (!tree->cycles && !tree->instructions) {
		cgtop_note_always("no hardware PMU: showing software events");
		if (add_named_events(events, tree, SOFTWARE_EVENTS))
			return -1;
	} else if (!tree->cycles || !tree->instructions) {
		cgtop_note_always("'%s' is not supported here",
				  tree->cycles ? "instructions" : "cycles");
	}
	return names ? add_named_events(events, tree, names) : 0;
}

void cgtop_events__exit(struct cgtop_events *events)
{
	evlist__put(events->evlist);
	zfree(&events->info);
}

/* Does @leader lead a group that can be counted, and that a metric needs? */
bool cgtop_events__leads(const struct cgtop_events *events, struct evsel *leader)
{
	struct evsel *evsel;

	if (!evsel__is_group_leader(leader) || !leader->supported)
		return false;
	for_each_group_evsel(evsel, leader) {
		if (cgtop_events__of(events, evsel)->metric >= 0)
			return true;
	}
	return false;
}
