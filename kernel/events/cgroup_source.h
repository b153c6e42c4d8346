/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_CGROUP_SOURCE_H
#define _KERNEL_EVENTS_CGROUP_SOURCE_H

#include "cgroup_core.h"

#define PERF_MAX_SOURCES	1024
#define PERF_SOURCE_MAX_MEMBERS	32

/* All that decides what a group counts. It has no padding, and is hashed. */
struct perf_source_key {
	struct pmu		*pmu;
	unsigned long		nr;
	struct perf_source_member {
		u64		config[4];
		u32		type;
		u32		exclude;
	} member[];
};

/**
 * struct perf_source_cpu - a source on one CPU
 * @seq:	the cgroup switch that last sampled it
 * @wanted:	how many taps of the running cgroups draw on it
 * @nr:		the number of members
 * @enabled:	the group's time enabled, as last sampled
 * @running:	its time running, likewise
 * @unsettled:	chains the sources that a switch may have to load or unload
 * @queued:	on perf_cpu_context::sources, unless parked
 * @was_wanted:	before that switch
 * @started:	the events exist
 * @member:	each event, the leader first, and its count as last sampled
 *
 * The CPU context's lock guards all but @started and the event pointers.
 */
struct perf_source_cpu {
	u64			seq;
	unsigned int		wanted;
	unsigned int		nr;
	u64			enabled;
	u64			running;
	struct perf_source_cpu	*unsettled;
	struct list_head	queued;
	bool			was_wanted;
	bool			started;
	struct {
		struct perf_event	*event;
		u64			count;
	} member[];
};

/**
 * struct perf_source - a hidden group that counts for every cgroup
 * @node:	in the table of sources
 * @refcount:	drops to zero under the table's lock
 * @key:	what it counts
 * @cpu:	its state on each CPU
 * @mutex:	serializes starting it
 * @cpus:	the CPUs that can count it; fixed by perf_source_start_all()
 * @unknown:	those that could not, and have not been seen to refuse while online
 */
struct perf_source {
	struct hlist_node	node;
	refcount_t		refcount;
	struct perf_source_key	*key;
	struct perf_source_cpu __percpu *cpu;
	struct mutex		mutex;	/* outside all other perf locks */
	cpumask_var_t		cpus;
	cpumask_var_t		unknown;
};

static inline struct perf_event *perf_source_leader(struct perf_source_cpu *sc)
{
	return sc->member[0].event;
}

/* Not while the CPU is offline. */
static inline bool perf_source_installed(struct perf_source_cpu *sc)
{
	return perf_source_leader(sc)->attach_state & PERF_ATTACH_CONTEXT;
}

/* @now is the time of the CPU context. */
static __always_inline void perf_source_sample_times(struct perf_source_cpu *sc, u64 now)
{
	struct perf_event *leader = perf_source_leader(sc);
	u64 enabled = leader->total_time_enabled;
	u64 running = leader->total_time_running;
	u64 delta = now - leader->tstamp;

	if (likely(leader->state == PERF_EVENT_STATE_ACTIVE)) {
		enabled += delta;
		running += delta;
	} else if (leader->state == PERF_EVENT_STATE_INACTIVE) {
		enabled += delta;
	}
	sc->enabled = enabled;
	sc->running = running;
}

static __always_inline void perf_source_sample_count(struct perf_source_cpu *sc, unsigned int i)
{
	struct perf_event *event = sc->member[i].event;

	if (likely(event->state == PERF_EVENT_STATE_ACTIVE))
		event->pmu->read(event);
	sc->member[i].count = local64_read(&event->count);
}

bool perf_source_can_count(struct perf_event *event);
struct perf_source_key *perf_source_key(struct perf_event *leader, struct perf_event *joining);
struct perf_source *perf_source_get(const struct perf_source_key *key);
void perf_source_put(struct perf_source *source);
int perf_source_start(struct perf_source *source, int cpu);
int perf_source_start_all(struct perf_source *source);
bool perf_source_queue(struct perf_source_cpu *sc);
void perf_sources_park(struct perf_cpu_context *cpuctx);

#ifdef CONFIG_CGROUP_PERF_SHARED

static inline bool perf_source_is_idle(struct perf_event *event)
{
	return event->share.source && !event->share.source->wanted;
}

bool perf_sources_evict(struct pmu *pmu);
void perf_source_remove(struct perf_event *event);

#else

static inline bool perf_source_is_idle(struct perf_event *event) { return false; }
static inline bool perf_sources_evict(struct pmu *pmu) { return false; }
static inline void perf_source_remove(struct perf_event *event) { }

#endif /* CONFIG_CGROUP_PERF_SHARED */
#endif /* _KERNEL_EVENTS_CGROUP_SOURCE_H */
