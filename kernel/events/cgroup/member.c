// SPDX-License-Identifier: GPL-2.0
/*
 * Shared counting for cgroups: a source's events on one CPU.
 * See source.c for the model.
 *
 * They are initialized by their PMU and belong to the CPU's context, but are
 * never installed in it. So no walk of the context grows with the number of
 * sources, and hotplug does not take them away.
 */

#include <linux/init_task.h>
#include <linux/pid_namespace.h>
#include <linux/slab.h>

#include "cpu.h"
#include "level.h"
#include "load.h"

/*
 * A software event costs something each time that it occurs, wherever that is.
 * So unlike a counter, it is on only while it is wanted.
 */
void perf_source_toggle(struct perf_source_cpu *sc)
{
	for (unsigned int i = 0; i < sc->nr; i++) {
		struct perf_event *event = sc->member[i].event;

		if (sc->wanted)
			event->pmu->add(event, PERF_EF_START);
		else
			event->pmu->del(event, 0);
	}
}

static void source_free_group(struct perf_event *leader)
{
	struct perf_event *event;

	if (!leader)
		return;

	while (leader->nr_siblings) {
		event = list_last_entry(&leader->sibling_list, struct perf_event, sibling_list);
		scoped_guard(raw_spinlock_irq, &leader->ctx->lock)
			perf_group_detach(event);
		put_event(event);
	}
	put_event(leader);
}

/* Add a member to the group of *@leader, or make it that. */
static int source_add_member(const struct perf_source_key *key, unsigned int index, int cpu,
			     struct perf_event **leader)
{
	struct perf_event_attr attr;
	const struct cred *cred;
	struct perf_event *event;

	perf_source_attr(key, index, &attr);

	/* It copies an event that was permitted, whoever holds that now. */
	cred = override_creds(kernel_cred());
	event = perf_event_alloc_cpu(&attr, cpu, *leader, -1, 0);
	revert_creds(cred);
	if (IS_ERR(event))
		return PTR_ERR(event);

	/* It writes no pid, and may outlive its creator's container by far. */
	put_pid_ns(event->ns);
	event->ns = NULL;

	event->group_caps = event->event_caps;
	scoped_guard(raw_spinlock_irq, &event->ctx->lock)
		perf_group_attach(event);
	*leader = event->group_leader;

	if (event->pmu != key->pmu)
		return -ENOENT;

	return kmem_cache_charge(event, GFP_KERNEL) ? 0 : -ENOMEM;
}

struct attachment {
	struct perf_source	*source;
	int			cpu;
	struct task_struct	*task;		/* in the cgroup that the CPU runs */
	struct perf_event	*leader;	/* a group that no source has */
	int			err;
};

static void source_take_group(struct perf_source_cpu *sc, struct perf_event *leader)
{
	struct perf_event *event;

	for_each_group_member(event, leader) {
		sc->member[sc->nr].event = event;
		sc->member[sc->nr++].counter = event;
	}

	if (!is_software_event(leader))
		WRITE_ONCE(sc->state, PERF_SOURCE_OFF);
	else if (leader->pmu->type == PERF_TYPE_SOFTWARE)
		WRITE_ONCE(sc->state, PERF_SOURCE_SOFTWARE);
	else
		WRITE_ONCE(sc->state, PERF_SOURCE_CLOCK);
}

static void __source_attach(void *data)
{
	struct attachment *a = data;
	struct perf_source_cpu *sc = per_cpu_ptr(a->source->cpu, a->cpu);
	struct perf_share_cpu *share = perf_share_of(a->cpu);
	bool tapped = sc->attached;

	if (READ_ONCE(a->source->revoked)) {
		a->err = -ENODEV;
		return;
	}

	if (!sc->attached) {
		sc->attached = true;
		sc->key = a->source->key;
		perf_cpu_ctx_hold(&perf_cpu_ctx(a->cpu)->ctx);
		perf_cgroup_track(a->cpu, a->task ?: current);
	}

	/* Someone else may have been quicker. */
	if (!a->leader || sc->nr)
		return;

	if (!is_software_event(a->leader)) {
		if (share->epc && share->epc != a->leader->pmu_ctx) {
			a->err = -EOPNOTSUPP;
			return;
		}
		share->epc = a->leader->pmu_ctx;
		share->nr_hardware++;
	}

	if (tapped)
		perf_share_pause(share);
	source_take_group(sc, a->leader);
	a->leader = NULL;
	if (tapped) {
		share->layout++;
		perf_share_resume(share);
		perf_share_serve(share);
	}
}

/*
 * Call @func under both locks of the CPU's context, as its number of events needs,
 * and on that CPU if it is online.
 */
static void source_call_on_cpu(struct attachment *a, void (*func)(void *))
{
	struct perf_event_context *ctx = &perf_cpu_ctx(a->cpu)->ctx;
	bool offline = false;

	guard(mutex)(&ctx->mutex);

	while (!offline && perf_cpu_ctx_call(a->cpu, func, a)) {
		raw_spin_lock_irq(&ctx->lock);
		offline = !cpu_online(a->cpu);

		/* It comes back in its idle task, in the root cgroup. */
		if (offline) {
			a->task = &init_task;
			func(a);
		}
		raw_spin_unlock_irq(&ctx->lock);
	}
}

/**
 * perf_source_attach - create a source's events on a CPU
 * @source: the source
 * @cpu: the CPU, online or not
 *
 * Return: 0 or an error. After -ENOENT, which means that the PMU does not serve
 * @cpu, the source can be used there all the same, and counts nothing.
 */
int perf_source_attach(struct perf_source *source, int cpu)
{
	struct attachment a = { .source = source, .cpu = cpu };

	for (unsigned int i = 0; i < source->key->nr && !a.err; i++)
		a.err = source_add_member(source->key, i, cpu, &a.leader);

	if (a.err) {
		source_free_group(a.leader);
		a.leader = NULL;
	}
	if (!a.err || a.err == -ENOENT)
		source_call_on_cpu(&a, __source_attach);
	source_free_group(a.leader);

	return a.err;
}

static void __source_detach(void *data)
{
	struct attachment *a = data;
	struct perf_source_cpu *sc = per_cpu_ptr(a->source->cpu, a->cpu);
	struct perf_share_cpu *share = perf_share_of(a->cpu);

	if (!sc->attached)
		return;

	if (sc->state == PERF_SOURCE_ON) {
		perf_pmu_disable(share->epc->pmu);
		perf_share_pause(share);
		perf_source_unload(share, sc);
		perf_share_resume(share);
		perf_share_serve(share);
		perf_pmu_enable(share->epc->pmu);
	}
	if (sc->state == PERF_SOURCE_OFF && !--share->nr_hardware) {
		share->epc = NULL;
		share->rate = 0;
	}

	a->leader = sc->member[0].event;
	sc->attached = false;
	WRITE_ONCE(sc->state, PERF_SOURCE_ABSENT);
	perf_cgroup_untrack(a->cpu);
	perf_cpu_ctx_release(&perf_cpu_ctx(a->cpu)->ctx);
}

/* No tap or tree is enabled on the source, nor will be. */
void perf_source_detach(struct perf_source *source, int cpu)
{
	struct perf_source_cpu *sc = per_cpu_ptr(source->cpu, cpu);
	struct attachment a = { .source = source, .cpu = cpu };

	/* Whoever attaches it after this finds it revoked. */
	scoped_guard(mutex, &perf_cpu_ctx(cpu)->ctx.mutex) {
		if (!sc->attached)
			return;
	}

	source_call_on_cpu(&a, __source_detach);
	source_free_group(a.leader);
}
