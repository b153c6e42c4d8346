/* SPDX-License-Identifier: GPL-2.0 */
/* The CHAIN event of PMUv3, which QEMU lacks. */
#ifndef _ARM_PMU_SIM_CHAIN_H
#define _ARM_PMU_SIM_CHAIN_H

#include <asm/arm_pmuv3.h>

/*
 * Read one half of a pair. The high half, which is the odd counter, first takes
 * any carry from the overflow flag of the low one. An overflow interrupt of
 * another counter clears that flag, and so loses the carry.
 */
static u64 chain_sim_read(int idx)
{
	if (idx & 1) {
		/* QEMU brings the flag up to date when the counter is read. */
		read_pmevcntrn(idx - 1);
		if (read_pmovsclr() & BIT(idx - 1)) {
			write_pmovsclr(BIT(idx - 1));
			write_pmevcntrn(idx, (u32)(read_pmevcntrn(idx) + 1));
		}
	}

	return read_pmevcntrn(idx);
}

#endif /* _ARM_PMU_SIM_CHAIN_H */
