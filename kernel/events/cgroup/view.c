// SPDX-License-Identifier: GPL-2.0
/*
 * Shared counting for cgroups: the views. See source.c for the model.
 *
 * A view is a per-CPU cgroup event like any other: its PMU has initialized it,
 * and it is in its CPU's context. But it is never ACTIVE. Wherever the core
 * brings an event's times up to date, a view takes its times and its count from
 * a tap instead.
 *
 * Whole groups are promoted to views and demoted to the swap path, under
 * ctx->lock and at one instant of the context's clock, so that nothing is
 * counted twice or not at all. Promotion allocates and may fail, which leaves
 * the group swapping. It is tried when the group is about to count, because
 * until then members are usually still joining. Demotion cannot fail.
 *
 * The leader holds the reference to the tap. It keeps it when demoted, until it
 * is promoted again or closed, because few places may put a tap.
 */

#include <linux/slab.h>
#include <linux/sysctl.h>

#include "tap.h"
#include "view.h"

static int sysctl_perf_event_cgroup_share __read_mostly = 1;

static struct perf_reading view_read(struct perf_event *event)
{
	return perf_tap_read(event->group_leader->share.tap, event->cpu, event->share.index);
}

static __always_inline void view_credit(struct perf_event *event, struct perf_reading tap, u64 now)
{
	struct perf_reading *seen = &event->share.seen;

	if (perf_member_enabled(event)) {
		local64_add(tap.count - seen->count, &event->count);
		event->total_time_running += tap.running - seen->running;

		/* A sibling that named no cgroup is enabled in all of them. */
		if (event->cgrp)
			event->total_time_enabled += tap.enabled - seen->enabled;
		else
			event->total_time_enabled += now - event->tstamp;
	}
	*seen = tap;
}

/**
 * perf_view_update - bring a view's count and times up to date
 * @event: the view
 * @now: perf_event_time() of it
 */
void perf_view_update(struct perf_event *event, u64 now)
{
	view_credit(event, view_read(event), now);
}

/* The same without the clock, if the view's cgroup is not running. */
bool perf_view_update_idle(struct perf_event *event)
{
	struct perf_tap_cpu *tc = per_cpu_ptr(event->group_leader->share.tap->cpu, event->cpu);
	struct perf_cgroup_info *info;

	if (!event->cgrp)
		return false;

	info = per_cpu_ptr(event->cgrp->info, event->cpu);
	if (info->active)
		return false;

	view_credit(event, perf_tap_sums(tc, event->share.index, info->time), 0);

	return true;
}

/* A view whose cgroup is running can be read only on its own CPU. */
bool perf_view_needs_cpu(struct perf_event *event)
{
	return perf_event_is_view(event) &&
	       perf_tap_needs_cpu(event->group_leader->share.tap, event->cpu);
}

/* Would rescheduling the PMU do anything for this view? */
bool perf_view_waits(struct perf_event *event)
{
	return perf_tap_waits(event->group_leader->share.tap, event->cpu);
}

/* The caller reschedules the PMU if perf_view_waits(). */
void perf_view_enable(struct perf_event *event)
{
	if (event == event->group_leader)
		perf_tap_enable(event->share.tap, event->cpu);
}

void perf_view_disable(struct perf_event *event)
{
	if (event == event->group_leader)
		perf_tap_disable(event->share.tap, event->cpu);
}

/* Move a group that is off the PMU to the path that @tap stands for. */
static void group_set_path(struct perf_event *leader, struct perf_tap *tap)
{
	struct perf_event *event;
	unsigned int index = 0;

	lockdep_assert_held(&leader->ctx->lock);

	/* In this order the tap has stopped before the first member is read. */
	for_each_group_member(event, leader) {
		if (event->state > PERF_EVENT_STATE_OFF)
			perf_cgroup_event_disable(event, event->ctx);
		perf_event_update_time(event);
	}

	if (tap)
		leader->share.tap = tap;

	for_each_group_member(event, leader) {
		event->share.view = tap;
		event->share.index = index++;
		if (tap)
			event->share.seen = view_read(event);
		if (event->state > PERF_EVENT_STATE_OFF)
			perf_cgroup_event_enable(event, event->ctx);
	}
}

/* The same for a group that may be counting, from perf_tap_call(). */
static void group_change_path(struct perf_event *leader, struct perf_tap *tap)
{
	bool counting = leader->state > PERF_EVENT_STATE_OFF &&
			perf_tap_needs_cpu(tap ?: leader->share.tap, leader->cpu);

	if (!counting) {
		group_set_path(leader, tap);
		return;
	}

	perf_pmu_disable(leader->pmu);
	group_sched_out(leader, leader->ctx);
	group_set_path(leader, tap);
	perf_cpu_ctx_resched(leader->pmu);
	perf_pmu_enable(leader->pmu);
}

/*
 * A source runs all its members, and so might not fit on the PMU where the
 * enabled part of the group does.
 */
static bool group_partly_enabled(struct perf_event *leader)
{
	struct perf_event *event;

	if (is_software_event(leader) || leader->state <= PERF_EVENT_STATE_OFF)
		return false;

	for_each_group_member(event, leader) {
		if (event->state <= PERF_EVENT_STATE_OFF)
			return true;
	}

	return false;
}

static bool group_may_share(struct perf_event *leader)
{
	struct perf_event *event;

	if (!leader->cgrp || perf_event_is_view(leader) || group_partly_enabled(leader))
		return false;

	for_each_group_member(event, leader) {
		if (!READ_ONCE(event->share.allowed) ||
		    !(event->attach_state & PERF_ATTACH_CONTEXT))
			return false;

		/* Once in a hardware group, a software event is scheduled with that PMU. */
		if (event->pmu_ctx->pmu != event->pmu)
			return false;
	}

	return true;
}

struct promotion {
	struct perf_event	*leader;
	struct perf_tap		*tap;
};

/* Leaves in @data the reference that is no longer needed. */
static void __view_promote(void *data)
{
	struct promotion *p = data;
	struct perf_tap *old = p->leader->share.tap;

	/* A CPU that is coming online takes events before it has its sources back. */
	if (group_may_share(p->leader) && perf_share_of(p->leader->cpu)->online) {
		group_change_path(p->leader, p->tap);
		p->tap = old;
	}
}

/**
 * perf_view_promote - make a group count from a shared source, if it can
 * @event: any member of the group
 */
void perf_view_promote(struct perf_event *event)
{
	struct perf_source_key *key __free(kfree) = NULL;
	struct perf_event_context *ctx;
	unsigned int generation;
	struct promotion p;

	if (!READ_ONCE(event->share.allowed))
		return;

	ctx = perf_event_ctx_lock_nested(event, 0);
	p.leader = event->group_leader;
	generation = p.leader->group_generation;
	if (group_may_share(p.leader))
		key = perf_source_key(p.leader, NULL);
	if (!IS_ERR_OR_NULL(key))
		atomic_long_inc(&p.leader->refcount);
	perf_event_ctx_unlock(event, ctx);
	if (IS_ERR_OR_NULL(key))
		return;

	/* Starting a source takes ctx->mutex. Whoever changes the group retries. */
	p.tap = perf_tap_get(p.leader->cgrp, key);
	if (!IS_ERR(p.tap) && !perf_source_start(p.tap->source, p.leader->cpu)) {
		ctx = perf_event_ctx_lock_nested(p.leader, 0);
		if (generation == p.leader->group_generation && group_may_share(p.leader))
			perf_tap_call(p.tap, p.leader->cpu, __view_promote, &p);
		perf_event_ctx_unlock(p.leader, ctx);
	}
	perf_tap_put(p.tap);
	put_event(p.leader);
}

static void __view_demote(void *data)
{
	struct perf_event *event = data;

	if (perf_event_is_view(event))
		group_change_path(event->group_leader, NULL);
}

/* Without ctx->mutex the leader and its tap are stable only under ctx->lock. */
static void view_demote(struct perf_event *event)
{
	struct perf_event_context *ctx = READ_ONCE(event->ctx);
	bool remote;

	do {
		raw_spin_lock_irq(&ctx->lock);
		remote = perf_view_needs_cpu(event);
		if (!remote)
			__view_demote(event);
		raw_spin_unlock_irq(&ctx->lock);
	} while (remote && perf_cpu_ctx_call(event->cpu, __view_demote, event));
}

/**
 * perf_view_review - choose a group's path after a member has changed state
 * @event: any member of the group
 */
void perf_view_review(struct perf_event *event)
{
	struct perf_event_context *ctx;
	bool enabled;

	if (!READ_ONCE(event->share.allowed))
		return;

	ctx = perf_event_ctx_lock_nested(event, 0);
	if (group_partly_enabled(event->group_leader))
		view_demote(event);
	enabled = event->group_leader->state > PERF_EVENT_STATE_OFF;
	perf_event_ctx_unlock(event, ctx);

	if (enabled)
		perf_view_promote(event);
}

/**
 * perf_view_forbid - keep an event, and so its group, on the swap path for good
 * @event: an event that will be read in ways that need it on the PMU itself
 *
 * Callers hold mmap_lock, which nests inside ctx->mutex.
 */
void perf_view_forbid(struct perf_event *event)
{
	if (event->attach_state & PERF_ATTACH_TASK)
		return;

	/* A promotion checks under ctx->lock: it sees this, or view_demote() sees it. */
	WRITE_ONCE(event->share.allowed, false);
	view_demote(event);
}

/**
 * perf_view_join - prepare for a user's new event to be installed
 * @event: the event
 *
 * A leader that would start on the swap path might take a counter from others
 * on its way to needing none, so it is installed disabled.
 *
 * Return: whether the caller must enable it after perf_view_promote().
 */
bool perf_view_join(struct perf_event *event)
{
	struct perf_event *leader = event->group_leader;

	if (!leader->cgrp)
		return false;

	event->share.allowed = READ_ONCE(sysctl_perf_event_cgroup_share) &&
			       !(event->event_caps & PERF_EV_CAP_INTRUSIVE) &&
			       perf_source_can_count(event);

	if (event != leader) {
		view_demote(leader);
		return false;
	}
	if (!event->share.allowed || event->state == PERF_EVENT_STATE_OFF)
		return false;

	event->state = PERF_EVENT_STATE_OFF;
	return true;
}

/**
 * perf_view_leave - prepare for an event to be closed
 * @event: the event
 *
 * Return: for perf_view_release(), the events that will be leaders
 * afterwards, referenced and ended by NULL. NULL if there is no such list.
 */
struct perf_event **perf_view_leave(struct perf_event *event)
{
	struct perf_event *leader = event->group_leader;
	struct perf_event **survivors, *member;
	unsigned int nr = 0;

	lockdep_assert_held(&event->ctx->mutex);

	if (!leader->cgrp || !leader->nr_siblings)
		return NULL;

	view_demote(leader);

	survivors = kcalloc(leader->nr_siblings + 1, sizeof(*survivors), GFP_KERNEL);
	if (!survivors)
		return NULL;

	for_each_group_member(member, leader) {
		if (member != event && (event == leader || member == leader)) {
			atomic_long_inc(&member->refcount);
			survivors[nr++] = member;
		}
	}

	return survivors;
}

/*
 * @event is leaving its context, and may yet be enabled. Either it is alone, or its
 * CPU is going offline and the whole group follows, so the PMU needs no rescheduling.
 */
void perf_view_remove(struct perf_event *event)
{
	if (perf_event_is_view(event))
		group_set_path(event->group_leader, NULL);
}

/**
 * perf_view_release - finish closing an event that has left its context
 * @event: the event
 * @survivors: from perf_view_leave()
 */
void perf_view_release(struct perf_event *event, struct perf_event **survivors)
{
	for (struct perf_event **next = survivors; next && *next; next++) {
		perf_view_review(*next);
		put_event(*next);
	}
	kfree(survivors);
	event->share.view = false;
	perf_tap_put(event->share.tap);
}

static struct ctl_table perf_view_sysctls[] = {
	{
		.procname	= "perf_event_cgroup_share",
		.data		= &sysctl_perf_event_cgroup_share,
		.maxlen		= sizeof(sysctl_perf_event_cgroup_share),
		.mode		= 0644,
		.proc_handler	= proc_dointvec_minmax,
		.extra1		= SYSCTL_ZERO,
		.extra2		= SYSCTL_ONE,
	},
};

static int __init perf_view_init(void)
{
	if (IS_ENABLED(CONFIG_SYSCTL))
		register_sysctl_init("kernel", perf_view_sysctls);

	return 0;
}
late_initcall(perf_view_init);
