/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_CGROUP_TAP_H
#define _KERNEL_EVENTS_CGROUP_TAP_H

#include "cpu.h"
#include "level.h"

/* perf_tap_cpu::follows: which of its sums grow with the cgroup's clock. */
#define PERF_TAP_ENABLED	0x1
#define PERF_TAP_RUNNING	0x2
#define PERF_TAP_COUNT		0x4

/**
 * struct perf_tap_cpu - a tap on one CPU, under the CPU context's lock
 * @node:	on perf_cgroup_taps::all while it has users
 * @next:	on perf_cgroup_taps::lone or ::other while its source counts
 * @source:	the source on this CPU
 * @users:	the enabled groups that read from it
 * @lag:	see perf_lag_add()
 * @follows:	the sums to which the cgroup's time must be added
 * @enabled:	the time enabled
 * @running:	the time running
 * @count:	each member's count. Entering subtracts the source's and leaving
 *		adds it, so in between it is this plus the source's present count.
 */
struct perf_tap_cpu {
	struct hlist_node	node;
	struct perf_tap_cpu	*next;
	struct perf_source_cpu	*source;
	unsigned int		users;
	s32			lag;
	u8			follows;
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

void perf_taps_refresh(struct perf_share_cpu *share, struct perf_cgroup_info *info, u64 now);

/* Enter a level (@sign is -1) or leave it (1), when the context's time is @now. */
static __always_inline void perf_taps_switch(struct perf_share_cpu *share,
					     struct perf_cgroup_info *info, u64 now, u64 seq,
					     const int sign)
{
	struct perf_cgroup_taps *taps = &info->taps;
	struct perf_tap_cpu *tc;

	if (sign < 0 && unlikely(taps->layout != share->layout))
		perf_taps_refresh(share, info, now);

	share->waiting -= sign * taps->waiting;
	taps->shortfall += sign * share->shortfall;

	for (tc = taps->lone; tc; tc = tc->next) {
		struct perf_source_cpu *sc = tc->source;

		if (sc->seq != seq) {
			sc->seq = seq;
			perf_source_read(sc, 0);
		}
		tc->count[0] += sign * sc->member[0].count;
		sc->wanted -= sign;
	}

	for (tc = taps->other; tc; tc = tc->next) {
		struct perf_source_cpu *sc = tc->source;
		unsigned int i = 0;

		if (sc->nr == 1) {
			tc->count[0] += sign * local64_read(&sc->member[0].event->count);
			perf_source_use_software(sc, sign);
			continue;
		}

		perf_source_use(sc, seq, sign);
		do {
			tc->count[i] += sign * sc->member[i].count;
		} while (++i < sc->nr);
	}
}

/* A member's sums when the cgroup's time is @time, less any open interval's count. */
static __always_inline struct perf_reading
perf_tap_sums(struct perf_tap_cpu *tc, unsigned int index, u64 time)
{
	struct perf_reading sums = {
		.count		= READ_ONCE(tc->count[index]),
		.enabled	= READ_ONCE(tc->enabled),
		.running	= READ_ONCE(tc->running),
	};
	u8 follows = READ_ONCE(tc->follows);

	if (likely(follows == (PERF_TAP_ENABLED | PERF_TAP_RUNNING))) {
		sums.enabled += time;
		sums.running += time;
	} else if (follows) {
		sums.enabled += time;
		if (follows & PERF_TAP_COUNT) {
			sums.running += time;
			sums.count += time;
		}
	}

	return sums;
}

/*
 * While a level does not run, the sums of a tap with users change only in a
 * switch. So another CPU can read them without the lock, and without writing to a
 * cache line of this one. If that fails, it takes the lock instead of trying again.
 */
static inline unsigned int perf_tap_peek_begin(struct perf_share_cpu *share)
{
	return raw_seqcount_begin(&share->switching);
}

static inline bool perf_tap_peek_valid(struct perf_share_cpu *share, unsigned int seq,
				       struct perf_cgroup_info *info)
{
	return !READ_ONCE(info->active) && !read_seqcount_retry(&share->switching, seq);
}

struct perf_tap *perf_tap_get(struct perf_cgroup *cgrp, const struct perf_source_key *key);
void perf_tap_put(struct perf_tap *tap);
bool perf_tap_needs_cpu(struct perf_tap *tap, int cpu);
void perf_tap_call(struct perf_tap *tap, int cpu, void (*func)(void *), void *data);

/* Under the CPU context's lock, and on that CPU if perf_tap_needs_cpu(). */
void perf_tap_enable(struct perf_tap *tap, int cpu);
void perf_tap_disable(struct perf_tap *tap, int cpu);
bool perf_tap_waits(struct perf_tap *tap, int cpu);
struct perf_reading perf_tap_read(struct perf_tap *tap, int cpu, unsigned int index);

#endif /* _KERNEL_EVENTS_CGROUP_TAP_H */
