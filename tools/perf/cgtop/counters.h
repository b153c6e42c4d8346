/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CGTOP_COUNTERS_H
#define __PERF_CGTOP_COUNTERS_H

#include <linux/types.h>

struct cgtop_events;
struct cgtop_node;
struct cgtop_tree;
struct perf_cpu_map;

struct cgtop_counters {
	struct cgtop_events	*events;
	struct perf_cpu_map	*online;
	u64			idle;
};

int cgtop_counters__init(struct cgtop_counters *counters, struct cgtop_events *events);
void cgtop_counters__exit(struct cgtop_counters *counters);
int cgtop_counters__attach(struct cgtop_counters *counters, struct cgtop_node *node, int dirfd);
void cgtop_counters__detach(struct cgtop_counters *counters, struct cgtop_node *node);
void cgtop_counters__read(struct cgtop_counters *counters, struct cgtop_tree *tree);
int cgtop_counters__read_idle(struct cgtop_counters *counters, struct cgtop_tree *tree);

#endif /* __PERF_CGTOP_COUNTERS_H */
