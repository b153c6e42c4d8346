/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CGTOP_PROMETHEUS_H
#define __PERF_CGTOP_PROMETHEUS_H

#include <sys/types.h>

struct cgtop_tree;

struct cgtop_prometheus {
	char	*path;
	mode_t	mode;
};

int cgtop_prometheus__init(struct cgtop_prometheus *file, const char *path);
void cgtop_prometheus__exit(struct cgtop_prometheus *file);
int cgtop_prometheus__write(struct cgtop_prometheus *file, const struct cgtop_tree *tree);

#endif /* __PERF_CGTOP_PROMETHEUS_H */
