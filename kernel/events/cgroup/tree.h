/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_CGROUP_TREE_H
#define _KERNEL_EVENTS_CGROUP_TREE_H

#include <linux/perf_event.h>

extern const struct perf_all_cpus_ops perf_tree_ops;

#ifdef CONFIG_CGROUP_PERF_SHARED

#define PERF_FLAG_CGROUP_TREE_IF_BUILT	PERF_FLAG_CGROUP_TREE

/* Under cgroup_mutex. */
void perf_trees_add_cgroup(struct cgroup_subsys_state *css);
void perf_trees_remove_cgroup(struct cgroup_subsys_state *css);

#else

#define PERF_FLAG_CGROUP_TREE_IF_BUILT	0

static inline void perf_trees_add_cgroup(struct cgroup_subsys_state *css) { }

#endif /* CONFIG_CGROUP_PERF_SHARED */
#endif /* _KERNEL_EVENTS_CGROUP_TREE_H */
