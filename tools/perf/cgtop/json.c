// SPDX-License-Identifier: GPL-2.0
/* Prints the last interval as one JSON object a line for each cgroup. */
#include <string.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include "json.h"
#include "messages.h"
#include "text.h"
#include "tree.h"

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

static void print_string(FILE *out, const char *text)
{
	fputc('"', out);
	cgtop_text__print(out, text, CGTOP_JSON);
	fputc('"', out);
}

/* The cache domains of one resctrl file are adjacent metrics with the same name. */
static bool same_name(const struct cgtop_tree *tree, int a, int b)
{
	return b >= 0 && b < tree->nr_metrics && tree->metrics[a].name == tree->metrics[b].name;
}

static void print_values(const struct cgtop_tree *tree, const struct cgtop_node *node, FILE *out)
{
	for (int i = 0; i < tree->nr_metrics; i++) {
		const struct cgtop_metric *metric = &tree->metrics[i];
		const struct cgtop_value *value = &node->stats[i].last;
		bool by_domain = metric->kind != CGTOP_EVENT;

		fputs(", ", out);
		if (!same_name(tree, i, i - 1)) {
			print_string(out, metric->name);
			fputs(by_domain ? ": {" : ": ", out);
		}
		if (by_domain)
			fprintf(out, "\"%d\": ", metric->domain);
		if (value->measured)
			fprintf(out, "%llu", (unsigned long long)value->count);
		else
			fputs("null", out);
		if (by_domain && !same_name(tree, i, i + 1))
			fputc('}', out);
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
static void print_names(const struct cgtop_tree *tree, const struct cgtop_node *node, FILE *out,
			const char *key,
			bool (*test)(const struct cgtop_metric *, const struct cgtop_value *))
{
	int last = -1;

	for (int i = 0; i < tree->nr_metrics; i++) {
		if (!test(&tree->metrics[i], &node->stats[i].last) || same_name(tree, i, last))
			continue;
		if (last < 0)
			fprintf(out, ", \"%s\": [", key);
		else
			fputs(", ", out);
		print_string(out, tree->metrics[i].name);
		last = i;
	}
	if (last >= 0)
		fputc(']', out);
}

void cgtop_json__print(const struct cgtop_tree *tree, FILE *out)
{
	const struct cgtop_node *node;
	char time[48], interval[48];
	double ipc;

	scnprintf(time, sizeof(time), ", \"time\": %.6f", (double)tree->time / NSEC_PER_SEC);
	scnprintf(interval, sizeof(interval), ", \"interval\": %.6f",
		  (double)tree->interval / NSEC_PER_SEC);

	for (node = tree->top; node; node = cgtop_node__next(node)) {
		fputs("{\"cgroup\": ", out);
		print_string(out, node->path);
		fputs(time, out);
		print_values(tree, node, out);
		if (tree->cycles && tree->instructions) {
			if (cgtop_tree__ipc(tree, node, &ipc))
				fprintf(out, ", \"ipc\": %.3f", ipc);
			else
				fputs(", \"ipc\": null", out);
		}
		fputs(interval, out);
		print_names(tree, node, out, "scaled", is_scaled);
		print_names(tree, node, out, "partial", is_partial);
		if (node->uncovered)
			fprintf(out, ", \"uncovered\": \"%s\"", node->uncovered);
		fputs(node->removed ? ", \"removed\": true}\n" : "}\n", out);
	}
}
