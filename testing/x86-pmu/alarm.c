// SPDX-License-Identifier: GPL-2.0
/*
 * An NMI at a chosen time, from an HPET timer for each CPU. Unlike an hrtimer it
 * can be set from anywhere, and it interrupts the code that caused the overflow
 * even if that has interrupts off.
 *
 * The HPET must be ours (nohpet), and able to send messages (hpet.msi=on).
 */
#include <linux/io.h>
#include <linux/math64.h>

#include <asm/apic.h>
#include <asm/hpet.h>
#include <asm/tsc.h>

#include "sim.h"

#define HPET_ADDRESS	0xfed00000
#define HPET_KHZ	100000

static void __iomem *hpet __ro_after_init;

/* After about @ticks of the TSC, or after ten seconds if that is sooner. */
void sim_set_alarm(u64 ticks)
{
	unsigned int cpu = raw_smp_processor_id();
	/* On a busy host Linux may fail to measure it. A guess that is high only rings early. */
	unsigned int khz = tsc_khz ?: 5000000;
	u32 delay = min(ticks, 10000ULL * khz) * HPET_KHZ / khz + 2, start;

	writel(APIC_DM_NMI, hpet + HPET_Tn_ROUTE(cpu));
	writel(APIC_DEFAULT_PHYS_BASE | cpu_physical_id(cpu) << 12, hpet + HPET_Tn_ROUTE(cpu) + 4);
	writel(HPET_TN_ENABLE | HPET_TN_32BIT | HPET_TN_FSB, hpet + HPET_Tn_CFG(cpu));

	/* A time that has passed already does not fire. */
	for (;; delay *= 2) {
		start = readl(hpet + HPET_COUNTER);
		writel(start + delay, hpet + HPET_Tn_CMP(cpu));
		if (readl(hpet + HPET_COUNTER) - start < delay)
			break;
	}
}

void sim_cancel_alarm(unsigned int cpu)
{
	writel(HPET_TN_32BIT | HPET_TN_FSB, hpet + HPET_Tn_CFG(cpu));
}

static int __init sim_alarm_init(void)
{
	if (!sim_machine)
		return 0;

	hpet = ioremap(HPET_ADDRESS, HPET_MMAP_SIZE);
	if (!hpet || is_hpet_enabled() ||
	    readl(hpet + HPET_PERIOD) != PSEC_PER_SEC / HPET_KHZ ||
	    !(readl(hpet + HPET_Tn_CFG((nr_cpu_ids - 1))) & HPET_TN_FSB_CAP))
		panic("pmu_sim needs nohpet, and an HPET with a timer and messages for each CPU");

	writel(HPET_CFG_ENABLE, hpet + HPET_CFG);
	return 0;
}
early_initcall(sim_alarm_init);
