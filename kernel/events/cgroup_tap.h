/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_CGROUP_TAP_H
#define _KERNEL_EVENTS_CGROUP_TAP_H

#include "cgroup_source.h"

#ifdef CONFIG_CGROUP_PERF

/**
 * struct perf_tap_cpu - a tap on one CPU, under the CPU context's lock
 * @node:	on perf_cgroup_info::taps while it has users
 * @source:	the source on this CPU
 * @users:	the enabled groups that read from it
 * @enabled:	the sum of the source's time enabled
 * @running:	the sum of its time running
 * @count:	the sum of each member's count
 *
 * Entering subtracts the source's values from the sums and leaving adds them.
 * In between, a sum is the field plus the source's present value.
 */
struct perf_tap_cpu {
	struct hlist_node	node;
	struct perf_source_cpu	*source;
	unsigned int		users;
	u64			enabled;
	u64			running;
	u64			count[];
};

/**
 * struct perf_tap - what a source has counted while a cgroup ran
 * @node:	on perf_cgroup::taps
 * @refcount:	drops to zero under the lock of that list
 * @cgrp:	the cgroup, referenced
 * @source:	the source, referenced
 * @cpu:	the sums on each CPU
 */
struct perf_tap {
	struct hlist_node	node;
	refcount_t		refcount;
	struct perf_cgroup	*cgrp;
	struct perf_source	*source;
	struct perf_tap_cpu __percpu *cpu;
};

/* @sign is -1 to enter and 1 to leave. The source @sc has just been sampled. */
static __always_inline void
perf_tap_credit_leader(struct perf_tap_cpu *tc, struct perf_source_cpu *sc, const int sign)
{
	/* All loads before all stores, so that they can be paired. */
	u64 enabled = tc->enabled + sign * sc->enabled;
	u64 running = tc->running + sign * sc->running;
	u64 count = tc->count[0] + sign * sc->member[0].count;

	sc->wanted -= sign;
	tc->enabled = enabled;
	tc->running = running;
	tc->count[0] = count;
}

static inline void perf_tap_credit_siblings(struct perf_tap_cpu *tc, int sign)
{
	for (unsigned int i = 1; i < tc->source->nr; i++)
		tc->count[i] += sign * tc->source->member[i].count;
}

/*
 * The sums of a tap with users change only in a switch, during which
 * perf_cpu_context::switches is odd. So they can be read without the lock, and
 * without writing to a cache line of the CPU.
 *
 * They are of use unless the tap has been entered. That leaves @enabled
 * negative, as a source has been enabled for longer than any of its taps.
 */
static inline u64 perf_tap_peek_begin(struct perf_cpu_context *cpuctx)
{
	u64 seq = READ_ONCE(cpuctx->switches);

	smp_rmb(); /* pairs with the first barrier in switch_watched() */
	return seq & ~1ULL;
}

static inline bool perf_tap_peek_valid(struct perf_cpu_context *cpuctx, u64 seq, u64 enabled)
{
	smp_rmb(); /* pairs with the second */
	return READ_ONCE(cpuctx->switches) == seq && (s64)enabled >= 0;
}

struct perf_tap *perf_tap_get(struct perf_cgroup *cgrp, const struct perf_source_key *key);
void perf_tap_put(struct perf_tap *tap);
bool perf_tap_needs_cpu(struct perf_tap *tap, int cpu);
void perf_tap_call(struct perf_tap *tap, int cpu, void (*func)(void *), void *data);

/* Under the CPU context's lock, and on that CPU if perf_tap_needs_cpu(). */
bool perf_tap_enable(struct perf_tap *tap, int cpu);
void perf_tap_disable(struct perf_tap *tap, int cpu);
void perf_tap_read(struct perf_tap *tap, int cpu, unsigned int index, struct perf_reading *sum);

#endif /* CONFIG_CGROUP_PERF */
#endif /* _KERNEL_EVENTS_CGROUP_TAP_H */
