// SPDX-License-Identifier: GPL-2.0
/*
 * The CPUID leaves and MSRs of RDT, for testing resctrl's users in an emulator.
 *
 * rdt_sim.rmids=N on the command line turns it on. Each CPU must have a
 * last-level cache of its own. While an RMID is loaded on a CPU, it moves one
 * byte a nanosecond there, half of them local, and it occupies 1 MiB of that
 * cache until it has been away for a second.
 *
 * The other parameters are masks of CPUs, and can be written at any time:
 *
 *   unavailable  readings have the Unavailable bit set
 *   error        readings have the Error bit set
 *   reset        the bandwidth counters restart from zero, once
 */
#include <linux/bitops.h>
#include <linux/cpufeature.h>
#include <linux/init.h>
#include <linux/moduleparam.h>
#include <linux/percpu.h>
#include <linux/sched/clock.h>
#include <linux/sizes.h>
#include <linux/workqueue.h>

#include <asm/msr.h>

#include "../../arch/x86/kernel/cpu/resctrl/internal.h"

#define SIM_MAX_RMIDS	64
#define SIM_CLOSIDS	4
#define SIM_WAYS	12
#define SIM_UNIT	64	/* bytes for each count */

static unsigned int rmids;
static unsigned long unavailable, error, reset;
module_param(rmids, uint, 0444);
module_param(unavailable, ulong, 0644);
module_param(error, ulong, 0644);
module_param(reset, ulong, 0644);

struct sim_cache {
	u32 loaded_rmid;
	u32 selected_rmid;
	u32 selected_event;
	u32 event_config[2];
	u64 now;
	u64 bytes[SIM_MAX_RMIDS];
	u64 last_loaded[SIM_MAX_RMIDS];
};

static DEFINE_PER_CPU(struct sim_cache, sim_cache);

/* Bring this CPU's cache up to date. Interrupts must be off. */
static struct sim_cache *sim_advance(void)
{
	struct sim_cache *c = this_cpu_ptr(&sim_cache);
	u64 now = local_clock();

	c->bytes[c->loaded_rmid] += now - c->now;
	c->last_loaded[c->loaded_rmid] = now;
	c->now = now;
	if (test_and_clear_bit(smp_processor_id(), &reset))
		memset(c->bytes, 0, sizeof(c->bytes));
	return c;
}

static u64 sim_counter(struct sim_cache *c)
{
	u64 last_loaded = c->last_loaded[c->selected_rmid];

	if (test_bit(smp_processor_id(), &error))
		return RMID_VAL_ERROR;
	if (test_bit(smp_processor_id(), &unavailable))
		return RMID_VAL_UNAVAIL;
	if (c->selected_event == QOS_L3_MBM_TOTAL_EVENT_ID)
		return c->bytes[c->selected_rmid] / SIM_UNIT;
	if (c->selected_event == QOS_L3_MBM_LOCAL_EVENT_ID)
		return c->bytes[c->selected_rmid] / SIM_UNIT / 2;
	return last_loaded && c->now - last_loaded < NSEC_PER_SEC ? SZ_1M / SIM_UNIT : 0;
}

u64 rdt_sim_rdmsr(u32 msr)
{
	if (!rmids)
		return native_read_msr(msr);

	guard(irqsave)();
	if (msr == MSR_IA32_QM_CTR)
		return sim_counter(sim_advance());
	if (msr == MSR_IA32_EVT_CFG_BASE || msr == MSR_IA32_EVT_CFG_BASE + 1)
		return sim_advance()->event_config[msr - MSR_IA32_EVT_CFG_BASE];
	return 0;
}

void rdt_sim_wrmsr(u32 msr, u32 low, u32 high)
{
	struct sim_cache *c;

	if (!rmids) {
		native_wrmsr(msr, low, high);
		return;
	}

	guard(irqsave)();
	c = sim_advance();
	switch (msr) {
	case MSR_IA32_PQR_ASSOC:
		c->loaded_rmid = low;
		break;
	case MSR_IA32_QM_EVTSEL:
		c->selected_event = low;
		c->selected_rmid = high;
		break;
	case MSR_IA32_EVT_CFG_BASE ... MSR_IA32_EVT_CFG_BASE + 1:
		c->event_config[msr - MSR_IA32_EVT_CFG_BASE] = low;
		memset(c->bytes, 0, sizeof(c->bytes));
		break;
	}
}

void rdt_sim_cpuid(u32 leaf, u32 subleaf, u32 *eax, u32 *ebx, u32 *ecx, u32 *edx)
{
	*eax = leaf;
	*ebx = 0;
	*ecx = subleaf;
	*edx = 0;

	if (!rmids) {
		native_cpuid(eax, ebx, ecx, edx);
	} else if (leaf == 0xf) {		/* monitoring */
		*eax = MBM_CNTR_WIDTH_OFFSET_AMD;
		*ebx = SIM_UNIT;
		*ecx = rmids - 1;
	} else if (leaf == 0x10) {		/* allocation */
		*eax = SIM_WAYS - 1;
		*ecx = 0;
		*edx = SIM_CLOSIDS - 1;
	} else {				/* bandwidth event configuration */
		*ecx = MAX_EVT_CONFIG_BITS;
	}
}

/* Runs before resctrl looks for the hardware. */
static int __init rdt_sim_init(void)
{
	static const u16 features[] __initconst = {
		X86_FEATURE_CQM_LLC, X86_FEATURE_CQM_OCCUP_LLC, X86_FEATURE_CQM_MBM_TOTAL,
		X86_FEATURE_CQM_MBM_LOCAL, X86_FEATURE_BMEC, X86_FEATURE_RDT_A, X86_FEATURE_CAT_L3,
	};

	if (!rmids)
		return 0;

	rmids = min(rmids, SIM_MAX_RMIDS);
	for (int i = 0; i < ARRAY_SIZE(features); i++)
		set_cpu_cap(&boot_cpu_data, features[i]);
	resctrl_cpu_detect(&boot_cpu_data);
	return 0;
}
device_initcall(rdt_sim_init);
