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

#ifdef CONFIG_CGROUP_PERF_SHARED

/* For the core's scheduling, with the PMU disabled. */
void perf_sources_sched_out(struct perf_event_pmu_context *epc);
bool perf_sources_sched_begin(struct perf_event_pmu_context *epc);
void perf_sources_sched_end(void);
bool perf_sources_evict(struct pmu *pmu);
bool perf_sources_exclude(struct perf_event *leader);

#else

static inline void perf_sources_sched_out(struct perf_event_pmu_context *epc) { }
static inline bool perf_sources_sched_begin(struct perf_event_pmu_context *epc) { return false; }
static inline void perf_sources_sched_end(void) { }
static inline bool perf_sources_evict(struct pmu *pmu) { return false; }
static inline bool perf_sources_exclude(struct perf_event *leader) { return false; }

#endif /* CONFIG_CGROUP_PERF_SHARED */
#endif /* _KERNEL_EVENTS_CGROUP_SCHED_H */
