// SPDX-License-Identifier: GPL-2.0
/* Prints the last interval as one JSON object a line for each cgroup. */
#include <math.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include "buffer.h"
#include "health.h"
#include "json.h"
#include "messages.h"
#include "names.h"
#include "rows.h"
#include "values.h"

/* An event can be given any name, but an object must not have a key twice. */
int cgtop_json__check(const struct cgtop_tree *tree)
{
	static const char * const keys[] = {
		"cgroup", "time", "ipc", "interval", "scaled", "partial", "uncovered", "removed",
		"llc_occupancy", "mbm_total_bytes", "mbm_local_bytes",
	};

	for (int i = 0; i < tree->nr_metrics && tree->metrics[i].kind == CGTOP_EVENT; i++) {
		for (size_t k = 0; k < ARRAY_SIZE(keys); k++) {
			if (!strcmp(tree->metrics[i].name, keys[k]))
				return cgtop_fail("--json has a key '%s'; rename the event",
						  keys[k]);
		}
	}
	return 0;
}

static void print_string(struct cgtop_buffer *out, const char *text)
{
	cgtop_buffer__puts(out, "\"");
	cgtop_buffer__name(out, text, CGTOP_JSON);
	cgtop_buffer__puts(out, "\"");
}

/* Keys that came after those above give way to an event. Returns false if @key does. */
static bool print_key(const struct cgtop_tree *tree, const char *key, struct cgtop_buffer *out)
{
	for (int i = 0; i < tree->nr_metrics && tree->metrics[i].kind == CGTOP_EVENT; i++) {
		if (*tree->metrics[i].name == *key && !strcmp(tree->metrics[i].name, key))
			return false;
	}
	cgtop_buffer__puts(out, ", \"");
	cgtop_buffer__puts(out, key);
	cgtop_buffer__puts(out, "\": ");
	return true;
}

/* The cache domains of one resctrl file are adjacent metrics with the same name. */
static bool same_name(const struct cgtop_tree *tree, int a, int b)
{
	return b >= 0 && b < tree->nr_metrics && tree->metrics[a].name == tree->metrics[b].name;
}

static void print_values(const struct cgtop_tree *tree, const struct cgtop_node *node, bool own,
			 struct cgtop_buffer *out)
{
	for (int i = 0; i < tree->nr_metrics; i++) {
		const struct cgtop_metric *metric = &tree->metrics[i];
		const struct cgtop_value *value = cgtop_node__value(node, i, own);
		bool by_domain = metric->kind != CGTOP_EVENT;

		if (metric->kind == CGTOP_OPERAND)
			continue;
		cgtop_buffer__puts(out, ", ");
		if (!same_name(tree, i, i - 1)) {
			print_string(out, metric->name);
			cgtop_buffer__puts(out, by_domain ? ": {" : ": ");
		}
		if (by_domain)
			fprintf(cgtop_buffer__flush(out), "\"%d\": ", metric->domain);
		if (value->measured)
			cgtop_buffer__number(out, value->count, 0);
		else
			cgtop_buffer__puts(out, "null");
		if (by_domain && !same_name(tree, i, i + 1))
			cgtop_buffer__puts(out, "}");
	}
}

static bool is_scaled(const struct cgtop_metric *metric __maybe_unused,
		      const struct cgtop_value *value)
{
	return value->scaled;
}

/* A sum over cgroups is partial even if nothing is left of it. */
static bool is_partial(const struct cgtop_metric *metric, const struct cgtop_value *value)
{
	return value->missed && (value->measured || metric->kind != CGTOP_EVENT);
}

/* Prints the names of the values that pass @test under @key, if there are any. */
static void print_marks(const struct cgtop_tree *tree, const struct cgtop_node *node, bool own,
			struct cgtop_buffer *out, const char *key,
			bool (*test)(const struct cgtop_metric *, const struct cgtop_value *))
{
	int last = -1;

	for (int i = 0; i < tree->nr_metrics; i++) {
		if (!test(&tree->metrics[i], cgtop_node__value(node, i, own)) ||
		    tree->metrics[i].kind == CGTOP_OPERAND || same_name(tree, i, last))
			continue;
		if (last < 0)
			fprintf(cgtop_buffer__flush(out), ", \"%s\": [", key);
		else
			cgtop_buffer__puts(out, ", ");
		print_string(out, tree->metrics[i].name);
		last = i;
	}
	if (last >= 0)
		cgtop_buffer__puts(out, "]");
}

static void print_fixed(struct cgtop_buffer *out, double figure, int decimals)
{
	static const double scales[] = { 1, 10, 100, 1000 };

	if (isnan(figure))
		cgtop_buffer__puts(out, "null");
	else
		cgtop_buffer__number(out, figure * scales[decimals] + 0.5, decimals);
}

static void print_health(const struct cgtop_tree *tree, const struct cgtop_node *node, bool own,
			 struct cgtop_buffer *out)
{
	static const char * const keys[] = {
		[CGTOP_THROTTLING]	= "throttled",
		[CGTOP_CPU_PRESSURE]	= "cpu_pressure",
		[CGTOP_MEMORY_PRESSURE]	= "memory_pressure",
		[CGTOP_IO_PRESSURE]	= "io_pressure",
		[CGTOP_MEMORY]		= "memory_bytes",
	};

	for (int i = 0; i < CGTOP_NR_SIGNS; i++) {
		if (print_key(tree, keys[i], out))
			print_fixed(out, cgtop_health__figure(node, i, own), i != CGTOP_MEMORY);
	}
}

static void print_formulas(const struct cgtop_tree *tree, const struct cgtop_node *node, bool own,
			   struct cgtop_buffer *out)
{
	const struct cgtop_result *results = node->results + (own ? tree->nr_formulas : 0);
	bool scaled = false;

	for (int i = 0; i < tree->nr_formulas; i++) {
		cgtop_buffer__puts(out, i ? ", " : "{");
		print_string(out, tree->formulas[i]);
		if (isnan(results[i].value))
			cgtop_buffer__puts(out, ": null");
		else
			fprintf(cgtop_buffer__flush(out), ": %.6g", results[i].value);
		scaled |= results[i].scaled;
	}
	cgtop_buffer__puts(out, "}");
	if (scaled && print_key(tree, "metrics_scaled", out))
		cgtop_buffer__puts(out, "true");
}

static void print_node(const struct cgtop_rows *rows, const struct cgtop_node *node,
		       const char *time, const char *interval, struct cgtop_buffer *out)
{
	const struct cgtop_tree *tree = rows->table->tree;
	bool own = cgtop_rows__own(rows, node);

	cgtop_buffer__puts(out, "{\"cgroup\": ");
	print_string(out, node->path);
	cgtop_buffer__puts(out, time);
	print_values(tree, node, own, out);
	if (tree->cycles && tree->instructions) {
		cgtop_buffer__puts(out, ", \"ipc\": ");
		print_fixed(out, cgtop_values__ipc(tree, node, own), 3);
	}
	cgtop_buffer__puts(out, interval);
	if (rows->flat && print_key(tree, "own", out))
		cgtop_buffer__puts(out, "true");
	for (int i = 0; node->names && i < CGTOP_BRIEF_NAME; i++) {
		if (node->names->text[i] && print_key(tree, cgtop_name_keys[i], out))
			print_string(out, node->names->text[i]);
	}
	if (tree->has_health)
		print_health(tree, node, own, out);
	if (tree->nr_formulas && print_key(tree, "metrics", out))
		print_formulas(tree, node, own, out);
	print_marks(tree, node, own, out, "scaled", is_scaled);
	print_marks(tree, node, own, out, "partial", is_partial);
	if (node->uncovered)
		fprintf(cgtop_buffer__flush(out), ", \"uncovered\": \"%s\"", node->uncovered);
	cgtop_buffer__puts(out, node->removed ? ", \"removed\": true}\n" : "}\n");
}

/* The objects are in the order of their paths, unless a ranking has been asked for. */
int cgtop_json__print(struct cgtop_rows *rows, FILE *out)
{
	const struct cgtop_tree *tree = rows->table->tree;
	char time[48], interval[48];
	struct cgtop_buffer buf;

	cgtop_buffer__init(&buf, out);
	scnprintf(time, sizeof(time), ", \"time\": %.6f", (double)tree->time / NSEC_PER_SEC);
	scnprintf(interval, sizeof(interval), ", \"interval\": %.6f",
		  (double)tree->interval / NSEC_PER_SEC);

	if (rows->flat || rows->top) {
		if (cgtop_rows__sort(rows))
			return -1;
		for (int i = 0; i < rows->nr; i++)
			print_node(rows, rows->list[i].node, time, interval, &buf);
	} else {
		for (struct cgtop_node *node = tree->top; node; node = cgtop_node__next(node)) {
			if (cgtop_rows__matches(rows, node))
				print_node(rows, node, time, interval, &buf);
		}
	}
	cgtop_buffer__flush(&buf);
	return 0;
}
