/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CGTOP_MONGROUPS_H
#define __PERF_CGTOP_MONGROUPS_H

#include <stdbool.h>
#include <sched.h>
#include <sys/types.h>
#include <linux/list.h>
#include <linux/types.h>

struct cgtop_node;
struct hashmap;

/* Monitors the threads that one cgroup has in one allocation group. */
struct cgtop_mongroup {
	struct list_head	entry;
	struct cgtop_node	*node;
	ino_t			cgroup_ino;
	char			*ctrl;		/* the allocation group's directory */
	char			*path;
	int			fd;		/* locked while we live */
	unsigned int		nr_threads;

	/* For the reader, who keeps the previous value of each metric here. */
	bool			drained;	/* it holds next to no cache */
	u64			read_at;
	u64			previous[];
};

struct cgtop_mongroups {
	struct list_head	groups;
	int			root_fd;
	int			nr_metrics;
	const char		*threads_file;
	unsigned int		serial;

	/* The state of one round of placement. */
	bool			locked;
	int			nr_used;	/* IDs, by anyone */
	int			spare;		/* those for cgroups that were granted none */
	bool			may_swap;
	bool			out_of_ids;	/* a cgroup has gone without */
	bool			exhausted;	/* the kernel has refused one */
	bool			has_foreign_cpus;
	struct hashmap		*unclaimed;	/* thread ID to our group that holds it */
	cpu_set_t		*foreign_cpus;	/* those that other groups have */
	cpu_set_t		*affinity;
	size_t			cpu_set_size;
};

int cgtop_mongroups__init(struct cgtop_mongroups *set, int root_fd, int nr_metrics, bool v2);
void cgtop_mongroups__exit(struct cgtop_mongroups *set);
int cgtop_mongroups__survey(struct cgtop_mongroups *set);
int cgtop_mongroups__begin(struct cgtop_mongroups *set);
int cgtop_mongroups__place(struct cgtop_mongroups *set, struct cgtop_node *node, int dirfd);
int cgtop_mongroups__end(struct cgtop_mongroups *set);
void cgtop_mongroups__delete(struct cgtop_mongroups *set, struct cgtop_mongroup *group);
void cgtop_mongroups__prune(struct cgtop_mongroups *set);

int cgtop_read_file(int dirfd, const char *path, char **text);

#endif /* __PERF_CGTOP_MONGROUPS_H */
