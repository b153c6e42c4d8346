/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Interfaces as perf has them after 6.12. The Build files include this ahead of
 * each file that is written for those.
 */
#ifndef __PERF_COMPAT_H
#define __PERF_COMPAT_H

#include "build-id.h"
#include "dso.h"
#include "evlist.h"
#include "metricgroup.h"
#include "parse-events.h"
#include "rblist.h"

#define build_id__snprintf(bid, bf, size)		build_id__sprintf(bid, bf)
#define filename__snprintf_build_id(path, bf, size)	filename__sprintf_build_id(path, bf)
#define dso__bid					dso__bid_const

/* A dso_id is packed already. */
#define packed_dso_id					dso_id
#define dso_id__pack(id, packed)			(*(packed) = *(id))
#define dso_id__unpack(id, packed, bid)			(*(id) = *(packed))

#define evlist__core(list)				(&(list)->core)
#define evlist__mmap(list)				((list)->mmap)
#define evlist__nr_entries(list)			((list)->core.nr_entries)
#define evsel__is_non_perf_event_open_pmu		evsel__is_tool
#define pmu_cpus					own_cpus

#define __parse_events(list, str, pmu, cputype_filter, ...) \
	__parse_events(list, str, pmu, __VA_ARGS__)

/* Only one evlist has metrics. */
struct rblist perf_compat_metric_events __weak;

#define evlist__metric_events(list)			(&perf_compat_metric_events)
#define metricgroup__parse_groups(list, pmu, cputype_filter, ...) \
	metricgroup__parse_groups(list, pmu, __VA_ARGS__, &perf_compat_metric_events)

static inline void evlist__put(struct evlist *evlist)
{
	metricgroup__rblist_exit(&perf_compat_metric_events);
	evlist__delete(evlist);
}

#endif /* __PERF_COMPAT_H */
