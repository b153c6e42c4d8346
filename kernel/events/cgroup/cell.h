/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_CGROUP_CELL_H
#define _KERNEL_EVENTS_CGROUP_CELL_H

#include <linux/llist.h>

#include "cpu.h"
#include "estimate.h"

/**
 * struct perf_cell - what a cgroup's own tasks have gained on one CPU
 * @gain:	since the reader last took it
 * @lag:	see perf_lag_add()
 * @carry:	see perf_estimate_add()
 */
struct perf_cell {
	struct perf_reading	gain;
	s32			lag;
	u32			carry;
};

/**
 * struct perf_tree_cpu - a tree on one CPU, under the context's lock
 * @source:	the source, while the tree is enabled
 * @value:	the sampled count of the tree's member of it
 * @next:	on perf_share_cpu::cells while it has @cell
 * @node:	of the running cgroup, or of its nearest ancestor that has one
 * @cell:	that node's on this CPU; NULL if the tree is not counting
 * @base:	the member's count when the cell was entered
 */
struct perf_tree_cpu {
	struct perf_source_cpu	*source;
	const u64		*value;
	struct perf_tree_cpu	*next;
	struct perf_node	*node;
	struct perf_cell	*cell;
	u64			base;
};

/**
 * struct perf_tree_counts - the part of a tree that a switch uses
 * @cpu:	its state on each CPU
 * @queue:	the nodes that have something to report
 */
struct perf_tree_counts {
	struct perf_tree_cpu __percpu	*cpu;
	struct llist_head		queue ____cacheline_aligned_in_smp;
};

/**
 * struct perf_node - a cgroup in a tree
 * @next:	on perf_cgroup::nodes, which a switch walks under its context's lock
 * @tree:	the tree
 * @cells:	one for each CPU
 * @queued:	on the tree's queue, unless it points to itself
 * @entry:	on one of the tree's lists
 * @cgrp:	the cgroup, or NULL once that has been removed
 * @kn:		its directory, for its id and name; referenced
 * @sum:	all that has been taken from @cells
 * @estimate:	the same, scaled
 * @folded:	descendants that count here for want of a node
 * @name_hash:	of the name that was last reported
 * @listed:	it is part of a report that has not been written yet
 * @final:	the cgroup has gone, and @sum is complete
 */
struct perf_node {
	struct perf_node		*next;
	struct perf_tree_counts		*tree;
	struct perf_cell __percpu	*cells;
	struct llist_node		queued;
	struct list_head		entry;
	struct perf_cgroup		*cgrp;
	struct kernfs_node		*kn;
	struct perf_reading		sum;
	struct perf_estimate		estimate;
	u32				folded;
	u32				name_hash:30;
	u32				listed:1;
	u32				final:1;
};

/* NULL for the root. */
static inline struct perf_cgroup *perf_cgroup_parent(struct perf_cgroup *cgrp)
{
	return container_of(cgrp->css.parent, struct perf_cgroup, css);
}

void __perf_node_queue(struct perf_node *node);

/* Have the next report include @node. */
static inline void perf_node_queue(struct perf_node *node)
{
	if (unlikely(READ_ONCE(node->queued.next) == &node->queued))
		__perf_node_queue(node);
}

/*
 * Might a tree hold @cgrp, yet have no node for it? A cgroup is dying for a grace
 * period before it loses its nodes, and its last tasks may outlast those.
 */
static inline bool perf_cgroup_is_folded(struct perf_cgroup *cgrp)
{
	return READ_ONCE(cgrp->folded) || (READ_ONCE(cgrp->css.flags) & CSS_DYING);
}

/* Does a switch to @cgrp concern a tree? */
static inline bool perf_cells_switching(struct perf_share_cpu *share, struct perf_cgroup *cgrp)
{
	return READ_ONCE(cgrp->nodes) || share->cells || perf_cgroup_is_folded(cgrp);
}

/* Under the context's lock. */
void perf_cells_leave(struct perf_share_cpu *share, struct perf_tree_cpu **link,
		      struct perf_interval passed, u64 seq);
void perf_cells_enter(struct perf_share_cpu *share, struct perf_tree_cpu **link,
		      struct perf_cgroup *cgrp, u64 seq);

/* Usually both cgroups are in the same trees, and each of those just moves on. */
static __always_inline void perf_cells_switch(struct perf_share_cpu *share,
					      struct perf_cgroup *cgrp,
					      struct perf_interval passed, u64 seq)
{
	struct perf_node *node = READ_ONCE(cgrp->nodes);
	struct perf_tree_cpu *tc, **link = &share->cells;

	for (; (tc = *link) && node; link = &tc->next, node = READ_ONCE(node->next)) {
		struct perf_source_cpu *sc = tc->source;
		struct perf_cell *cell;
		u64 value;

		if (tc->node->tree != node->tree || sc->state != PERF_SOURCE_ON || passed.shortfall)
			break;

		perf_source_sample(sc, seq);
		value = *tc->value;
		cell = tc->cell;
		cell->gain.count += value - tc->base;
		cell->gain.enabled += passed.time;
		cell->gain.running += passed.time;
		tc->base = value;
		tc->cell = this_cpu_ptr(node->cells);
		perf_node_queue(tc->node);
		tc->node = node;
	}

	if (tc)
		perf_cells_leave(share, link, passed, seq);
	if (node || perf_cgroup_is_folded(cgrp))
		perf_cells_enter(share, link, cgrp, seq);
}

#endif /* _KERNEL_EVENTS_CGROUP_CELL_H */
