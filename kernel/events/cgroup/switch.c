// SPDX-License-Identifier: GPL-2.0
/*
 * The switch of a CPU from one cgroup to another.
 *
 * A cgroup runs whenever one below it does, so a switch concerns only the
 * watched levels (see level.c) between each of the two cgroups and their
 * common ancestor. Those have either of two things:
 *
 *  - Taps, which are credited from their sources (see source.c), as the
 *    cells of trees are. That reads each source that is counting once, and
 *    usually leaves the PMU as it is.
 *  - Swapped events, which go on and off the PMU with their cgroup.
 *
 * As long as everything fits, groups are added to and taken off a PMU one by
 * one and the others stay where they are. Order matters only once something
 * does not fit, and then that PMU is rescheduled as a whole.
 *
 * All of this happens under the lock of the CPU's context.
 */

#include <linux/sched/clock.h>

#include "cell.h"
#include "hooks.h"
#include "sched.h"
#include "tap.h"

#define SHARED		IS_ENABLED(CONFIG_CGROUP_PERF_SHARED)

/* perf_event_pmu_context::switching */
#define SWITCH_DISABLED	0x1
#define SWITCH_ADDED	0x2
#define SWITCH_RESCHED	0x4

static __always_inline struct perf_share_cpu *this_share(void)
{
	return SHARED ? this_cpu_ptr(&perf_share_cpu) : NULL;
}

/* The context's time then stands still for the rest of the switch. */
static __always_inline u64 read_clock(struct perf_event_context *ctx)
{
	return perf_ctx_set_time(ctx, local_clock());
}

void perf_cgroup_add_swapped(struct perf_event *event)
{
	event->pmu_ctx->nr_cgroups++;
	perf_cgroup_track(event->cpu, current);
	hlist_add_head(&event->swapped_entry, &per_cpu_ptr(event->cgrp->info, event->cpu)->swapped);
	perf_level_changed(event->cgrp, event->cpu);
}

void perf_cgroup_del_swapped(struct perf_event *event)
{
	event->pmu_ctx->nr_cgroups--;
	hlist_del_init(&event->swapped_entry);
	perf_level_changed(event->cgrp, event->cpu);
	perf_cgroup_untrack(event->cpu);
}

/*
 * Disable a PMU until the end of the switch. Returns false if it is going to be
 * rescheduled, so that changing single groups would be wasted.
 */
static bool switch_pmu_open(struct perf_event_pmu_context *epc)
{
	if (!epc->switching) {
		epc->switching = SWITCH_DISABLED;
		perf_pmu_disable(epc->pmu);
		if (epc->rotate_necessary)
			epc->switching |= SWITCH_RESCHED;
	}

	return !(epc->switching & SWITCH_RESCHED);
}

static void switch_pmu_resched(struct perf_event_pmu_context *epc)
{
	switch_pmu_open(epc);
	epc->switching |= SWITCH_RESCHED;
}

/* Returns whether some group is left without counters. */
static bool switch_pmus_close(struct perf_event_context *ctx)
{
	struct perf_event_pmu_context *epc;
	bool crowded = false;

	list_for_each_entry(epc, &ctx->pmu_ctx_list, pmu_ctx_entry) {
		if (!epc->switching)
			continue;

		if (epc->switching & SWITCH_RESCHED) {
			/* x86 cannot delete an event before ->pmu_enable() has placed it. */
			if (epc->switching & SWITCH_ADDED) {
				perf_pmu_enable(epc->pmu);
				perf_pmu_disable(epc->pmu);
			}
			perf_pmu_ctx_resched(epc);
			crowded |= epc->rotate_necessary;
		}
		epc->switching = 0;
		perf_pmu_enable(epc->pmu);
	}

	return crowded;
}

/* @crowded: the groups of its level did not all fit last time. */
static void group_enter(struct perf_event *leader, bool crowded)
{
	struct perf_event_pmu_context *epc = leader->pmu_ctx;

	if (!switch_pmu_open(epc))
		return;

	/* Whether an exclusive group goes on depends on the order. */
	if ((!crowded || in_software_context(leader)) && !leader->attr.exclusive &&
	    perf_share_group_add(leader, 1))
		epc->switching |= SWITCH_ADDED;
	else
		epc->switching |= SWITCH_RESCHED;
}

/*
 * From the PMU's list and not the cgroup's: taking a group off can disable its
 * members, which takes them off the latter.
 */
static void swap_out_list(struct perf_event_pmu_context *epc, struct list_head *active)
{
	struct perf_event *leader, *next;

	list_for_each_entry_safe(leader, next, active, active_list) {
		if (!leader->cgrp || this_cpu_ptr(leader->cgrp->info)->active)
			continue;
		if (!switch_pmu_open(epc))
			return;

		group_sched_out(leader, epc->ctx);
		if (SHARED && epc == this_share()->epc)
			perf_share_make_room(this_share());
	}
}

static void cgroup_swap_out(struct perf_event_context *ctx)
{
	struct perf_event_pmu_context *epc;

	list_for_each_entry(epc, &ctx->pmu_ctx_list, pmu_ctx_entry) {
		if (!epc->nr_cgroups)
			continue;

		swap_out_list(epc, &epc->pinned_active);
		swap_out_list(epc, &epc->flexible_active);
	}
}

static void cgroup_swap_in(struct perf_cgroup_info *info, struct perf_cgroup_info *ancestor)
{
	struct perf_event *event;

	for (; info != ancestor; info = info->above) {
		hlist_for_each_entry(event, &info->swapped, swapped_entry) {
			/* Hotplug removes an event for good, but it can still be enabled. */
			if (event->pmu_ctx->switching < SWITCH_RESCHED &&
			    event == event->group_leader &&
			    (event->attach_state & PERF_ATTACH_CONTEXT))
				group_enter(event, info->crowded);
		}
	}
}

/* Last, as nothing may sample the sources once some have been added. */
static __always_inline bool settle_sources(struct perf_cpu_context *cpuctx,
					   struct perf_share_cpu *share)
{
	struct perf_cgroup_taps *taps;
	enum perf_sched_action action;

	if (!SHARED || !(share->waiting | share->rate))
		return false;

	taps = &this_cpu_ptr(cpuctx->cgrp->info)->taps;
	if (likely(taps->reviewed == share->layout)) {
		share->rate = taps->rate;
		return false;
	}

	action = perf_sched_review(share);
	if (action == PERF_SCHED_KEEP)
		return false;

	if (action == PERF_SCHED_FILL && switch_pmu_open(share->epc))
		perf_sched_fill(share);
	else
		switch_pmu_resched(share->epc);

	return true;
}

static noinline void swap_levels(struct perf_cpu_context *cpuctx, struct perf_cgroup_info *to,
				 struct perf_cgroup_info *ancestor)
{
	bool crowded;

	cgroup_swap_out(&cpuctx->ctx);
	cgroup_swap_in(to, ancestor);
	settle_sources(cpuctx, this_share());
	crowded = switch_pmus_close(&cpuctx->ctx);

	/* By level, as rescheduling may have changed the chain. */
	for (; to->level > ancestor->level; to = to->above)
		to->crowded = crowded;
}

static noinline void switch_cells(struct perf_cpu_context *cpuctx, struct perf_interval passed,
				  u64 seq)
{
	perf_cells_switch(this_share(), cpuctx->cgrp, passed, seq);
}

/* The two cgroups have the same watched levels, but a tree counts one of them. */
static noinline void switch_trees(struct perf_cpu_context *cpuctx, struct perf_cgroup *cgrp)
{
	u64 now = read_clock(&cpuctx->ctx);
	struct perf_share_cpu *share = this_share();

	share->seq++;
	perf_cells_switch(share, cgrp, perf_share_advance(share, now), share->seq);
	if (unlikely(settle_sources(cpuctx, share)))
		switch_pmus_close(&cpuctx->ctx);
}

static __always_inline void switch_watched(struct perf_cpu_context *cpuctx,
					   struct perf_cgroup_info *from,
					   struct perf_cgroup_info *to)
{
	struct perf_cgroup_info *ancestor = to, *info = from;
	struct perf_share_cpu *share = this_share();
	u64 now = read_clock(&cpuctx->ctx), seq = 0;
	bool swapped = false;

	if (SHARED) {
		struct perf_interval passed = perf_share_advance(share, now);

		seq = ++share->seq;
		raw_write_seqcount_begin(&share->switching);

		if (cpuctx->nr_trees)
			switch_cells(cpuctx, passed, seq);
	}

	/* Enter first, so that a software source that both want stays on. */
	while (info != ancestor) {
		if (info->level > ancestor->level) {
			info = info->above;
			continue;
		}

		if (SHARED)
			perf_taps_switch(share, ancestor, now, seq, -1);
		perf_level_start(ancestor, now);
		swapped |= !hlist_empty(&ancestor->swapped);
		ancestor = ancestor->above;
	}

	for (; from != ancestor; from = from->above) {
		if (SHARED)
			perf_taps_switch(share, from, now, seq, 1);
		perf_level_stop(from, now);
		swapped |= !hlist_empty(&from->swapped);
	}

	if (SHARED)
		raw_write_seqcount_end(&share->switching);

	if (unlikely(swapped))
		swap_levels(cpuctx, to, ancestor);
	else if (unlikely(settle_sources(cpuctx, share)))
		switch_pmus_close(&cpuctx->ctx);
}

static noinline void switch_levels(struct perf_cpu_context *cpuctx, struct perf_cgroup_info *from,
				   struct perf_cgroup_info *to)
{
	switch_watched(cpuctx, perf_cgroup_nearest(cpuctx, from), perf_cgroup_nearest(cpuctx, to));
}

/**
 * perf_cgroup_switch_to - make a cgroup the one that this CPU counts for
 * @cpuctx: this CPU's context; interrupts are off
 * @cgrp: the cgroup of the task that is about to run, or has just been moved
 */
void perf_cgroup_switch_to(struct perf_cpu_context *cpuctx, struct perf_cgroup *cgrp)
{
	struct perf_cgroup_info *from, *to;

	lockdep_assert_irqs_disabled();

	/* Another CPU may have ended the tracking since the caller looked. */
	raw_spin_lock(&cpuctx->ctx.lock);
	if (!cpuctx->cgrp)
		goto unlock;

	from = this_cpu_ptr(cpuctx->cgrp->info);
	to = this_cpu_ptr(cgrp->info);
	WRITE_ONCE(cpuctx->cgrp, cgrp);

	/* If nothing that differs is watched, not even the clock is read. */
	if (from->nearest != to->nearest ||
	    from->watch_gen != cpuctx->watch_gen || to->watch_gen != cpuctx->watch_gen)
		switch_levels(cpuctx, from, to);
	else if (SHARED && cpuctx->nr_trees && perf_cells_switching(this_share(), cgrp))
		switch_trees(cpuctx, cgrp);
unlock:
	raw_spin_unlock(&cpuctx->ctx.lock);
}

/**
 * perf_cgroup_refill - hand out the counters that a task has just given up
 * @cpuctx: this CPU's context; interrupts are off
 *
 * The task's pinned events may have displaced groups that both cgroups want.
 * The switch does not look at those.
 */
void perf_cgroup_refill(struct perf_cpu_context *cpuctx)
{
	struct perf_event_context *ctx = &cpuctx->ctx;
	struct perf_share_cpu *share = this_share();
	struct perf_event_pmu_context *epc;

	raw_spin_lock(&ctx->lock);
	list_for_each_entry(epc, &ctx->pmu_ctx_list, pmu_ctx_entry) {
		if (epc->rotate_necessary || (SHARED && epc == share->epc && share->waiting)) {
			read_clock(ctx);
			switch_pmu_resched(epc);
		}
	}
	switch_pmus_close(ctx);
	raw_spin_unlock(&ctx->lock);
}
