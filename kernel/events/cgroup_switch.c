// SPDX-License-Identifier: GPL-2.0
/*
 * The switch of a CPU from one cgroup to another.
 *
 * A cgroup runs whenever one below it does, so a switch concerns only the
 * levels between each of the two cgroups and their common ancestor. A level
 * is watched on a CPU if it has either of two things there:
 *
 *  - Taps, which are credited from their sources (see cgroup_source.c). That
 *    reads each source once and leaves the PMU as it is, unless a source that
 *    has become wanted is not on it.
 *  - Swapped events, which go on and off the PMU with their cgroup. Their time
 *    is the cgroup's clock, which runs only while it has such events.
 *
 * As long as everything fits, groups are added to and taken off a PMU one by
 * one and the others stay where they are. Order matters only once something
 * does not fit, and then that PMU is rescheduled as a whole.
 *
 * All of this happens under the lock of the CPU's context.
 */

#include <linux/sched/clock.h>

#include "cgroup_switch.h"
#include "cgroup_tap.h"

/* perf_event_pmu_context::switching */
#define SWITCH_DISABLED	0x1
#define SWITCH_ADDED	0x2
#define SWITCH_RESCHED	0x4

/* The context's time then stands still for the rest of the switch. */
static __always_inline void read_clock(struct perf_event_context *ctx)
{
	ctx->timestamp = local_clock();
	ctx->time = ctx->timestamp + ctx->timeoffset;
}

/* An NMI may read the clock: see perf_cgroup_event_time(). */
static void clock_start(struct perf_cgroup_info *info, u64 now)
{
	WRITE_ONCE(info->timeoffset, info->time - now);
	barrier();
	WRITE_ONCE(info->active, 1);
}

static void clock_stop(struct perf_cgroup_info *info, u64 now)
{
	info->time = now + info->timeoffset;
	barrier();
	WRITE_ONCE(info->active, 0);
}

void perf_cgroup_add_swapped(struct perf_event *event)
{
	struct perf_cgroup_info *info = per_cpu_ptr(event->cgrp->info, event->cpu);

	hlist_add_head(&event->swapped_entry, &info->swapped);
	if (!info->active && perf_cgroup_running(event->cgrp, event->cpu))
		clock_start(info, event->ctx->time);
}

void perf_cgroup_del_swapped(struct perf_event *event)
{
	struct perf_cgroup_info *info = per_cpu_ptr(event->cgrp->info, event->cpu);

	hlist_del_init(&event->swapped_entry);
	if (info->active && hlist_empty(&info->swapped))
		clock_stop(info, event->ctx->time);
}

/*
 * Disable a PMU until the end of the switch. Returns false if it is going to be
 * rescheduled, so that changing single groups would be wasted.
 */
static bool pmu_open(struct perf_event_pmu_context *epc)
{
	if (!epc->switching) {
		epc->switching = SWITCH_DISABLED;
		perf_pmu_disable(epc->pmu);
		if (epc->rotate_necessary)
			epc->switching |= SWITCH_RESCHED;
	}

	return !(epc->switching & SWITCH_RESCHED);
}

static void pmus_close(struct perf_event_context *ctx)
{
	struct perf_event_pmu_context *epc;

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
		}
		epc->switching = 0;
		perf_pmu_enable(epc->pmu);
	}
}

static void group_enter(struct perf_event *leader)
{
	struct perf_event_pmu_context *epc = leader->pmu_ctx;

	if (!pmu_open(epc))
		return;

	/* Whether an exclusive group goes on depends on the order. */
	if (!leader->attr.exclusive && perf_group_add(leader, 1))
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
		if (leader->cgrp && !this_cpu_ptr(leader->cgrp->info)->active && pmu_open(epc))
			group_sched_out(leader, epc->ctx);
	}
}

static void swap_out(struct perf_event_context *ctx)
{
	struct perf_event_pmu_context *epc;

	list_for_each_entry(epc, &ctx->pmu_ctx_list, pmu_ctx_entry) {
		if (!epc->nr_cgroups)
			continue;

		swap_out_list(epc, &epc->pinned_active);
		swap_out_list(epc, &epc->flexible_active);
	}
}

static void swap_in(struct perf_cgroup_info *info, struct perf_cgroup_info *ancestor)
{
	struct perf_event *event;

	for (; info != ancestor; info = info->parent) {
		hlist_for_each_entry(event, &info->swapped, swapped_entry) {
			/* Hotplug removes an event for good, but it can still be enabled. */
			if (event == event->group_leader &&
			    (event->attach_state & PERF_ATTACH_CONTEXT))
				group_enter(event);
		}
	}
}

static void settle_sources(struct perf_source_cpu *sc)
{
	for (; sc; sc = sc->unsettled) {
		struct perf_event *leader = perf_source_leader(sc);

		if (sc->was_wanted == !!sc->wanted)
			continue;

		if (sc->wanted && perf_source_queue(sc))
			group_enter(leader);
		else if (leader->pmu_ctx->rotate_necessary)
			pmu_open(leader->pmu_ctx);
	}
}

/* The part of a switch that writes to PMUs. */
static noinline void reprogram(struct perf_cpu_context *cpuctx, bool swapped,
			       struct perf_cgroup_info *to, struct perf_cgroup_info *ancestor)
{
	bool sources = IS_ENABLED(CONFIG_CGROUP_PERF_SHARED) && cpuctx->unsettled;

	if (swapped) {
		swap_out(&cpuctx->ctx);
		swap_in(to, ancestor);
	}
	if (sources)
		settle_sources(cpuctx->unsettled);

	pmus_close(&cpuctx->ctx);

	if (sources) {
		cpuctx->unsettled = NULL;
		perf_sources_park(cpuctx);
	}
}

static __always_inline void sample_leader(struct perf_cpu_context *cpuctx,
					  struct perf_source_cpu *sc)
{
	struct perf_event *leader = perf_source_leader(sc);

	/* If it is on a PMU that has room for all, it can stay, wanted or not. */
	if (unlikely(leader->state != PERF_EVENT_STATE_ACTIVE ||
		     leader->pmu_ctx->rotate_necessary)) {
		sc->was_wanted = sc->wanted;
		sc->unsettled = cpuctx->unsettled;
		cpuctx->unsettled = sc;
	}

	perf_source_sample_times(sc, cpuctx->ctx.time);
	perf_source_sample_count(sc, 0);
}

/*
 * A group is marked as sampled with a number that is not the switch's own. Each
 * of its taps then comes here, and the taps of lone events need not ask.
 */
static __always_inline void credit_group(struct perf_cpu_context *cpuctx,
					 struct perf_tap_cpu *tc, u64 seq, const int sign)
{
	struct perf_source_cpu *sc = tc->source;

	if (sc->seq != seq + 1) {
		sc->seq = seq + 1;
		sample_leader(cpuctx, sc);
		for (unsigned int i = 1; i < sc->nr; i++)
			perf_source_sample_count(sc, i);
	}
	perf_tap_credit_siblings(tc, sign);
}

/* Leave a level (@sign is 1) or enter it (-1). Returns whether it swaps events. */
static __always_inline bool
switch_level(struct perf_cpu_context *cpuctx, struct perf_cgroup_info *info, u64 seq,
	     const int sign)
{
	struct perf_tap_cpu *tc;

	hlist_for_each_entry(tc, &info->taps, node) {
		struct perf_source_cpu *sc = tc->source;

		if (sc->seq != seq) {
			if (sc->nr == 1) {
				sc->seq = seq;
				sample_leader(cpuctx, sc);
			} else {
				credit_group(cpuctx, tc, seq, sign);
			}
		}
		perf_tap_credit_leader(tc, sc, sign);
	}

	if (likely(hlist_empty(&info->swapped)))
		return false;

	if (sign > 0)
		clock_stop(info, cpuctx->ctx.time);
	else
		clock_start(info, cpuctx->ctx.time);

	return true;
}

static void switch_watched(struct perf_cpu_context *cpuctx,
			   struct perf_cgroup_info *from, struct perf_cgroup_info *to)
{
	struct perf_cgroup_info *entered = to;
	u64 seq = cpuctx->switches + 1;
	bool swapped = false;

	read_clock(&cpuctx->ctx);

	WRITE_ONCE(cpuctx->switches, seq);
	smp_wmb(); /* see perf_tap_peek_begin() */

	/* Two different cgroups on one level are both below the ancestor. */
	do {
		int deeper = from->level - to->level;

		if (deeper >= 0) {
			swapped |= switch_level(cpuctx, from, seq, 1);
			from = from->parent;
		}
		if (deeper <= 0) {
			swapped |= switch_level(cpuctx, to, seq, -1);
			to = to->parent;
		}
	} while (from != to);

	smp_wmb(); /* see perf_tap_peek_valid() */
	WRITE_ONCE(cpuctx->switches, seq + 1);

	if (unlikely(swapped || cpuctx->unsettled))
		reprogram(cpuctx, swapped, entered, to);
}

static bool is_watched(struct perf_cgroup_info *info)
{
	return !hlist_empty(&info->taps) || !hlist_empty(&info->swapped);
}

/**
 * perf_cgroup_switch_to - make a cgroup the one that this CPU counts for
 * @cpuctx: this CPU's context; interrupts are off
 * @cgrp: the cgroup of the task that is about to run, or has just been moved
 */
void perf_cgroup_switch_to(struct perf_cpu_context *cpuctx, struct perf_cgroup *cgrp)
{
	struct perf_cgroup_info *from, *to;

	/* Another CPU may have ended the tracking since the caller looked. */
	raw_spin_lock(&cpuctx->ctx.lock);
	if (!cpuctx->cgrp)
		goto unlock;

	from = this_cpu_ptr(cpuctx->cgrp->info);
	to = this_cpu_ptr(cgrp->info);
	WRITE_ONCE(cpuctx->cgrp, cgrp);

	/* If no level that differs is watched, not even the clock is read. */
	while (from != to) {
		if (is_watched(from->level >= to->level ? from : to)) {
			switch_watched(cpuctx, from, to);
			break;
		}
		if (from->level >= to->level)
			from = from->parent;
		else
			to = to->parent;
	}
unlock:
	raw_spin_unlock(&cpuctx->ctx.lock);
}

/**
 * perf_cgroup_refill - hand out the counters that a task has just given up
 * @cpuctx: this CPU's context; interrupts are off
 *
 * The task's pinned or exclusive events may have displaced groups that both
 * cgroups want. The switch does not look at those.
 */
void perf_cgroup_refill(struct perf_cpu_context *cpuctx)
{
	struct perf_event_context *ctx = &cpuctx->ctx;
	struct perf_event_pmu_context *epc;

	raw_spin_lock(&ctx->lock);
	list_for_each_entry(epc, &ctx->pmu_ctx_list, pmu_ctx_entry) {
		if (epc->rotate_necessary) {
			read_clock(ctx);
			pmu_open(epc);
		}
	}
	pmus_close(ctx);
	raw_spin_unlock(&ctx->lock);
}
