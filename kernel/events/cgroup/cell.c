// SPDX-License-Identifier: GPL-2.0
/*
 * Shared counting for cgroups: the cells. See source.c for the model.
 *
 * A tree credits only the cgroup that ran, and leaves the adding up to its
 * reader. So a switch costs the same at any depth. It queues that cgroup's node
 * once for each report, which lets the reader skip the others.
 */

#include "cell.h"

void __perf_node_queue(struct perf_node *node)
{
	if (cmpxchg(&node->queued.next, &node->queued, NULL) == &node->queued)
		llist_add(&node->queued, &node->tree->queue);
}

/* Stop the trees that are listed from @link on. */
void perf_cells_leave(struct perf_share_cpu *share, struct perf_tree_cpu **link,
		      struct perf_interval passed, u64 seq)
{
	struct perf_tree_cpu *tc = *link;

	*link = NULL;
	for (; tc; tc = tc->next) {
		struct perf_source_cpu *sc = tc->source;
		struct perf_cell *cell = tc->cell;

		tc->cell = NULL;
		cell->gain.enabled += passed.time;

		if (unlikely(sc->state == PERF_SOURCE_OFF)) {
			cell->lag = perf_lag_add(cell->lag, passed.time, passed.shortfall);
			share->waiting--;
		} else {
			perf_source_use(sc, seq, 1);
			cell->gain.running += passed.time;
			cell->gain.count += sc->state == PERF_SOURCE_CLOCK ? passed.time :
					    *tc->value - tc->base;
			if (unlikely(passed.shortfall))
				cell->lag = perf_lag_add(cell->lag, 0, passed.shortfall);
		}
		perf_node_queue(tc->node);
	}
}

static void enter_node(struct perf_share_cpu *share, struct perf_tree_cpu *tc,
		       struct perf_node *node, u64 seq)
{
	struct perf_source_cpu *sc = tc->source;

	tc->node = node;
	tc->cell = this_cpu_ptr(node->cells);

	if (unlikely(sc->state == PERF_SOURCE_OFF)) {
		if (sc->hopeless == seq)
			tc->cell->lag = -PERF_SHARE_MAX_LAG;
		share->waiting++;
	} else {
		perf_source_use(sc, seq, -1);
		tc->base = *tc->value;
	}
}

/*
 * Start each other tree that holds @cgrp, on its node or that of an ancestor in its
 * stead. @link is the end of the list.
 */
void perf_cells_enter(struct perf_share_cpu *share, struct perf_tree_cpu **link,
		      struct perf_cgroup *cgrp, u64 seq)
{
	struct perf_node *node;

	if (unlikely(!share->online))
		return;

	do {
		for (node = READ_ONCE(cgrp->nodes); node; node = READ_ONCE(node->next)) {
			struct perf_tree_cpu *tc = this_cpu_ptr(node->tree->cpu);

			if (!tc->source || tc->cell || tc->source->state == PERF_SOURCE_ABSENT)
				continue;

			enter_node(share, tc, node, seq);
			*link = tc;
			link = &tc->next;
		}
	} while (perf_cgroup_is_folded(cgrp) && (cgrp = perf_cgroup_parent(cgrp)));

	*link = NULL;
}
