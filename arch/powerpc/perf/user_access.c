// SPDX-License-Identifier: GPL-2.0
/*
 * Keep the PMU's registers from a thread that has no business with them.
 *
 * The PMCs may be counting for the whole CPU or for other cgroups, and SIAR and
 * SDAR hold the addresses of whatever ran last. From ISA v2.07, MMCR0[PMCC] can
 * make them unavailable in problem state. The driver sets it so, unless the PMU
 * holds an EBB event or a mapped event that was offered user-space reads.
 *
 * Both kinds belong to a thread, and go on and off the PMU with it. That
 * rewrites MMCR0 anyway, so the context switch needs no hook. A thread whose
 * event is rotated out in the middle of the self-monitoring loop gets zero from
 * the PMC, sees that the page's lock has changed, and tries again.
 */
#include <linux/mm.h>
#include <linux/mutex.h>
#include <linux/perf_event.h>
#include <linux/smp.h>
#include <asm/disassemble.h>
#include <asm/ppc-opcode.h>

#include "internal.h"

/* Problem state knows each of the PMU's registers by a number this much lower. */
#define USER_SPR_OFFSET	16

int power_pmu_nr_mappings __read_mostly;

/* Guards that and user_mappings(). Several processes can map one event. */
static DEFINE_MUTEX(mappings_mutex);

static void rewrite_mmcr0(void *pmu)
{
	perf_pmu_disable(pmu);
	perf_pmu_enable(pmu);
}

static void count_mapping(struct perf_event *event, int change)
{
	int cpu;

	if (!(event->hw.flags & PERF_EVENT_FLAG_USER_READ_CNT))
		return;

	guard(mutex)(&mappings_mutex);
	WRITE_ONCE(user_mappings(event), user_mappings(event) + change);
	WRITE_ONCE(power_pmu_nr_mappings, power_pmu_nr_mappings + change);

	/*
	 * Pairs with the mb() in power_pmu_enable(). A CPU that is adding the
	 * event either is seen here or sees the new numbers.
	 */
	smp_mb();
	cpu = READ_ONCE(event->oncpu);
	if (cpu >= 0)
		smp_call_function_single(cpu, rewrite_mmcr0, event->pmu, 1);
}

void power_pmu_event_mapped(struct perf_event *event, struct mm_struct *mm)
{
	count_mapping(event, 1);
}

void power_pmu_event_unmapped(struct perf_event *event, struct mm_struct *mm)
{
	count_mapping(event, -1);
}

/*
 * Programs have always been able to read these registers, so show them a PMU
 * that is frozen and has counted nothing. Returns false if the instruction is
 * not such a read.
 */
bool power_pmu_read_as_idle(struct pt_regs *regs)
{
	unsigned long value = 0;
	u32 insn;

	/* get_user() would fail on code that is mapped execute-only. */
	if (!access_process_vm(current, regs->nip, &insn, sizeof(insn), FOLL_FORCE) ||
	    get_op(insn) != 31 || get_xop(insn) != OP_31_XOP_MFSPR)
		return false;

	switch (get_sprn(insn) + USER_SPR_OFFSET) {
	case SPRN_MMCR0:
		value = MMCR0_FC;
		break;
	case SPRN_MMCR2:
	case SPRN_MMCRA:
	case SPRN_PMC1 ... SPRN_PMC6:
		break;
	case SPRN_MMCR1:
	case SPRN_SDAR:
	case SPRN_SIAR:
	case SPRN_SIER:
		/* MMCR0[PMCCEXT] forbids these, whatever PMCC is. */
		if (cpu_has_feature(CPU_FTR_ARCH_31))
			return false;
		break;
	default:
		return false;
	}

	regs->gpr[get_rt(insn)] = value;
	return true;
}
