/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The core PMU of an x86 CPU, simulated under Linux's own drivers.
 *
 *	machine.c	the choice of CPU, its CPUID leaves, hotplug and suspend
 *	registers.c	what the MSRs and RDPMC do
 *	events.c	how fast each event counts, and on which counters
 *	counters.c	counting, overflow and the NMI
 *	alarm.c		an NMI at a chosen time
 *	tally.c		how many accesses a benchmark has caused
 *
 * A running counter gains a fixed amount for each tick of the TSC, except while
 * its CPU is halted. Under QEMU's icount a tick is an instruction, of any CPU: so
 * a count includes the simulator's own instructions, and doubles while a second
 * CPU is busy. Counters are brought up to date only when somebody looks.
 *
 * What a real CPU would refuse with a fault, or count wrongly without one, is a
 * warning here. There is no PEBS, BTS, LBR or IBS, and no counter mask or edge
 * detection.
 */
#ifndef _PMU_SIM_H
#define _PMU_SIM_H

#include <linux/percpu.h>

#include <asm/perf_event.h>

#include "redirect.h"

#define SIM_GENERAL	8	/* at most; the fixed counters follow them */
#define SIM_FIXED	4
#define SIM_COUNTERS	(SIM_GENERAL + SIM_FIXED)
#define SIM_WIDTH	48
#define SIM_MASK	GENMASK_ULL(SIM_WIDTH - 1, 0)
#define SIM_RATE_SHIFT	8	/* rates are in 256ths of a count for each tick */
#define SIM_NEVER	U64_MAX
#define SIM_HOST_GUEST	(AMD64_EVENTSEL_HOSTONLY | AMD64_EVENTSEL_GUESTONLY)

enum sim_core { SIM_NONE, SIM_HASWELL, SIM_GOLDEN_COVE, SIM_GRACEMONT, SIM_ZEN3, SIM_ZEN4 };
enum sim_mode { SIM_KERNEL, SIM_USER, SIM_HALTED };

/**
 * struct sim_counter - one counter
 * @value:	what a read gives
 * @select:	its event select register, unless it is fixed
 * @rate:	for each mode of the CPU; 0 while it is stopped
 * @fraction:	the part of a count that @value does not show yet
 * @spilled:	counts of the sibling thread's that @value does not show yet
 * @interrupts:	when it overflows
 * @spills:	its event also counts on the sibling thread
 */
struct sim_counter {
	u64		value;
	u64		select;
	u64		rate[SIM_HALTED + 1];
	u64		fraction;
	atomic64_t	spilled;
	bool		interrupts;
	bool		spills;
};

/**
 * struct sim_cpu - the PMU of one CPU
 * @counter:	its counters
 * @fixed_ctrl:	the register that controls the fixed ones
 * @global_ctrl: the register that enables each
 * @status:	the register that shows which have overflowed
 * @offcore:	the two offcore response registers
 * @pebs:	the load latency and front end registers, which only keep a value
 * @running:	a mask of the counters that count in some mode
 * @now:	the TSC up to which they have counted
 * @alarm:	the TSC at which an NMI will come
 * @mode:	what the CPU is doing
 * @by_mode:	some counter tells user mode from kernel mode
 * @pmi:	the driver is due an interrupt
 * @forced:	for interrupt_reads, and not because of an overflow
 * @busy:	an access is under way, which an NMI must not disturb
 * @missed:	an NMI came meanwhile
 * @handling:	the driver's NMI handler is running
 */
struct sim_cpu {
	struct sim_counter counter[SIM_COUNTERS];
	u64		fixed_ctrl;
	u64		global_ctrl;
	u64		status;
	u64		offcore[2];
	u64		pebs[2];
	unsigned long	running;
	u64		now;
	u64		alarm;
	enum sim_mode	mode;
	bool		by_mode;
	bool		pmi;
	bool		forced;
	bool		busy;
	bool		missed;
	bool		handling;
};

DECLARE_PER_CPU(struct sim_cpu, sim_cpus);

/* A counter's bit in the global registers. */
static inline u64 sim_bit(unsigned int i)
{
	return BIT_ULL(i < SIM_GENERAL ? i : i - SIM_GENERAL + INTEL_PMC_IDX_FIXED);
}

/* machine.c */
extern enum sim_core sim_machine;
enum sim_core sim_core(void);
u64 sim_present(void);

static inline bool sim_is_amd(void)
{
	return sim_machine >= SIM_ZEN3;
}

/* events.c */
void sim_set_rates(struct sim_cpu *sim);

/* counters.c */
struct sim_cpu *sim_begin(unsigned long *flags);
void sim_end(struct sim_cpu *sim, unsigned long flags);
void sim_lose_registers(unsigned int cpu);

/* alarm.c */
void sim_set_alarm(u64 ticks);
void sim_cancel_alarm(unsigned int cpu);

/* tally.c */
void sim_tally(bool write);
void sim_tally_mark(void);

#endif /* _PMU_SIM_H */
