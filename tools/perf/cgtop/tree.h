/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CGTOP_TREE_H
#define __PERF_CGTOP_TREE_H

#include <stdbool.h>
#include <sys/types.h>
#include <linux/list.h>
#include <linux/rbtree.h>
#include <linux/types.h>
#include "mounts.h"

/* A scan holds a descriptor for each level that it is in. */
#define CGTOP_MAX_DEPTH	256

enum cgtop_kind {
	CGTOP_EVENT,
	CGTOP_OPERAND,		/* an event that is counted only for a formula */
	CGTOP_OCCUPANCY,	/* a level, where the others are counts */
	CGTOP_TOTAL_TRAFFIC,
	CGTOP_LOCAL_TRAFFIC,
};

/* One thing that is measured for every cgroup. */
struct cgtop_metric {
	enum cgtop_kind	kind;
	const char	*name;
	int		domain;		/* the cache's ID, unless this is an event */
	bool		has_own;	/* its source tells a cgroup from its descendants */
	bool		measured;	/* for some cgroup, at some time */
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

/* A sum of estimates, over CPUs or over cgroups. */
struct cgtop_share {
	u64	count;
	u64	counted;	/* the time that @count stands for */
	u64	uncounted;	/* time in which the event never had a counter */
	u64	deferred;	/* the same, if it is for the kernel to allow for */
	bool	scaled;
};

struct cgtop_stat {
	struct cgtop_value	pending;	/* the interval in progress */
	struct cgtop_value	last;		/* the one before it */
	struct cgtop_value	own;		/* the part of that which is no descendant's */
	struct cgtop_value	total;		/* all finished ones */
	struct cgtop_share	share;		/* pending, as the kernel's tree reports it */

	/* Unless the metric has_own. */
	struct cgtop_value	children;
	u64			advance;	/* shown before it was read */
};

/* The value of one of perf's metrics. It is NAN if an event is missing. */
struct cgtop_result {
	double	value;
	bool	scaled;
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
	unsigned int		scan;		/* the last one that found it, or 0 */
	bool			attached;
	bool			refused;	/* attaching has failed before */
	bool			opaque;		/* a scan cannot see its children */
	bool			dead;		/* the kernel has reported its removal */
	bool			removed;
	bool			reported;	/* removed, and its last interval is over */
	struct cgtop_counter	*counters;
	struct cgtop_series	*series;
	struct cgtop_series	*namespace_series;

	/* Each of these is one allocation or NULL, and is freed with the node. */
	struct cgtop_names	*names;
	struct cgtop_health	*health;
	struct cgtop_history	*history;
	struct cgtop_result	*results;	/* of each formula, then of each for its own part */
	unsigned int		named_at;

	const char		*uncovered;	/* why resctrl misses some of its threads */
	bool			wants_id;	/* for want of a monitoring ID */
	bool			granted_id;
	float			load;		/* its own recent use of CPUs */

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
	struct cgtop_location	where;		/* of the top */
	int			nr_nodes;
	int			max_depth;
	unsigned int		scan;
	bool			followed;	/* the kernel reports all that is counted */
	bool			stale;		/* the next scan must walk the directories */
	bool			lost;		/* the last one found a cgroup gone */
	char			census[1024];	/* the top's cgroup.stat at the last walk */

	struct cgtop_metric	*metrics;	/* all are added before the first scan */
	int			nr_metrics;
	int			cycles;		/* indexes of metrics, or 0 */
	int			instructions;
	char			**formulas;	/* the names of perf's metrics */
	int			nr_formulas;
	bool			has_health;
	unsigned int		health_round;

	/* The last interval, in nanoseconds. */
	u64			time;		/* of its end, since the start */
	u64			interval;
	u64			idle;		/* summed over the CPUs */
	u64			pending_idle;
};

int cgtop_tree__init(struct cgtop_tree *tree, const char *cgroup);
void cgtop_tree__exit(struct cgtop_tree *tree);
int cgtop_tree__add_metric(struct cgtop_tree *tree, enum cgtop_kind kind, const char *name,
			   int domain);
int cgtop_tree__scan(struct cgtop_tree *tree);
void cgtop_tree__detach(struct cgtop_tree *tree, struct cgtop_node *node);
struct cgtop_node *cgtop_tree__find(const struct cgtop_tree *tree, const char *path);
int cgtop_tree__reported(struct cgtop_tree *tree, const char *path, u64 id, bool ran, bool removed,
			 struct cgtop_node **nodep);
void cgtop_tree__delete_reported(struct cgtop_tree *tree);

struct cgtop_node *cgtop_node__next(const struct cgtop_node *node);
const char *cgtop_node__relative(const struct cgtop_tree *tree, const struct cgtop_node *node);

#endif /* __PERF_CGTOP_TREE_H */
