/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CGTOP_FORMULAS_H
#define __PERF_CGTOP_FORMULAS_H

struct cgtop_events;
struct cgtop_tree;

struct cgtop_formulas {
	struct cgtop_events	*events;
	struct cgtop_tree	*tree;
	struct cgtop_formula	*list;		/* as many as the tree has names */
};

int cgtop_formulas__init(struct cgtop_formulas *formulas, struct cgtop_events *events,
			 struct cgtop_tree *tree, const char *names);
int cgtop_formulas__evaluate(struct cgtop_formulas *formulas);
void cgtop_formulas__exit(struct cgtop_formulas *formulas);

#endif /* __PERF_CGTOP_FORMULAS_H */
