// SPDX-License-Identifier: GPL-2.0
/* Counting, overflow and the NMI. */
#include <linux/topology.h>

#include <asm/apic.h>
#include <asm/unistd.h>

#include "hooks.h"
#include "sim.h"

DEFINE_PER_CPU(struct sim_cpu, sim_cpus) = { .alarm = SIM_NEVER };

static nmi_handler_t driver_handler __ro_after_init;

/* Haswell's erratum HSD29: some events also count in the sibling's same counter. */
static void spill(unsigned int i, u64 gain)
{
	unsigned int cpu = raw_smp_processor_id();
	unsigned int sibling = cpumask_any_but(topology_sibling_cpumask(cpu), cpu);

	if (sibling < nr_cpu_ids && test_bit(i, &per_cpu(sim_cpus, sibling).running))
		atomic64_add(gain, &per_cpu(sim_cpus, sibling).counter[i].spilled);
}

static void advance(struct sim_cpu *sim)
{
	u64 now = rdtsc(), ticks = now - sim->now;
	unsigned int i;

	sim->now = now;
	for_each_set_bit(i, &sim->running, SIM_COUNTERS) {
		struct sim_counter *counter = &sim->counter[i];
		u128 gain = (u128)ticks * counter->rate[sim->mode] + counter->fraction;

		counter->fraction = gain & (BIT(SIM_RATE_SHIFT) - 1);
		gain >>= SIM_RATE_SHIFT;
		if (counter->spills)
			spill(i, gain);

		gain += counter->value + atomic64_xchg(&counter->spilled, 0);
		counter->value = gain & SIM_MASK;
		if (gain > SIM_MASK) {
			sim->status |= sim_bit(i);
			sim->pmi |= counter->interrupts;
		}
	}
}

/* Make sure of an NMI by the next overflow. One that comes early does no harm. */
static void watch_for_overflow(struct sim_cpu *sim)
{
	u64 ticks = SIM_NEVER;
	unsigned int i;

	for_each_set_bit(i, &sim->running, SIM_COUNTERS) {
		struct sim_counter *counter = &sim->counter[i];
		u64 left = (SIM_MASK - counter->value + 1) << SIM_RATE_SHIFT;

		if (counter->interrupts && counter->rate[sim->mode])
			ticks = min(ticks, left / counter->rate[sim->mode]);
	}

	if (ticks != SIM_NEVER && sim->now + ticks < sim->alarm) {
		/* A little early, so that rounding does not set it again. */
		sim->alarm = sim->now + ticks - min(ticks, 64);
		sim_set_alarm(ticks);
	}
}

/* Every look at the state of this CPU's PMU is between these two. */
struct sim_cpu *sim_begin(unsigned long *flags)
{
	struct sim_cpu *sim;

	raw_local_irq_save(*flags);
	sim = raw_cpu_ptr(&sim_cpus);
	WRITE_ONCE(sim->busy, true);
	barrier();
	advance(sim);

	/* An interrupt is handled before the idle loop knows that it has woken. */
	if (sim->mode == SIM_HALTED)
		sim->mode = SIM_KERNEL;

	return sim;
}

void sim_end(struct sim_cpu *sim, unsigned long flags)
{
	watch_for_overflow(sim);
	barrier();
	WRITE_ONCE(sim->busy, false);
	barrier();

	if (!sim->handling && (sim->pmi || sim->missed)) {
		sim->missed = false;
		__apic_send_IPI_self(NMI_VECTOR);
	}
	raw_local_irq_restore(flags);
}

static void set_mode(enum sim_mode mode)
{
	unsigned long flags;
	struct sim_cpu *sim = sim_begin(&flags);

	sim->mode = mode;
	sim_end(sim, flags);
}

/* Interrupts are off in these hooks. */
static void cross_into(enum sim_mode mode)
{
	if (raw_cpu_read(sim_cpus.by_mode))
		set_mode(mode);
	else
		raw_cpu_write(sim_cpus.mode, mode);
}

void pmu_sim_enter_kernel(struct pt_regs *regs)
{
	if (!sim_machine)
		return;

	cross_into(SIM_KERNEL);
	if (regs->orig_ax == __NR_sched_get_priority_min)
		sim_tally_mark();
}

void pmu_sim_enter_user(void)
{
	if (sim_machine)
		cross_into(SIM_USER);
}

void pmu_sim_halt(bool halted)
{
	if (sim_machine)
		set_mode(halted ? SIM_HALTED : SIM_KERNEL);
}

/* The driver sees only the NMIs that a PMU would have sent. */
static int filter_nmi(unsigned int type, struct pt_regs *regs)
{
	struct sim_cpu *sim = raw_cpu_ptr(&sim_cpus);
	enum sim_mode mode = sim->mode;
	int handled = NMI_HANDLED;

	if (sim->busy) {
		sim->missed = true;
		return handled;
	}

	sim->alarm = SIM_NEVER;
	sim->handling = true;
	set_mode(SIM_KERNEL);
	if (sim->pmi) {
		sim->pmi = false;
		handled = driver_handler(type, regs) ?: sim->forced;
		sim->forced = false;
	}
	sim->handling = false;
	set_mode(mode);

	return handled;
}

int pmu_sim_register_nmi(unsigned int type, struct nmiaction *action)
{
	if (sim_machine && !strcmp(action->name, "PMI")) {
		driver_handler = action->handler;
		action->handler = filter_nmi;
	}

	return __register_nmi_handler(type, action);
}

/* The CPU is dead, or is the last one and has interrupts off. */
void sim_lose_registers(unsigned int cpu)
{
	struct sim_cpu *sim = &per_cpu(sim_cpus, cpu);

	sim_cancel_alarm(cpu);
	*sim = (struct sim_cpu) { .alarm = SIM_NEVER };
}
