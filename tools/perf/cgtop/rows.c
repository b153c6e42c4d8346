// SPDX-License-Identifier: GPL-2.0
/* Chooses the cgroups that the table has rows for, puts them in order, and prints it plain. */
#include <float.h>
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include "messages.h"
#include "names.h"
#include "rows.h"
#include "text.h"

/* A longer name pushes its own row's path along, and no other's. */
#define MAX_NAME_WIDTH	60

static bool text_matches(const char *text, const char *filter)
{
	return strcasestr(text, filter) ||
	       (strpbrk(filter, "*?") && !fnmatch(filter, text, FNM_CASEFOLD | FNM_NOESCAPE));
}

bool cgtop_rows__matches(const struct cgtop_rows *rows, const struct cgtop_node *node)
{
	return !rows->filter || text_matches(node->path, rows->filter) ||
	       (node->names && text_matches(cgtop_node__full_name(node), rows->filter));
}

/* Where the figures are equal, a container comes before its parents. */
static int compare_rows(const void *left, const void *right)
{
	const struct cgtop_row *a = left, *b = right;

	if (a->key != b->key)
		return a->key < b->key ? -1 : 1;
	return b->node->depth - a->node->depth ?: strcmp(a->node->path, b->node->path);
}

static int compare_names(const void *left, const void *right)
{
	const struct cgtop_row *a = left, *b = right;

	return strcmp(cgtop_node__full_name(a->node), cgtop_node__full_name(b->node)) ?:
	       strcmp(a->node->path, b->node->path);
}

static int compare_names_backwards(const void *left, const void *right)
{
	return compare_names(right, left);
}

static void sort_rows(const struct cgtop_rows *rows, struct cgtop_row *row, size_t nr)
{
	const struct cgtop_table *table = rows->table;

	if (nr < 2)
		return;
	if (table->sort == table->nr_columns) {
		qsort(row, nr, sizeof(*row),
		      rows->reverse ? compare_names_backwards : compare_names);
		return;
	}
	for (size_t i = 0; i < nr; i++) {
		bool own = cgtop_rows__own(rows, row[i].node);
		double figure = cgtop_table__cell(table, row[i].node, table->sort, own).figure;

		row[i].key = isnan(figure) ? DBL_MAX : rows->reverse ? figure : -figure;
	}
	qsort(row, nr, sizeof(*row), compare_rows);
}

/*
 * Appends @node's subtree to the rows. Its children are sorted in the slots that
 * end at @end, where the rows cannot reach them before their turn.
 */
static void add_rows(struct cgtop_rows *rows, struct cgtop_node *node, struct cgtop_row *end)
{
	struct cgtop_row *row = end;

	if (cgtop_rows__matches(rows, node))
		rows->list[rows->nr++].node = node;
	if (node->depth >= rows->depth)
		return;

	for (struct rb_node *child = rb_last(&node->children); child; child = rb_prev(child))
		(--row)->node = rb_entry(child, struct cgtop_node, sibling);
	if (!rows->flat)
		sort_rows(rows, row, end - row);
	for (; row < end; row++)
		add_rows(rows, row->node, row + 1);
}

/* Fills in the rows. Unless they are flat, each cgroup is followed by its subtree. */
int cgtop_rows__sort(struct cgtop_rows *rows)
{
	const struct cgtop_tree *tree = rows->table->tree;
	struct cgtop_row *list;

	rows->nr = 0;
	rows->first = rows->subtree ? cgtop_tree__find(tree, rows->subtree) : tree->top;
	if (!rows->first)
		return 0;

	list = reallocarray(rows->list, tree->nr_nodes, sizeof(*list));
	if (!list)
		return cgtop_fail_nomem();
	rows->list = list;
	add_rows(rows, rows->first, list + tree->nr_nodes);
	if (rows->flat)
		sort_rows(rows, list, rows->nr);
	if (rows->top && rows->top < (unsigned int)rows->nr)
		rows->nr = rows->top;
	return 0;
}

static void pad(FILE *out, int cells)
{
	while (cells-- > 0)
		fputc_unlocked(' ', out);
}

static const char *name_cell(const struct cgtop_node *node)
{
	return node->names ? cgtop_node__full_name(node) : "-";
}

/* Prints the whole table, with every digit and full paths. */
int cgtop_rows__print(struct cgtop_rows *rows, FILE *out)
{
	const struct cgtop_table *table = rows->table;
	int name_width = strlen("NAME");
	bool marked = false;

	if (cgtop_rows__sort(rows))
		return -1;
	for (int i = 0; rows->flat && i < rows->nr; i++)
		name_width = max(name_width, cgtop_text__width(name_cell(rows->list[i].node)));
	name_width = min(name_width, MAX_NAME_WIDTH);

	fprintf(out, "# time %.3f s%s\n", (double)table->tree->time / NSEC_PER_SEC,
		rows->flat ? ", own counts" : "");
	for (int i = 0; i < table->nr_columns; i++)
		cgtop_table__print_title(table, i, out);
	if (rows->flat)
		fprintf(out, "%-*s  ", name_width, "NAME");
	fputs("CGROUP\n", out);

	for (int i = 0; i < rows->nr; i++) {
		const struct cgtop_node *node = rows->list[i].node;

		marked |= cgtop_table__print_cells(table, node, cgtop_rows__own(rows, node), 0,
						   table->nr_columns, out);
		if (rows->flat) {
			cgtop_text__print(out, name_cell(node), CGTOP_PLAIN);
			pad(out, max(name_width - cgtop_text__width(name_cell(node)), 0) + 2);
		} else {
			pad(out, node->depth * CGTOP_INDENT);
		}
		cgtop_text__print(out, node->path, CGTOP_PLAIN);
		fputs(node->removed ? CGTOP_REMOVED "\n" : "\n", out);
	}
	fputs(marked ? "# " CGTOP_LEGEND "\n\n" : "\n", out);
	return 0;
}

void cgtop_rows__exit(struct cgtop_rows *rows)
{
	zfree(&rows->list);
	zfree(&rows->filter);
	zfree(&rows->subtree);
}
