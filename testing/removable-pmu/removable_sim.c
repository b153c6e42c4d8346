// SPDX-License-Identifier: GPL-2.0
/*
 * A PMU that shares its counters between cgroups, can be unregistered, and is lent
 * to guests. Each of its two counters counts nanoseconds. Write to its parameters:
 *
 *   present   1 registers it, and 0 unregisters and frees it
 *   vm        1 creates a VM with a mediated vPMU, and 0 destroys it
 *   guest_ms  runs that VM on this CPU for so long
 *
 * The last two exist only if the kernel has mediated vPMUs. "revokes" says whether
 * the PMU may be unregistered while users have events on it.
 */
#include <linux/moduleparam.h>
#include <linux/perf_event.h>
#include <linux/sched/clock.h>
#include <linux/slab.h>
#include <linux/version.h>

#define SIM_COUNTERS	2

static bool revokes = LINUX_VERSION_MAJOR >= 7;
module_param(revokes, bool, 0444);

/* Under the lock of the parameters. */
static struct pmu *sim_pmu;

static atomic_t sim_events;
static DEFINE_PER_CPU(int, sim_used);

static void sim_destroy(struct perf_event *event)
{
	atomic_dec(&sim_events);
}

static int sim_event_init(struct perf_event *event)
{
	if (event->attr.type != event->pmu->type)
		return -ENOENT;

	atomic_inc(&sim_events);
	event->destroy = sim_destroy;

	return 0;
}

static void sim_read(struct perf_event *event)
{
	u64 now = local_clock();

	local64_add(now - local64_xchg(&event->hw.prev_count, now), &event->count);
}

static void sim_start(struct perf_event *event, int flags)
{
	local64_set(&event->hw.prev_count, local_clock());
}

static void sim_stop(struct perf_event *event, int flags)
{
	sim_read(event);
}

static int sim_add(struct perf_event *event, int flags)
{
	if (__this_cpu_read(sim_used) == SIM_COUNTERS)
		return -EAGAIN;

	__this_cpu_inc(sim_used);
	sim_start(event, flags);

	return 0;
}

static void sim_del(struct perf_event *event, int flags)
{
	sim_stop(event, flags);
	__this_cpu_dec(sim_used);
}

static int sim_register(void)
{
	struct pmu *pmu = kzalloc(sizeof(*pmu), GFP_KERNEL);
	int err;

	if (!pmu)
		return -ENOMEM;

	*pmu = (struct pmu) {
		.task_ctx_nr	= perf_hw_context,
		.capabilities	= PERF_PMU_CAP_NO_INTERRUPT | PERF_PMU_CAP_CGROUP_SHARE,
		.event_init	= sim_event_init,
		.add		= sim_add,
		.del		= sim_del,
		.start		= sim_start,
		.stop		= sim_stop,
		.read		= sim_read,
	};
#ifdef CONFIG_PERF_GUEST_MEDIATED_PMU
	pmu->capabilities |= PERF_PMU_CAP_MEDIATED_VPMU;
#endif

	err = perf_pmu_register(pmu, "removable_sim", -1);
	if (err)
		kfree(pmu);
	else
		sim_pmu = pmu;

	return err;
}

static void sim_unregister(void)
{
	int cpu;

	perf_pmu_unregister(sim_pmu);

	WARN_ON(atomic_read(&sim_events));
	for_each_possible_cpu(cpu)
		WARN_ON(per_cpu(sim_used, cpu));

	kfree_sensitive(sim_pmu);
	sim_pmu = NULL;
}

static int set_present(const char *value, const struct kernel_param *param)
{
	bool present;

	if (kstrtobool(value, &present))
		return -EINVAL;

	if (present && !sim_pmu)
		return sim_register();
	if (!present && sim_pmu)
		sim_unregister();

	return 0;
}
module_param_call(present, set_present, NULL, NULL, 0200);

#ifdef CONFIG_PERF_GUEST_MEDIATED_PMU

static bool sim_has_vm;

static int set_vm(const char *value, const struct kernel_param *param)
{
	bool wanted;
	int err = 0;

	if (kstrtobool(value, &wanted))
		return -EINVAL;

	if (wanted && !sim_has_vm)
		err = perf_create_mediated_pmu();
	if (!wanted && sim_has_vm)
		perf_release_mediated_pmu();
	if (!err)
		sim_has_vm = wanted;

	return err;
}
module_param_call(vm, set_vm, NULL, NULL, 0200);

/* As KVM does, with interrupts off throughout. */
static int set_guest_ms(const char *value, const struct kernel_param *param)
{
	unsigned int ms;
	u64 end;

	if (kstrtouint(value, 0, &ms) || ms > MSEC_PER_SEC || !sim_has_vm)
		return -EINVAL;

	guard(irqsave)();
	perf_load_guest_context();
	WARN_ON(__this_cpu_read(sim_used));
	for (end = local_clock() + ms * NSEC_PER_MSEC; local_clock() < end;)
		cpu_relax();
	perf_put_guest_context();

	return 0;
}
module_param_call(guest_ms, set_guest_ms, NULL, NULL, 0200);

#endif /* CONFIG_PERF_GUEST_MEDIATED_PMU */
