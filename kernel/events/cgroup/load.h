/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_CGROUP_LOAD_H
#define _KERNEL_EVENTS_CGROUP_LOAD_H

#include "cpu.h"

/* Under the context's lock, on its CPU, with the PMU disabled. */
bool perf_source_load(struct perf_share_cpu *share, struct perf_source_cpu *sc);
bool perf_source_ride(struct perf_share_cpu *share, struct perf_source_cpu *sc);
void perf_source_unload(struct perf_share_cpu *share, struct perf_source_cpu *sc);
void perf_sources_unload(struct perf_share_cpu *share);

struct perf_source_cpu *perf_source_find_host(struct perf_share_cpu *share,
					      struct perf_source_cpu *sc);

#endif /* _KERNEL_EVENTS_CGROUP_LOAD_H */
