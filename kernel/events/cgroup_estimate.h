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

/* About 8 ms: a count over that long is a good sample. */
#define PERF_GOOD_SAMPLE_SHIFT	23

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

/*
 * Add what one CPU has gained. Time in which the event never had a counter there
 * is kept in that CPU's @carry, as far as it fits, for its later counts to stand
 * for. A brief one is a poor sample, and stands for only a part.
 */
static inline void perf_estimate_add(struct perf_estimate *estimate, u32 *carry,
				     const struct perf_reading *gain)
{
	u64 taken, enabled;

	if (!gain->running) {
		estimate->scaled += gain->count;
		estimate->pending += gain->enabled;
		*carry = min_t(u64, gain->enabled + *carry, U32_MAX);
		return;
	}

	taken = *carry * min(gain->running, BIT_ULL(PERF_GOOD_SAMPLE_SHIFT)) >>
		PERF_GOOD_SAMPLE_SHIFT;
	estimate->pending -= taken;
	*carry -= taken;

	enabled = gain->enabled + taken;
	if (enabled == gain->running)
		estimate->scaled += gain->count;
	else
		estimate->scaled += mul_u64_u64_div_u64(gain->count, enabled, gain->running);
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
