/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CGTOP_VALUES_H
#define __PERF_CGTOP_VALUES_H

#include "tree.h"

void cgtop_value__add(struct cgtop_value *sum, const struct cgtop_value *value);
void cgtop_share__add(struct cgtop_share *share, u64 estimate, u64 ena, u64 run);
void cgtop_share__add_kernel(struct cgtop_share *share, u64 estimate, u64 ena, u64 run);
void cgtop_share__give_up(struct cgtop_share *share, u64 time);
void cgtop_share__settle(struct cgtop_share *share, struct cgtop_value *sum);

void cgtop_values__start(struct cgtop_tree *tree);
void cgtop_values__publish(struct cgtop_tree *tree, u64 time);
double cgtop_values__ipc(const struct cgtop_tree *tree, const struct cgtop_node *node, bool own);
u64 cgtop_values__busy_time(const struct cgtop_tree *tree, const struct cgtop_node *node, bool own);

/* The last interval's value, for the cgroup's own tasks or for its whole subtree. */
static inline const struct cgtop_value *cgtop_node__value(const struct cgtop_node *node,
							  int metric, bool own)
{
	return own ? &node->stats[metric].own : &node->stats[metric].last;
}

#endif /* __PERF_CGTOP_VALUES_H */
