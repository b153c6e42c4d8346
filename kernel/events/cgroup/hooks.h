/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that core.c calls in this directory. core.h has the other direction.
 */
#ifndef _KERNEL_EVENTS_CGROUP_HOOKS_H
#define _KERNEL_EVENTS_CGROUP_HOOKS_H

#include "core.h"

/* What read() and ioctl() do for any other event, under ctx->mutex. */
typedef ssize_t perf_read_fn(struct perf_event *event, char __user *buf, size_t count);
typedef long perf_ioctl_fn(struct perf_event *event, unsigned int cmd, unsigned long arg);

#ifdef CONFIG_CGROUP_PERF

/* With interrupts off, and no lock held. */
void perf_cgroup_switch_to(struct perf_cpu_context *cpuctx, struct perf_cgroup *cgrp);
void perf_cgroup_refill(struct perf_cpu_context *cpuctx);

/* @refill: the task that has left had pinned events. */
static __always_inline void perf_cgroup_enter(struct perf_cpu_context *cpuctx,
					      struct perf_cgroup *cgrp, bool refill)
{
	perf_cgroup_switch_to(cpuctx, cgrp);
	if (refill && !cpuctx->task_ctx)
		perf_cgroup_refill(cpuctx);
}

#endif /* CONFIG_CGROUP_PERF */

/* Under ctx->lock. */
void perf_cgroup_add_swapped(struct perf_event *event);
void perf_cgroup_del_swapped(struct perf_event *event);

static inline void perf_cgroup_event_enable(struct perf_event *event,
					    struct perf_event_context *ctx)
{
#ifdef CONFIG_CGROUP_PERF
	if (event->cgrp)
		perf_cgroup_add_swapped(event);
#endif
}

static inline void perf_cgroup_event_disable(struct perf_event *event,
					     struct perf_event_context *ctx)
{
#ifdef CONFIG_CGROUP_PERF
	if (event->cgrp)
		perf_cgroup_del_swapped(event);
#endif
}

/* With no lock held, for an event that perf_event_may_share(). */
ssize_t perf_share_read(struct perf_event *event, char __user *buf, size_t count,
			perf_read_fn *swapped);
long perf_share_ioctl(struct perf_event *event, unsigned int cmd, unsigned long arg,
		      perf_ioctl_fn *swapped);

/* In perf_event_open(). */
struct cgroup_subsys_state *perf_cgroup_css_from_attr(struct file *file);
struct file *perf_all_cpus_open(struct perf_event_attr *attr, struct perf_event *leader,
				unsigned long flags, const struct file_operations *fops,
				int f_flags);

#ifdef CONFIG_CGROUP_PERF_SHARED

#define PERF_FLAG_SHARE_ALL	(PERF_FLAG_ATTR_CGROUP | PERF_FLAG_CGROUP_TREE)

/* This never changes. Whether the event is a view does. */
static inline bool perf_event_may_share(struct perf_event *event)
{
	return event->share.eligible;
}

static inline bool perf_event_is_view(struct perf_event *event)
{
	return event->share.view;
}

/* Under ctx->mutex. */
void perf_view_join(struct perf_event *event);
bool __perf_share_remove(struct perf_event *event, bool closing);

/* @event is about to leave its context. Returns true if that leaves nothing to do. */
static inline bool perf_share_remove(struct perf_event *event, bool closing)
{
	return event->group_leader->cgrp && __perf_share_remove(event, closing);
}

/* With no perf lock held. */
void perf_view_start(struct perf_event *event);
void perf_share_release(struct perf_event *event);
void perf_sources_revoke(struct pmu *pmu);

/* Takes no sleeping lock. */
int perf_share_forbid(struct perf_event *event, bool wanted);

/* Under cgroup_mutex. */
void perf_trees_add_cgroup(struct cgroup_subsys_state *css);
void perf_trees_remove_cgroup(struct cgroup_subsys_state *css);
extern struct cftype perf_cgroup_files[];

/* Under the lock of this CPU's context. */
void perf_share_skip_guest(u64 ns);

/* The same, with the PMU disabled. */
void perf_sources_sched_out(struct perf_event_pmu_context *epc);
bool perf_sources_sched_begin(struct perf_event_pmu_context *epc);
void perf_sources_sched_end(void);
bool perf_sources_evict(struct pmu *pmu);
bool perf_sources_exclude(struct perf_event *leader);

#else

#define PERF_FLAG_SHARE_ALL	0

static inline bool perf_event_may_share(struct perf_event *event) { return false; }
static inline bool perf_event_is_view(struct perf_event *event) { return false; }
static inline void perf_view_join(struct perf_event *event) { }
static inline bool perf_share_remove(struct perf_event *event, bool closing) { return false; }
static inline void perf_view_start(struct perf_event *event) { }
static inline void perf_share_release(struct perf_event *event) { }
static inline void perf_sources_revoke(struct pmu *pmu) { }
static inline int perf_share_forbid(struct perf_event *event, bool wanted) { return 0; }
static inline void perf_trees_add_cgroup(struct cgroup_subsys_state *css) { }
static inline void perf_share_skip_guest(u64 ns) { }
static inline void perf_sources_sched_out(struct perf_event_pmu_context *epc) { }
static inline bool perf_sources_sched_begin(struct perf_event_pmu_context *epc) { return false; }
static inline void perf_sources_sched_end(void) { }
static inline bool perf_sources_evict(struct pmu *pmu) { return false; }
static inline bool perf_sources_exclude(struct perf_event *leader) { return false; }

#endif /* CONFIG_CGROUP_PERF_SHARED */

/*
 * Put a group of a context on its PMU. Returns false if it is left waiting for
 * counters. A view needs none, and sources that are idle give theirs up.
 */
static __always_inline bool perf_share_group_add(struct perf_event *leader, int can_add_hw)
{
	if (perf_event_is_view(leader))
		return true;

	if (!can_add_hw && !(leader->group_caps & PERF_EV_CAP_SOFTWARE))
		return false;

	if (leader->attr.exclusive && perf_sources_exclude(leader))
		return false;

	while (!perf_group_add(leader)) {
		if (!perf_sources_evict(leader->pmu_ctx->pmu))
			return false;
	}

	return true;
}

#endif /* _KERNEL_EVENTS_CGROUP_HOOKS_H */
