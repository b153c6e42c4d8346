// SPDX-License-Identifier: GPL-2.0
/*
 * Shared counting for cgroups: changing what a running cgroup counts.
 * See source.c for the model.
 *
 * A switch assumes that a cgroup leaves with the taps, cells and counters that
 * it entered with. So anything that changes those does it in a pause: the running
 * cgroups leave, and enter again afterwards. Both happen at one time of the
 * context's clock and with one sample of each source, so nothing falls between.
 */

#include <linux/sched/clock.h>

#include "cell.h"
#include "tap.h"

DEFINE_PER_CPU(struct perf_share_cpu, perf_share_cpu) = {
	.switching = SEQCNT_ZERO(perf_share_cpu.switching),
};

void perf_share_pause(struct perf_share_cpu *share)
{
	struct perf_interval passed = perf_share_advance(share, perf_share_now(share));
	struct perf_cgroup_info *info;
	struct perf_source_cpu *sc;

	lockdep_assert_held(&perf_cpu_ctx(share->cpu)->ctx.lock);
	WARN_ON_ONCE(share->paused);
	WARN_ON_ONCE(share->online && share->cpu != smp_processor_id());

	share->paused = true;
	share->seq++;

	/* The idle ones too: a PMU that has been added to cannot always be read. */
	list_for_each_entry(sc, &share->loaded, loaded)
		perf_source_sample(sc, share->seq);

	for_each_running_level(info, share->cpu)
		perf_taps_switch(share, info, share->since, share->seq, 1);
	perf_cells_leave(share, &share->cells, passed, share->seq);
}

void perf_share_resume(struct perf_share_cpu *share)
{
	struct perf_cpu_context *cpuctx = perf_cpu_ctx(share->cpu);
	struct perf_cgroup_info *info;

	lockdep_assert_held(&cpuctx->ctx.lock);
	WARN_ON_ONCE(!share->paused);

	for_each_running_level(info, share->cpu)
		perf_taps_switch(share, info, share->since, share->seq, -1);
	if (cpuctx->nr_trees)
		perf_cells_enter(share, &share->cells, cpuctx->cgrp, share->seq);

	share->paused = false;
}

/**
 * perf_share_discount - leave the time spent on loading out of the hardware's times
 * @share: this CPU, just resumed
 *
 * The PMU is stopped meanwhile. That time falls at the start of a turn, so the
 * shortest turns would seem to count the slowest, and scaling multiplies the error.
 */
void perf_share_discount(struct perf_share_cpu *share)
{
	s64 spent = perf_ctx_time_at(&perf_cpu_ctx(share->cpu)->ctx, local_clock()) - share->since;
	struct perf_cgroup_info *info;
	struct perf_tree_cpu *tree;
	struct perf_tap_cpu *tap;

	if (spent <= 0)
		return;

	share->since += spent;
	for_each_running_level(info, share->cpu) {
		info->taps.settled += spent;
		hlist_for_each_entry(tap, &info->taps.all, node) {
			if (perf_source_is_hardware(tap->source))
				tap->enabled -= spent;
			if (tap->source->state == PERF_SOURCE_ON)
				tap->running -= spent;
		}
	}

	for (tree = share->cells; tree; tree = tree->next) {
		struct perf_reading *gain = &tree->cell->gain;

		if (perf_source_is_hardware(tree->source))
			continue;

		gain->enabled += spent;
		gain->running += spent;
		if (tree->source->state == PERF_SOURCE_CLOCK)
			gain->count += spent;
	}
}
