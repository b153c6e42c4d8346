/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_CGROUP_KEY_H
#define _KERNEL_EVENTS_CGROUP_KEY_H

#include "core.h"

#define PERF_SOURCE_MAX_MEMBERS	32

/* All that decides what a group counts. It has no padding, and is hashed. @pmu may be gone. */
struct perf_source_key {
	struct pmu		*pmu;
	unsigned long		nr;
	struct perf_source_member {
		u64		config[5];
		u32		type;
		u32		exclude;
	} member[];
};

static inline size_t perf_source_key_size(const struct perf_source_key *key)
{
	return struct_size(key, member, key->nr);
}

bool perf_source_can_count(struct perf_event *event);
struct perf_source_key *perf_source_key(struct perf_event *leader, struct perf_event *joining);
void perf_source_attr(const struct perf_source_key *key, unsigned int index,
		      struct perf_event_attr *attr);
int perf_source_find_twin(const struct perf_source_key *group, const struct perf_source_key *lone);

#endif /* _KERNEL_EVENTS_CGROUP_KEY_H */
