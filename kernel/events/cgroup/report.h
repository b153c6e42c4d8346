/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_CGROUP_REPORT_H
#define _KERNEL_EVENTS_CGROUP_REPORT_H

#include "node.h"

/* A read of @event reports on it alone, or with PERF_FORMAT_GROUP on each member. */
#define for_each_reported(member, event)					\
	for (member = perf_reads_group(event) ? (event)->group_leader : (event);	\
	     member; member = perf_reads_group(event) ? perf_next_member(member) : NULL)

static inline bool perf_reads_group(struct perf_event *event)
{
	return event->attr.read_format & PERF_FORMAT_GROUP;
}

/* Under ctx->mutex. */
void perf_report_begin(struct perf_event *event);
void perf_report_reset(struct perf_event *event);

/* In record.c. */
ssize_t perf_records_read(struct perf_event *event, char __user *buf, size_t count);
bool perf_node_was_renamed(struct perf_node *node);

#endif /* _KERNEL_EVENTS_CGROUP_REPORT_H */
