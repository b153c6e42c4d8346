// SPDX-License-Identifier: GPL-2.0
/*
 * Shared counting for cgroups: the model, and the table of sources.
 *
 * Events that differ only in their cgroup need not take a counter each. One
 * counter can run all the time, and each cgroup be credited with what it
 * counted while that cgroup was on the CPU. A switch between cgroups then reads
 * the counter, where it would otherwise reprogram the PMU.
 *
 * Layers
 * ------
 *
 *	user's event	view (view.c)	sum (sum.c)	tree (tree.c)
 *			one CPU		all CPUs	all CPUs, each cgroup
 *			     \		  /		  |
 *	a cgroup's part	      tap (tap.c)		cell (cell.c)
 *			      with descendants		its own tasks
 *				      \		       /
 *	the counters			source (member.c)
 *
 * A source is a hidden group of CPU events. There is one for each distinct
 * configuration, its key (key.c), whatever the number of cgroups or tools. A tap
 * or a cell sums a source's count and times over the intervals in which one cgroup
 * ran. The user's event reads those sums, and is itself never scheduled.
 *
 * An event that cannot be counted so, such as one that samples, is swapped: it goes
 * on and off the PMU with its cgroup. switch.c does both, and path.c chooses.
 *
 * A level is a cgroup on one CPU (level.c). It is running while the CPU's task is
 * in it or below it, and watched while it has taps or swapped events.
 *
 * A source's states, on each CPU
 * ------------------------------
 *
 *		  attach		 load, or ride
 *	ABSENT ----+-----------> OFF -------------------> ON
 *		   |		  ^			   |
 *		   |		  +------------------------+
 *		   |		   unload: its turn is over, it is evicted,
 *		   |		   or the CPU goes offline
 *		   +-----------> SOFTWARE
 *		   +-----------> CLOCK
 *
 * Apart from that, a source is wanted while a running cgroup has a tap or a cell on
 * it, and is otherwise idle. One that is ON and idle stays on the PMU, which is what
 * makes the next switch cheap, but is evicted before any other group is refused. A
 * lone event rides on a loaded group that counts the same (load.c).
 *
 * One that is OFF and wanted is waiting, and the PMU is then crowded. Sources take
 * turns (sched.c), in the order of how long their users have waited (bid.c).
 *
 * A switch relies on a cgroup leaving with the taps, cells and counters that it
 * entered with. So all changes to those are made in a pause (cpu.c), in which the
 * running cgroups leave and enter again at one instant.
 *
 * Lock order
 * ----------
 *
 *	cpu_hotplug_lock
 *	  sources_mutex			the table below
 *	    perf_event_context::mutex	a CPU's groups; all of an all-CPU event
 *	      perf_trees_mutex		the list of trees, and their nodes
 *	        perf_event_context::lock	all that a switch on that CPU uses
 *
 * cgroup_mutex is outside perf_trees_mutex, and perf_tree::read_mutex outside the
 * context's mutex. Nothing of perf's is inside taps_mutex.
 *
 * Creating or freeing an event can take the hotplug lock and a context's, so sources
 * are got, started and put with none of these held. The exception is a CPU that comes
 * online, where hardware sources are started under the first two.
 */

#include <linux/hashtable.h>
#include <linux/jhash.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "hooks.h"
#include "source.h"

/* Guards the table and its size. */
static DEFINE_MUTEX(sources_mutex);
static DEFINE_HASHTABLE(sources, 7);
static unsigned int nr_sources;

static void source_free(struct perf_source *source)
{
	free_percpu(source->cpu);
	kfree(source->key);
	kfree(source);
}

/*
 * A source outlives its last user by a moment. So closing an event never has to
 * visit every CPU, and a tool that reopens its events finds them ready.
 */
static void reap_sources(struct work_struct *work)
{
	struct perf_source *source;
	struct hlist_node *next;
	HLIST_HEAD(unused);
	int bucket, cpu;

	scoped_guard(mutex, &sources_mutex) {
		hash_for_each_safe(sources, bucket, next, source, node) {
			if (!atomic_read(&source->users)) {
				hash_del(&source->node);
				nr_sources--;
				hlist_add_head(&source->node, &unused);
			}
		}
	}

	hlist_for_each_entry_safe(source, next, &unused, node) {
		for_each_possible_cpu(cpu)
			perf_source_detach(source, cpu);
		source_free(source);
		perf_sched_hooks_put();
		cond_resched();
	}
}

static DECLARE_DELAYED_WORK(reap_work, reap_sources);

static struct perf_source *source_alloc(const struct perf_source_key *key)
{
	struct perf_source *source = kzalloc_obj(*source, GFP_KERNEL_ACCOUNT);

	if (!source)
		return NULL;

	source->key = kmemdup(key, perf_source_key_size(key), GFP_KERNEL_ACCOUNT);
	source->cpu = __alloc_percpu_gfp(struct_size_t(struct perf_source_cpu, member, key->nr),
					 __alignof__(struct perf_source_cpu), GFP_KERNEL_ACCOUNT);
	if (!source->key || !source->cpu) {
		source_free(source);
		return NULL;
	}
	source->creator = current_uid();

	return source;
}

/* Returns -EAGAIN if the user has too many only because of some that are unused. */
static int source_check_limit(void)
{
	unsigned int nr = 0, used = 0;
	struct perf_source *source;
	int bucket;

	lockdep_assert_held(&sources_mutex);

	if (nr_sources < PERF_MAX_SOURCES_PER_USER)
		return 0;

	hash_for_each(sources, bucket, source, node) {
		if (uid_eq(source->creator, current_uid())) {
			nr++;
			used += !!atomic_read(&source->users);
		}
	}

	if (used >= PERF_MAX_SOURCES_PER_USER)
		return -ENOSPC;

	return nr < 2 * PERF_MAX_SOURCES_PER_USER ? 0 : -EAGAIN;
}

static struct perf_source *source_find_or_make(const struct perf_source_key *key)
{
	size_t size = perf_source_key_size(key);
	u32 hash = jhash2((const u32 *)key, size / sizeof(u32), 0);
	struct perf_source *source;
	int err;

	guard(mutex)(&sources_mutex);

	hash_for_each_possible(sources, source, node, hash) {
		if (source->key->nr == key->nr && !memcmp(source->key, key, size) &&
		    !source->revoked)
			break;
	}
	if (source && atomic_read(&source->users))
		return perf_source_hold(source);

	err = source_check_limit();
	if (err == -ENOSPC || (err && !source))
		return ERR_PTR(err);

	if (source) {
		source->creator = current_uid();
		return perf_source_hold(source);
	}

	source = source_alloc(key);
	if (!source)
		return ERR_PTR(-ENOMEM);

	perf_sched_hooks_get();
	hash_add(sources, &source->node, hash);
	nr_sources++;

	return perf_source_hold(source);
}

/**
 * perf_source_get - find or make the source for @key
 * @key: from perf_source_key(), of a cgroup event that the caller holds
 *
 * Return: a reference to it, or an error pointer. It counts only on the CPUs
 * where it has been started.
 */
struct perf_source *perf_source_get(const struct perf_source_key *key)
{
	struct perf_source *source;

	while ((source = source_find_or_make(key)) == ERR_PTR(-EAGAIN)) {
		mod_delayed_work(system_dfl_wq, &reap_work, 0);
		flush_delayed_work(&reap_work);
	}

	return source;
}

void perf_source_put(struct perf_source *source)
{
	if (!atomic_dec_and_mutex_lock(&source->users, &sources_mutex))
		return;
	mutex_unlock(&sources_mutex);

	queue_delayed_work(system_dfl_wq, &reap_work, HZ);
}

/**
 * perf_source_start - have a source count on a CPU, online or not
 * @source: the source
 * @cpu: the CPU
 *
 * Return: 0, -ENOENT if the PMU does not serve @cpu, or the driver's error.
 */
int perf_source_start(struct perf_source *source, int cpu)
{
	if (READ_ONCE(per_cpu_ptr(source->cpu, cpu)->state) != PERF_SOURCE_ABSENT)
		return 0;

	return perf_source_attach(source, cpu);
}

/**
 * perf_source_start_all - have a source count on every CPU that its PMU serves
 * @source: the source
 *
 * That includes offline CPUs, because a hotplug callback cannot create software
 * events: their PMU takes the hotplug lock to do so.
 *
 * Return: 0 if it may now be used on any CPU, or an error.
 */
int perf_source_start_all(struct perf_source *source)
{
	bool served = false;
	int cpu;

	/* Pairs with the release below. */
	if (smp_load_acquire(&source->started))
		return 0;

	scoped_guard(mutex, &sources_mutex)
		source->everywhere = true;

	for_each_possible_cpu(cpu) {
		int err = perf_source_start(source, cpu);

		if (err && err != -ENOENT)
			return err;
		served |= !err;
	}
	if (!served)
		return -ENOENT;

	/* Whoever sees this finds it attached to every CPU. */
	smp_store_release(&source->started, true);

	return 0;
}

/* With two kinds of core, a driver disowns a CPU for as long as it is offline. */
void perf_sources_start_late(int cpu)
{
	struct perf_source *source;
	int bucket;

	guard(mutex)(&sources_mutex);

	hash_for_each(sources, bucket, source, node) {
		if (source->everywhere && source->key->pmu->task_ctx_nr != perf_sw_context)
			perf_source_start(source, cpu);
	}
}

/* A reference to one more source of @pmu, which nobody else will find or attach. */
static struct perf_source *source_revoke_next(struct pmu *pmu)
{
	struct perf_source *source;
	int bucket;

	guard(mutex)(&sources_mutex);

	hash_for_each(sources, bucket, source, node) {
		if (source->key->pmu == pmu && !source->revoked) {
			source->everywhere = false;
			WRITE_ONCE(source->revoked, true);
			return perf_source_hold(source);
		}
	}

	return NULL;
}

/**
 * perf_sources_revoke - free the hidden events of a PMU that is being unregistered
 * @pmu: the PMU, which takes no new events, and whose users' events count no more
 *
 * The sources themselves stay, absent from every CPU, until those are closed.
 */
void perf_sources_revoke(struct pmu *pmu)
{
	struct perf_source *source;
	int cpu;

	if (!(pmu->capabilities & PERF_PMU_CAP_CGROUP_SHARE))
		return;

	while ((source = source_revoke_next(pmu))) {
		for_each_possible_cpu(cpu)
			perf_source_detach(source, cpu);
		perf_source_put(source);
	}

	/* The reaper may have taken some out of the table. */
	flush_delayed_work(&reap_work);
}
