/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CGTOP_EVENTS_H
#define __PERF_CGTOP_EVENTS_H

#include <errno.h>
#include <stdbool.h>
#include "util/evsel.h"

#define CGTOP_NO_CGROUP_PERF	"the kernel cannot count cgroups; boot one with CONFIG_CGROUP_PERF"

struct cgtop_tree;

struct cgtop_event {
	int	metric;		/* -1 if it is not needed */
	int	in_tree;	/* its number in the kernel's tree, or -1 */
	bool	per_cpu;	/* of a leader: its group has no all-CPU descriptors */
};

struct cgtop_events {
	struct evlist		*evlist;
	struct cgtop_event	*info;		/* by evsel index */
};

int cgtop_events__init(struct cgtop_events *events, struct cgtop_tree *tree, const char *names);
void cgtop_events__exit(struct cgtop_events *events);
struct evsel *cgtop_events__probe(struct cgtop_events *events, int first_idx, bool for_formula);
bool cgtop_events__leads(const struct cgtop_events *events, struct evsel *leader);

static inline struct cgtop_event *cgtop_events__of(const struct cgtop_events *events,
						   const struct evsel *evsel)
{
	return &events->info[evsel->core.idx];
}

/* Does the kernel lack the flag, refuse to share this group, or share too many? */
static inline bool cgtop_events__unshared(int err)
{
	return err == ENOPROTOOPT || err == EINVAL || err == EOPNOTSUPP ||
	       err == ENOSPC || err == E2BIG;
}

#endif /* __PERF_CGTOP_EVENTS_H */
