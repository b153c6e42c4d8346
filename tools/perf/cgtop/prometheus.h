/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CGTOP_PROMETHEUS_H
#define __PERF_CGTOP_PROMETHEUS_H

#include <sys/types.h>
#include "series.h"

struct cgtop_tree;

struct cgtop_prometheus {
	char			*path;
	mode_t			mode;
	struct cgtop_series_set	series;
	int			error;		/* the first of the writes that are failing */
};

int cgtop_prometheus__init(struct cgtop_prometheus *file, const char *path, u64 scrape_interval);
void cgtop_prometheus__exit(struct cgtop_prometheus *file);
int cgtop_prometheus__write(struct cgtop_prometheus *file, struct cgtop_tree *tree, bool last);

#endif /* __PERF_CGTOP_PROMETHEUS_H */
