/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_STAT_CGROUP_H
#define __PERF_STAT_CGROUP_H

#include "evsel.h"

struct evlist;
struct perf_stat_config;
struct target;

/* Are its counts already scaled when they are read? */
static inline bool evsel__has_estimates(const struct evsel *evsel)
{
	return evsel->core.attr.read_format & PERF_FORMAT_ESTIMATE;
}

void evlist__open_all_cpus_cgroups(struct evlist *evlist, struct perf_stat_config *config,
				   struct target *target, int (*open)(struct evsel *evsel));
int evsel__read_estimates(struct evsel *leader);

#endif /* __PERF_STAT_CGROUP_H */
