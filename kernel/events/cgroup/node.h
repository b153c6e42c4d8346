/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_CGROUP_NODE_H
#define _KERNEL_EVENTS_CGROUP_NODE_H

#include "cell.h"

#define PERF_TREE_MAX_NODES	65536

/**
 * struct perf_tree - the share.private of an event with PERF_FLAG_CGROUP_TREE
 * @counts:	what a switch uses
 * @event:	the event, whose cgroup is the root
 * @memcg:	its opener's, which pays for the nodes
 * @root_id:	the root's id
 *
 * @entry:	on the list of all trees
 * @nodes:	those that are not on @report
 * @nr_nodes:	on either, with those of cgroups that have gone
 * @folded:	how many cgroups never got one
 *
 * @report:	the nodes that the report in progress has yet to give, by id
 * @reporting:	that report has yet to give the total
 * @sum:	of all nodes that there have been
 * @estimate:	likewise
 *
 * @read_mutex:	held for the whole of a read(), outside ctx->mutex
 * @buffer:	records for read(), of this event or of its whole group
 * @next:	the offset of the first that has not been copied out
 * @end:	the offset after the last
 *
 * The second set is under perf_trees_mutex, the third under ctx->mutex, and the
 * last under @read_mutex.
 */
struct perf_tree {
	struct perf_tree_counts	counts;
	struct perf_event	*event;
	struct mem_cgroup	*memcg;
	u64			root_id;

	struct list_head	entry;
	struct list_head	nodes;
	unsigned int		nr_nodes;
	u64			folded;

	struct list_head	report;
	bool			reporting;
	struct perf_reading	sum;
	u64			estimate;

	struct mutex		read_mutex;	/* for what follows */
	void			*buffer;
	size_t			next;
	size_t			end;
};

static inline struct perf_tree *perf_node_tree(const struct perf_node *node)
{
	return container_of(node->tree, struct perf_tree, counts);
}

extern struct mutex perf_trees_mutex;

/* With no lock held. */
int perf_nodes_create(struct perf_tree *tree);
void perf_nodes_destroy(struct perf_tree *tree);

/* Under perf_trees_mutex. */
struct perf_node *perf_node_find(struct perf_cgroup *cgrp, struct perf_tree *tree);
void perf_node_free(struct perf_node *node);

#endif /* _KERNEL_EVENTS_CGROUP_NODE_H */
