// SPDX-License-Identifier: GPL-2.0
/*
 * A PMU with an AUX area, for testing the core in an emulator.
 *
 * aux_sim.enable on the command line registers it. It runs one event on a CPU,
 * and claims to have written eight bytes each time that stops. Like an uncore
 * PMU, it moves its events off a CPU that goes offline.
 */
#include <linux/cpuhotplug.h>
#include <linux/init.h>
#include <linux/moduleparam.h>
#include <linux/perf_event.h>

static bool enable;
module_param(enable, bool, 0444);

static DEFINE_PER_CPU(struct perf_output_handle, sim_handle);

static int sim_event_init(struct perf_event *event)
{
	return event->attr.type == event->pmu->type ? 0 : -ENOENT;
}

static void sim_start(struct perf_event *event, int flags)
{
	if (perf_aux_output_begin(this_cpu_ptr(&sim_handle), event))
		event->hw.state = 0;
}

static void sim_stop(struct perf_event *event, int flags)
{
	if (!event->hw.state)
		perf_aux_output_end(this_cpu_ptr(&sim_handle), 8);
	event->hw.state = PERF_HES_STOPPED;
}

static int sim_add(struct perf_event *event, int flags)
{
	if (this_cpu_ptr(&sim_handle)->event)
		return -EBUSY;

	event->hw.state = PERF_HES_STOPPED;
	if (flags & PERF_EF_START)
		sim_start(event, 0);
	return 0;
}

static void sim_read(struct perf_event *event)
{
}

static void *sim_setup_aux(struct perf_event *event, void **pages, int nr_pages, bool overwrite)
{
	return pages;
}

static void sim_free_aux(void *pages)
{
}

static struct pmu sim_pmu = {
	.task_ctx_nr	= perf_sw_context,
	.event_init	= sim_event_init,
	.add		= sim_add,
	.del		= sim_stop,
	.start		= sim_start,
	.stop		= sim_stop,
	.read		= sim_read,
	.setup_aux	= sim_setup_aux,
	.free_aux	= sim_free_aux,
};

static int sim_cpu_offline(unsigned int cpu)
{
	perf_pmu_migrate_context(&sim_pmu, cpu, cpumask_any_but(cpu_online_mask, cpu));
	return 0;
}

static int __init sim_init(void)
{
	int ret;

	if (!enable)
		return 0;

	ret = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "perf/aux_sim:online",
					NULL, sim_cpu_offline);
	return ret < 0 ? ret : perf_pmu_register(&sim_pmu, "aux_sim", -1);
}
device_initcall(sim_init);
