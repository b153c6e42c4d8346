// SPDX-License-Identifier: GPL-2.0
/*
 * The levels of the hierarchy that are watched on a CPU.
 *
 * A level is a cgroup on one CPU. It runs whenever a cgroup below it does, and
 * is watched while it has swapped events or taps there. Only then does its
 * clock run, which is the time enabled of all of them.
 *
 * Each cgroup remembers the chain of watched levels above it, so the levels
 * in between cost a switch nothing. Any change makes all the chains of the CPU
 * stale, and each is found again when it is next needed.
 */

#include "level.h"

/* Have cpuctx->cgrp follow the CPU's cgroup, starting with that of @task. */
void perf_cgroup_track(int cpu, struct task_struct *task)
{
	struct perf_cpu_context *cpuctx = perf_cpu_ctx(cpu);

	if (!cpuctx->ctx.nr_cgroups++)
		WRITE_ONCE(cpuctx->cgrp, perf_cgroup_from_task(task, &cpuctx->ctx));
}

void perf_cgroup_untrack(int cpu)
{
	struct perf_cpu_context *cpuctx = perf_cpu_ctx(cpu);

	if (!--cpuctx->ctx.nr_cgroups)
		WRITE_ONCE(cpuctx->cgrp, NULL);
}

static bool is_watched(struct perf_cgroup_info *info)
{
	return !hlist_empty(&info->swapped) || !hlist_empty(&info->taps.all);
}

void perf_level_resolve(struct perf_cpu_context *cpuctx, struct perf_cgroup_info *info)
{
	struct perf_cgroup_info **link = &info->nearest;

	info->watch_gen = cpuctx->watch_gen;
	for (; info->parent; info = info->parent) {
		if (is_watched(info)) {
			*link = info;
			link = &info->above;
		}
	}
	*link = info;
}

/* @cgrp may have started or ceased to be watched on @cpu. */
void perf_level_changed(struct perf_cgroup *cgrp, int cpu)
{
	struct perf_cgroup_info *info = per_cpu_ptr(cgrp->info, cpu);
	struct perf_cpu_context *cpuctx = perf_cpu_ctx(cpu);
	bool active = is_watched(info) && perf_cgroup_running(cgrp, cpu);

	lockdep_assert_held(&cpuctx->ctx.lock);

	cpuctx->watch_gen++;
	if (active && !info->active)
		perf_level_start(info, perf_ctx_time(&cpuctx->ctx));
	else if (!active && info->active)
		perf_level_stop(info, perf_ctx_time(&cpuctx->ctx));
}
