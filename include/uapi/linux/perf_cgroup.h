/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * What read() returns for an event opened with PERF_FLAG_CGROUP_TREE.
 * See Documentation/admin-guide/perf-cgroup-tree.rst.
 */
#ifndef _UAPI_LINUX_PERF_CGROUP_H
#define _UAPI_LINUX_PERF_CGROUP_H

#include <linux/types.h>

/* A buffer of this size holds any one record, now and in later kernels. */
#define PERF_CGROUP_RECORD_MAX_SIZE	8192

/* The cgroup is gone. These are its final values, and it is not reported again. */
#define PERF_CGROUP_RECORD_REMOVED	0x1
/* The values are those of the whole tree, and @id is that of its root. */
#define PERF_CGROUP_RECORD_TOTAL	0x2
/* The last record of a report. The next read() starts a new one. */
#define PERF_CGROUP_RECORD_LAST		0x4

/**
 * struct perf_cgroup_record - what one event has counted in one cgroup
 * @size:	  bytes from this record to the next, a multiple of 8
 * @name_offset:  bytes from this record to the cgroup's name in its parent,
 *		  which ends in a NUL. It is empty for the root and for a total.
 *		  Later kernels may add fields before it.
 * @flags:	  PERF_CGROUP_RECORD_*
 * @event_id:	  the event, as PERF_EVENT_IOC_ID gives it
 * @id:		  the cgroup's id
 * @parent:	  its parent's id, or 0 for the root and for a total
 * @count:	  events in the cgroup's own tasks, without its descendants'
 * @estimate:	  @count, scaled on each CPU for the time without a counter
 * @time_enabled: nanoseconds for which those tasks ran
 * @time_running: the part of that for which the event had a counter
 * @folded:	  descendants that have no record, and are counted in this one
 *
 * The values are totals since the event was opened.
 */
struct perf_cgroup_record {
	__u16	size;
	__u16	name_offset;
	__u32	flags;
	__u64	event_id;
	__u64	id;
	__u64	parent;
	__u64	count;
	__u64	estimate;
	__u64	time_enabled;
	__u64	time_running;
	__u64	folded;
};

#endif /* _UAPI_LINUX_PERF_CGROUP_H */
