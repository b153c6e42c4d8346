// SPDX-License-Identifier: GPL-2.0
/*
 * Shared counting for cgroups: the order in which sources get counters.
 * See source.c for the model.
 *
 * Taking turns by the clock is not fair to a cgroup, which may always meet the
 * same sources. So each tap and cell has a lag: how much longer it has gone
 * without a counter, in its cgroup's own time, than it would have if all had
 * waited alike. A source bids with the greatest lag among its running users, and
 * the highest bids are served first.
 */

#include "bid.h"
#include "cell.h"
#include "load.h"
#include "tap.h"

/* A refusal is dear, so the PMU is taken to be full after this many. */
#define MAX_REFUSALS	4

static void source_bid(struct perf_share_cpu *share, struct perf_source_cpu *sc, s32 lag)
{
	if (!perf_source_is_hardware(sc))
		return;

	if (perf_source_has_bid(share, sc)) {
		sc->bid.lag = max(sc->bid.lag, lag);
		return;
	}

	sc->bid.round = share->round;
	sc->bid.lag = lag;
	sc->bid.next = share->bids;
	share->bids = sc;
}

/* List the hardware sources that the running cgroups want. */
void perf_bids_gather(struct perf_share_cpu *share)
{
	struct perf_cgroup_info *info;
	struct perf_tree_cpu *tree;
	struct perf_tap_cpu *tap;

	lockdep_assert_held(&perf_cpu_ctx(share->cpu)->ctx.lock);

	share->round++;
	share->bids = NULL;

	for_each_running_level(info, share->cpu) {
		hlist_for_each_entry(tap, &info->taps.all, node)
			source_bid(share, tap->source, tap->lag);
	}
	for (tree = share->cells; tree; tree = tree->next)
		source_bid(share, tree->source, tree->cell->lag);
}

bool perf_bid_may_fit(struct perf_share_cpu *share, struct perf_source_cpu *sc)
{
	return sc->state == PERF_SOURCE_OFF && sc->refused != share->room &&
	       share->refusals < MAX_REFUSALS;
}

/* A group that is waiting, may fit, and would count for @lone as well. */
struct perf_source_cpu *perf_bid_find_group(struct perf_share_cpu *share,
					    struct perf_source_cpu *lone)
{
	struct perf_source_cpu *sc;

	if (lone->nr != 1)
		return NULL;

	for_each_bid(sc, share) {
		if (sc->nr > 1 && perf_bid_may_fit(share, sc) &&
		    perf_source_find_twin(sc->key, lone->key) >= 0)
			return sc;
	}

	return NULL;
}

/* Of equal bids, that of the source which has been off for longest. */
static struct perf_source_cpu *highest_bid(struct perf_share_cpu *share, s32 min_lag)
{
	struct perf_source_cpu *sc, *best = NULL;

	for_each_bid(sc, share) {
		if (sc->bid.lag < min_lag || !perf_bid_may_fit(share, sc))
			continue;

		if (!best || sc->bid.lag > best->bid.lag ||
		    (sc->bid.lag == best->bid.lag && sc->unloaded <= best->unloaded))
			best = sc;
	}

	return best;
}

static void source_refuse(struct perf_share_cpu *share, struct perf_source_cpu *sc)
{
	sc->refused = share->room;
	share->refusals++;

	/* No turn would help it, so it must not hold the head of the queue. */
	if (list_empty(&share->loaded) && list_empty(&share->epc->flexible_active)) {
		sc->hopeless = share->seq;
		share->layout++;
	}
}

/* Load those that bid at least @min_lag, as far as they fit. */
void perf_bids_serve(struct perf_share_cpu *share, s32 min_lag)
{
	struct perf_source_cpu *sc;

	while ((sc = highest_bid(share, min_lag))) {
		if (perf_source_ride(share, sc))
			continue;

		sc = perf_bid_find_group(share, sc) ?: sc;
		if (!perf_source_load(share, sc))
			source_refuse(share, sc);
	}

	for_each_bid(sc, share) {
		if (sc->state == PERF_SOURCE_OFF && sc->nr == 1)
			perf_source_ride(share, sc);
	}
}
