/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_STAT_CGROUP_H
#define __PERF_STAT_CGROUP_H

struct evlist;
struct perf_stat_config;
struct target;

void evlist__open_all_cpus_cgroups(struct evlist *evlist, struct perf_stat_config *config,
				   struct target *target);

#endif /* __PERF_STAT_CGROUP_H */
