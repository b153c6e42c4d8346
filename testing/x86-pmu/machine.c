// SPDX-License-Identifier: GPL-2.0
/*
 * Which PMU the machine has. On the kernel's command line:
 *
 *   pmu_sim=intel	Haswell with hyper-threading: 4 general and 3 fixed counters
 *   pmu_sim=hybrid	Alder Lake: big cores with 8 and 4, small ones with 6 and 3
 *   pmu_sim=amd	Zen 4: 6 counters, and the global registers
 *   pmu_sim=amd-v1	Zen 3: 6 counters, and no global registers
 *   pmu_sim.small=MASK	the CPUs that are small cores; 2, 3, 6 and 7 by default
 *
 * The drivers also go by the vendor, family and model, which are QEMU's to set.
 */
#include <linux/cpuhotplug.h>
#include <linux/moduleparam.h>
#include <linux/suspend.h>
#include <linux/syscore_ops.h>

#include <asm/apic.h>

#include "sim.h"

#define CPU_TYPE_ATOM	0x20
#define CPU_TYPE_CORE	0x40

enum sim_core sim_machine __ro_after_init;

static unsigned long small = 0xcc;
module_param(small, ulong, 0444);

static int __init choose_machine(char *name)
{
	if (!name)
		return -EINVAL;

	if (!strcmp(name, "intel"))
		sim_machine = SIM_HASWELL;
	else if (!strcmp(name, "hybrid"))
		sim_machine = SIM_GOLDEN_COVE;
	else if (!strcmp(name, "amd-v1"))
		sim_machine = SIM_ZEN3;
	else if (!strcmp(name, "amd"))
		sim_machine = SIM_ZEN4;
	else
		return -EINVAL;

	if (sim_is_amd()) {
		setup_force_cpu_cap(X86_FEATURE_PERFCTR_CORE);
	} else {
		setup_force_cpu_cap(X86_FEATURE_ARCH_PERFMON);
		setup_force_cpu_cap(X86_FEATURE_PDCM);
	}
	if (sim_machine == SIM_GOLDEN_COVE)
		setup_force_cpu_cap(X86_FEATURE_HYBRID_CPU);
	if (sim_machine == SIM_ZEN4)
		setup_force_cpu_cap(X86_FEATURE_PERFMON_V2);

	/* QEMU's runs at 1 GHz. Measuring that under icount would be most of the boot. */
	lapic_timer_period = NSEC_PER_SEC / HZ;

	return 0;
}
early_param("pmu_sim", choose_machine);

enum sim_core sim_core(void)
{
	if (sim_machine == SIM_GOLDEN_COVE && small & BIT(raw_smp_processor_id()))
		return SIM_GRACEMONT;

	return sim_machine;
}

/* This CPU's counters, as bits of the global registers. */
u64 sim_present(void)
{
	switch (sim_core()) {
	case SIM_HASWELL:
		return 0x70000000f;
	case SIM_GOLDEN_COVE:
		return 0xf000000ff | BIT_ULL(INTEL_PMC_IDX_METRIC_BASE);
	case SIM_GRACEMONT:
		return 0x70000003f;
	default:
		return 0x3f;
	}
}

u8 pmu_sim_cpu_type(void)
{
	if (sim_machine != SIM_GOLDEN_COVE)
		return get_this_hybrid_cpu_type();

	return sim_core() == SIM_GRACEMONT ? CPU_TYPE_ATOM : CPU_TYPE_CORE;
}

void pmu_sim_cpuid(u32 leaf, u32 *eax, u32 *ebx, u32 *ecx, u32 *edx)
{
	bool hybrid = sim_machine == SIM_GOLDEN_COVE;

	cpuid(leaf, eax, ebx, ecx, edx);

	/* Alder Lake reports only the counters that both kinds of core have. */
	if (leaf == 0xa && (hybrid || sim_machine == SIM_HASWELL)) {
		union cpuid10_eax general = { };
		union cpuid10_edx fixed = { };

		general.split.version_id = hybrid ? 5 : 3;
		general.split.num_counters = hybrid ? 6 : 4;
		general.split.bit_width = SIM_WIDTH;
		general.split.mask_length = ARCH_PERFMON_EVENTS_COUNT;
		fixed.split.num_counters_fixed = 3;
		fixed.split.bit_width_fixed = SIM_WIDTH;
		fixed.split.anythread_deprecated = hybrid;

		*eax = general.full;
		*ebx = 0;
		*ecx = hybrid ? 0x7 : 0;
		*edx = fixed.full;
	}
	if (leaf == EXT_PERFMON_DEBUG_FEATURES && sim_machine == SIM_ZEN4)
		*ebx = AMD64_NUM_COUNTERS_CORE;
}

u32 pmu_sim_cpuid_ebx(u32 leaf)
{
	u32 eax, ebx, ecx, edx;

	pmu_sim_cpuid(leaf, &eax, &ebx, &ecx, &edx);
	return ebx;
}

static int power_off(unsigned int cpu)
{
	sim_lose_registers(cpu);
	return 0;
}

static int power_off_last(void *unused)
{
	return power_off(smp_processor_id());
}

static const struct syscore_ops sim_syscore_ops = { .suspend = power_off_last };
static struct syscore sim_syscore = { .ops = &sim_syscore_ops };

/* Early, so that the registers are lost after everyone else has suspended. */
static int __init sim_power_init(void)
{
	if (!sim_machine)
		return 0;

	register_syscore(&sim_syscore);
	return min(0, cpuhp_setup_state_nocalls(CPUHP_BP_PREPARE_DYN, "pmu_sim:dead",
						NULL, power_off));
}
early_initcall(sim_power_init);

static int wake_at_once(suspend_state_t state)
{
	return 0;
}

static const struct platform_suspend_ops sim_suspend_ops = {
	.valid	= suspend_valid_only_mem,
	.enter	= wake_at_once,
};

/* Our guests' firmware offers no deep sleep. */
static int __init sim_suspend_init(void)
{
	if (sim_machine)
		suspend_set_ops(&sim_suspend_ops);

	return 0;
}
late_initcall(sim_suspend_init);
