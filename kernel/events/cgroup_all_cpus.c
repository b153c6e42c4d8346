// SPDX-License-Identifier: GPL-2.0
/*
 * One descriptor that counts a cgroup on all CPUs.
 *
 * Such an event reads the sum of a tap over the CPUs (see cgroup_source.c for
 * the model), so all that it takes for a further CPU is that CPU's share of the
 * tap. Hotplug does not concern it: the sources see to that.
 *
 * It is a struct perf_event, initialized by its PMU for some CPU, so that the
 * core's groups, read formats, ioctls and security hooks work on it. It borrows
 * that CPU's context for the mutex, which guards everything here, but is never
 * installed in it.
 *
 * As with views, a group's leader holds the tap and is its user while enabled.
 */

#include <linux/anon_inodes.h>
#include <linux/file.h>
#include <linux/slab.h>

#include "cgroup_all_cpus.h"
#include "cgroup_tap.h"

enum sweep_action { SWEEP_READ, SWEEP_ENABLE, SWEEP_DISABLE };

struct sweep {
	struct perf_event	*leader;
	enum sweep_action	action;
	int			cpu;
};

static void sweep_cpu(void *data)
{
	struct sweep *sweep = data;
	struct perf_event *event, *leader = sweep->leader;
	struct perf_tap *tap = leader->share.tap;

	if (sweep->action == SWEEP_DISABLE)
		perf_tap_disable(tap, sweep->cpu);

	for_each_group_member(event, leader)
		perf_tap_read(tap, sweep->cpu, event->share.index, &event->share.seen);

	if (sweep->action == SWEEP_ENABLE && perf_tap_enable(tap, sweep->cpu))
		perf_cpu_ctx_resched(leader->pmu);
}

static void add_reading(struct perf_reading *sum, u64 count, u64 enabled, u64 running)
{
	sum->count += count;
	sum->enabled += enabled;
	sum->running += running;
}

/*
 * Read a CPU without its lock, and return true, if the cgroup is not running
 * there. The leader's reading goes to @sum, which can stay in registers.
 */
static __always_inline bool peek_cpu(struct perf_event *leader, struct perf_tap_cpu *tc,
				     struct perf_cpu_context *cpuctx, struct perf_reading *sum)
{
	u64 __uninitialized counts[PERF_SOURCE_MAX_MEMBERS];
	u64 seq = perf_tap_peek_begin(cpuctx);
	u64 count = READ_ONCE(tc->count[leader->share.index]);
	u64 enabled = READ_ONCE(tc->enabled);
	u64 running = READ_ONCE(tc->running);
	struct perf_event *sibling;

	list_for_each_entry(sibling, &leader->sibling_list, sibling_list)
		counts[sibling->share.index] = READ_ONCE(tc->count[sibling->share.index]);

	if (!perf_tap_peek_valid(cpuctx, seq, enabled))
		return false;

	add_reading(sum, count, enabled, running);
	list_for_each_entry(sibling, &leader->sibling_list, sibling_list)
		add_reading(&sibling->share.seen, counts[sibling->share.index], enabled, running);

	return true;
}

static noinline void visit_cpu(struct perf_event *leader, enum sweep_action action, int cpu)
{
	struct sweep sweep = { .leader = leader, .action = action, .cpu = cpu };

	perf_tap_call(leader->share.tap, cpu, sweep_cpu, &sweep);
}

static __always_inline void credit(struct perf_event *event, const int sign)
{
	struct perf_reading *seen = &event->share.seen;

	if (!perf_member_enabled(event))
		return;

	local64_set(&event->count, local64_read(&event->count) + sign * seen->count);
	event->total_time_enabled += sign * seen->enabled;
	event->total_time_running += sign * seen->running;
}

/* Credit the enabled members with what the tap has gained on all CPUs. */
static __always_inline void sweep(struct perf_event *leader, enum sweep_action action)
{
	struct perf_tap_cpu __percpu *sums = leader->share.tap->cpu;
	const struct cpumask *cpus = leader->share.tap->source->cpus;
	struct perf_reading sum = { };
	struct perf_event *event;
	int cpu;

	lockdep_assert_held(&leader->ctx->mutex);

	for_each_group_member(event, leader) {
		credit(event, -1);
		event->share.seen = (struct perf_reading) { };
	}

	for_each_cpu(cpu, cpus) {
		if (action != SWEEP_READ ||
		    !peek_cpu(leader, per_cpu_ptr(sums, cpu), perf_cpu_ctx(cpu), &sum))
			visit_cpu(leader, action, cpu);
	}
	add_reading(&leader->share.seen, sum.count, sum.enabled, sum.running);

	for_each_group_member(event, leader)
		credit(event, 1);
}

void perf_all_cpus_read(struct perf_event *event)
{
	if (event->group_leader->state > PERF_EVENT_STATE_OFF)
		sweep(event->group_leader, SWEEP_READ);
}

/* Add the enabled members to the number in perf_event.perf, or take them off. */
static void report(struct perf_event *leader, const int sign)
{
	struct perf_event *event;
	int nr = 0;

	for_each_group_member(event, leader)
		nr += perf_member_enabled(event);
	atomic_add(sign * nr, &leader->cgrp->nr_all_cpus);
}

/* @state is OFF or INACTIVE. */
void perf_all_cpus_set_state(struct perf_event *event, enum perf_event_state state)
{
	struct perf_event *leader = event->group_leader;

	if (event->state == state)
		return;

	if (event == leader)
		sweep(leader, state == PERF_EVENT_STATE_OFF ? SWEEP_DISABLE : SWEEP_ENABLE);
	else
		perf_all_cpus_read(event);

	report(leader, -1);
	event->state = state;
	report(leader, 1);
}

/* Make @event, which is disabled, a member of its leader's group, on @tap. */
static struct perf_tap *regroup(struct perf_event *event, struct perf_event *leader,
				struct perf_tap *tap)
{
	enum perf_event_state state = leader->state;
	struct perf_event *member;
	unsigned int index = 0;

	perf_all_cpus_set_state(leader, PERF_EVENT_STATE_OFF);

	scoped_guard(raw_spinlock_irq, &leader->ctx->lock) {
		event->group_leader = leader;
		perf_group_attach(event);
		perf_event__header_size(event);
	}
	for_each_group_member(member, leader)
		member->share.index = index++;
	swap(leader->share.tap, tap);

	perf_all_cpus_set_state(leader, state);

	return tap;
}

/* Returns -EAGAIN if the group changed while its source was being started. */
static int join(struct perf_event *event, struct perf_event *leader)
{
	struct perf_source_key *key __free(kfree) = NULL;
	struct perf_event_context *ctx = leader->ctx;
	unsigned int generation = 0;
	struct perf_tap *tap;
	int err;

	scoped_guard(mutex, &ctx->mutex) {
		if (leader->group_leader != leader)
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
			refcount_inc(&tap->source->refcount);
			event->share.joined = tap->source;
			tap = regroup(event, leader, tap);
			if (!event->attr.disabled)
				perf_all_cpus_set_state(event, PERF_EVENT_STATE_INACTIVE);
		} else {
			err = -EAGAIN;
		}
	}
	perf_tap_put(tap);

	return err;
}

/* On a machine with two kinds of core, a PMU serves only some of the CPUs. */
static struct perf_event *alloc_on_any_cpu(struct perf_event_attr *attr, struct perf_event *leader)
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

static int check(struct perf_event *event, struct perf_event *leader)
{
	if (event->attr.use_clockid) {
		int err = perf_event_set_clock(event, event->attr.clockid);

		if (err)
			return err;
	}

	if (leader && (leader->cgrp != event->cgrp || leader->clock != event->clock))
		return -EINVAL;

	if (!perf_source_can_count(event) || is_sb_event(event))
		return -EOPNOTSUPP;

	return kmem_cache_charge(event, GFP_KERNEL) ? 0 : -ENOMEM;
}

/**
 * perf_all_cpus_open - open an event with PERF_FLAG_ATTR_CGROUP and cpu == -1
 * @attr: its attributes
 * @leader: the group to join, or NULL
 * @fops: for the file
 * @f_flags: for the file
 *
 * Return: the event's file, or an error pointer.
 */
struct file *perf_all_cpus_open(struct perf_event_attr *attr, struct perf_event *leader,
				const struct file_operations *fops, int f_flags)
{
	struct perf_event_attr disabled = *attr;
	struct perf_event *event;
	struct file *file;
	int err;

	if (leader && !perf_event_on_all_cpus(leader))
		return ERR_PTR(-EINVAL);

	/* Or side-band records could visit it until check() has refused it. */
	disabled.disabled = 1;
	event = alloc_on_any_cpu(&disabled, leader);
	if (IS_ERR(event))
		return ERR_CAST(event);
	event->attr.disabled = attr->disabled;

	err = check(event, leader);
	file = err ? ERR_PTR(err) : anon_inode_getfile("[perf_event]", fops, event, f_flags);
	if (IS_ERR(file)) {
		put_event(event);
		return file;
	}

	event->cpu = -1;
	do {
		err = join(event, leader ?: event);
	} while (err == -EAGAIN);

	if (err) {
		fput(file);
		return ERR_PTR(err);
	}

	event->owner = current;

	return file;
}

/*
 * Closing cannot fail, so it starts no source. The other members go on reading
 * from the group's tap, each as its own user if the leader was closed.
 */
void perf_all_cpus_release(struct perf_event *event)
{
	struct perf_event *sibling, *heirs[PERF_SOURCE_MAX_MEMBERS];
	struct perf_event_context *ctx = event->ctx;
	unsigned int nr = 0;

	mutex_lock(&ctx->mutex);
	perf_all_cpus_set_state(event, PERF_EVENT_STATE_OFF);

	for_each_sibling_event(sibling, event)
		heirs[nr++] = sibling;
	scoped_guard(raw_spinlock_irq, &ctx->lock)
		perf_group_detach(event);

	while (nr--) {
		enum perf_event_state state = heirs[nr]->state;

		refcount_inc(&event->share.tap->refcount);
		heirs[nr]->share.tap = event->share.tap;
		heirs[nr]->state = PERF_EVENT_STATE_OFF;
		perf_all_cpus_set_state(heirs[nr], state);
	}
	mutex_unlock(&ctx->mutex);

	perf_tap_put(event->share.tap);
	if (event->share.joined)
		perf_source_put(event->share.joined);
}
