// SPDX-License-Identifier: GPL-2.0
/*
 * Count a cgroup on all CPUs with one descriptor for each event.
 *
 * Such an evsel keeps only the first CPU of its map. The rest of perf stat then
 * enables, reads and closes it once, and adds up a single value.
 */

#include <errno.h>
#include <stdio.h>

#include <perf/cpumap.h>

#include "evlist.h"
#include "evsel.h"
#include "perf-sys.h"
#include "stat-cgroup.h"
#include "stat.h"
#include "target.h"

/* A kernel that lacks the flag says EINVAL before it looks at the descriptor. */
static bool kernel_has_attr_cgroup(void)
{
	struct perf_event_attr attr = {
		.size		= sizeof(attr),
		.type		= PERF_TYPE_SOFTWARE,
		.exclude_kernel	= 1,
		.cgroup_fd	= -1,
	};

	return sys_perf_event_open(&attr, -1, -1, -1, PERF_FLAG_ATTR_CGROUP) < 0 && errno == EBADF;
}

static bool group_is_plain(struct evsel *leader)
{
	struct evsel *evsel;

	for_each_group_evsel(evsel, leader) {
		if (!evsel->cgrp || evsel->cgrp != leader->cgrp || evsel->percore ||
		    evsel->precise_max || evsel->errored || evsel__is_tool(evsel) ||
		    evsel__is_retire_lat(evsel) || evsel__is_bpf(evsel) || evsel->bpf_counter)
			return false;
	}

	return true;
}

static int open_all_cpus(struct evsel *evsel, struct perf_stat_config *config,
			 struct target *target)
{
	struct perf_cpu_map *first;
	char cpu[16];

	snprintf(cpu, sizeof(cpu), "%d", perf_cpu_map__cpu(evsel->core.cpus, 0).cpu);
	first = perf_cpu_map__new(cpu);
	if (!first)
		return -ENOMEM;

	evsel->summed_cpus = evsel->core.cpus;
	evsel->core.cpus = first;

	return create_perf_stat_counter(evsel, config, target, 0);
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
		evsel->core.attr.cgroup_fd = 0;
	}
}

/**
 * evlist__open_all_cpus_cgroups - open what can be counted without per-CPU events
 * @evlist: the events of a run
 * @config: its options
 * @target: its CPUs
 *
 * Those that were opened have summed_cpus set. A group that the kernel refuses
 * is left as it was: opening it per CPU reports the error, if there is one.
 */
void evlist__open_all_cpus_cgroups(struct evlist *evlist, struct perf_stat_config *config,
				   struct target *target)
{
	struct evsel *leader, *evsel;
	int supported = -1;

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

		if (supported < 0)
			supported = kernel_has_attr_cgroup();
		if (!supported)
			return;

		for_each_group_evsel(evsel, leader) {
			if (open_all_cpus(evsel, config, target) < 0) {
				restore_cpus(leader);
				break;
			}
			evsel->supported = true;
		}
	}
}
