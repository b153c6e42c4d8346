/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __LIBPERF_CGROUP_H
#define __LIBPERF_CGROUP_H

#include <stdbool.h>
#include <stdint.h>
#include <perf/core.h>

struct perf_cgroup_tree;
struct perf_event_attr;

/* What one event has counted in a cgroup's own tasks. */
struct perf_cgroup_values {
	uint64_t val;
	uint64_t estimate;
	uint64_t ena;
	uint64_t run;
};

/* What has happened to one cgroup since the previous read. */
struct perf_cgroup_change {
	uint64_t id;
	const char *path;
	const struct perf_cgroup_values *values;
	const struct perf_cgroup_values *totals;
	uint64_t folded;
	bool removed;
};

typedef int (*perf_cgroup_change_fn_t)(const struct perf_cgroup_change *change, void *arg);

LIBPERF_API struct perf_cgroup_tree *perf_cgroup_tree__new(void);
LIBPERF_API int perf_cgroup_tree__open(struct perf_cgroup_tree *tree, int cgroup_fd,
				       const struct perf_event_attr *attrs, int nr_attrs);
LIBPERF_API int perf_cgroup_tree__read(struct perf_cgroup_tree *tree, perf_cgroup_change_fn_t fn,
				       void *arg);
LIBPERF_API void perf_cgroup_tree__delete(struct perf_cgroup_tree *tree);

#endif /* __LIBPERF_CGROUP_H */
