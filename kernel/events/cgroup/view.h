/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_CGROUP_VIEW_H
#define _KERNEL_EVENTS_CGROUP_VIEW_H

#include <linux/perf_event.h>

#ifdef CONFIG_CGROUP_PERF_SHARED

static inline bool perf_event_is_view(struct perf_event *event)
{
	return event->share.view;
}

/* Under ctx->lock. */
void perf_view_update(struct perf_event *event, u64 now);
bool perf_view_update_idle(struct perf_event *event);
bool perf_view_needs_cpu(struct perf_event *event);
bool perf_view_waits(struct perf_event *event);
void perf_view_enable(struct perf_event *event);
void perf_view_disable(struct perf_event *event);
void perf_view_remove(struct perf_event *event);

/* Under ctx->mutex. */
bool perf_view_join(struct perf_event *event);
struct perf_event **perf_view_leave(struct perf_event *event);

/* With no perf lock held. */
void perf_view_promote(struct perf_event *event);
void perf_view_review(struct perf_event *event);
void perf_view_release(struct perf_event *event, struct perf_event **survivors);

/* Takes no sleeping lock. */
void perf_view_forbid(struct perf_event *event);

#else

static inline bool perf_event_is_view(struct perf_event *event) { return false; }
static inline void perf_view_update(struct perf_event *event, u64 now) { }
static inline bool perf_view_update_idle(struct perf_event *event) { return false; }
static inline bool perf_view_needs_cpu(struct perf_event *event) { return false; }
static inline bool perf_view_waits(struct perf_event *event) { return false; }
static inline void perf_view_enable(struct perf_event *event) { }
static inline void perf_view_disable(struct perf_event *event) { }
static inline void perf_view_remove(struct perf_event *event) { }
static inline bool perf_view_join(struct perf_event *event) { return false; }
static inline struct perf_event **perf_view_leave(struct perf_event *event) { return NULL; }
static inline void perf_view_promote(struct perf_event *event) { }
static inline void perf_view_review(struct perf_event *event) { }
static inline void perf_view_release(struct perf_event *event, struct perf_event **survivors) { }
static inline void perf_view_forbid(struct perf_event *event) { }

#endif /* CONFIG_CGROUP_PERF_SHARED */
#endif /* _KERNEL_EVENTS_CGROUP_VIEW_H */
