/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_CGROUP_FILE_H
#define _KERNEL_EVENTS_CGROUP_FILE_H

#include <linux/perf_event.h>

#ifdef CONFIG_CGROUP_PERF_SHARED
extern struct cftype perf_cgroup_files[];
#endif

/* In core.c. */
struct perf_event *perf_event_groups_first(struct perf_event_groups *groups, int cpu,
					   struct pmu *pmu, struct cgroup *cgrp);
struct perf_event *perf_event_groups_next(struct perf_event *event, struct pmu *pmu);

#endif /* _KERNEL_EVENTS_CGROUP_FILE_H */
