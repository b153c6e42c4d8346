/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_CGROUP_BID_H
#define _KERNEL_EVENTS_CGROUP_BID_H

#include "cpu.h"

#define for_each_bid(sc, share) \
	for (sc = (share)->bids; sc; sc = sc->bid.next)

/* Under the lock of this CPU's context. */
void perf_bids_gather(struct perf_share_cpu *share);
bool perf_bid_may_fit(struct perf_share_cpu *share, struct perf_source_cpu *sc);
struct perf_source_cpu *perf_bid_find_group(struct perf_share_cpu *share,
					    struct perf_source_cpu *lone);

/* Also in a pause, with the PMU disabled. */
void perf_bids_serve(struct perf_share_cpu *share, s32 min_lag);

static inline bool perf_source_has_bid(struct perf_share_cpu *share, struct perf_source_cpu *sc)
{
	return sc->bid.round == share->round;
}

#endif /* _KERNEL_EVENTS_CGROUP_BID_H */
