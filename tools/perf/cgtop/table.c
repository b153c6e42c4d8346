// SPDX-License-Identifier: GPL-2.0
/* Lays the last interval out as a table: a column for each figure, a row for each cgroup. */
#include <float.h>
#include <stdarg.h>
#include <stdlib.h>
#include <strings.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include "util/units.h"
#include "messages.h"
#include "table.h"
#include "text.h"
#include "tree.h"

#define UNAVAILABLE	-1.0

static int __printf(5, 6) add_column(struct cgtop_table *table, enum cgtop_unit unit, int metric,
				     int nr_metrics, const char *fmt, ...)
{
	struct cgtop_column *columns;
	va_list args;
	char *title;
	int len;

	columns = reallocarray(table->columns, table->nr_columns + 1, sizeof(*columns));
	if (!columns)
		return cgtop_fail_nomem();
	table->columns = columns;

	va_start(args, fmt);
	len = vasprintf(&title, fmt, args);
	va_end(args);
	if (len < 0)
		return cgtop_fail_nomem();
	columns[table->nr_columns++] = (struct cgtop_column){
		title, cgtop_text__width(title), unit, metric, nr_metrics
	};
	return 0;
}

/* Adds a column for each cache domain of @kind, or one for their sum. */
static int add_cache_columns(struct cgtop_table *table, enum cgtop_kind kind, bool sum)
{
	static const char * const titles[] = {
		[CGTOP_OCCUPANCY]	= "LLC",
		[CGTOP_TOTAL_TRAFFIC]	= "MEM",
		[CGTOP_LOCAL_TRAFFIC]	= "LOCAL",
	};
	enum cgtop_unit unit = kind == CGTOP_OCCUPANCY ? CGTOP_BYTES : CGTOP_BYTES_PER_SEC;
	const char *per = kind == CGTOP_OCCUPANCY ? "" : "/s";
	const struct cgtop_tree *tree = table->tree;
	int first = 0, nr = 0;

	for (int i = 0; i < tree->nr_metrics; i++) {
		if (tree->metrics[i].kind != kind)
			continue;
		if (!nr++)
			first = i;
		if (!sum && add_column(table, unit, i, 1, "%s%d%s", titles[kind],
				       tree->metrics[i].domain, per))
			return -1;
	}
	return sum && nr > 1 ? add_column(table, unit, first, nr, "%s%s", titles[kind], per) : 0;
}

static int add_columns(struct cgtop_table *table)
{
	const struct cgtop_tree *tree = table->tree;
	int err;

	err = add_column(table, CGTOP_PERCENT, CGTOP_CPU_TIME, 1, "CPU%%") ?:
	      add_column(table, CGTOP_MSEC, CGTOP_CPU_TIME, 1, "CPU-MS");

	for (int i = 1; !err && i < tree->nr_metrics && tree->metrics[i].kind == CGTOP_EVENT; i++) {
		err = add_column(table, CGTOP_COUNT, i, 1, "%s", tree->metrics[i].name);
		/* Instructions come right after cycles. */
		if (!err && tree->cycles && i == tree->instructions)
			err = add_column(table, CGTOP_IPC, tree->cycles, 2, "IPC");
	}
	for (int kind = CGTOP_OCCUPANCY; !err && kind <= CGTOP_LOCAL_TRAFFIC; kind++)
		err = add_cache_columns(table, kind, /*sum=*/true);
	for (int kind = CGTOP_OCCUPANCY; !err && kind <= CGTOP_LOCAL_TRAFFIC; kind++)
		err = add_cache_columns(table, kind, /*sum=*/false);
	return err;
}

/* Returns the column that has @key as its title or, failing that, starts with it. */
static int find_column(const struct cgtop_table *table, const char *key)
{
	if (!strcasecmp(key, "name") || !strcasecmp(key, "cgroup"))
		return table->nr_columns;
	if (!strcmp(key, table->tree->metrics[CGTOP_CPU_TIME].name))
		return 0;

	for (int i = 0; i < table->nr_columns; i++) {
		if (!strcasecmp(table->columns[i].title, key))
			return i;
	}
	for (int i = 0; *key && i < table->nr_columns; i++) {
		if (!strncasecmp(table->columns[i].title, key, strlen(key)))
			return i;
	}
	return cgtop_fail("no column '%s' to sort by; give a column's title, or 'name'", key);
}

int cgtop_table__init(struct cgtop_table *table, struct cgtop_tree *tree, const char *sort)
{
	table->tree = tree;
	table->depth = tree->max_depth;
	if (add_columns(table))
		return -1;
	table->sort = find_column(table, sort);
	return min(table->sort, 0);
}

void cgtop_table__exit(struct cgtop_table *table)
{
	for (int i = 0; i < table->nr_columns; i++)
		free(table->columns[i].title);
	zfree(&table->columns);
	zfree(&table->rows);
}

/* Returns the figure in a cell, or UNAVAILABLE. *@value is what it comes from. */
static double evaluate(const struct cgtop_table *table, const struct cgtop_node *node,
		       const struct cgtop_column *column, struct cgtop_value *value)
{
	const struct cgtop_tree *tree = table->tree;
	double ipc;
	u64 busy;

	*value = node->stats[column->metric].last;
	for (int i = 1; i < column->nr_metrics; i++)
		cgtop_value__add(value, &node->stats[column->metric + i].last);
	if (!value->measured)
		return UNAVAILABLE;

	switch (column->unit) {
	case CGTOP_PERCENT:
		busy = cgtop_tree__busy_time(tree, node);
		return 100.0 * busy / tree->interval;
	case CGTOP_MSEC:
		busy = cgtop_tree__busy_time(tree, node);
		return (double)busy / NSEC_PER_MSEC;
	case CGTOP_IPC:
		return cgtop_tree__ipc(tree, node, &ipc) ? ipc : UNAVAILABLE;
	case CGTOP_BYTES_PER_SEC:
		return (double)value->count * NSEC_PER_SEC / tree->interval;
	case CGTOP_COUNT:
	case CGTOP_BYTES:
	default:
		return value->count;
	}
}

static int compare_rows(const void *left, const void *right)
{
	const struct cgtop_row *a = left, *b = right;

	if (a->key != b->key)
		return a->key < b->key ? -1 : 1;
	return strcmp(a->node->name, b->node->name);
}

/* Rows are sorted by rising key. @rank is the place of @node's name among its siblings'. */
static double sort_key(const struct cgtop_table *table, const struct cgtop_node *node, int rank)
{
	struct cgtop_value value;
	double figure;

	if (table->sort == table->nr_columns)
		return table->reverse ? -rank : rank;

	figure = evaluate(table, node, &table->columns[table->sort], &value);
	if (figure < 0)
		return DBL_MAX;
	return table->reverse ? figure : -figure;
}

/*
 * Appends @node's subtree to the rows. Its children are sorted in the slots that
 * end at @end, where the rows cannot reach them before their turn.
 */
static void add_rows(struct cgtop_table *table, struct cgtop_node *node, struct cgtop_row *end)
{
	struct cgtop_row *row = end;

	table->rows[table->nr_rows++].node = node;
	if (node->depth >= table->depth)
		return;

	for (struct rb_node *child = rb_first(&node->children); child; child = rb_next(child)) {
		row--;
		row->node = rb_entry(child, struct cgtop_node, sibling);
		row->key = sort_key(table, row->node, end - row);
	}
	if (end - row > 1)
		qsort(row, end - row, sizeof(*row), compare_rows);
	for (; row < end; row++)
		add_rows(table, row->node, row + 1);
}

/* Fills in the rows: each cgroup is followed by its subtree, and siblings are in order. */
int cgtop_table__sort(struct cgtop_table *table)
{
	const struct cgtop_tree *tree = table->tree;
	struct cgtop_row *rows;

	table->nr_rows = 0;
	if (!tree->top)
		return 0;

	rows = reallocarray(table->rows, tree->nr_nodes, sizeof(*rows));
	if (!rows)
		return cgtop_fail_nomem();
	table->rows = rows;
	add_rows(table, tree->top, rows + tree->nr_nodes);
	return 0;
}

/* A cell is its figure, the figure's mark and a space. */
int cgtop_table__width(const struct cgtop_table *table, int column)
{
	const struct cgtop_column *c = &table->columns[column];
	int digits = table->brief ? 7 : 12;

	if (c->unit == CGTOP_PERCENT)
		digits = 7;
	else if (c->unit == CGTOP_MSEC)
		digits = 8;
	else if (c->unit == CGTOP_IPC)
		digits = 5;
	return max(digits, c->title_width) + 2;
}

void cgtop_table__print_title(const struct cgtop_table *table, int column, FILE *out)
{
	const struct cgtop_column *c = &table->columns[column];

	fprintf(out, "%*s", cgtop_table__width(table, column) - 2 - c->title_width, "");
	cgtop_text__print(out, c->title, CGTOP_PLAIN);
	fputs("  ", out);
}

/* Returns whether a cell needs the legend. */
bool cgtop_table__print_cells(const struct cgtop_table *table, const struct cgtop_node *node,
			      int first, int end, FILE *out)
{
	bool marked = false;

	for (int i = first; i < end; i++) {
		enum cgtop_unit unit = table->columns[i].unit;
		int digits = cgtop_table__width(table, i) - 2;
		struct cgtop_value value;
		double figure = evaluate(table, node, &table->columns[i], &value);
		char mark = value.missed ? '+' : value.scaled ? '*' : ' ';
		char prefix;

		marked |= figure < 0 || mark != ' ';
		if (figure < 0) {
			fprintf(out, "%*s  ", digits, "-");
		} else if (unit == CGTOP_PERCENT || unit == CGTOP_MSEC || unit == CGTOP_IPC) {
			fprintf(out, "%*.*f%c ", digits, unit == CGTOP_IPC ? 2 : 1, figure, mark);
		} else if (table->brief && figure > 9999) {
			figure = convert_unit_double(figure, &prefix);
			fprintf(out, "%*.*f%c%c ", digits - 1, figure < 1000 ? 2 : 0, figure,
				prefix, mark);
		} else {
			fprintf(out, "%*llu%c ", digits, (unsigned long long)figure, mark);
		}
	}
	return marked;
}

/* Prints the whole table, with every digit and full paths. */
int cgtop_table__print(struct cgtop_table *table, FILE *out)
{
	bool marked = false;

	if (cgtop_table__sort(table))
		return -1;

	fprintf(out, "# time %.3f s\n", (double)table->tree->time / NSEC_PER_SEC);
	for (int i = 0; i < table->nr_columns; i++)
		cgtop_table__print_title(table, i, out);
	fputs("CGROUP\n", out);

	for (int i = 0; i < table->nr_rows; i++) {
		const struct cgtop_node *node = table->rows[i].node;

		marked |= cgtop_table__print_cells(table, node, 0, table->nr_columns, out);
		fprintf(out, "%*s", node->depth * CGTOP_INDENT, "");
		cgtop_text__print(out, node->path, CGTOP_PLAIN);
		fputs(node->removed ? CGTOP_REMOVED "\n" : "\n", out);
	}
	fputs(marked ? "# " CGTOP_LEGEND "\n\n" : "\n", out);
	return 0;
}
