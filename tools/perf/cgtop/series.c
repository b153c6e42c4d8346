// SPDX-License-Identifier: GPL-2.0
/*
 * Shares the counts out among Prometheus series so that increase() misses none.
 *
 * increase() sees only differences between scrapes: not a series' first value, and
 * nothing after its last scrape. So each cgroup has totals of its own counts that
 *
 *   - stay at zero until a scrape is sure to have seen them, and then settle;
 *   - remain after its removal until a scrape is sure to have seen their end.
 *
 * A cgroup that is removed before it settles hands its counts to its parent. So the
 * number of series depends on how many cgroups are alive at once, and not on how many
 * come and go. One that no scan has seen gets no series of any kind.
 *
 * A short pod's parent is in no namespace, so each namespace has totals as well.
 */
#include <stdlib.h>
#include <string.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include "util/hashmap.h"
#include "messages.h"
#include "names.h"
#include "series.h"
#include "text.h"
#include "values.h"

/* In scrape intervals. One scrape may fail, and the next must come after the file is written. */
#define PATIENCE	2

/*
 * increase() takes a series to go on at its average rate for half an interval after
 * its end. One that lasts this many intervals is thus too high by 2% at most.
 */
#define SHORTEST_LIFE	25

/* Further ones share a series with an empty label. */
#define MAX_NAMESPACES	1000

static size_t hash_label(long label, void *ctx __maybe_unused)
{
	return str_hash((const char *)label);
}

static bool same_label(long a, long b, void *ctx __maybe_unused)
{
	return !strcmp((const char *)a, (const char *)b);
}

int cgtop_series__init(struct cgtop_series_set *set, u64 scrape_interval)
{
	INIT_LIST_HEAD(&set->list);
	set->scrape_interval = scrape_interval;
	set->by_label = hashmap__new(hash_label, same_label, NULL);
	return IS_ERR(set->by_label) ? cgtop_fail_nomem() : 0;
}

static void delete_series(struct cgtop_series_set *set, struct cgtop_series *series)
{
	hashmap__delete(set->by_label, series->label, NULL, NULL);
	list_del(&series->entry);
	set->nr_namespaces -= series->of_namespace;
	free(series->label);
	free(series->info);
	free(series);
}

void cgtop_series__exit(struct cgtop_series_set *set)
{
	struct cgtop_series *series, *next;

	if (IS_ERR_OR_NULL(set->by_label))
		return;
	list_for_each_entry_safe(series, next, &set->list, entry)
		delete_series(set, series);
	hashmap__free(set->by_label);
}

/* Returns a label for each of @values that is not NULL, with @before ahead of each. */
static char *format_labels(const char *before, const char * const *keys, const char * const *values,
			   int nr)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return NULL;
	for (int i = 0; i < nr; i++) {
		if (!values[i])
			continue;
		fprintf(out, "%s%s=\"", before, keys[i]);
		cgtop_text__print(out, values[i], CGTOP_PROMETHEUS);
		fputc('"', out);
	}
	if (fclose(out))
		zfree(&text);
	return text;
}

static struct cgtop_series *findnew_series(struct cgtop_series_set *set, struct cgtop_tree *tree,
					   const char *name, bool of_namespace)
{
	const char *key = of_namespace ? cgtop_name_keys[CGTOP_NAMESPACE] : "cgroup";
	char *label = format_labels("{", &key, &name, 1);
	struct cgtop_series *series;

	if (!label)
		return NULL;
	if (hashmap__find(set->by_label, label, &series)) {
		free(label);
		return series;
	}
	if (of_namespace && *name && set->nr_namespaces >= MAX_NAMESPACES) {
		free(label);
		return findnew_series(set, tree, "", of_namespace);
	}

	series = zalloc(sizeof(*series) + tree->nr_metrics * sizeof(series->own[0]));
	if (!series || hashmap__add(set->by_label, label, series)) {
		free(series);
		free(label);
		return NULL;
	}
	series->label = label;
	series->label_len = strlen(label);
	series->born = tree->time;
	/* What is there at the start loses only what comes before the first scrape. */
	series->settled = !tree->time;
	series->of_namespace = of_namespace;
	set->nr_namespaces += of_namespace;
	list_add_tail(&series->entry, &set->list);
	return series;
}

static int join_namespace(struct cgtop_series_set *set, struct cgtop_tree *tree,
			  struct cgtop_node *node)
{
	const char *name = node->names ? node->names->text[CGTOP_NAMESPACE] : NULL;

	if (name && !node->namespace_series)
		node->namespace_series = findnew_series(set, tree, name, /*of_namespace=*/true);
	if (node->namespace_series)
		node->namespace_series->seen = tree->time;
	return name && !node->namespace_series ? cgtop_fail_nomem() : 0;
}

/* Gives the new cgroups their series. */
int cgtop_series__add(struct cgtop_series_set *set, struct cgtop_tree *tree)
{
	struct cgtop_node *node;

	list_for_each_entry(node, &tree->nodes, entry) {
		struct cgtop_series *series = node->series;

		if (join_namespace(set, tree, node))
			return -1;
		if (!node->scan && node->parent)
			continue;
		series = series ?: findnew_series(set, tree, node->path, /*of_namespace=*/false);
		if (!series)
			return cgtop_fail_nomem();
		node->series = series;
		series->seen = tree->time;

		if (node->names && series->named_at != node->named_at) {
			free(series->info);
			series->info = format_labels(",", cgtop_name_keys, node->names->text,
						     CGTOP_BRIEF_NAME);
			series->named_at = node->named_at;
		}
	}
	return 0;
}

static void credit(const struct cgtop_tree *tree, struct cgtop_node *node)
{
	struct cgtop_series *young = node->series;
	struct cgtop_node *heir = node;

	while (heir->parent && (!heir->series || (heir->removed && !heir->series->settled)))
		heir = heir->parent;

	for (int i = 0; i < tree->nr_metrics; i++) {
		u64 count = node->stats[i].own.count;

		if (i == CGTOP_CPU_TIME)
			count = cgtop_values__busy_time(tree, node, /*own=*/true);
		if (node->namespace_series)
			node->namespace_series->own[i].held += count;
		if (young && heir != node) {
			count += young->own[i].held;
			young->own[i].held = 0;
		}
		heir->series->own[i].held += count;
	}
	/* The top has nobody to leave its counts to. */
	heir->series->settled |= heir->removed;
}

static bool has_ended(const struct cgtop_series_set *set, const struct cgtop_series *series,
		      u64 now)
{
	if (!series->settled)
		return series->seen != now && !series->of_namespace;
	return now > series->seen + PATIENCE * set->scrape_interval &&
	       now > series->born + SHORTEST_LIFE * set->scrape_interval;
}

/* Takes in the interval that has just been published. After the @last, nothing is held back. */
int cgtop_series__update(struct cgtop_series_set *set, struct cgtop_tree *tree, bool last)
{
	struct cgtop_series *series, *next;
	struct cgtop_node *node;

	if (cgtop_series__add(set, tree))
		return -1;
	list_for_each_entry(node, &tree->nodes, entry)
		credit(tree, node);

	list_for_each_entry_safe(series, next, &set->list, entry) {
		if (has_ended(set, series, tree->time)) {
			delete_series(set, series);
			continue;
		}
		series->settled |= last ||
				   tree->time >= series->born + PATIENCE * set->scrape_interval;
		for (int i = 0; series->settled && i < tree->nr_metrics; i++) {
			series->own[i].total += series->own[i].held;
			series->own[i].held = 0;
		}
	}
	return 0;
}

/* The file could not be written, so the new series have yet to be seen at zero. */
void cgtop_series__unseen(struct cgtop_series_set *set, const struct cgtop_tree *tree)
{
	struct cgtop_series *series;

	list_for_each_entry(series, &set->list, entry)
		series->born = tree->time + tree->interval;
}
