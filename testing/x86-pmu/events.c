// SPDX-License-Identifier: GPL-2.0
/*
 * How fast each event counts. Instructions count one for each tick. Nearly every
 * other event has a rate of its own, so that it cannot be taken for another.
 */
#include <linux/hash.h>

#include "sim.h"

#define RATE(n, d)	(((u64)(n) << SIM_RATE_SHIFT) / (d))

#define INSTRUCTIONS	0x00c0
#define CYCLES		0x003c
#define REF_CYCLES	0x013c
#define SLOTS		0x01a4

#define AMD_CYCLES	0x76
#define AMD_FLOPS	0x03
#define AMD_MERGE	0xfff

/* Ours alone: it counts 2^umask for each tick, and so overflows soon. */
#define FAST		0xb9

/*
 * Lockdep makes the kernel's share of a workload several times larger, and more
 * than tests of known work allow for. So kernel mode then counts for less.
 */
#define KERNEL_DIVISOR	(IS_ENABLED(CONFIG_LOCKDEP) ? 8 : 1)

static const u16 fixed_events[SIM_FIXED] = { INSTRUCTIONS, CYCLES, REF_CYCLES, SLOTS };

static u64 some_rate(u64 key)
{
	return 8 + hash_64(key, 32) % 200;
}

/* The general counters that can count an Intel event. */
static unsigned int counters_for(u8 event, u8 umask)
{
	switch (sim_core()) {
	case SIM_HASWELL:
		if ((event == 0x48 && umask == 0x01) || (event == 0xa3 && umask & 0x08))
			return BIT(2);
		if (event == 0xc0 && umask == 0x01)
			return BIT(1);
		return event == 0xcd ? BIT(3) : 0xf;
	case SIM_GOLDEN_COVE:
		if (event == 0xa4 && (umask == 0x04 || umask == 0x08))
			return BIT(0);
		if (event == 0x2e || event == 0x3c)
			return 0xff;
		return event < 0x90 || (event & 0xf0) == 0xd0 ? 0xf : 0xff;
	default:
		return 0x3f;
	}
}

/* Which offcore response register an event uses, or -1. */
static int offcore_register(u16 code)
{
	static const u16 codes[][2] = {
		[SIM_HASWELL]		= { 0x01b7, 0x01bb },
		[SIM_GOLDEN_COVE]	= { 0x012a, 0x012b },
		[SIM_GRACEMONT]		= { 0x01b7, 0x02b7 },
	};

	return code == codes[sim_core()][0] ? 0 : code == codes[sim_core()][1] ? 1 : -1;
}

static u64 intel_rate(struct sim_cpu *sim, u16 code)
{
	int offcore = offcore_register(code);

	if (offcore >= 0)
		return sim->offcore[offcore] ? some_rate(~sim->offcore[offcore]) : 0;

	switch (code) {
	case INSTRUCTIONS:
		return RATE(1, 1);
	case CYCLES:
		return sim_core() == SIM_GRACEMONT ? RATE(2, 1) : RATE(3, 2);
	case REF_CYCLES:
		return RATE(5, 4);
	case SLOTS:
		return RATE(9, 1);
	default:
		return some_rate(code);
	}
}

static u64 intel_general_rate(struct sim_cpu *sim, unsigned int i, u8 event, u8 umask)
{
	if (WARN_ONCE(!(counters_for(event, umask) & BIT(i)),
		      "pmu_sim: counter %u cannot count event %#x, umask %#x\n", i, event, umask))
		return 0;

	sim->counter[i].spills = sim_machine == SIM_HASWELL && event >= 0xd0 && event <= 0xd3;
	return intel_rate(sim, umask << 8 | event);
}

static u16 amd_event(u64 select)
{
	return (select >> 24 & 0xf00) | (select & 0xff);
}

static u64 amd_rate(struct sim_cpu *sim, unsigned int i, u16 event, u8 umask)
{
	u64 next = sim->counter[i + 1].select;

	if ((sim->counter[i].select & SIM_HOST_GUEST) == AMD64_EVENTSEL_GUESTONLY)
		return 0;

	switch (event) {
	case INSTRUCTIONS:
		return RATE(1, 1);
	case AMD_CYCLES:
		return RATE(3, 2);
	case AMD_MERGE:
		return 0;
	case AMD_FLOPS:
		/* More than one counter can add in a cycle. */
		if (WARN_ONCE(i & 1 || amd_event(next) != AMD_MERGE ||
			      !(next & ARCH_PERFMON_EVENTSEL_ENABLE),
			      "pmu_sim: counter %u is not merged with the next\n", i))
			return RATE(15, 1);
		return RATE(24, 1) + some_rate(umask);
	default:
		return some_rate(umask << 16 | event);
	}
}

static void set_rate(struct sim_counter *counter, u64 rate, bool kernel, bool user, bool interrupts)
{
	counter->rate[SIM_KERNEL] = kernel ? rate / KERNEL_DIVISOR : 0;
	counter->rate[SIM_USER] = user ? rate : 0;
	counter->interrupts = interrupts;
}

static void set_general_rate(struct sim_cpu *sim, unsigned int i)
{
	u64 select = sim->counter[i].select, rate;
	u8 event = select, umask = select >> 8;

	if (!(select & ARCH_PERFMON_EVENTSEL_ENABLE))
		return;

	if (event == FAST)
		rate = RATE(BIT(umask % 32), 1);
	else if (sim_is_amd())
		rate = amd_rate(sim, i, amd_event(select), umask);
	else
		rate = intel_general_rate(sim, i, event, umask);

	set_rate(&sim->counter[i], rate, select & ARCH_PERFMON_EVENTSEL_OS,
		 select & ARCH_PERFMON_EVENTSEL_USR, select & ARCH_PERFMON_EVENTSEL_INT);
}

static void set_fixed_rate(struct sim_cpu *sim, unsigned int i)
{
	u64 bits = sim->fixed_ctrl >> i * INTEL_FIXED_BITS_STRIDE;

	set_rate(&sim->counter[SIM_GENERAL + i], intel_rate(sim, fixed_events[i]),
		 bits & INTEL_FIXED_0_KERNEL, bits & INTEL_FIXED_0_USER,
		 bits & INTEL_FIXED_0_ENABLE_PMI);
}

/* After a write to any register that controls the counters. */
void sim_set_rates(struct sim_cpu *sim)
{
	u64 enabled = sim_machine == SIM_ZEN3 ? sim_present() : sim->global_ctrl;
	unsigned long running = 0;

	sim->by_mode = false;
	for (unsigned int i = 0; enabled && i < SIM_COUNTERS; i++) {
		struct sim_counter *counter = &sim->counter[i];

		if (!(enabled & sim_bit(i)))
			continue;

		counter->spills = false;
		set_rate(counter, 0, false, false, false);
		if (i < SIM_GENERAL)
			set_general_rate(sim, i);
		else
			set_fixed_rate(sim, i - SIM_GENERAL);

		if (counter->rate[SIM_KERNEL] || counter->rate[SIM_USER])
			running |= BIT(i);
		sim->by_mode |= counter->rate[SIM_KERNEL] != counter->rate[SIM_USER];
	}
	WRITE_ONCE(sim->running, running);
}
