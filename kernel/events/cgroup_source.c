// SPDX-License-Identifier: GPL-2.0
/*
 * Shared counting for cgroups: the sources.
 *
 * Events that differ only in their cgroup need not take a counter each. One
 * counter can run all the time, and each cgroup be credited with what it
 * counted while that cgroup was on the CPU. There are three layers:
 *
 *  - A source is a hidden group of ordinary, flexible CPU events. There is one
 *    for each distinct configuration, whatever the number of cgroups or tools.
 *  - A tap (cgroup_tap.c) is a source's count and times, summed over the
 *    intervals in which one cgroup ran.
 *  - A view (cgroup_view.c) is a user's event that reads from a tap instead of
 *    being scheduled.
 *
 * A source is wanted on a CPU while a tap of a running cgroup draws on it, and
 * then competes for counters as that cgroup's own events would. Otherwise it is
 * idle. An idle source stays on the PMU, which is what makes the next switch
 * cheap, but it is never put there and is evicted before any other group is
 * refused. Once idle and off the PMU it is parked: taken out of the context's
 * tree, so that rescheduling does not slow down with the number of sources.
 *
 * Lock order:
 *
 *	perf_source::mutex
 *	  cpu_hotplug_lock
 *	    sources_mutex
 *	      perf_event_context::mutex
 *	        perf_event_context::lock
 *
 * Creating or releasing an event can take any of the last four, so sources are
 * started and put with none of them held.
 */

#include <linux/cpu.h>
#include <linux/hashtable.h>
#include <linux/init_task.h>
#include <linux/jhash.h>
#include <linux/slab.h>
#include <linux/syscore_ops.h>

#include "cgroup_source.h"

/* Guards the table and its size. */
static DEFINE_MUTEX(sources_mutex);
static DEFINE_HASHTABLE(sources, 7);
static unsigned int nr_sources;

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

	if (event->event_caps & PERF_EV_CAP_INTRUSIVE)
		return false;

	return !is_sampling_event(event) && !has_branch_stack(event) &&
	       !attr->pinned && !attr->exclusive && !attr->precise_ip &&
	       !attr->aux_output && !attr->aux_sample_size && !attr->aux_action;
}

/* From the attributes, because drivers rewrite hw.config as they schedule. */
static void member_from_attr(struct perf_source_member *member, struct perf_event_attr *attr)
{
	*member = (struct perf_source_member) {
		.type		= attr->type,
		.config		= { attr->config, attr->config1, attr->config2, attr->config3 },
		.exclude	= attr->exclude_user | attr->exclude_kernel << 1 |
				  attr->exclude_hv << 2 | attr->exclude_idle << 3 |
				  attr->exclude_host << 4 | attr->exclude_guest << 5,
	};
}

static void attr_from_member(struct perf_event_attr *attr, struct pmu *pmu,
			     struct perf_source_member *member)
{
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

	/* perf_init_event() took the choice of PMU out of the user's config. */
	if ((attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE) &&
	    (pmu->capabilities & PERF_PMU_CAP_EXTENDED_HW_TYPE))
		attr->config |= (u64)pmu->type << PERF_PMU_TYPE_SHIFT;
}

static size_t key_size(const struct perf_source_key *key)
{
	return struct_size(key, member, key->nr);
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
		member_from_attr(&key->member[key->nr++], &event->attr);
	if (joining)
		member_from_attr(&key->member[key->nr++], &joining->attr);

	return key;
}

static void source_free(struct perf_source *source)
{
	free_cpumask_var(source->unknown);
	free_cpumask_var(source->cpus);
	free_percpu(source->cpu);
	kfree(source->key);
	kfree(source);
}

static struct perf_source *source_alloc(const struct perf_source_key *key)
{
	struct perf_source *source = kzalloc(sizeof(*source), GFP_KERNEL);

	if (!source)
		return NULL;

	source->key = kmemdup(key, key_size(key), GFP_KERNEL);
	source->cpu = __alloc_percpu(struct_size_t(struct perf_source_cpu, member, key->nr),
				     __alignof__(struct perf_source_cpu));
	if (!source->key || !source->cpu || !zalloc_cpumask_var(&source->cpus, GFP_KERNEL) ||
	    !zalloc_cpumask_var(&source->unknown, GFP_KERNEL)) {
		source_free(source);
		return NULL;
	}
	refcount_set(&source->refcount, 1);
	mutex_init(&source->mutex);

	return source;
}

/**
 * perf_source_get - find or make the source for @key
 * @key: from perf_source_key()
 *
 * Return: a reference to it, or an error pointer. It counts only on the CPUs
 * where it has been started.
 */
struct perf_source *perf_source_get(const struct perf_source_key *key)
{
	u32 hash = jhash2((const u32 *)key, key_size(key) / sizeof(u32), 0);
	struct perf_source *source;

	guard(mutex)(&sources_mutex);

	hash_for_each_possible(sources, source, node, hash) {
		if (source->key->nr == key->nr && !memcmp(source->key, key, key_size(key))) {
			refcount_inc(&source->refcount);
			return source;
		}
	}

	if (nr_sources == PERF_MAX_SOURCES)
		return ERR_PTR(-ENOSPC);

	source = source_alloc(key);
	if (!source)
		return ERR_PTR(-ENOMEM);

	hash_add(sources, &source->node, hash);
	nr_sources++;

	return source;
}

static void release_members(struct perf_source_cpu *sc)
{
	while (sc->nr)
		perf_event_release_kernel(sc->member[--sc->nr].event);
}

/**
 * perf_source_put - drop a reference
 * @source: the source
 *
 * The caller must have a cgroup event, to keep the scheduler's hooks on for as
 * long as the source has its CPUs track their cgroup.
 */
void perf_source_put(struct perf_source *source)
{
	int cpu;

	if (!refcount_dec_and_mutex_lock(&source->refcount, &sources_mutex))
		return;
	hash_del(&source->node);
	nr_sources--;
	mutex_unlock(&sources_mutex);

	for_each_possible_cpu(cpu) {
		struct perf_source_cpu *sc = per_cpu_ptr(source->cpu, cpu);
		struct perf_cpu_context *cpuctx = perf_cpu_ctx(cpu);

		if (!sc->started)
			continue;

		release_members(sc);
		raw_spin_lock_irq(&cpuctx->ctx.lock);
		perf_cgroup_untrack(cpu);
		raw_spin_unlock_irq(&cpuctx->ctx.lock);
	}
	source_free(source);
}

/**
 * perf_source_queue - let the scheduling of its context see a source
 * @sc: the source, under the context's lock
 *
 * Return: whether it is waiting to be put on the PMU.
 */
bool perf_source_queue(struct perf_source_cpu *sc)
{
	struct perf_event *leader = perf_source_leader(sc);

	if (!perf_source_installed(sc))
		return false;

	if (list_empty(&sc->queued)) {
		list_add(&sc->queued, &perf_cpu_ctx(leader->cpu)->sources);
		perf_group_set_queued(leader, true);
	}

	return leader->state == PERF_EVENT_STATE_INACTIVE;
}

/* Not when they are evicted, because the tree is being walked then. */
void perf_sources_park(struct perf_cpu_context *cpuctx)
{
	struct perf_source_cpu *sc, *next;

	list_for_each_entry_safe(sc, next, &cpuctx->sources, queued) {
		struct perf_event *leader = perf_source_leader(sc);

		if (sc->wanted || leader->state == PERF_EVENT_STATE_ACTIVE)
			continue;

		list_del_init(&sc->queued);
		perf_group_set_queued(leader, false);
	}
}

/**
 * perf_sources_evict - take this CPU's idle sources off a PMU
 * @pmu: the PMU, which is disabled
 *
 * Return: whether there were any.
 */
bool perf_sources_evict(struct pmu *pmu)
{
	struct perf_cpu_context *cpuctx = this_cpu_ptr(&perf_cpu_context);
	struct perf_source_cpu *sc;
	bool evicted = false;

	lockdep_assert_held(&cpuctx->ctx.lock);

	list_for_each_entry(sc, &cpuctx->sources, queued) {
		struct perf_event *leader = perf_source_leader(sc);

		if (sc->wanted || leader->pmu != pmu || leader->state != PERF_EVENT_STATE_ACTIVE)
			continue;

		group_sched_out(leader, &cpuctx->ctx);
		evicted = true;
	}

	return evicted;
}

/* @event is about to leave its context, which expects to find it in the tree. */
void perf_source_remove(struct perf_event *event)
{
	struct perf_source_cpu *sc = event->share.source;

	if (sc && event == perf_source_leader(sc)) {
		perf_source_queue(sc);
		list_del_init(&sc->queued);
	}
}

/* Put the members that are not in the CPU's context there, if it is online. */
static void install_members(struct perf_source_cpu *sc, int cpu)
{
	struct perf_cpu_context *cpuctx = perf_cpu_ctx(cpu);
	struct perf_event_context *ctx = &cpuctx->ctx;

	lockdep_assert_cpus_held();

	for (unsigned int i = 0; i < sc->nr; i++) {
		struct perf_event *event = sc->member[i].event;

		scoped_guard(mutex, &ctx->mutex) {
			if (!cpuctx->online || !cpu_online(cpu))
				return;

			/* Disabled, so that it is started with the context's clock. */
			if (!(event->attach_state & PERF_ATTACH_CONTEXT)) {
				event->group_leader = perf_source_leader(sc);
				perf_install_in_context(ctx, event, cpu);
			}
		}
		perf_event_enable(event);
	}

	raw_spin_lock_irq(&ctx->lock);
	perf_source_queue(sc);
	perf_sources_park(cpuctx);
	raw_spin_unlock_irq(&ctx->lock);
}

static int add_member(struct perf_source *source, int cpu)
{
	struct perf_source_cpu *sc = per_cpu_ptr(source->cpu, cpu);
	struct perf_source_key *key = source->key;
	struct perf_event_attr attr;
	const struct cred *cred;
	struct perf_event *event;

	attr_from_member(&attr, key->pmu, &key->member[sc->nr]);

	/* It copies an event that was permitted, whoever holds that now. */
	cred = override_creds(&init_cred);
	event = perf_event_alloc_cpu(&attr, cpu, sc->nr ? perf_source_leader(sc) : NULL, -1, 0);
	revert_creds(cred);
	if (IS_ERR(event))
		return PTR_ERR(event);

	if (event->pmu != key->pmu) {
		put_event(event);
		return -ENOENT;
	}

	event->state = PERF_EVENT_STATE_OFF;
	event->share.source = sc;
	event->total_time_enabled = 1;	/* see perf_tap_peek_begin() */
	sc->member[sc->nr++].event = event;

	return 0;
}

static void track_current(void *unused)
{
	perf_cgroup_track(smp_processor_id(), current);
}

static int start_cpu(struct perf_source *source, int cpu)
{
	struct perf_source_cpu *sc = per_cpu_ptr(source->cpu, cpu);
	struct perf_cpu_context *cpuctx = perf_cpu_ctx(cpu);

	if (sc->started)
		return 0;

	INIT_LIST_HEAD(&sc->queued);
	while (!sc->started) {
		int err = add_member(source, cpu);

		if (err) {
			release_members(sc);
			return err;
		}

		/* Drivers validate a member against those that are enabled. */
		guard(cpus_read_lock)();
		install_members(sc, cpu);
		if (sc->nr < source->key->nr)
			continue;

		/* An offline CPU comes back in its idle task, in the root cgroup. */
		if (perf_cpu_ctx_call(cpu, track_current, NULL)) {
			raw_spin_lock_irq(&cpuctx->ctx.lock);
			perf_cgroup_track(cpu, &init_task);
			raw_spin_unlock_irq(&cpuctx->ctx.lock);
		}
		sc->started = true;
	}

	return 0;
}

/**
 * perf_source_start - create a source's events on a CPU, online or not
 * @source: the source
 * @cpu: the CPU
 *
 * Return: 0, -ENOENT if the PMU does not serve @cpu, or the driver's error.
 */
int perf_source_start(struct perf_source *source, int cpu)
{
	guard(mutex)(&source->mutex);
	return start_cpu(source, cpu);
}

/*
 * With two kinds of core, a driver may disown a CPU while it is offline. The set
 * that the source's users sum over cannot grow, but no new user is misled.
 */
static int check_unknown_cpus(struct perf_source *source)
{
	int cpu;

	for_each_cpu_and(cpu, source->unknown, cpu_online_mask) {
		int err = start_cpu(source, cpu);

		if (err != -ENOENT)
			return err ?: -EOPNOTSUPP;
		cpumask_clear_cpu(cpu, source->unknown);
	}

	return 0;
}

/**
 * perf_source_start_all - start a source on every CPU that its PMU serves
 * @source: the source
 *
 * That includes offline CPUs, because a hotplug callback cannot create events:
 * the software PMU takes the hotplug lock to do so.
 *
 * Return: 0 with source->cpus set, or an error.
 */
int perf_source_start_all(struct perf_source *source)
{
	int cpu;

	guard(mutex)(&source->mutex);

	if (!cpumask_empty(source->cpus))
		return check_unknown_cpus(source);

	for_each_possible_cpu(cpu) {
		int err = start_cpu(source, cpu);

		if (err && err != -ENOENT) {
			cpumask_clear(source->cpus);
			return err;
		}
		cpumask_assign_cpu(cpu, source->cpus, !err);
		cpumask_assign_cpu(cpu, source->unknown, err);
	}

	return cpumask_empty(source->cpus) ? -ENOENT : 0;
}

/*
 * A CPU that goes offline removes all its events. Ours keep their counts and
 * times and are put back, so the taps on them need not know.
 */
static int perf_sources_online(unsigned int cpu)
{
	struct perf_source *source;
	int bucket;

	guard(mutex)(&sources_mutex);

	hash_for_each(sources, bucket, source, node) {
		struct perf_source_cpu *sc = per_cpu_ptr(source->cpu, cpu);

		if (sc->started)
			install_members(sc, cpu);
	}

	return 0;
}

/* The last CPU is not unplugged for suspend, yet its PMU may lose its state. */
static void reload_sources(bool load)
{
	struct perf_cpu_context *cpuctx = this_cpu_ptr(&perf_cpu_context);
	struct perf_source_cpu *sc;

	raw_spin_lock(&cpuctx->ctx.lock);
	list_for_each_entry(sc, &cpuctx->sources, queued) {
		struct perf_event *leader = perf_source_leader(sc);

		perf_pmu_disable(leader->pmu);
		if (!load)
			group_sched_out(leader, &cpuctx->ctx);
		else if (sc->wanted && leader->state == PERF_EVENT_STATE_INACTIVE)
			perf_group_add(leader, 1);
		perf_pmu_enable(leader->pmu);
	}
	raw_spin_unlock(&cpuctx->ctx.lock);
}

static int perf_sources_suspend(void *unused)
{
	reload_sources(false);
	return 0;
}

static void perf_sources_resume(void *unused)
{
	reload_sources(true);
}

static const struct syscore_ops perf_sources_syscore_ops = {
	.suspend	= perf_sources_suspend,
	.resume		= perf_sources_resume,
};

static struct syscore perf_sources_syscore = {
	.ops		= &perf_sources_syscore_ops,
};

static int __init perf_sources_init(void)
{
	int ret = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "perf/sources:online",
					    perf_sources_online, NULL);

	register_syscore(&perf_sources_syscore);

	return min(ret, 0);
}
core_initcall(perf_sources_init);
