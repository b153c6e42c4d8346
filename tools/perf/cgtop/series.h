/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CGTOP_SERIES_H
#define __PERF_CGTOP_SERIES_H

#include <stdbool.h>
#include <linux/list.h>
#include <linux/types.h>

struct cgtop_tree;
struct hashmap;

/* What Prometheus is told of one path, or of one namespace. It outlives their nodes. */
struct cgtop_series {
	struct list_head	entry;
	char			*label;		/* that, quoted */
	size_t			label_len;
	char			*info;		/* its names as further labels, or NULL */
	unsigned int		named_at;
	u64			born;
	u64			seen;
	bool			settled;
	bool			of_namespace;
	struct {
		u64		total;
		u64		held;		/* until it has settled */
	} own[];				/* for each metric */
};

struct cgtop_series_set {
	struct list_head	list;
	struct hashmap		*by_label;
	u64			scrape_interval;
	int			nr_namespaces;
};

int cgtop_series__init(struct cgtop_series_set *set, u64 scrape_interval);
int cgtop_series__add(struct cgtop_series_set *set, struct cgtop_tree *tree);
int cgtop_series__update(struct cgtop_series_set *set, struct cgtop_tree *tree, bool last);
void cgtop_series__unseen(struct cgtop_series_set *set, const struct cgtop_tree *tree);
void cgtop_series__exit(struct cgtop_series_set *set);

#endif /* __PERF_CGTOP_SERIES_H */
