// SPDX-License-Identifier: GPL-2.0
/*
 * Shared counting for cgroups: guests that have the PMU to themselves. See source.c
 * for the model.
 *
 * While such a guest runs, sources are off the PMU like all flexible groups, and
 * an event with exclude_guest is neither enabled nor running. Interrupts are off,
 * so the cgroup cannot change. That lets us take the guest's time off afterwards,
 * and a switch need know nothing of it.
 */

#include "cell.h"
#include "hooks.h"
#include "tap.h"

static bool excludes_guest(struct perf_source_cpu *sc)
{
	return sc->nr && sc->member[0].event->attr.exclude_guest;
}

static void taps_skip(struct perf_cgroup_taps *taps, u64 ns)
{
	struct perf_tap_cpu *tap;

	/* No source has been kept waiting by another. */
	taps->settled += ns;

	hlist_for_each_entry(tap, &taps->all, node) {
		if (!excludes_guest(tap->source))
			continue;

		if (tap->follows & PERF_TAP_ENABLED)
			tap->enabled -= ns;
		if (tap->follows & PERF_TAP_RUNNING)
			tap->running -= ns;
	}
}

/* Cells gain the time since the last switch, so some are owed what that has skipped. */
static void cells_repay(struct perf_share_cpu *share, u64 ns)
{
	struct perf_tree_cpu *tree;

	for (tree = share->cells; tree; tree = tree->next) {
		struct perf_reading *gain = &tree->cell->gain;
		struct perf_source_cpu *sc = tree->source;

		if (sc->state == PERF_SOURCE_CLOCK)
			gain->count += ns;
		if (excludes_guest(sc))
			continue;

		gain->enabled += ns;
		if (sc->state != PERF_SOURCE_OFF)
			gain->running += ns;
	}
}

/**
 * perf_share_skip_guest - leave a guest's time out of the sums that exclude it
 * @ns: how much the context's clock has just advanced while the guest had the PMU
 */
void perf_share_skip_guest(u64 ns)
{
	struct perf_share_cpu *share = this_cpu_ptr(&perf_share_cpu);
	struct perf_cgroup_info *info;

	lockdep_assert_held(&perf_cpu_ctx(share->cpu)->ctx.lock);
	WARN_ON_ONCE(share->paused);

	for_each_running_level(info, share->cpu)
		taps_skip(&info->taps, ns);

	ns = min(ns, perf_share_now(share) - share->since);
	share->since += ns;
	cells_repay(share, ns);
}
