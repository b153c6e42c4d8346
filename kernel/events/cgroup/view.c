// SPDX-License-Identifier: GPL-2.0
/*
 * Shared counting for cgroups: the views. See source.c for the model.
 *
 * A view is a per-CPU cgroup event like any other: its PMU has initialized it,
 * and it is in its CPU's context. But it is never ACTIVE, and takes its times
 * and its count from a tap. So it is read, enabled, disabled and reset here, and
 * the core does the rest.
 *
 * An event can cease to be a view whenever ctx->lock is not held, but becomes
 * one only under ctx->mutex (see path.c). So under that mutex, whatever is
 * found not to be a view can be left to the core.
 */

#include <linux/slab.h>

#include "format.h"
#include "tap.h"
#include "view.h"

/**
 * perf_view_call - call a function where it may use an event's tap
 * @event: an event that is, or was, a view
 * @func: called under ctx->lock, and must check that it still is
 * @data: its argument
 *
 * As perf_tap_call(), but without ctx->mutex the leader and its tap are stable
 * only under the lock.
 */
void perf_view_call(struct perf_event *event, void (*func)(void *), void *data)
{
	struct perf_event_context *ctx = READ_ONCE(event->ctx);
	bool remote;

	do {
		raw_spin_lock_irq(&ctx->lock);
		remote = perf_event_is_view(event) &&
			 perf_tap_needs_cpu(event->group_leader->share.tap, event->cpu);
		if (!remote)
			func(data);
		raw_spin_unlock_irq(&ctx->lock);
	} while (remote && perf_cpu_ctx_call(event->cpu, func, data));
}

/* Add to the time enabled by the event's own clock, as the core would. */
void perf_view_add_time(struct perf_event *event)
{
	u64 now = perf_event_time(event);

	if (perf_member_enabled(event))
		event->total_time_enabled += now - event->tstamp;
	event->tstamp = now;
}

static __always_inline void view_credit(struct perf_event *event, struct perf_reading tap)
{
	struct perf_reading *seen = &event->share.seen;

	if (perf_member_enabled(event)) {
		local64_add(tap.count - seen->count, &event->count);
		event->total_time_running += tap.running - seen->running;
		if (event->cgrp)
			event->total_time_enabled += tap.enabled - seen->enabled;
	}
	*seen = tap;
}

/* Bring a view's count and times up to the context's time. */
void perf_view_update(struct perf_event *event)
{
	view_credit(event, perf_tap_read(event->group_leader->share.tap, event->cpu,
					 event->share.index));

	/* A sibling that named no cgroup is enabled in all of them. */
	if (!event->cgrp)
		perf_view_add_time(event);
}

/* The same up to the present. If its cgroup is not running, that needs no clock. */
static __always_inline void view_update_now(struct perf_event *event)
{
	struct perf_cgroup_info *info = event->cgrp ? per_cpu_ptr(event->cgrp->info, event->cpu) :
						      NULL;

	if (info && !info->active) {
		struct perf_tap *tap = event->group_leader->share.tap;

		view_credit(event, perf_tap_sums(per_cpu_ptr(tap->cpu, event->cpu),
						 event->share.index, info->time));
	} else {
		perf_cpu_ctx_update_time(perf_cpu_ctx(event->cpu));
		perf_view_update(event);
	}
}

struct view_read {
	struct perf_event	*event;
	u64			*values;
	u64			*end;	/* NULL if it is not a view */
};

static void view_read_lone(void *data)
{
	struct view_read *read = data;
	struct perf_event *event = read->event;
	u64 format = event->attr.read_format, *next = read->values;

	if (!perf_event_is_view(event))
		return;

	view_update_now(event);
	*next++ = local64_read(&event->count);
	read->end = perf_put_details(perf_put_times(next, event, format), event, format);
}

static void view_read_group(void *data)
{
	struct view_read *read = data;
	struct perf_event *member, *leader = read->event->group_leader;
	u64 format = read->event->attr.read_format, *next = read->values;

	if (!perf_event_is_view(leader))
		return;

	for_each_group_member(member, leader)
		view_update_now(member);

	*next++ = 1 + leader->nr_siblings;
	next = perf_put_times(next, leader, format);
	for_each_group_member(member, leader) {
		*next++ = local64_read(&member->count);
		next = perf_put_details(next, member, format);
	}
	read->end = next;
}

/* Returns -EAGAIN if @event is not a view. */
static ssize_t view_try_read(struct perf_event *event, char __user *buf, size_t count)
{
	u64 lone[PERF_LONE_VALUES], *group __free(kfree) = NULL;
	struct view_read read = { .event = event, .values = lone };

	/* A hint: view_read_lone() and view_read_group() look again under the lock. */
	if (!data_race(perf_event_is_view(event)))
		return -EAGAIN;

	if (event->attr.read_format & PERF_FORMAT_GROUP) {
		group = kmalloc_array(PERF_GROUP_VALUES, sizeof(u64), GFP_KERNEL);
		if (!group)
			return -ENOMEM;
		read.values = group;
	}
	perf_view_call(event, group ? view_read_group : view_read_lone, &read);

	return read.end ? perf_copy_values(buf, count, read.values, read.end) : -EAGAIN;
}

ssize_t perf_view_read(struct perf_event *event, char __user *buf, size_t count,
		       perf_read_fn *swapped)
{
	ssize_t ret = view_try_read(event, buf, count);
	struct perf_event_context *ctx;

	if (likely(ret != -EAGAIN))
		return ret;

	/* It may have become a view before we had the mutex. */
	ctx = perf_event_ctx_lock_nested(event, 0);
	ret = view_try_read(event, buf, count);
	if (ret == -EAGAIN)
		ret = swapped(event, buf, count);
	perf_event_ctx_unlock(event, ctx);

	return ret;
}

static void view_set_state(struct perf_event *event, enum perf_event_state state)
{
	struct perf_event *member, *leader = event->group_leader;
	struct perf_tap *tap = leader->share.tap;
	int enabled = perf_group_enabled(leader);

	if (event->state == state)
		return;

	/* In this order the tap has stopped before the first member is read. */
	if (event == leader && state == PERF_EVENT_STATE_OFF)
		perf_tap_disable(tap, event->cpu);

	for_each_group_member(member, leader) {
		if (event == leader || member == event)
			view_update_now(member);
	}
	WRITE_ONCE(event->state, state);
	atomic_add(perf_group_enabled(leader) - enabled, &leader->cgrp->nr_shared);

	if (event == leader && state != PERF_EVENT_STATE_OFF) {
		perf_tap_enable(tap, event->cpu);
		if (perf_tap_waits(tap, event->cpu))
			perf_cpu_ctx_resched(event->pmu);
	}
}

struct view_change {
	struct perf_event	*event;
	unsigned int		cmd;
	bool			group;
	bool			done;
};

static void __view_change(void *data)
{
	struct view_change *change = data;
	struct perf_event *member;

	change->done = perf_event_is_view(change->event);
	if (!change->done)
		return;

	for_each_group_member(member, change->event->group_leader) {
		if (!change->group && member != change->event)
			continue;

		if (change->cmd == PERF_EVENT_IOC_RESET) {
			view_update_now(member);
			local64_set(&member->count, 0);
		} else {
			view_set_state(member, perf_state_after(change->cmd));
		}
	}
}

/**
 * perf_view_change - enable, disable or reset an event, if it is a view
 * @event: the event
 * @cmd: the ioctl that does that
 * @group: do it to each member of its group
 *
 * Return: whether it is one.
 */
bool perf_view_change(struct perf_event *event, unsigned int cmd, bool group)
{
	struct view_change change = { .event = event, .cmd = cmd, .group = group };

	/* A hint: __view_change() looks again under the lock. */
	if (data_race(perf_event_is_view(event)))
		perf_view_call(event, __view_change, &change);

	return change.done;
}

long perf_view_ioctl(struct perf_event *event, unsigned int cmd, unsigned long arg,
		     perf_ioctl_fn *swapped)
{
	struct perf_event_context *ctx;
	long ret = 0;

	if (cmd == PERF_EVENT_IOC_ENABLE)
		perf_view_promote(event);

	ctx = perf_event_ctx_lock_nested(event, 0);
	if (!perf_ioctl_is_change(cmd) || !perf_view_change(event, cmd, arg & PERF_IOC_FLAG_GROUP))
		ret = swapped(event, cmd, arg);
	perf_event_ctx_unlock(event, ctx);

	if (cmd == PERF_EVENT_IOC_ENABLE || cmd == PERF_EVENT_IOC_DISABLE)
		perf_view_review(event);

	return ret;
}
