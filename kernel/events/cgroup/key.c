// SPDX-License-Identifier: GPL-2.0
/*
 * Shared counting for cgroups: which events can share, and with which others.
 * See source.c for the model.
 */

#include <linux/slab.h>

#include "key.h"

/**
 * perf_source_can_count - would a source count what @event counts?
 * @event: an initialized event
 *
 * Not if it asks for more than a number, or for a place on the PMU of its own.
 */
bool perf_source_can_count(struct perf_event *event)
{
	struct perf_event_attr *attr = &event->attr;

	if (!(event->pmu->capabilities & PERF_PMU_CAP_CGROUP_SHARE))
		return false;

	/* Topdown metrics are fractions of their leader, and reading resets them. */
	if (event->event_caps & PERF_EV_CAP_SIBLING)
		return false;

	return !is_sampling_event(event) && !has_branch_stack(event) &&
	       !attr->pinned && !attr->exclusive && !attr->precise_ip &&
	       !attr->aux_output && !attr->aux_sample_size && !attr->aux_action;
}

/* From the attributes, because drivers rewrite hw.config as they schedule. */
static void member_from_event(struct perf_source_member *member, struct perf_event *event)
{
	struct perf_event_attr *attr = &event->attr;

	*member = (struct perf_source_member) {
		.type		= attr->type,
		.config		= { attr->config, attr->config1, attr->config2, attr->config3,
				    attr->config4 },
		.exclude	= attr->exclude_user | attr->exclude_kernel << 1 |
				  attr->exclude_hv << 2 | attr->exclude_idle << 3 |
				  attr->exclude_host << 4 | attr->exclude_guest << 5,
	};

	/* perf_init_event() took the choice of PMU out of the user's config. */
	if ((attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE) &&
	    (event->pmu->capabilities & PERF_PMU_CAP_EXTENDED_HW_TYPE))
		member->config[0] |= (u64)event->pmu->type << PERF_PMU_TYPE_SHIFT;
}

/* The attributes of the event that counts member @index. */
void perf_source_attr(const struct perf_source_key *key, unsigned int index,
		      struct perf_event_attr *attr)
{
	const struct perf_source_member *member = &key->member[index];

	*attr = (struct perf_event_attr) {
		.size		= sizeof(*attr),
		.type		= member->type,
		.config		= member->config[0],
		.config1	= member->config[1],
		.config2	= member->config[2],
		.config3	= member->config[3],
		.exclude_user	= member->exclude & 1,
		.exclude_kernel	= member->exclude >> 1 & 1,
		.exclude_hv	= member->exclude >> 2 & 1,
		.exclude_idle	= member->exclude >> 3 & 1,
		.exclude_host	= member->exclude >> 4 & 1,
		.exclude_guest	= member->exclude >> 5 & 1,
	};
	attr->config4 = member->config[4];
}

/**
 * perf_source_key - describe the source that would count a group
 * @leader: the group; the caller holds its context's mutex
 * @joining: an event to take as its last member, or NULL
 *
 * Disabled members are included.
 *
 * Return: a key to kfree(), or an error pointer.
 */
struct perf_source_key *perf_source_key(struct perf_event *leader, struct perf_event *joining)
{
	unsigned int nr = 1 + leader->nr_siblings + !!joining;
	struct perf_source_key *key;
	struct perf_event *event;

	lockdep_assert_held(&leader->ctx->mutex);

	if (nr > PERF_SOURCE_MAX_MEMBERS)
		return ERR_PTR(-E2BIG);
	if (joining && joining->pmu != leader->pmu)
		return ERR_PTR(-EOPNOTSUPP);
	for_each_group_member(event, leader) {
		if (event->pmu != leader->pmu)
			return ERR_PTR(-EOPNOTSUPP);
	}

	key = kzalloc(struct_size(key, member, nr), GFP_KERNEL);
	if (!key)
		return ERR_PTR(-ENOMEM);

	key->pmu = leader->pmu;
	for_each_group_member(event, leader)
		member_from_event(&key->member[key->nr++], event);
	if (joining)
		member_from_event(&key->member[key->nr++], joining);

	return key;
}

/* The member of @group that counts what the one event of @lone does, or -1. */
int perf_source_find_twin(const struct perf_source_key *group, const struct perf_source_key *lone)
{
	if (lone->nr != 1 || group->nr == 1)
		return -1;

	for (int i = 0; i < group->nr; i++) {
		if (!memcmp(&group->member[i], lone->member, sizeof(*lone->member)))
			return i;
	}

	return -1;
}
