/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CGTOP_IDS_H
#define __PERF_CGTOP_IDS_H

#include <stdbool.h>
#include <linux/types.h>

struct cgtop_mongroups;
struct cgtop_tree;

struct cgtop_ids {
	int	total;
	int	reserve;
	u64	next_swap;
};

bool cgtop_ids__weigh(struct cgtop_ids *ids, struct cgtop_mongroups *set, struct cgtop_tree *tree);
int cgtop_ids__share_out(struct cgtop_ids *ids, struct cgtop_mongroups *set,
			 struct cgtop_tree *tree);

#endif /* __PERF_CGTOP_IDS_H */
