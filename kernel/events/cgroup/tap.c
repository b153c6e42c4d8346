// SPDX-License-Identifier: GPL-2.0
/*
 * Shared counting for cgroups: the taps. See source.c for the model.
 *
 * All users of one source in one cgroup share a tap, so a second tool adds
 * nothing to a switch. A tap's sums never restart; each user remembers what
 * they were when it last looked.
 *
 * A switch visits only the taps whose source is counting, and touches no tap's
 * times: those are offsets from the cgroup's clock. Nor does a source that goes
 * on or off the PMU visit its taps. A cgroup's clock stands still while it does
 * not run, so it can catch up with such changes when it next enters.
 */

#include <linux/slab.h>

#include "tap.h"

/* Guards every perf_cgroup::taps. No other perf lock is taken inside it. */
static DEFINE_MUTEX(taps_mutex);

static struct perf_tap *tap_find(struct perf_cgroup *cgrp, struct perf_source *source)
{
	struct perf_tap *tap;

	lockdep_assert_held(&taps_mutex);

	hlist_for_each_entry(tap, &cgrp->taps, node) {
		if (tap->source == source)
			return tap;
	}

	return NULL;
}

static struct perf_tap *tap_create(struct perf_cgroup *cgrp, struct perf_source *source)
{
	struct perf_tap *tap = kmalloc_obj(*tap, GFP_KERNEL_ACCOUNT);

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
	tap->source = perf_source_hold(source);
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

/* With no perf lock held. @tap may be NULL or an error. */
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
 * there, nor if the CPU is offline.
 */
bool perf_tap_needs_cpu(struct perf_tap *tap, int cpu)
{
	lockdep_assert_held(&perf_cpu_ctx(cpu)->ctx.lock);

	return perf_cgroup_running(tap->cgrp, cpu) && perf_share_of(cpu)->online;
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

/* Change which sums follow the cgroup's clock, which is at @time. */
static void tap_follow(struct perf_tap_cpu *tc, u8 follows, u64 time)
{
	u8 changed = tc->follows ^ follows;

	if (changed & PERF_TAP_ENABLED)
		tc->enabled += follows & PERF_TAP_ENABLED ? -time : time;
	if (changed & PERF_TAP_RUNNING)
		tc->running += follows & PERF_TAP_RUNNING ? -time : time;
	if (changed & PERF_TAP_COUNT) {
		for (unsigned int i = 0; i < tc->source->nr; i++)
			tc->count[i] += follows & PERF_TAP_COUNT ? -time : time;
	}
	tc->follows = follows;
}

/* Bring a level that is about to enter up to date with the CPU's sources. */
void perf_taps_refresh(struct perf_share_cpu *share, struct perf_cgroup_info *info, u64 now)
{
	static const u8 follows[] = {
		[PERF_SOURCE_OFF]	= PERF_TAP_ENABLED,
		[PERF_SOURCE_ON]	= PERF_TAP_ENABLED | PERF_TAP_RUNNING,
		[PERF_SOURCE_SOFTWARE]	= PERF_TAP_ENABLED | PERF_TAP_RUNNING,
		[PERF_SOURCE_CLOCK]	= PERF_TAP_ENABLED | PERF_TAP_RUNNING | PERF_TAP_COUNT,
	};
	struct perf_tap_cpu *tc, *lone = NULL, *other = NULL;
	struct perf_cgroup_taps *taps = &info->taps;
	u64 time = perf_level_time(info, now);
	unsigned int waiting = 0, demand = 0;

	hlist_for_each_entry(tc, &taps->all, node) {
		struct perf_source_cpu *sc = tc->source;
		u8 state = share->online ? sc->state : PERF_SOURCE_ABSENT;

		if (tc->follows == PERF_TAP_ENABLED)
			tc->lag = perf_lag_add(tc->lag, time - taps->settled, taps->shortfall);
		else if (tc->follows && taps->shortfall)
			tc->lag = perf_lag_add(tc->lag, 0, taps->shortfall);

		if (tc->follows != follows[state])
			tap_follow(tc, follows[state], time);

		if (state == PERF_SOURCE_OFF) {
			waiting += sc->nr;
			if (sc->hopeless == share->seq)
				tc->lag = -PERF_SHARE_MAX_LAG;
		} else if (state == PERF_SOURCE_ON && sc->nr == 1) {
			demand++;
			tc->next = lone;
			lone = tc;
		} else if (state == PERF_SOURCE_ON || state == PERF_SOURCE_SOFTWARE) {
			demand += state == PERF_SOURCE_ON ? sc->nr : 0;
			tc->next = other;
			other = tc;
		}
	}

	taps->layout = share->layout;
	taps->lone = lone;
	taps->other = other;
	taps->waiting = waiting;
	taps->demand = demand + waiting;
	taps->shortfall = 0;
	taps->settled = time;
}

static void tap_set_listed(struct perf_tap *tap, int cpu, bool listed)
{
	struct perf_cgroup_info *info = per_cpu_ptr(tap->cgrp->info, cpu);
	struct perf_tap_cpu *tc = per_cpu_ptr(tap->cpu, cpu);
	bool running = perf_cgroup_running(tap->cgrp, cpu);
	struct perf_share_cpu *share = perf_share_of(cpu);

	if (running)
		perf_share_pause(share);

	if (listed) {
		tc->source = per_cpu_ptr(tap->source->cpu, cpu);
		hlist_add_head(&tc->node, &info->taps.all);
	} else {
		tap_follow(tc, 0, perf_level_time(info, perf_share_now(share)));
		hlist_del(&tc->node);
	}

	/* With its last tap gone, a level may leave without having entered. */
	info->taps.lone = NULL;
	info->taps.other = NULL;
	info->taps.waiting = 0;
	info->taps.demand = 0;
	perf_level_changed(tap->cgrp, cpu);

	/* The cgroups below it may have been content with this one. */
	share->layout++;

	if (running)
		perf_share_resume(share);
}

/* If perf_tap_waits() afterwards, the caller must reschedule the PMU. */
void perf_tap_enable(struct perf_tap *tap, int cpu)
{
	lockdep_assert_held(&perf_cpu_ctx(cpu)->ctx.lock);

	if (!per_cpu_ptr(tap->cpu, cpu)->users++)
		tap_set_listed(tap, cpu, true);
}

void perf_tap_disable(struct perf_tap *tap, int cpu)
{
	struct perf_tap_cpu *tc = per_cpu_ptr(tap->cpu, cpu);

	lockdep_assert_held(&perf_cpu_ctx(cpu)->ctx.lock);

	if (!WARN_ON_ONCE(!tc->users) && !--tc->users)
		tap_set_listed(tap, cpu, false);
}

/* Is the cgroup running, and the source without a counter? */
bool perf_tap_waits(struct perf_tap *tap, int cpu)
{
	return per_cpu_ptr(tap->cpu, cpu)->follows == PERF_TAP_ENABLED &&
	       perf_cgroup_running(tap->cgrp, cpu);
}

/* The sums of member @index of a tap on a CPU. */
struct perf_reading perf_tap_read(struct perf_tap *tap, int cpu, unsigned int index)
{
	struct perf_cgroup_info *info = per_cpu_ptr(tap->cgrp->info, cpu);
	struct perf_tap_cpu *tc = per_cpu_ptr(tap->cpu, cpu);
	struct perf_reading sums;

	lockdep_assert_held(&perf_cpu_ctx(cpu)->ctx.lock);

	sums = perf_tap_sums(tc, index, perf_level_time(info, perf_share_now(perf_share_of(cpu))));
	if (info->active && tc->follows == (PERF_TAP_ENABLED | PERF_TAP_RUNNING)) {
		struct perf_event *counter = tc->source->member[index].counter;

		counter->pmu->read(counter);
		sums.count += local64_read(&counter->count);
	}

	return sums;
}
