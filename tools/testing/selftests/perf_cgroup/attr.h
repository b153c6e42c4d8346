/* SPDX-License-Identifier: GPL-2.0 */
/* Opening events with PERF_FLAG_ATTR_CGROUP. */
#ifndef PERF_CGROUP_ATTR_H
#define PERF_CGROUP_ATTR_H

#include "helpers.h"

/* Returns a descriptor or -errno. */
static inline int try_open_attr(struct perf_event_attr attr, __u64 cgroup_fd, int cpu, int group)
{
	attr.cgroup_fd = cgroup_fd;
	return try_open(attr, -1, cpu, group, PERF_FLAG_ATTR_CGROUP);
}

static inline int open_all_cpus(struct perf_event_attr attr, const char *name, int group)
{
	int dir = cgroup(name);
	int fd = must(try_open_attr(attr, dir, -1, group));

	close(dir);
	return fd;
}

/* Returns a descriptor or -errno. */
static inline int try_open_tree(struct perf_event_attr attr, __u64 cgroup_fd, int group)
{
	attr.cgroup_fd = cgroup_fd;
	return try_open(attr, -1, -1, group, PERF_FLAG_ATTR_CGROUP | PERF_FLAG_CGROUP_TREE);
}

static inline int open_cgroup_tree(struct perf_event_attr attr, const char *name, int group)
{
	int dir = cgroup(name);
	int fd = must(try_open_tree(attr, dir, group));

	close(dir);
	return fd;
}

#endif /* PERF_CGROUP_ATTR_H */
