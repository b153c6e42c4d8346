/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_CGROUP_LEVEL_H
#define _KERNEL_EVENTS_CGROUP_LEVEL_H

#include "core.h"

#ifdef CONFIG_CGROUP_PERF

/* All of these need the lock of the CPU's context. */
void perf_cgroup_track(int cpu, struct task_struct *task);
void perf_cgroup_untrack(int cpu);
void perf_level_resolve(struct perf_cpu_context *cpuctx, struct perf_cgroup_info *info);
void perf_level_changed(struct perf_cgroup *cgrp, int cpu);

/* The first watched level from @info up, or the root. The next is its @above. */
static __always_inline struct perf_cgroup_info *
perf_cgroup_nearest(struct perf_cpu_context *cpuctx, struct perf_cgroup_info *info)
{
	if (unlikely(info->watch_gen != cpuctx->watch_gen))
		perf_level_resolve(cpuctx, info);

	return info->nearest;
}

static inline struct perf_cgroup_info *perf_level_first(int cpu)
{
	struct perf_cpu_context *cpuctx = perf_cpu_ctx(cpu);

	if (!cpuctx->cgrp)
		return NULL;

	return perf_cgroup_nearest(cpuctx, per_cpu_ptr(cpuctx->cgrp->info, cpu));
}

#define for_each_running_level(info, cpu) \
	for (info = perf_level_first(cpu); info; info = info->above)

/* The level's time when that of its CPU's context is @now. */
static inline u64 perf_level_time(struct perf_cgroup_info *info, u64 now)
{
	return info->active ? now + info->timeoffset : info->time;
}

/* An NMI may read the clock: see perf_cgroup_event_time(). */
static inline void perf_level_start(struct perf_cgroup_info *info, u64 now)
{
	WRITE_ONCE(info->timeoffset, info->time - now);
	barrier();
	WRITE_ONCE(info->active, true);
}

static inline void perf_level_stop(struct perf_cgroup_info *info, u64 now)
{
	WRITE_ONCE(info->time, now + info->timeoffset);
	barrier();
	WRITE_ONCE(info->active, false);
}

#endif /* CONFIG_CGROUP_PERF */
#endif /* _KERNEL_EVENTS_CGROUP_LEVEL_H */
