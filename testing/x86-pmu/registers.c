// SPDX-License-Identifier: GPL-2.0
/*
 * The MSRs and RDPMC.
 *
 * While pmu_sim.interrupt_reads is N, every Nth RDPMC of the kernel's is followed
 * at once by an NMI, as if that counter had just overflowed. It can be written at
 * any time.
 */
#include <linux/kdebug.h>
#include <linux/moduleparam.h>
#include <linux/sched/signal.h>
#include <linux/uaccess.h>

#include <asm/trapnr.h>

#include "sim.h"

#define FULL_WIDTH_WRITE	BIT_ULL(13)
#define HAS_METRICS		BIT_ULL(15)

/* Retiring, bad speculation, front end and back end, in 255ths; then a part of each. */
#define METRICS			0x2010081055331166ULL

static unsigned int interrupt_reads;
module_param(interrupt_reads, uint, 0644);

/**
 * struct sim_register - what an MSR is
 * @value:	where it is kept; NULL if this CPU lacks it
 * @valid:	the bits that a write may set; 0 if it is read-only
 * @constant:	a write changes nothing
 * @clears:	a write clears the bits that it names
 */
struct sim_register {
	u64	*value;
	u64	valid;
	bool	constant;
	bool	clears;
};

static bool found(struct sim_register *reg, bool present, u64 *value, u64 valid)
{
	reg->value = present ? value : NULL;
	reg->valid = valid;
	return true;
}

static bool has_counter(unsigned int i)
{
	return i < SIM_COUNTERS && sim_present() & sim_bit(i);
}

static bool find_intel(struct sim_cpu *sim, u32 msr, struct sim_register *reg)
{
	static u64 capabilities[] = { FULL_WIDTH_WRITE, FULL_WIDTH_WRITE | HAS_METRICS };
	static u64 metrics = METRICS;
	bool big = sim_core() == SIM_GOLDEN_COVE;
	unsigned int i;

	switch (msr) {
	case MSR_ARCH_PERFMON_EVENTSEL0 ... MSR_ARCH_PERFMON_EVENTSEL0 + SIM_GENERAL - 1:
		i = msr - MSR_ARCH_PERFMON_EVENTSEL0;
		return found(reg, has_counter(i), &sim->counter[i].select, GENMASK_ULL(34, 0));
	case MSR_IA32_PMC0 ... MSR_IA32_PMC0 + SIM_GENERAL - 1:
		i = msr - MSR_IA32_PMC0;
		return found(reg, has_counter(i), &sim->counter[i].value, SIM_MASK);
	case MSR_CORE_PERF_FIXED_CTR0 ... MSR_CORE_PERF_FIXED_CTR3:
		i = msr - MSR_CORE_PERF_FIXED_CTR0 + SIM_GENERAL;
		return found(reg, has_counter(i), &sim->counter[i].value, SIM_MASK);
	case MSR_CORE_PERF_FIXED_CTR_CTRL:
		return found(reg, true, &sim->fixed_ctrl, big ? 0xffff : 0xfff);
	case MSR_CORE_PERF_GLOBAL_CTRL:
		return found(reg, true, &sim->global_ctrl, sim_present());
	case MSR_CORE_PERF_GLOBAL_STATUS:
		return found(reg, true, &sim->status, 0);
	case MSR_CORE_PERF_GLOBAL_OVF_CTRL:
		reg->clears = true;
		return found(reg, true, &sim->status, sim_present());
	case MSR_IA32_PERF_CAPABILITIES:
		return found(reg, true, &capabilities[big], 0);
	case MSR_PERF_METRICS:
		reg->constant = true;
		return found(reg, big, &metrics, U64_MAX);
	case MSR_OFFCORE_RSP_0 ... MSR_OFFCORE_RSP_1:
		return found(reg, true, &sim->offcore[msr - MSR_OFFCORE_RSP_0], U64_MAX);
	case MSR_PEBS_LD_LAT_THRESHOLD ... MSR_PEBS_FRONTEND:
		return found(reg, true, &sim->pebs[msr - MSR_PEBS_LD_LAT_THRESHOLD], U64_MAX);
	default:
		return false;
	}
}

static bool find_amd(struct sim_cpu *sim, u32 msr, struct sim_register *reg)
{
	bool global = sim_machine == SIM_ZEN4;
	struct sim_counter *counter;

	switch (msr) {
	case MSR_F15H_PERF_CTL ... MSR_F15H_PERF_CTL + 2 * AMD64_NUM_COUNTERS_CORE - 1:
		counter = &sim->counter[(msr - MSR_F15H_PERF_CTL) / 2];
		if (msr & 1)
			return found(reg, true, &counter->value, SIM_MASK);
		return found(reg, true, &counter->select, GENMASK_ULL(35, 0) | SIM_HOST_GUEST);
	case MSR_AMD64_PERF_CNTR_GLOBAL_CTL:
		return found(reg, global, &sim->global_ctrl, sim_present());
	case MSR_AMD64_PERF_CNTR_GLOBAL_STATUS:
		return found(reg, global, &sim->status, 0);
	case MSR_AMD64_PERF_CNTR_GLOBAL_STATUS_CLR:
		/* The driver's handler writes ones to every reserved bit. */
		reg->clears = true;
		return found(reg, global, &sim->status, U64_MAX);
	default:
		return false;
	}
}

static bool write_register(struct sim_cpu *sim, struct sim_register *reg, u64 value)
{
	if (!reg->valid || value & ~reg->valid)
		return false;

	if (reg->clears) {
		sim->status &= ~value;
		sim->pmi &= !!sim->status;
	} else if (!reg->constant) {
		*reg->value = value;
		sim_set_rates(sim);
	}

	return true;
}

/* Returns whether @msr belongs to a simulated PMU. */
static bool access(u32 msr, u64 *value, bool write)
{
	struct sim_register reg = { };
	unsigned long flags;
	struct sim_cpu *sim;
	bool ours;

	if (!sim_machine)
		return false;

	sim = sim_begin(&flags);
	ours = (sim_is_amd() ? find_amd : find_intel)(sim, msr, &reg);
	if (ours && !WARN_ONCE(!reg.value, "pmu_sim: this CPU has no MSR %#x\n", msr)) {
		sim_tally(write);
		if (!write)
			*value = *reg.value;
		else if (!write_register(sim, &reg, *value))
			WARN_ONCE(1, "pmu_sim: MSR %#x does not take %#llx\n", msr, *value);
	}
	sim_end(sim, flags);

	return ours;
}

int pmu_sim_rdmsr_safe(u32 msr, u64 *value)
{
	*value = 0;
	return access(msr, value, false) ? 0 : rdmsrq_safe(msr, value);
}

int pmu_sim_wrmsr_safe(u32 msr, u64 value)
{
	return access(msr, &value, true) ? 0 : wrmsrq_safe(msr, value);
}

u64 pmu_sim_rdmsr(u32 msr)
{
	u64 value = 0;

	return access(msr, &value, false) ? value : native_read_msr(msr);
}

void pmu_sim_wrmsr(u32 msr, u64 value)
{
	if (!access(msr, &value, true))
		wrmsrq(msr, value);
}

static void maybe_interrupt(struct sim_cpu *sim, unsigned int i)
{
	static unsigned int reads;
	unsigned int every = READ_ONCE(interrupt_reads);

	if (every && !sim->handling && test_bit(i, &sim->running) && ++reads % every == 0) {
		sim->status |= sim_bit(i);
		sim->pmi = true;
		sim->forced = true;
	}
}

/* Returns false if a real CPU would fault. */
static bool read_counter(u32 index, u64 *value, bool by_kernel)
{
	unsigned int i = index < SIM_GENERAL ? index : SIM_COUNTERS;
	unsigned long flags;
	struct sim_cpu *sim = sim_begin(&flags);
	bool valid = true;

	if (index - INTEL_PMC_FIXED_RDPMC_BASE < SIM_FIXED)
		i = index - INTEL_PMC_FIXED_RDPMC_BASE + SIM_GENERAL;
	if (by_kernel)
		sim_tally(false);

	if (index == INTEL_PMC_FIXED_RDPMC_METRICS && sim_core() == SIM_GOLDEN_COVE) {
		*value = METRICS;
	} else if (has_counter(i)) {
		*value = sim->counter[i].value;
		if (by_kernel)
			maybe_interrupt(sim, i);
	} else {
		valid = false;
	}
	sim_end(sim, flags);

	return valid;
}

u64 pmu_sim_rdpmc(u32 index)
{
	u64 value = 0;

	if (!sim_machine)
		return native_read_pmc(index);

	WARN_ONCE(!read_counter(index, &value, true), "pmu_sim: this CPU has no PMC %#x\n", index);
	return value;
}

/* QEMU faults on an RDPMC that is forbidden, and takes any other for undefined. */
static int emulate_user_rdpmc(struct notifier_block *block, unsigned long cause, void *data)
{
	struct die_args *args = data;
	struct pt_regs *regs = args->regs;
	u16 opcode;
	u64 value;

	if (cause != DIE_TRAP || args->trapnr != X86_TRAP_UD || !user_mode(regs) ||
	    copy_from_user_nofault(&opcode, (void __user *)regs->ip, 2) || opcode != 0x330f)
		return NOTIFY_DONE;

	if (read_counter(regs->cx, &value, false)) {
		regs->ax = lower_32_bits(value);
		regs->dx = upper_32_bits(value);
		regs->ip += sizeof(opcode);
	} else {
		force_sig(SIGSEGV);
	}

	return NOTIFY_STOP;
}

static int __init sim_rdpmc_init(void)
{
	static struct notifier_block block = { .notifier_call = emulate_user_rdpmc };

	return sim_machine ? register_die_notifier(&block) : 0;
}
early_initcall(sim_rdpmc_init);
