/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What core.c lends to this directory. hooks.h has the other direction.
 */
#ifndef _KERNEL_EVENTS_CGROUP_CORE_H
#define _KERNEL_EVENTS_CGROUP_CORE_H

#include <linux/perf_event.h>

#include "../internal.h"

DECLARE_PER_CPU(struct perf_cpu_context, perf_cpu_context);

static inline struct perf_cpu_context *perf_cpu_ctx(int cpu)
{
	return per_cpu_ptr(&perf_cpu_context, cpu);
}

/* Process context, no lock held. */
void perf_sched_hooks_get(void);
void perf_sched_hooks_put(void);
struct perf_event *perf_event_alloc_cpu(struct perf_event_attr *attr, int cpu,
					struct perf_event *group_leader,
					int cgroup_fd, unsigned long flags);
struct perf_event_context *perf_event_ctx_lock_nested(struct perf_event *event, int nesting);
void put_event(struct perf_event *event);

/* Interrupts on. */
int perf_cpu_ctx_call(int cpu, void (*func)(void *), void *data);

/* Interrupts off, no lock held. */
void perf_cpu_ctx_run(void (*func)(void *), void *data);

/* Under ctx->mutex. */
void perf_event_ctx_unlock(struct perf_event *event, struct perf_event_context *ctx);

/* Under ctx->lock. */
u64 perf_event_time(struct perf_event *event);
void perf_group_attach(struct perf_event *event);
void perf_group_detach(struct perf_event *event);
void perf_cpu_ctx_update_time(struct perf_cpu_context *cpuctx);

/* Under both. */
void perf_cpu_ctx_hold(struct perf_event_context *ctx);
void perf_cpu_ctx_release(struct perf_event_context *ctx);

/* Under ctx->lock, on the context's CPU, with the PMU disabled. */
bool perf_group_try(struct perf_event *leader);
bool perf_group_add(struct perf_event *leader);
void group_sched_out(struct perf_event *leader, struct perf_event_context *ctx);
void perf_pmu_ctx_resched(struct perf_event_pmu_context *epc);

/* Inside perf_cpu_ctx_call() or perf_cpu_ctx_run(). */
void perf_pmu_ctx_rotate(struct perf_event_pmu_context *epc);
void perf_cpu_ctx_resched(struct pmu *pmu);

/* The leader, then its siblings. Needs ctx->mutex or ctx->lock. */
#define for_each_group_member(member, leader)					\
	for (member = (leader); member;						\
	     member = perf_next_member(member))

static inline struct perf_event *perf_next_member(struct perf_event *event)
{
	struct perf_event *next = list_next_entry(event, sibling_list);

	return next == event->group_leader ? NULL : next;
}

/* A member counts only if its leader is enabled as well. */
static inline bool perf_member_enabled(struct perf_event *event)
{
	return event->state > PERF_EVENT_STATE_OFF &&
	       event->group_leader->state > PERF_EVENT_STATE_OFF;
}

static inline int perf_group_enabled(struct perf_event *leader)
{
	struct perf_event *event;
	int nr = 0;

	for_each_group_member(event, leader)
		nr += perf_member_enabled(event);

	return nr;
}

/* The requests that change an event's counting. Each can be for its whole group. */
static inline bool perf_ioctl_is_change(unsigned int cmd)
{
	return cmd == PERF_EVENT_IOC_ENABLE || cmd == PERF_EVENT_IOC_DISABLE ||
	       cmd == PERF_EVENT_IOC_RESET;
}

static inline enum perf_event_state perf_state_after(unsigned int cmd)
{
	return cmd == PERF_EVENT_IOC_ENABLE ? PERF_EVENT_STATE_INACTIVE : PERF_EVENT_STATE_OFF;
}

#ifdef CONFIG_CGROUP_PERF
/*
 * Is @cgrp, or one below it, running on @cpu? By the CPU's own record and not
 * its task's, which a migration changes before the CPU hears of it. Side-band
 * records ask without ctx->lock, and so may see the tracking end.
 */
static inline bool perf_cgroup_running(struct perf_cgroup *cgrp, int cpu)
{
	struct perf_cgroup *current_cgrp = READ_ONCE(perf_cpu_ctx(cpu)->cgrp);
	struct perf_cgroup_info *running, *info = per_cpu_ptr(cgrp->info, cpu);

	if (!current_cgrp)
		return false;

	running = per_cpu_ptr(current_cgrp->info, cpu);
	while (running->level > info->level)
		running = running->parent;

	return running == info;
}
#endif

#endif /* _KERNEL_EVENTS_CGROUP_CORE_H */
