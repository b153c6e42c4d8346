// SPDX-License-Identifier: GPL-2.0
/*
 * One descriptor that counts a cgroup, with its descendants, on all CPUs.
 *
 * It reads the sum of a tap over the CPUs, so all that it takes for a further
 * CPU is that CPU's share of the tap. The group's leader is the tap's user while
 * it is enabled. See all_cpus.c for the rest.
 */

#include <linux/slab.h>

#include "all_cpus.h"
#include "estimate.h"
#include "format.h"
#include "tap.h"

/* An event's share.private, if it has PERF_FORMAT_ESTIMATE or its leader does. */
struct sum_scale {
	struct perf_estimate		estimate;
	struct sum_cpu {
		struct perf_reading	seen;
		u32			carry;
	} cpu[];
};

enum sweep_action { SWEEP_READ, SWEEP_ENABLE, SWEEP_DISABLE };

struct sweep {
	struct perf_event	*leader;
	enum sweep_action	action;
	int			cpu;
};

static __always_inline void add_reading(struct perf_reading *sum, struct perf_reading part)
{
	sum->count += part.count;
	sum->enabled += part.enabled;
	sum->running += part.running;
}

static void scale_cpu(struct perf_event *event, int cpu, u64 count, u64 enabled, u64 running)
{
	struct sum_scale *scale = event->share.private;
	struct sum_cpu *mine = &scale->cpu[cpu];
	struct perf_reading gain = {
		.count		= count - mine->seen.count,
		.enabled	= enabled - mine->seen.enabled,
		.running	= running - mine->seen.running,
	};

	if (perf_member_enabled(event))
		perf_estimate_add(&scale->estimate, &mine->carry, &gain);
	mine->seen = (struct perf_reading) { count, enabled, running };
}

static __always_inline void take_reading(struct perf_event *event, int cpu, struct perf_reading now)
{
	add_reading(&event->share.seen, now);
	if (event->share.private)
		scale_cpu(event, cpu, now.count, now.enabled, now.running);
}

static void sum_sweep_cpu(void *data)
{
	struct sweep *sweep = data;
	struct perf_event *event, *leader = sweep->leader;
	struct perf_tap *tap = leader->share.tap;

	if (sweep->action == SWEEP_DISABLE)
		perf_tap_disable(tap, sweep->cpu);

	for_each_group_member(event, leader)
		take_reading(event, sweep->cpu, perf_tap_read(tap, sweep->cpu, event->share.index));

	if (sweep->action == SWEEP_ENABLE) {
		perf_tap_enable(tap, sweep->cpu);
		if (perf_tap_waits(tap, sweep->cpu))
			perf_cpu_ctx_resched(leader->pmu);
	}
}

static noinline void sum_visit_cpu(struct perf_event *leader, enum sweep_action action, int cpu)
{
	struct sweep sweep = { .leader = leader, .action = action, .cpu = cpu };

	perf_tap_call(leader->share.tap, cpu, sum_sweep_cpu, &sweep);
}

/* Read a CPU without its lock, and return true, if the cgroup is not running there. */
static noinline bool sum_peek_group(struct perf_event *leader, int cpu)
{
	struct perf_cgroup_info *info = per_cpu_ptr(leader->cgrp->info, cpu);
	struct perf_tap_cpu *tc = per_cpu_ptr(leader->share.tap->cpu, cpu);
	struct perf_reading __uninitialized sums[PERF_SOURCE_MAX_MEMBERS];
	unsigned int seq = perf_tap_peek_begin(perf_share_of(cpu));
	u64 time = READ_ONCE(info->time);
	struct perf_event *event;

	for_each_group_member(event, leader)
		sums[event->share.index] = perf_tap_sums(tc, event->share.index, time);

	if (!perf_tap_peek_valid(perf_share_of(cpu), seq, info))
		return false;

	for_each_group_member(event, leader)
		take_reading(event, cpu, sums[event->share.index]);

	return true;
}

/* The same on every CPU for a lone event, whose sum can stay in registers. */
static __always_inline void peek_lone(struct perf_event *event, const bool scaled)
{
	struct perf_cgroup_info __percpu *infos = event->cgrp->info;
	struct perf_tap_cpu __percpu *taps = event->share.tap->cpu;
	unsigned int index = event->share.index;
	struct perf_reading sum = { };
	int cpu;

	for_each_possible_cpu(cpu) {
		struct perf_cgroup_info *info = per_cpu_ptr(infos, cpu);
		struct perf_share_cpu *share = perf_share_of(cpu);
		struct perf_tap_cpu *tc = per_cpu_ptr(taps, cpu);
		unsigned int seq = perf_tap_peek_begin(share);
		struct perf_reading now = perf_tap_sums(tc, index, READ_ONCE(info->time));

		if (unlikely(!perf_tap_peek_valid(share, seq, info))) {
			sum_visit_cpu(event, SWEEP_READ, cpu);
			continue;
		}

		add_reading(&sum, now);
		if (scaled)
			scale_cpu(event, cpu, now.count, now.enabled, now.running);
	}
	add_reading(&event->share.seen, sum);
}

static __always_inline void sum_credit(struct perf_event *event, const int sign)
{
	struct perf_reading *seen = &event->share.seen;

	if (!perf_member_enabled(event))
		return;

	local64_set(&event->count, local64_read(&event->count) + sign * seen->count);
	event->total_time_enabled += sign * seen->enabled;
	event->total_time_running += sign * seen->running;
}

/* Credit the enabled members with what the tap has gained on all CPUs. */
static __always_inline void sum_sweep(struct perf_event *leader, enum sweep_action action)
{
	struct perf_event *event;
	int cpu;

	lockdep_assert_held(&leader->ctx->mutex);

	for_each_group_member(event, leader) {
		sum_credit(event, -1);
		event->share.seen = (struct perf_reading) { };
	}

	if (action != SWEEP_READ || leader->nr_siblings) {
		for_each_possible_cpu(cpu) {
			if (action != SWEEP_READ || !sum_peek_group(leader, cpu))
				sum_visit_cpu(leader, action, cpu);
		}
	} else if (leader->share.private) {
		peek_lone(leader, true);
	} else {
		peek_lone(leader, false);
	}

	for_each_group_member(event, leader)
		sum_credit(event, 1);
}

static void sum_update_group(struct perf_event *leader)
{
	if (leader->state > PERF_EVENT_STATE_OFF)
		sum_sweep(leader, SWEEP_READ);
}

static void sum_set_state(struct perf_event *event, enum perf_event_state state)
{
	if (event == event->group_leader)
		sum_sweep(event, state == PERF_EVENT_STATE_OFF ? SWEEP_DISABLE : SWEEP_ENABLE);
	else
		sum_update_group(event->group_leader);

	event->state = state;
}

static void sum_reset(struct perf_event *event)
{
	struct sum_scale *scale = event->share.private;
	int cpu;

	sum_update_group(event->group_leader);
	local64_set(&event->count, 0);
	if (!scale)
		return;

	scale->estimate = (struct perf_estimate) { };
	for_each_possible_cpu(cpu)
		scale->cpu[cpu].carry = 0;
}

static __always_inline u64 *put_details(u64 *next, struct perf_event *event, u64 format)
{
	next = perf_put_details(next, event, format);
	if (format & PERF_FORMAT_ESTIMATE) {
		struct sum_scale *scale = event->share.private;
		struct perf_reading sum = {
			.count		= local64_read(&event->count),
			.running	= event->total_time_running,
		};

		*next++ = perf_estimate_value(&scale->estimate, &sum);
	}

	return next;
}

static noinline ssize_t sum_read_group(struct perf_event *event, u64 format, char __user *buf,
				       size_t count)
{
	u64 *values __free(kfree) = kmalloc_array(PERF_GROUP_VALUES, sizeof(u64), GFP_KERNEL);
	struct perf_event *member, *leader;
	u64 *next = values;

	if (!values)
		return -ENOMEM;

	mutex_lock(&event->ctx->mutex);
	leader = event->group_leader;
	sum_update_group(leader);
	*next++ = 1 + leader->nr_siblings;
	next = perf_put_times(next, leader, format);
	for_each_group_member(member, leader) {
		*next++ = local64_read(&member->count);
		next = put_details(next, member, format);
	}
	mutex_unlock(&event->ctx->mutex);

	return perf_copy_values(buf, count, values, next);
}

static ssize_t sum_read(struct perf_event *event, char __user *buf, size_t count)
{
	u64 format = event->attr.read_format;
	u64 values[PERF_LONE_VALUES], *next = values;

	if (format & PERF_FORMAT_GROUP)
		return sum_read_group(event, format, buf, count);

	mutex_lock(&event->ctx->mutex);
	sum_update_group(event->group_leader);
	*next++ = local64_read(&event->count);
	next = put_details(perf_put_times(next, event, format), event, format);
	mutex_unlock(&event->ctx->mutex);

	return perf_copy_values(buf, count, values, next);
}

static int sum_init(struct perf_event *event, struct perf_event *leader)
{
	bool asked = event->attr.read_format & PERF_FORMAT_ESTIMATE;
	bool inherited = leader && leader->share.private;

	/* A read of the group needs an estimate for every member. */
	if (asked && leader && !inherited)
		return -EINVAL;
	if (!asked && !inherited)
		return 0;

	event->share.private = kvzalloc(struct_size_t(struct sum_scale, cpu, nr_cpu_ids),
					GFP_KERNEL_ACCOUNT);

	return event->share.private ? 0 : -ENOMEM;
}

static void sum_destroy(struct perf_event *event)
{
	kvfree(event->share.private);
}

const struct perf_all_cpus_ops perf_sum_ops = {
	.init		= sum_init,
	.destroy	= sum_destroy,
	.set_state	= sum_set_state,
	.reset		= sum_reset,
	.read		= sum_read,
};
