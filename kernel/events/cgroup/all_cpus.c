// SPDX-License-Identifier: GPL-2.0
/*
 * Events that count on all CPUs with one descriptor: their life and their groups.
 * What they count is up to their kind, a struct perf_all_cpus_ops.
 *
 * Such an event is a struct perf_event, initialized by its PMU for some CPU, so
 * that the core's groups, ioctls and security hooks work on it. It borrows that
 * CPU's context for the mutex, which guards everything here, but is never
 * installed in it. So hotplug does not concern it: the sources see to that (see
 * source.c for the model).
 *
 * As with views, a group's leader holds a tap on the group's source.
 */

#include <linux/anon_inodes.h>
#include <linux/file.h>
#include <linux/slab.h>

#include "all_cpus.h"
#include "tap.h"

/* @state is OFF or INACTIVE. */
static void all_cpus_set_state(struct perf_event *event, enum perf_event_state state)
{
	struct perf_event *leader = event->group_leader;
	int enabled = perf_group_enabled(leader);

	lockdep_assert_held(&event->ctx->mutex);

	if (event->state == state)
		return;

	event->share.ops->set_state(event, state);
	atomic_add(perf_group_enabled(leader) - enabled, &leader->cgrp->nr_shared);
}

long perf_all_cpus_ioctl(struct perf_event *event, unsigned int cmd, unsigned long arg,
			 perf_ioctl_fn *common)
{
	struct perf_event *member;

	guard(mutex)(&event->ctx->mutex);

	/* Below OFF, its PMU has gone. */
	if (!perf_ioctl_is_change(cmd) || event->state < PERF_EVENT_STATE_OFF) {
		long ret = common(event, cmd, arg);

		/* No buffer is for the same CPU. */
		return cmd == PERF_EVENT_IOC_SET_OUTPUT && ret == -EINVAL ? -EOPNOTSUPP : ret;
	}

	for_each_group_member(member, event->group_leader) {
		if (!(arg & PERF_IOC_FLAG_GROUP) && member != event)
			continue;

		if (cmd == PERF_EVENT_IOC_RESET)
			member->share.ops->reset(member);
		else
			all_cpus_set_state(member, perf_state_after(cmd));
	}

	return 0;
}

/* Make @event, which is disabled, a member of its leader's group, on @tap. */
static struct perf_tap *all_cpus_regroup(struct perf_event *event, struct perf_event *leader,
					 struct perf_tap *tap)
{
	enum perf_event_state state = leader->state;
	struct perf_event *member;
	unsigned int index = 0;

	all_cpus_set_state(leader, PERF_EVENT_STATE_OFF);

	scoped_guard(raw_spinlock_irq, &leader->ctx->lock) {
		event->group_leader = leader;
		perf_group_attach(event);
	}
	for_each_group_member(member, leader)
		member->share.index = index++;
	swap(leader->share.tap, tap);

	all_cpus_set_state(leader, state);

	return tap;
}

/* Returns -EAGAIN if the group changed while its source was being started. */
static int all_cpus_join(struct perf_event *event, struct perf_event *leader)
{
	struct perf_source_key *key __free(kfree) = NULL;
	struct perf_event_context *ctx = leader->ctx;
	unsigned int generation = 0;
	struct perf_tap *tap;
	int err;

	scoped_guard(mutex, &ctx->mutex) {
		if (leader->group_leader != leader || leader->state < PERF_EVENT_STATE_OFF)
			return -EINVAL;

		generation = leader->group_generation;
		key = perf_source_key(leader, event == leader ? NULL : event);
	}
	if (IS_ERR(key))
		return PTR_ERR(key);

	tap = perf_tap_get(event->cgrp, key);
	err = PTR_ERR_OR_ZERO(tap) ?: perf_source_start_all(tap->source);
	if (!err) {
		guard(mutex)(&ctx->mutex);

		if (generation == leader->group_generation) {
			/*
			 * The next group like this one grows through the same
			 * sources. Keep them, or it would start each on every CPU.
			 */
			event->share.joined = perf_source_hold(tap->source);
			tap = all_cpus_regroup(event, leader, tap);
			if (!event->attr.disabled)
				all_cpus_set_state(event, PERF_EVENT_STATE_INACTIVE);
		} else {
			err = -EAGAIN;
		}
	}
	perf_tap_put(tap);

	return err;
}

/* On a machine with two kinds of core, a PMU serves only some of the CPUs. */
static struct perf_event *all_cpus_alloc(struct perf_event_attr *attr, struct perf_event *leader)
{
	struct perf_event *event = ERR_PTR(-ENOENT);
	int cpu;

	for_each_possible_cpu(cpu) {
		if (leader && leader->ctx != &perf_cpu_ctx(cpu)->ctx)
			continue;

		event = perf_event_alloc_cpu(attr, cpu, NULL, attr->cgroup_fd,
					     PERF_FLAG_ATTR_CGROUP);
		if (event != ERR_PTR(-ENOENT))
			break;
	}

	return event;
}

static int all_cpus_check(struct perf_event *event, struct perf_event *leader)
{
	if (leader && (leader->cgrp != event->cgrp || leader->clock != event->clock))
		return -EINVAL;

	if (!perf_source_can_count(event))
		return -EOPNOTSUPP;

	return kmem_cache_charge(event, GFP_KERNEL) ? 0 : -ENOMEM;
}

/**
 * perf_all_cpus_open - open an event with PERF_FLAG_ATTR_CGROUP and cpu == -1
 * @attr: its attributes
 * @leader: the group to join, or NULL
 * @flags: of perf_event_open()
 * @fops: for the file
 * @f_flags: for the file
 *
 * Return: the event's file, or an error pointer.
 */
struct file *perf_all_cpus_open(struct perf_event_attr *attr, struct perf_event *leader,
				unsigned long flags, const struct file_operations *fops,
				int f_flags)
{
	const struct perf_all_cpus_ops *ops = &perf_sum_ops;
	struct perf_event_attr disabled = *attr;
	struct perf_event *event;
	struct file *file;
	int err;

	if (flags & PERF_FLAG_CGROUP_TREE)
		ops = &perf_tree_ops;

	if (leader && leader->share.ops != ops)
		return ERR_PTR(-EINVAL);

	/* Or side-band records could visit it until it has been refused for wanting them. */
	disabled.disabled = 1;
	event = all_cpus_alloc(&disabled, leader);
	if (IS_ERR(event))
		return ERR_CAST(event);
	event->attr.disabled = attr->disabled;

	err = all_cpus_check(event, leader) ?: ops->init(event, leader);
	file = err ? ERR_PTR(err) : anon_inode_getfile("[perf_event]", fops, event, f_flags);
	if (IS_ERR(file)) {
		if (!err)
			ops->destroy(event);
		put_event(event);
		return file;
	}

	event->cpu = -1;
	event->share.ops = ops;
	event->share.eligible = true;
	do {
		err = all_cpus_join(event, leader ?: event);
	} while (err == -EAGAIN);

	if (err) {
		fput(file);
		return ERR_PTR(err);
	}

	event->owner = current;

	return file;
}

/*
 * @event is being closed, or its PMU is going. That cannot fail, so it starts no
 * source. The other members go on reading from the group's tap, each as its own
 * user if @event was the leader. It can still be read, and so keeps the tap too.
 */
void perf_all_cpus_remove(struct perf_event *event, bool closing)
{
	struct perf_event *sibling, *heirs[PERF_SOURCE_MAX_MEMBERS];
	struct perf_event_context *ctx = event->ctx;
	unsigned int nr = 0;

	/* Its PMU is going just as it is closed, and its tap may be gone. */
	if (event->state == PERF_EVENT_STATE_DEAD)
		return;

	all_cpus_set_state(event, PERF_EVENT_STATE_OFF);

	if (event != event->group_leader) {
		event->share.tap = event->group_leader->share.tap;
		refcount_inc(&event->share.tap->refcount);
	}

	for_each_sibling_event(sibling, event)
		heirs[nr++] = sibling;
	scoped_guard(raw_spinlock_irq, &ctx->lock)
		perf_group_detach(event);

	while (nr--) {
		enum perf_event_state state = heirs[nr]->state;

		refcount_inc(&event->share.tap->refcount);
		heirs[nr]->share.tap = event->share.tap;
		heirs[nr]->state = PERF_EVENT_STATE_OFF;
		all_cpus_set_state(heirs[nr], state);
	}
	event->state = closing ? PERF_EVENT_STATE_DEAD : PERF_EVENT_STATE_REVOKED;
}

void perf_all_cpus_release(struct perf_event *event)
{
	event->share.ops->destroy(event);
	perf_tap_put(event->share.tap);
	if (event->share.joined)
		perf_source_put(event->share.joined);
}
