/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A count that is scaled on each CPU before it is added up.
 *
 * CPUs multiplex differently and run different work, so the ratio of the summed
 * times does not fit the summed count.
 */
#ifndef _KERNEL_EVENTS_CGROUP_ESTIMATE_H
#define _KERNEL_EVENTS_CGROUP_ESTIMATE_H

#include <linux/math64.h>
#include <linux/perf_event.h>

/*
 * A brief count is a poor sample, as much of it is the change of turns. To stand for
 * all the waiting in its own interval it takes about 1 ms, and for earlier ones 8 ms.
 */
#define PERF_OWN_SAMPLE_SHIFT	20
#define PERF_LATE_SAMPLE_SHIFT	23

/**
 * struct perf_estimate - the sum of each CPU's scaled counts
 * @scaled:	for the time that some count of the same CPU stands for
 * @pending:	the rest of the time
 * @value:	what was last reported
 */
struct perf_estimate {
	u64	scaled;
	u64	pending;
	u64	value;
};

/* The part of @waited that a count over @running stands for. */
static inline u64 perf_estimate_part(u64 waited, u64 running, unsigned int shift)
{
	return running >> shift ? waited : mul_u64_u32_shr(waited, running, shift);
}

/*
 * Add what one CPU has gained. Waiting that this count does not stand for is kept in
 * that CPU's @carry, as far as it fits, for its later counts.
 */
static inline void perf_estimate_add(struct perf_estimate *estimate, u32 *carry,
				     const struct perf_reading *gain)
{
	u64 waited = gain->enabled - gain->running, own, late;

	estimate->scaled += gain->count;
	if (!waited && !*carry)
		return;

	own = perf_estimate_part(waited, gain->running, PERF_OWN_SAMPLE_SHIFT);
	late = perf_estimate_part(*carry, gain->running, PERF_LATE_SAMPLE_SHIFT);
	estimate->pending += waited - own - late;
	*carry = min_t(u64, *carry - late + waited - own, U32_MAX);

	if (own + late)
		estimate->scaled += mul_u64_u64_div_u64(gain->count, own + late, gain->running);
}

/* Pending time is taken at the mean rate of @sum. The value never goes back. */
static inline u64 perf_estimate_value(struct perf_estimate *estimate,
				      const struct perf_reading *sum)
{
	u64 value = estimate->scaled;

	if (estimate->pending && sum->running)
		value += mul_u64_u64_div_u64(sum->count, estimate->pending, sum->running);
	estimate->value = max(estimate->value, value);

	return estimate->value;
}

#endif /* _KERNEL_EVENTS_CGROUP_ESTIMATE_H */
