// SPDX-License-Identifier: GPL-2.0
/*
 * Shared counting for cgroups: when counters change hands. See source.c
 * for the model, and bid.c for who gets them.
 *
 * Sources rank with the CPU's flexible groups. Those that have waited more than
 * their due go on before such groups, and the rest after them.
 *
 * A switch leaves even a crowded PMU alone, unless counters are held for nobody
 * or the cgroup that enters is owed a whole turn. Otherwise turns are ended by a
 * timer. That is not the core's, whose interval can be too long for a fair share
 * of a short run, and keeps step with the tick.
 */

#include <linux/hash.h>

#include "bid.h"
#include "cell.h"
#include "hooks.h"
#include "load.h"
#include "sched.h"
#include "tap.h"

/* Every source should have had its turn in this much of a cgroup's time. */
#define ROUND_NS	(32 * NSEC_PER_MSEC)
#define MIN_SLICE_NS	(250 * NSEC_PER_USEC)

static u64 share_slice(struct perf_share_cpu *share)
{
	u64 interval = (u64)READ_ONCE(share->epc->pmu->hrtimer_interval_ms) * NSEC_PER_MSEC;
	u64 turn = ROUND_NS - ((u64)ROUND_NS * share->rate >> PERF_SHARE_RATE_SHIFT);

	/* With nothing on the PMU, there is no turn to cut short. */
	if (list_empty(&share->loaded) && list_empty(&share->epc->flexible_active))
		turn = PERF_SHARE_MAX_SLICE;

	return max_t(u64, min3(turn, interval, (u64)PERF_SHARE_MAX_SLICE), MIN_SLICE_NS);
}

/* From a half to a whole slice, so as not to keep step with periodic work. */
static noinline void share_start_timer(struct perf_share_cpu *share)
{
	u64 ns = share_slice(share);

	ns -= ns * hash_64(share->since, 8) >> 9;
	share->timing = true;
	hrtimer_start(&share->timer, ns_to_ktime(ns), HRTIMER_MODE_REL_PINNED_HARD);
}

/* Work out how crowded the PMU is for the running cgroups. */
static void share_update_rate(struct perf_share_cpu *share)
{
	unsigned int others = share->epc->rotate_necessary, demand = 0;
	unsigned int waiting = share->waiting + others;
	struct perf_cgroup_info *info;
	struct perf_tree_cpu *tree;
	struct perf_event *leader;

	share->rate = 0;
	if (!waiting)
		return;

	for_each_running_level(info, share->cpu)
		demand += info->taps.demand;
	for (tree = share->cells; tree; tree = tree->next)
		demand += perf_source_is_hardware(tree->source);
	if (!demand)
		return;

	list_for_each_entry(leader, &share->epc->flexible_active, active_list)
		others += 1 + leader->nr_siblings;

	share->rate = div_u64((u64)waiting << PERF_SHARE_RATE_SHIFT, demand + others) ?: 1;
	if (!share->timing)
		share_start_timer(share);
}

/* The running cgroup needs no other review until the layout changes, as the timer sees to. */
static enum perf_sched_action share_keep_layout(struct perf_share_cpu *share)
{
	struct perf_cgroup_taps *taps = &this_cpu_ptr(perf_cpu_ctx(share->cpu)->cgrp->info)->taps;

	taps->reviewed = share->layout;
	taps->rate = share->rate;

	return PERF_SCHED_KEEP;
}

static void share_hand_out_end(struct perf_share_cpu *share)
{
	perf_bids_serve(share, S32_MIN);
	perf_share_resume(share);
	share_update_rate(share);
	if (share->rate)
		perf_share_discount(share);
	share_keep_layout(share);
}

static struct perf_share_cpu *share_of_epc(struct perf_event_pmu_context *epc)
{
	struct perf_share_cpu *share = this_cpu_ptr(&perf_share_cpu);

	return share->epc == epc && share->online ? share : NULL;
}

/* The flexible groups of @epc are coming off. */
void perf_sources_sched_out(struct perf_event_pmu_context *epc)
{
	struct perf_share_cpu *share = share_of_epc(epc);

	if (!share)
		return;

	perf_share_make_room(share);
	if (list_empty(&share->loaded) && !share->waiting)
		return;

	perf_share_pause(share);
	perf_sources_unload(share);
	share->layout++;
	perf_share_resume(share);
}

/* They are about to go on. If this returns true, call perf_sources_sched_end() then. */
bool perf_sources_sched_begin(struct perf_event_pmu_context *epc)
{
	struct perf_share_cpu *share = share_of_epc(epc);

	if (!share || !share->waiting)
		return false;

	perf_bids_gather(share);
	perf_share_pause(share);
	perf_bids_serve(share, 1);

	return true;
}

void perf_sources_sched_end(void)
{
	share_hand_out_end(this_cpu_ptr(&perf_share_cpu));
}

/* Does a source that nobody wants count for one that somebody does? */
static bool has_wanted_rider(struct perf_share_cpu *share, struct perf_source_cpu *host)
{
	struct perf_source_cpu *sc = host;

	list_for_each_entry_continue(sc, &share->loaded, loaded) {
		if (sc->host == host && sc->wanted)
			return true;
	}

	return false;
}

/* The first source that holds counters for nobody, or with @hosts, for riders alone. */
static struct perf_source_cpu *share_find_idle(struct perf_share_cpu *share, bool hosts)
{
	struct perf_source_cpu *sc;

	list_for_each_entry(sc, &share->loaded, loaded) {
		if (!sc->wanted && !sc->host && (hosts || !has_wanted_rider(share, sc)))
			return sc;
	}

	return NULL;
}

static bool share_evict_idle(struct perf_share_cpu *share)
{
	struct perf_source_cpu *sc;
	bool evicted = false;

	while ((sc = share_find_idle(share, false))) {
		perf_source_unload(share, sc);
		evicted = true;
	}

	return evicted;
}

/* Give the sources that wait the counters of those that are idle. The PMU is disabled. */
void perf_sched_fill(struct perf_share_cpu *share)
{
	struct perf_source_cpu *sc;

	perf_bids_gather(share);
	perf_share_pause(share);
again:
	list_for_each_entry(sc, &share->loaded, loaded) {
		if (!sc->host && !perf_source_has_bid(share, sc)) {
			perf_source_unload(share, sc);
			goto again;
		}
	}
	share_hand_out_end(share);
}

/**
 * perf_sources_evict - make room for a group that did not fit
 * @pmu: its PMU, which is disabled
 *
 * Return: whether any counter was freed.
 */
bool perf_sources_evict(struct pmu *pmu)
{
	struct perf_share_cpu *share = this_cpu_ptr(&perf_share_cpu);

	if (!share->epc || share->epc->pmu != pmu || share->paused || !share_find_idle(share, true))
		return false;

	if (share_evict_idle(share))
		return true;

	/* Riders need fewer counters than their host. A switch reschedules instead. */
	if (share->epc->switching)
		return false;

	perf_cpu_ctx_update_time(this_cpu_ptr(&perf_cpu_context));
	perf_sched_fill(share);

	return true;
}

/* Do sources keep the exclusive group of @leader off, as flexible groups would? */
bool perf_sources_exclude(struct perf_event *leader)
{
	struct perf_share_cpu *share = this_cpu_ptr(&perf_share_cpu);

	while (perf_sources_evict(leader->pmu_ctx->pmu))
		;

	return leader->pmu_ctx == share->epc && !leader->attr.pinned &&
	       !list_empty(&share->loaded);
}

static enum perf_sched_action compare_bids(struct perf_share_cpu *share, bool idle)
{
	s32 most_off = S32_MIN, most_on = S32_MIN;
	struct perf_source_cpu *sc;
	bool may_fit = idle;

	perf_bids_gather(share);
	for_each_bid(sc, share) {
		if (sc->state == PERF_SOURCE_OFF) {
			most_off = max(most_off, sc->bid.lag);
			may_fit |= perf_bid_may_fit(share, sc) ||
				   (sc->nr == 1 && perf_source_find_host(share, sc));
			continue;
		}

		most_on = max(most_on, sc->bid.lag);

		/* It has a counter to itself, and need not. */
		if (sc->nr == 1 && !sc->host &&
		    (perf_source_find_host(share, sc) || perf_bid_find_group(share, sc)))
			return PERF_SCHED_REDO;
	}

	if (!list_empty(&share->epc->flexible_active))
		most_on = max(most_on, 0);
	if (most_on != S32_MIN && (s64)most_off - most_on > (s64)share_slice(share))
		return PERF_SCHED_REDO;

	return may_fit ? PERF_SCHED_FILL : share_keep_layout(share);
}

/* What the PMU needs after a switch from or to a cgroup that lacks counters. */
enum perf_sched_action perf_sched_review(struct perf_share_cpu *share)
{
	bool others = share->epc->rotate_necessary, idle;

	share_update_rate(share);
	if (!share->waiting && !others)
		return share_keep_layout(share);

	idle = share_find_idle(share, true);
	if (idle && others)
		return PERF_SCHED_REDO;

	return share->waiting ? compare_bids(share, idle) : share_keep_layout(share);
}

static void share_end_turn(void *data)
{
	struct perf_share_cpu *share = data;

	share->timing = false;
	if (!share->epc || !share->online)
		return;

	if (share->waiting || (share->rate && share->epc->rotate_necessary)) {
		perf_pmu_ctx_rotate(share->epc);
	} else {
		/* The cgroups that lack counters will look again when they enter. */
		perf_share_make_room(share);
		share->layout++;
	}
}

enum hrtimer_restart perf_sched_timer(struct hrtimer *timer)
{
	perf_cpu_ctx_run(share_end_turn, container_of(timer, struct perf_share_cpu, timer));

	return HRTIMER_NORESTART;
}
