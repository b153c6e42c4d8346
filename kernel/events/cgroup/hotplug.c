// SPDX-License-Identifier: GPL-2.0
/*
 * Shared counting for cgroups: CPUs that go away. See source.c for the
 * model.
 *
 * Sources, taps and cells all stay as they are. The sources come off the PMU,
 * and nothing counts or is enabled on that CPU until it is back.
 */

#include <linux/cpu.h>
#include <linux/reboot.h>
#include <linux/syscore_ops.h>

#include "load.h"
#include "sched.h"

static void share_stop_counting(void *unused)
{
	struct perf_share_cpu *share = this_cpu_ptr(&perf_share_cpu);

	if (share->epc)
		perf_pmu_disable(share->epc->pmu);

	perf_share_pause(share);
	perf_sources_unload(share);
	share->online = false;
	share->rate = 0;
	share->layout++;
	perf_share_resume(share);

	if (share->epc)
		perf_pmu_enable(share->epc->pmu);

	/* It runs only on this CPU, with interrupts off. */
	hrtimer_try_to_cancel(&share->timer);
	share->timing = false;
}

static void share_start_counting(void *unused)
{
	struct perf_share_cpu *share = this_cpu_ptr(&perf_share_cpu);

	perf_share_pause(share);
	share->online = true;
	share->layout++;
	perf_share_resume(share);
	perf_share_serve(share);
}

static int perf_share_online(unsigned int cpu)
{
	perf_sources_start_late(cpu);

	return perf_cpu_ctx_call(cpu, share_start_counting, NULL);
}

static int perf_share_offline(unsigned int cpu)
{
	return perf_cpu_ctx_call(cpu, share_stop_counting, NULL);
}

/* The last CPU is not unplugged for suspend, yet its PMU may lose its state. */
static int perf_share_suspend(void *unused)
{
	perf_cpu_ctx_run(share_stop_counting, NULL);

	return 0;
}

static void perf_share_wake(void *unused)
{
	perf_cpu_ctx_run(share_start_counting, NULL);
}

static const struct syscore_ops perf_share_syscore_ops = {
	.suspend	= perf_share_suspend,
	.resume		= perf_share_wake,
};

static struct syscore perf_share_syscore = {
	.ops		= &perf_share_syscore_ops,
};

/* As perf_reboot(): no counter may be left running for the next kernel. */
static int perf_share_reboot(struct notifier_block *notifier, unsigned long action, void *unused)
{
	int cpu;

	for_each_online_cpu(cpu)
		perf_share_offline(cpu);

	return NOTIFY_OK;
}

static struct notifier_block perf_share_reboot_notifier = {
	.notifier_call	= perf_share_reboot,
	.priority	= INT_MIN,
};

/* Late, so as to suspend before timekeeping does and to resume after it. */
static int __init perf_share_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct perf_share_cpu *share = perf_share_of(cpu);

		share->cpu = cpu;
		share->layout = 1;
		share->room = 1;
		INIT_LIST_HEAD(&share->loaded);
		hrtimer_setup(&share->timer, perf_sched_timer, CLOCK_MONOTONIC,
			      HRTIMER_MODE_REL_PINNED_HARD);
	}

	register_syscore(&perf_share_syscore);
	register_reboot_notifier(&perf_share_reboot_notifier);

	return min(cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "perf/cgroup:online",
				     perf_share_online, perf_share_offline), 0);
}
late_initcall(perf_share_init);
