/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CGTOP_TREE_H
#define __PERF_CGTOP_TREE_H

#include <stdbool.h>
#include <sys/types.h>
#include <linux/list.h>
#include <linux/rbtree.h>
#include <linux/types.h>

/* A scan holds a descriptor for each level that it is in. */
#define CGTOP_MAX_DEPTH	256

enum cgtop_kind {
	CGTOP_EVENT,
	CGTOP_OCCUPANCY,	/* a level, where the others are counts */
	CGTOP_TOTAL_TRAFFIC,
	CGTOP_LOCAL_TRAFFIC,
};

/* One thing that is measured for every cgroup. */
struct cgtop_metric {
	enum cgtop_kind	kind;
	const char	*name;
	int		domain;		/* the cache's ID, unless this is an event */
};

/* The first metric is always CPU time, in nanoseconds. */
#define CGTOP_CPU_TIME	0

/* A value that is not measured is unavailable; measured and missed, it is partial. */
struct cgtop_value {
	u64	count;
	bool	measured;
	bool	missed;
	bool	scaled;
};

struct cgtop_stat {
	struct cgtop_value	pending;	/* the interval in progress */
	struct cgtop_value	last;		/* the one before it */
	struct cgtop_value	total;		/* all finished ones */
};

/* A path in the hierarchy. It outlives a cgroup that is replaced within an interval. */
struct cgtop_node {
	struct list_head	entry;
	struct rb_node		sibling;
	struct rb_root		children;	/* by name */
	struct cgtop_node	*parent;
	char			*path;
	const char		*name;
	int			depth;
	ino_t			ino;
	unsigned int		scan;		/* the last one that found it */
	bool			attached;
	bool			refused;	/* attaching has failed before */
	bool			removed;
	bool			reported;	/* removed, and its last interval is over */
	struct cgtop_counter	*counters;
	const char		*uncovered;	/* why resctrl misses some of its threads */
	struct cgtop_stat	stats[];	/* one for each metric */
};

struct cgtop_tree;

struct cgtop_tree_ops {
	/* Starts counting a cgroup. Called in each scan until it sets node->attached. */
	int	(*attach)(struct cgtop_tree *tree, struct cgtop_node *node, int dirfd);
	/* Stops counting a cgroup that is gone. */
	void	(*detach)(struct cgtop_tree *tree, struct cgtop_node *node);
	/*
	 * Optional. Sees every cgroup in each scan, those below the depth limit
	 * with their deepest ancestor as @node. @dirfd is -1 for an unreadable one.
	 */
	int	(*visit)(struct cgtop_tree *tree, struct cgtop_node *node, int dirfd);
};

struct cgtop_tree {
	struct cgtop_tree_ops	ops;
	struct list_head	nodes;		/* parents come before their children */
	struct cgtop_node	*top;		/* NULL while that cgroup does not exist */
	char			*top_dir;
	const char		*top_path;
	int			nr_nodes;
	int			max_depth;
	unsigned int		scan;

	struct cgtop_metric	*metrics;	/* all are added before the first scan */
	int			nr_metrics;
	int			cycles;		/* indexes of metrics, or 0 */
	int			instructions;

	/* The last interval, in nanoseconds. */
	u64			time;		/* of its end, since the start */
	u64			interval;
	u64			idle;		/* summed over the CPUs */
};

int cgtop_tree__init(struct cgtop_tree *tree, const char *cgroup);
void cgtop_tree__exit(struct cgtop_tree *tree);
int cgtop_tree__add_metric(struct cgtop_tree *tree, enum cgtop_kind kind, const char *name,
			   int domain);
int cgtop_tree__scan(struct cgtop_tree *tree);
void cgtop_tree__detach(struct cgtop_tree *tree, struct cgtop_node *node);
void cgtop_tree__start(struct cgtop_tree *tree);
void cgtop_tree__publish(struct cgtop_tree *tree, u64 time);
bool cgtop_tree__ipc(const struct cgtop_tree *tree, const struct cgtop_node *node, double *ipc);
u64 cgtop_tree__busy_time(const struct cgtop_tree *tree, const struct cgtop_node *node);

struct cgtop_node *cgtop_node__next(const struct cgtop_node *node);
void cgtop_value__add(struct cgtop_value *sum, const struct cgtop_value *value);

#endif /* __PERF_CGTOP_TREE_H */
