/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What counting for cgroups keeps inside the structures of <linux/perf_event.h>.
 * The model is explained in kernel/events/cgroup/source.c.
 */
#ifndef _LINUX_PERF_CGROUP_TYPES_H
#define _LINUX_PERF_CGROUP_TYPES_H

#include <linux/types.h>

/* A count, with the times for which it was enabled and running. */
struct perf_reading {
	u64				count;
	u64				enabled;
	u64				running;
};

/**
 * struct perf_event_share - an event's part in shared counting
 * @tap:	the tap of the group that it leads
 * @ops:	its kind, if it counts on all CPUs
 * @private:	belongs to @ops, or else to perf_view_remove()
 * @joined:	the source that an all-CPU event's group had when it was opened
 * @seen:	the tap's sums when it last read them
 * @index:	its place among the tap's members
 * @eligible:	it counts on all CPUs, or could become a view when it was opened
 * @forbidden:	it no longer can
 * @starting:	it was installed disabled only to become one first
 * @view:	it is one: it reads from the tap, and is never scheduled
 */
struct perf_event_share {
	struct perf_tap			*tap;
	const struct perf_all_cpus_ops	*ops;
	void				*private;
	struct perf_source		*joined;
	struct perf_reading		seen;
	u8				index;
	bool				eligible;
	bool				forbidden;
	bool				starting;
	bool				view;
};

/**
 * struct perf_cgroup_taps - a cgroup's taps on one CPU
 * @layout:	the perf_share_cpu::layout for which the next four were worked out
 * @lone:	the taps whose source is on the PMU and has one counter
 * @other:	the rest of those that a switch visits
 * @waiting:	how many counters their sources lack
 * @demand:	how many they want in all
 * @shortfall:	the growth of perf_share_cpu::shortfall while the cgroup ran
 * @settled:	the cgroup's time when @shortfall was last added to the taps' lags
 * @reviewed:	a layout in which the PMU needs no change when the cgroup enters
 * @rate:	the perf_share_cpu::rate to take up in that layout
 * @all:	every tap that has users
 */
struct perf_cgroup_taps {
	u64				layout;
	struct perf_tap_cpu		*lone;
	struct perf_tap_cpu		*other;
	unsigned int			waiting;
	unsigned int			demand;
	u64				shortfall;
	u64				settled;
	u64				reviewed;
	u32				rate;
	struct hlist_head		all;
};

#endif /* _LINUX_PERF_CGROUP_TYPES_H */
