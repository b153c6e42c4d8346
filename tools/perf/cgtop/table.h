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
	CGTOP_SIGN,		/* .metric is an enum cgtop_sign */
	CGTOP_FORMULA,		/* .metric is the formula's number */
};

struct cgtop_column {
	char		*title;
	int		title_width;
	enum cgtop_unit	unit;
	int		metric;
	int		nr_metrics;	/* it is the sum of this many, from that one on */
};

struct cgtop_table {
	struct cgtop_tree	*tree;
	struct cgtop_column	*columns;
	int			nr_columns;

	int			sort;		/* a column, or nr_columns for the name */
	bool			why;		/* throttling, pressure and memory are shown */
	bool			brief;		/* 1.23G in place of every digit */
};

/* What a cell shows. */
struct cgtop_cell {
	double	figure;		/* NAN if it is unavailable */
	char	mark;
};

int cgtop_table__init(struct cgtop_table *table, struct cgtop_tree *tree, const char *sort);
int cgtop_table__set_why(struct cgtop_table *table, bool why);
void cgtop_table__exit(struct cgtop_table *table);
struct cgtop_cell cgtop_table__cell(const struct cgtop_table *table, const struct cgtop_node *node,
				    int column, bool own);
int cgtop_table__width(const struct cgtop_table *table, int column);
void cgtop_table__print_title(const struct cgtop_table *table, int column, FILE *out);
void cgtop_table__print_cell(const struct cgtop_table *table, int column, struct cgtop_cell cell,
			     int width, FILE *out);
bool cgtop_table__print_cells(const struct cgtop_table *table, const struct cgtop_node *node,
			      bool own, int first, int end, FILE *out);

#endif /* __PERF_CGTOP_TABLE_H */
