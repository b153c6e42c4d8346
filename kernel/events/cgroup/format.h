/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The pieces of what read() gives for a counting event: see enum perf_event_read_format.
 */
#ifndef _KERNEL_EVENTS_CGROUP_FORMAT_H
#define _KERNEL_EVENTS_CGROUP_FORMAT_H

#include <linux/uaccess.h>

#include "key.h"

#define PERF_LONE_VALUES	6
#define PERF_GROUP_VALUES	(3 + 4 * PERF_SOURCE_MAX_MEMBERS)

static __always_inline u64 *perf_put_times(u64 *next, struct perf_event *event, u64 format)
{
	if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
		*next++ = event->total_time_enabled;
	if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		*next++ = event->total_time_running;

	return next;
}

/* What follows a member's count, and in the plain format its times. */
static __always_inline u64 *perf_put_details(u64 *next, struct perf_event *event, u64 format)
{
	if (format & PERF_FORMAT_ID)
		*next++ = event->id;
	if (format & PERF_FORMAT_LOST)
		*next++ = atomic64_read(&event->lost_samples);

	return next;
}

static __always_inline ssize_t perf_copy_values(char __user *buf, size_t count, u64 *values,
						u64 *end)
{
	size_t size = (end - values) * sizeof(*values);

	if (count < size)
		return -ENOSPC;

	return copy_to_user(buf, values, size) ? -EFAULT : size;
}

#endif /* _KERNEL_EVENTS_CGROUP_FORMAT_H */
