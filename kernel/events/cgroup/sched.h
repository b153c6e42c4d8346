/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_CGROUP_SCHED_H
#define _KERNEL_EVENTS_CGROUP_SCHED_H

#include <linux/perf_event.h>

struct perf_share_cpu;

enum perf_sched_action {
	PERF_SCHED_KEEP,	/* leave the PMU as it is */
	PERF_SCHED_FILL,	/* call perf_sched_fill() */
	PERF_SCHED_REDO,	/* reschedule the whole PMU */
};

/* All under the lock of this CPU's context. */
enum perf_sched_action perf_sched_review(struct perf_share_cpu *share);
void perf_sched_fill(struct perf_share_cpu *share);

enum hrtimer_restart perf_sched_timer(struct hrtimer *timer);

#endif /* _KERNEL_EVENTS_CGROUP_SCHED_H */
