/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CGTOP_RESCTRL_H
#define __PERF_CGTOP_RESCTRL_H

#include "ids.h"
#include "mongroups.h"

struct cgtop_tree;

struct cgtop_resctrl {
	struct cgtop_mongroups	groups;
	struct cgtop_ids	ids;
	struct cgtop_tree	*tree;
	int			root_fd;
	int			first_metric;	/* ours are the last of the tree's */
	int			nr_domains;
	u64			drained_bytes;
};

struct cgtop_resctrl *cgtop_resctrl__new(struct cgtop_tree *tree, int reserve);
void cgtop_resctrl__delete(struct cgtop_resctrl *resctrl);
int cgtop_resctrl__scan(struct cgtop_resctrl *resctrl);
int cgtop_resctrl__read(struct cgtop_resctrl *resctrl);
void cgtop_resctrl__sum(struct cgtop_resctrl *resctrl);
int cgtop_resctrl__rebalance(struct cgtop_resctrl *resctrl);

#endif /* __PERF_CGTOP_RESCTRL_H */
