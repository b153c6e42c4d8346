/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_CGROUP_CPU_H
#define _KERNEL_EVENTS_CGROUP_CPU_H

#include <linux/seqlock.h>

#include "source.h"

#define PERF_SHARE_RATE_SHIFT	16
#define PERF_SHARE_MAX_SLICE	(10 * NSEC_PER_MSEC)
#define PERF_SHARE_MAX_LAG	(2 * PERF_SHARE_MAX_SLICE)

/**
 * struct perf_share_cpu - shared counting on one CPU, under its context's lock
 * @seq:	numbers the switches and pauses. Each reads a source only once.
 * @switching:	lets other CPUs read the sums of a cgroup that is not running
 * @layout:	changes when a source goes on or off the PMU or gains or loses a user,
 *		so that each cgroup looks at its sources again when it next enters
 * @since:	the context's time at the last switch or pause
 * @shortfall:	how long each tap and cell would have gone without a counter so far,
 *		had the waiting been spread evenly. See perf_lag_add().
 * @rate:	how fast that grows: the counters that are lacking, as a fraction of
 *		those that are wanted. Zero unless the PMU is crowded.
 * @waiting:	the counters that the running cgroups' taps and cells lack
 * @cells:	the trees that are counting the running cgroup
 * @epc:	of the PMU of the hardware sources, while there are any
 * @nr_hardware: how many there are
 * @loaded:	those that are on it
 * @room:	changes when counters may have become free. A source that the PMU
 *		has refused is not offered again until then.
 * @refusals:	how many it has refused since that last changed
 * @bids:	the sources that are wanted, while counters are handed out
 * @round:	tells one such list from the last
 * @timer:	ends a turn on a crowded PMU
 * @cpu:	the CPU
 * @online:	sources may count
 * @paused:	between perf_share_pause() and perf_share_resume()
 * @timing:	@timer is due to fire
 */
struct perf_share_cpu {
	u64				seq;
	seqcount_t			switching;
	u64				layout;
	u64				since;
	u64				shortfall;
	u32				rate;
	unsigned int			waiting;
	struct perf_tree_cpu		*cells;
	struct perf_event_pmu_context	*epc;
	unsigned int			nr_hardware;
	struct list_head		loaded;
	u64				room;
	unsigned int			refusals;
	struct perf_source_cpu		*bids;
	u64				round;
	struct hrtimer			timer;
	int				cpu;
	bool				online;
	bool				paused;
	bool				timing;
};

DECLARE_PER_CPU(struct perf_share_cpu, perf_share_cpu);

static inline struct perf_share_cpu *perf_share_of(int cpu)
{
	return per_cpu_ptr(&perf_share_cpu, cpu);
}

/* The context's time, which may be frozen at a moment before perf_share_discount(). */
static inline u64 perf_share_now(struct perf_share_cpu *share)
{
	return max(perf_ctx_time(&perf_cpu_ctx(share->cpu)->ctx), share->since);
}

/* What has passed on a CPU since its last switch or pause. */
struct perf_interval {
	u64	time;
	u64	shortfall;
};

static __always_inline struct perf_interval perf_share_advance(struct perf_share_cpu *share,
							       u64 now)
{
	struct perf_interval passed = { .time = now - share->since };

	share->since = now;
	if (unlikely(share->rate) && (s64)passed.time > 0) {
		passed.shortfall = passed.time * share->rate >> PERF_SHARE_RATE_SHIFT;
		share->shortfall += passed.shortfall;
	}

	return passed;
}

/*
 * The lag of a tap or a cell is how much longer it has gone without a counter than
 * its fair part. In some interval it has @waited, and its part was @shortfall.
 */
static inline s32 perf_lag_add(s32 lag, u64 waited, u64 shortfall)
{
	return clamp_t(s64, lag + waited - shortfall, -PERF_SHARE_MAX_LAG, PERF_SHARE_MAX_LAG);
}

/* Counters may have become free, so what was refused is worth another try. */
static inline void perf_share_make_room(struct perf_share_cpu *share)
{
	share->room++;
	share->refusals = 0;
}

/* Under the context's lock, with its time up to date. On its CPU if that is online. */
void perf_share_pause(struct perf_share_cpu *share);
void perf_share_resume(struct perf_share_cpu *share);
void perf_share_discount(struct perf_share_cpu *share);

/* Inside perf_cpu_ctx_call(), unless the CPU is offline. */
static inline void perf_share_serve(struct perf_share_cpu *share)
{
	if (share->waiting)
		perf_cpu_ctx_resched(share->epc->pmu);
}

#endif /* _KERNEL_EVENTS_CGROUP_CPU_H */
