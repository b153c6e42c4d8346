// SPDX-License-Identifier: GPL-2.0
/*
 * Shared counting for cgroups: the taps. See cgroup_source.c for the model.
 *
 * All users of one source in one cgroup share a tap, so a second tool adds
 * nothing to a switch. A tap's sums never restart; each user remembers what
 * they were when it last looked.
 */

#include <linux/slab.h>

#include "cgroup_tap.h"

/* Guards every perf_cgroup::taps. No other perf lock is taken inside it. */
static DEFINE_MUTEX(taps_mutex);

static struct perf_tap *tap_find(struct perf_cgroup *cgrp, struct perf_source *source)
{
	struct perf_tap *tap;

	hlist_for_each_entry(tap, &cgrp->taps, node) {
		if (tap->source == source)
			return tap;
	}

	return NULL;
}

static struct perf_tap *tap_create(struct perf_cgroup *cgrp, struct perf_source *source)
{
	struct perf_tap *tap = kmalloc(sizeof(*tap), GFP_KERNEL_ACCOUNT);

	if (!tap)
		return NULL;

	tap->cpu = __alloc_percpu_gfp(struct_size_t(struct perf_tap_cpu, count, source->key->nr),
				      __alignof__(struct perf_tap_cpu), GFP_KERNEL_ACCOUNT);
	if (!tap->cpu) {
		kfree(tap);
		return NULL;
	}

	refcount_set(&tap->refcount, 1);
	css_get(&cgrp->css);
	tap->cgrp = cgrp;
	refcount_inc(&source->refcount);
	tap->source = source;
	hlist_add_head(&tap->node, &cgrp->taps);

	return tap;
}

/**
 * perf_tap_get - find or make a cgroup's tap on a source
 * @cgrp: the cgroup
 * @key: the source
 *
 * The source must be started on a CPU before the tap is used there.
 *
 * Return: a reference to the tap, or an error pointer.
 */
struct perf_tap *perf_tap_get(struct perf_cgroup *cgrp, const struct perf_source_key *key)
{
	struct perf_source *source = perf_source_get(key);
	struct perf_tap *tap;

	if (IS_ERR(source))
		return ERR_CAST(source);

	scoped_guard(mutex, &taps_mutex) {
		tap = tap_find(cgrp, source);
		if (tap)
			refcount_inc(&tap->refcount);
		else
			tap = tap_create(cgrp, source);
	}
	perf_source_put(source);

	return tap ?: ERR_PTR(-ENOMEM);
}

/* May put the source, so see perf_source_put(). @tap may be NULL or an error. */
void perf_tap_put(struct perf_tap *tap)
{
	if (IS_ERR_OR_NULL(tap) || !refcount_dec_and_mutex_lock(&tap->refcount, &taps_mutex))
		return;
	hlist_del(&tap->node);
	mutex_unlock(&taps_mutex);

	perf_source_put(tap->source);
	css_put(&tap->cgrp->css);
	free_percpu(tap->cpu);
	kfree(tap);
}

/*
 * Would using the tap involve the PMU of @cpu? Not if the cgroup is not running
 * there, nor if the CPU has gone offline and removed the source.
 */
bool perf_tap_needs_cpu(struct perf_tap *tap, int cpu)
{
	struct perf_source_cpu *sc = per_cpu_ptr(tap->source->cpu, cpu);

	lockdep_assert_held(&perf_cpu_ctx(cpu)->ctx.lock);

	return perf_cgroup_running(tap->cgrp, cpu) && perf_source_installed(sc);
}

/**
 * perf_tap_call - call a function where it may use a tap
 * @tap: the tap
 * @cpu: the CPU, which is interrupted only if it is running the tap's cgroup
 * @func: called with the lock of that CPU's context held
 * @data: its argument
 */
void perf_tap_call(struct perf_tap *tap, int cpu, void (*func)(void *), void *data)
{
	raw_spinlock_t *lock = &perf_cpu_ctx(cpu)->ctx.lock;
	bool remote;

	/* The call fails if the CPU has gone, and then it is no longer needed. */
	do {
		raw_spin_lock_irq(lock);
		remote = perf_tap_needs_cpu(tap, cpu);
		if (!remote)
			func(data);
		raw_spin_unlock_irq(lock);
	} while (remote && perf_cpu_ctx_call(cpu, func, data));
}

static void tap_credit(struct perf_tap_cpu *tc, int cpu, int sign)
{
	perf_source_sample_times(tc->source, perf_cpu_ctx(cpu)->ctx.time);
	for (unsigned int i = 0; i < tc->source->nr; i++)
		perf_source_sample_count(tc->source, i);

	perf_tap_credit_leader(tc, tc->source, sign);
	perf_tap_credit_siblings(tc, sign);
}

/**
 * perf_tap_enable - add a user of a tap on a CPU
 * @tap: the tap
 * @cpu: the CPU
 *
 * Return: whether the caller must reschedule the PMU to load the source.
 */
bool perf_tap_enable(struct perf_tap *tap, int cpu)
{
	struct perf_tap_cpu *tc = per_cpu_ptr(tap->cpu, cpu);

	if (tc->users++)
		return false;

	tc->source = per_cpu_ptr(tap->source->cpu, cpu);
	hlist_add_head(&tc->node, &per_cpu_ptr(tap->cgrp->info, cpu)->taps);
	if (!perf_cgroup_running(tap->cgrp, cpu))
		return false;

	tap_credit(tc, cpu, -1);

	return perf_source_queue(tc->source);
}

void perf_tap_disable(struct perf_tap *tap, int cpu)
{
	struct perf_tap_cpu *tc = per_cpu_ptr(tap->cpu, cpu);

	if (--tc->users)
		return;

	hlist_del(&tc->node);
	if (perf_cgroup_running(tap->cgrp, cpu))
		tap_credit(tc, cpu, 1);
}

/**
 * perf_tap_read - read one member of a tap on a CPU
 * @tap: the tap
 * @cpu: the CPU
 * @index: the member
 * @sum: what the reading is added to
 */
void perf_tap_read(struct perf_tap *tap, int cpu, unsigned int index, struct perf_reading *sum)
{
	struct perf_tap_cpu *tc = per_cpu_ptr(tap->cpu, cpu);
	struct perf_source_cpu *sc = tc->source;

	sum->count += tc->count[index];
	sum->enabled += tc->enabled;
	sum->running += tc->running;

	if (!tc->users || !perf_cgroup_running(tap->cgrp, cpu))
		return;

	perf_source_sample_times(sc, perf_cpu_ctx(cpu)->ctx.time);
	perf_source_sample_count(sc, index);
	sum->count += sc->member[index].count;
	sum->enabled += sc->enabled;
	sum->running += sc->running;
}
