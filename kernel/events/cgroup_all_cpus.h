/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_CGROUP_ALL_CPUS_H
#define _KERNEL_EVENTS_CGROUP_ALL_CPUS_H

#include <linux/perf_event.h>

static inline bool perf_event_on_all_cpus(struct perf_event *event)
{
#ifdef CONFIG_CGROUP_PERF_SHARED
	return event->cgrp && event->cpu == -1;
#else
	return false;
#endif
}

struct file *perf_all_cpus_open(struct perf_event_attr *attr, struct perf_event *leader,
				const struct file_operations *fops, int f_flags);
void perf_all_cpus_release(struct perf_event *event);

/* Under ctx->mutex. */
void perf_all_cpus_read(struct perf_event *event);
void perf_all_cpus_set_state(struct perf_event *event, enum perf_event_state state);

/* In core.c. */
bool is_sb_event(struct perf_event *event);
int perf_event_set_clock(struct perf_event *event, clockid_t clk_id);
void perf_event__header_size(struct perf_event *event);
void perf_group_attach(struct perf_event *event);
void perf_group_detach(struct perf_event *event);

#endif /* _KERNEL_EVENTS_CGROUP_ALL_CPUS_H */
