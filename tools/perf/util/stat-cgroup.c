// SPDX-License-Identifier: GPL-2.0
/*
 * Count a cgroup on all CPUs with one descriptor for each event.
 *
 * Such an evsel keeps only the first CPU of its map. The rest of perf stat then
 * enables, reads and closes it once, and adds up a single value.
 *
 * CPUs multiplex differently and run different work, so a sum cannot be scaled.
 * The kernel scales on each CPU, and its estimate takes the place of the count.
 */

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include <internal/xyarray.h>
#include <perf/cpumap.h>

#include "counts.h"
#include "evlist.h"
#include "evsel.h"
#include "stat-cgroup.h"
#include "stat.h"
#include "target.h"

/* The most that the kernel takes in such a group. */
#define MAX_MEMBERS	32

static bool group_is_plain(struct evsel *leader)
{
	struct evsel *evsel;

	if (leader->core.nr_members > MAX_MEMBERS)
		return false;

	for_each_group_evsel(evsel, leader) {
		if (!evsel->cgrp || evsel->cgrp != leader->cgrp || evsel->percore ||
		    evsel->precise_max || evsel__is_retire_lat(evsel) || evsel__is_bpf(evsel) ||
		    evsel->bpf_counter)
			return false;
	}

	return true;
}

static int open_all_cpus(struct evsel *evsel, int (*open)(struct evsel *evsel))
{
	struct perf_cpu_map *first;
	char cpu[16];

	snprintf(cpu, sizeof(cpu), "%d", perf_cpu_map__cpu(evsel->core.cpus, 0).cpu);
	first = perf_cpu_map__new(cpu);
	if (!first)
		return -ENOMEM;

	evsel->summed_cpus = evsel->core.cpus;
	evsel->core.cpus = first;

	return open(evsel);
}

static void restore_cpus(struct evsel *leader)
{
	struct evsel *evsel;

	for_each_group_evsel(evsel, leader) {
		if (!evsel->summed_cpus)
			continue;

		evsel__close(evsel);
		perf_cpu_map__put(evsel->core.cpus);
		evsel->core.cpus = evsel->summed_cpus;
		evsel->summed_cpus = NULL;
	}
}

/**
 * evlist__open_all_cpus_cgroups - open what can be counted without per-CPU events
 * @evlist: the events of a run
 * @config: its options
 * @target: its CPUs
 * @open: opens an event on the first CPU of its map, as perf stat does
 *
 * Those that were opened have summed_cpus set. A group that the kernel refuses
 * is left as it was: opening it per CPU reports the error, if there is one.
 */
void evlist__open_all_cpus_cgroups(struct evlist *evlist, struct perf_stat_config *config,
				   struct target *target, int (*open)(struct evsel *evsel))
{
	struct evsel *leader, *evsel;

	if (config->aggr_mode != AGGR_GLOBAL || !target->system_wide || target->cpu_list ||
	    target->use_bpf)
		return;

	evlist__for_each_entry(evlist, leader) {
		if (!evsel__is_group_leader(leader))
			continue;

		/* From the previous run of --repeat. */
		restore_cpus(leader);
		if (!group_is_plain(leader))
			continue;

		for_each_group_evsel(evsel, leader) {
			int err = open_all_cpus(evsel, open);

			if (err < 0) {
				restore_cpus(leader);
				if (err == -ENOPROTOOPT)
					return;
				break;
			}
			evsel->supported = true;
		}
	}
}

static void set_count(struct evsel *evsel, u64 estimate, u64 ena, u64 run)
{
	*perf_counts(evsel->counts, 0, 0) = (struct perf_counts_values){
		.val = estimate, .ena = ena, .run = run,
	};
	perf_counts__set_loaded(evsel->counts, 0, 0, true);
}

/**
 * evsel__read_estimates - read an event that has PERF_FORMAT_ESTIMATE
 * @leader: a lone event, or the leader of a group, whose members are read too
 *
 * The format is that of create_perf_stat_counter().
 */
int evsel__read_estimates(struct evsel *leader)
{
	int fd = *(int *)xyarray__entry(leader->core.fd, 0, 0);
	struct {
		u64 val, ena, run, estimate;
	} lone;
	struct {
		u64 nr, ena, run;
		struct {
			u64 val, id, estimate;
		} members[MAX_MEMBERS];
	} group;

	if (!(leader->core.attr.read_format & PERF_FORMAT_GROUP)) {
		if (read(fd, &lone, sizeof(lone)) < 0)
			return -errno;
		set_count(leader, lone.estimate, lone.ena, lone.run);
		return 0;
	}

	if (read(fd, &group, sizeof(group)) < 0)
		return -errno;
	for (u64 i = 0; i < group.nr; i++) {
		struct evsel *evsel = evlist__id2evsel(leader->evlist, group.members[i].id);

		if (!evsel)
			return -EINVAL;
		set_count(evsel, group.members[i].estimate, group.ena, group.run);
	}
	return 0;
}
