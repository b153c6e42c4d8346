// SPDX-License-Identifier: GPL-2.0
/* The columns of the table, and what a cgroup has in each for the last interval. */
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <strings.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include "util/units.h"
#include "health.h"
#include "messages.h"
#include "table.h"
#include "text.h"
#include "values.h"

static const char * const sign_titles[] = {
	[CGTOP_THROTTLING]	= "THROT%",
	[CGTOP_CPU_PRESSURE]	= "PSI-CPU",
	[CGTOP_MEMORY_PRESSURE]	= "PSI-MEM",
	[CGTOP_IO_PRESSURE]	= "PSI-IO",
	[CGTOP_MEMORY]		= "MEMORY",
};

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

	/* What was asked for comes early, so that a narrow window has it. */
	err = add_column(table, CGTOP_PERCENT, CGTOP_CPU_TIME, 1, "CPU%%");
	for (int i = 0; !err && table->why && i < CGTOP_NR_SIGNS; i++)
		err = add_column(table, CGTOP_SIGN, i, 0, "%s", sign_titles[i]);
	for (int i = 0; !err && i < tree->nr_formulas; i++)
		err = add_column(table, CGTOP_FORMULA, i, 0, "%s", tree->formulas[i]);
	err = err ?: add_column(table, CGTOP_MSEC, CGTOP_CPU_TIME, 1, "CPU-MS");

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
	return cgtop_fail("no column '%s' to sort by; give a column's title, or 'name'%s", key,
			  table->why ? "" : ", or add --why");
}

int cgtop_table__init(struct cgtop_table *table, struct cgtop_tree *tree, const char *sort)
{
	table->tree = tree;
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
	table->nr_columns = 0;
}

/* Shows or hides the columns that follow the first. The sort column stays, if it can. */
int cgtop_table__set_why(struct cgtop_table *table, bool why)
{
	if (why == table->why)
		return 0;
	if (table->sort)
		table->sort = max(table->sort + (why ? CGTOP_NR_SIGNS : -CGTOP_NR_SIGNS), 0);
	table->why = why;
	cgtop_table__exit(table);
	return add_columns(table);
}

static struct cgtop_cell formula_cell(const struct cgtop_tree *tree, const struct cgtop_node *node,
				      int formula, bool own)
{
	const struct cgtop_result *result;

	if (!node->results)
		return (struct cgtop_cell){ NAN, ' ' };
	result = &node->results[formula + (own ? tree->nr_formulas : 0)];
	return (struct cgtop_cell){ result->value, result->scaled ? '*' : ' ' };
}

/* With @own, the figure leaves out the cgroup's descendants. */
struct cgtop_cell cgtop_table__cell(const struct cgtop_table *table, const struct cgtop_node *node,
				    int column, bool own)
{
	const struct cgtop_column *c = &table->columns[column];
	const struct cgtop_tree *tree = table->tree;
	struct cgtop_value value;
	double figure;

	if (c->unit == CGTOP_SIGN)
		return (struct cgtop_cell){ cgtop_health__figure(node, c->metric, own), ' ' };
	if (c->unit == CGTOP_FORMULA)
		return formula_cell(tree, node, c->metric, own);

	value = *cgtop_node__value(node, c->metric, own);
	for (int i = 1; i < c->nr_metrics; i++)
		cgtop_value__add(&value, cgtop_node__value(node, c->metric + i, own));

	if (!value.measured)
		figure = NAN;
	else if (c->unit == CGTOP_PERCENT)
		figure = 100.0 * cgtop_values__busy_time(tree, node, own) / tree->interval;
	else if (c->unit == CGTOP_MSEC)
		figure = cgtop_values__busy_time(tree, node, own) / (double)NSEC_PER_MSEC;
	else if (c->unit == CGTOP_IPC)
		figure = cgtop_values__ipc(tree, node, own);
	else if (c->unit == CGTOP_BYTES_PER_SEC)
		figure = (double)value.count * NSEC_PER_SEC / tree->interval;
	else
		figure = value.count;
	return (struct cgtop_cell){ figure, value.missed ? '+' : value.scaled ? '*' : ' ' };
}

static bool is_share(const struct cgtop_column *column)
{
	return column->unit == CGTOP_SIGN && column->metric != CGTOP_MEMORY;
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
	else if (c->unit == CGTOP_IPC || is_share(c))
		digits = 5;
	else if (c->unit == CGTOP_FORMULA)
		digits = 8;
	return max(digits, c->title_width) + 2;
}

void cgtop_table__print_title(const struct cgtop_table *table, int column, FILE *out)
{
	const struct cgtop_column *c = &table->columns[column];

	fprintf(out, "%*s", cgtop_table__width(table, column) - 2 - c->title_width, "");
	cgtop_text__print(out, c->title, CGTOP_PLAIN);
	fputs("  ", out);
}

void cgtop_table__print_cell(const struct cgtop_table *table, int column, struct cgtop_cell cell,
			     int width, FILE *out)
{
	const struct cgtop_column *c = &table->columns[column];
	const char suffix[] = { cell.mark, ' ', '\0' };
	double figure = cell.figure;
	int digits = width - 2;
	char prefix;

	if (isnan(figure)) {
		while (--digits > 0)
			fputc_unlocked(' ', out);
		fputs_unlocked("-  ", out);
	} else if (c->unit == CGTOP_FORMULA) {
		fprintf(out, fabs(figure) < 1e4 ? "%*.2f%s" : "%*.2g%s", digits, figure, suffix);
	} else if (c->unit == CGTOP_PERCENT || c->unit == CGTOP_MSEC || is_share(c)) {
		cgtop_text__number(out, digits, figure * 10 + 0.5, 1, suffix);
	} else if (c->unit == CGTOP_IPC) {
		cgtop_text__number(out, digits, figure * 100 + 0.5, 2, suffix);
	} else if (table->brief && figure > 9999) {
		figure = convert_unit_double(figure, &prefix);
		fprintf(out, "%*.*f%c%s", digits - 1, figure < 1000 ? 2 : 0, figure, prefix,
			suffix);
	} else {
		cgtop_text__number(out, digits, figure, 0, suffix);
	}
}

/* Returns whether a cell needs the legend. */
bool cgtop_table__print_cells(const struct cgtop_table *table, const struct cgtop_node *node,
			      bool own, int first, int end, FILE *out)
{
	bool marked = false;

	for (int i = first; i < end; i++) {
		struct cgtop_cell cell = cgtop_table__cell(table, node, i, own);

		marked |= isnan(cell.figure) || cell.mark != ' ';
		cgtop_table__print_cell(table, i, cell, cgtop_table__width(table, i), out);
	}
	return marked;
}
