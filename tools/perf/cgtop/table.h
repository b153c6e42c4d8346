/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CGTOP_TABLE_H
#define __PERF_CGTOP_TABLE_H

#include <stdbool.h>
#include <stdio.h>

struct cgtop_node;
struct cgtop_tree;

#define CGTOP_LEGEND	"* scaled   + partial   - unavailable"
#define CGTOP_REMOVED	" (removed)"
#define CGTOP_INDENT	2

enum cgtop_unit {
	CGTOP_PERCENT,
	CGTOP_MSEC,
	CGTOP_COUNT,
	CGTOP_IPC,
	CGTOP_BYTES,
	CGTOP_BYTES_PER_SEC,
};

struct cgtop_column {
	char		*title;
	int		title_width;
	enum cgtop_unit	unit;
	int		metric;
	int		nr_metrics;	/* it is the sum of this many, from that one on */
};

struct cgtop_row {
	struct cgtop_node	*node;
	double			key;
};

struct cgtop_table {
	struct cgtop_tree	*tree;
	struct cgtop_column	*columns;
	int			nr_columns;
	struct cgtop_row	*rows;
	int			nr_rows;

	int			sort;		/* a column, or nr_columns for the name */
	bool			reverse;
	int			depth;
	bool			brief;		/* 1.23G in place of every digit */
};

int cgtop_table__init(struct cgtop_table *table, struct cgtop_tree *tree, const char *sort);
void cgtop_table__exit(struct cgtop_table *table);
int cgtop_table__sort(struct cgtop_table *table);
int cgtop_table__width(const struct cgtop_table *table, int column);
void cgtop_table__print_title(const struct cgtop_table *table, int column, FILE *out);
bool cgtop_table__print_cells(const struct cgtop_table *table, const struct cgtop_node *node,
			      int first, int end, FILE *out);
int cgtop_table__print(struct cgtop_table *table, FILE *out);

#endif /* __PERF_CGTOP_TABLE_H */
