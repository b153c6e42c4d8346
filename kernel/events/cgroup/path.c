// SPDX-License-Identifier: GPL-2.0
/*
 * Shared counting for cgroups: moving a per-CPU group between the two paths.
 * See source.c for the model.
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

/* Take a group that is off the PMU out of the path that it is on. */
static void group_leave_path(struct perf_event *leader)
{
	struct perf_event *event;

	if (!perf_event_is_view(leader)) {
		for_each_group_member(event, leader) {
			if (event->state > PERF_EVENT_STATE_OFF)
				perf_cgroup_event_disable(event, event->ctx);
			perf_view_add_time(event);
		}
		return;
	}

	/* In this order the tap has stopped before the first member is read. */
	if (leader->state > PERF_EVENT_STATE_OFF) {
		perf_tap_disable(leader->share.tap, leader->cpu);
		atomic_sub(perf_group_enabled(leader), &leader->cgrp->nr_shared);
	}
	for_each_group_member(event, leader)
		perf_view_update(event);
}

/* Move a group that is off the PMU to the path that @tap stands for. */
static void group_set_path(struct perf_event *leader, struct perf_tap *tap)
{
	struct perf_event *event;
	unsigned int index = 0;

	lockdep_assert_held(&leader->ctx->lock);

	group_leave_path(leader);

	for_each_group_member(event, leader) {
		event->share.view = tap;
		event->share.index = index++;
		event->tstamp = perf_event_time(event);
		if (!tap && event->state > PERF_EVENT_STATE_OFF)
			perf_cgroup_event_enable(event, event->ctx);
	}
	if (!tap)
		return;

	leader->share.tap = tap;
	for_each_group_member(event, leader)
		event->share.seen = perf_tap_read(tap, event->cpu, event->share.index);

	if (leader->state > PERF_EVENT_STATE_OFF) {
		atomic_add(perf_group_enabled(leader), &leader->cgrp->nr_shared);
		perf_tap_enable(tap, leader->cpu);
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
		if (!perf_event_may_share(event) || READ_ONCE(event->share.forbidden) ||
		    !(event->attach_state & PERF_ATTACH_CONTEXT))
			return false;

		/* A tap has one time for all, but a guest's time counts only for some. */
		if (IS_ENABLED(CONFIG_PERF_GUEST_MEDIATED_PMU) &&
		    event->attr.exclude_guest != leader->attr.exclude_guest)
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

	if (!perf_event_may_share(event))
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

static void view_demote(struct perf_event *event)
{
	perf_view_call(event, __view_demote, event);
}

/**
 * perf_view_review - choose a group's path after a member has changed state
 * @event: any member of the group
 */
void perf_view_review(struct perf_event *event)
{
	struct perf_event_context *ctx;
	bool enabled;

	if (!perf_event_may_share(event))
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
 * @event: an event that may share
 *
 * Callers hold mmap_lock, which nests inside ctx->mutex.
 */
void perf_view_forbid(struct perf_event *event)
{
	/* A promotion checks under ctx->lock: it sees this, or view_demote() sees it. */
	WRITE_ONCE(event->share.forbidden, true);
	view_demote(event);
}

/**
 * perf_view_join - prepare for a user's new event to be installed
 * @event: the event
 *
 * A leader that would start on the swap path might take a counter from others
 * on its way to needing none. So it is installed disabled, for perf_view_start()
 * to enable.
 */
void perf_view_join(struct perf_event *event)
{
	struct perf_event *leader = event->group_leader;

	if (!leader->cgrp)
		return;

	event->share.eligible = READ_ONCE(sysctl_perf_event_cgroup_share) &&
				!(event->event_caps & PERF_EV_CAP_INTRUSIVE) &&
				perf_source_can_count(event);

	if (event != leader) {
		view_demote(leader);
	} else if (event->share.eligible && event->state != PERF_EVENT_STATE_OFF) {
		event->share.starting = true;
		event->state = PERF_EVENT_STATE_OFF;
	}
}

/**
 * perf_view_start - choose the path of a user's new event, which is installed
 * @event: the event, which has no descriptor yet; the caller holds its leader's
 */
void perf_view_start(struct perf_event *event)
{
	struct perf_event *leader = READ_ONCE(event->group_leader);

	if (event->share.starting || READ_ONCE(leader->state) > PERF_EVENT_STATE_OFF)
		perf_view_promote(event);

	/* Nobody else can make it a view meanwhile. */
	if (event->share.starting && !perf_view_change(event, PERF_EVENT_IOC_ENABLE, false))
		perf_event_enable(event);
}

/* The events that will be leaders once @event has gone, referenced and ended by NULL. */
static struct perf_event **group_survivors(struct perf_event *event)
{
	struct perf_event *member, *leader = event->group_leader;
	struct perf_event **survivors, **next;

	survivors = kcalloc(leader->nr_siblings + 1, sizeof(struct perf_event *), GFP_KERNEL);
	if (!survivors)
		return NULL;

	next = survivors;
	for_each_group_member(member, leader) {
		if (member != event && (event == leader || member == leader)) {
			atomic_long_inc(&member->refcount);
			*next++ = member;
		}
	}

	return survivors;
}

/**
 * perf_view_remove - prepare for an event to leave its context
 * @event: a member of a cgroup's group, whether it may share or not
 * @closing: it will not be read or enabled again
 */
void perf_view_remove(struct perf_event *event, bool closing)
{
	struct perf_event *leader = event->group_leader;

	lockdep_assert_held(&event->ctx->mutex);

	/* Its PMU is going just as it is closed, and its tap may be gone. */
	if (event->state == PERF_EVENT_STATE_DEAD)
		return;

	if (closing && !leader->nr_siblings) {
		perf_view_change(event, PERF_EVENT_IOC_DISABLE, false);
		return;
	}

	view_demote(leader);
	if (closing)
		event->share.private = group_survivors(event);
}

/* What is left of its group may share now. */
void perf_view_release(struct perf_event *event)
{
	struct perf_event **survivors = event->share.private;

	for (struct perf_event **next = survivors; next && *next; next++) {
		perf_view_review(*next);
		put_event(*next);
	}
	kfree(survivors);
	event->share.view = false;
	perf_tap_put(event->share.tap);
}

static const struct ctl_table perf_view_sysctls[] = {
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
