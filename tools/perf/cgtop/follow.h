/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CGTOP_FOLLOW_H
#define __PERF_CGTOP_FOLLOW_H

#include <stdbool.h>
#include <sys/types.h>

struct cgtop_events;
struct cgtop_tree;
struct perf_cgroup_tree;

struct cgtop_follow {
	struct cgtop_events	*events;
	struct cgtop_tree	*tree;
	struct perf_cgroup_tree	*kernel;	/* NULL if no event is counted so */
	ino_t			ino;		/* the top that it was tried for */
};

int cgtop_follow__read(struct cgtop_follow *follow);
void cgtop_follow__sum(struct cgtop_follow *follow);
void cgtop_follow__exit(struct cgtop_follow *follow);

#endif /* __PERF_CGTOP_FOLLOW_H */
