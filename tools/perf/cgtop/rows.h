/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CGTOP_ROWS_H
#define __PERF_CGTOP_ROWS_H

#include "table.h"
#include "tree.h"

struct cgtop_row {
	struct cgtop_node	*node;
	double			key;
};

struct cgtop_rows {
	struct cgtop_table	*table;
	bool			reverse;
	bool			flat;
	unsigned int		top;		/* 0 for all */
	int			depth;
	char			*filter;
	char			*subtree;	/* a path, or NULL for the whole tree */

	/* Valid until the next interval is published. */
	struct cgtop_node	*first;		/* the root of what is shown */
	struct cgtop_row	*list;
	int			nr;
};

int cgtop_rows__sort(struct cgtop_rows *rows);
bool cgtop_rows__matches(const struct cgtop_rows *rows, const struct cgtop_node *node);
int cgtop_rows__print(struct cgtop_rows *rows, FILE *out);
void cgtop_rows__exit(struct cgtop_rows *rows);

/* Does the row leave out the descendants? Those past the depth limit have no rows of their own. */
static inline bool cgtop_rows__own(const struct cgtop_rows *rows, const struct cgtop_node *node)
{
	return rows->flat && node->depth < rows->depth;
}

/* Does each row have its parent above it? */
static inline bool cgtop_rows__nested(const struct cgtop_rows *rows)
{
	return !rows->flat && !rows->filter;
}

#endif /* __PERF_CGTOP_ROWS_H */
