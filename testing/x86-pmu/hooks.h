/* SPDX-License-Identifier: GPL-2.0 */
/* Tells the simulator what the CPU is doing. */
#ifndef _PMU_SIM_HOOKS_H
#define _PMU_SIM_HOOKS_H

#include <linux/types.h>

struct pt_regs;

void pmu_sim_enter_kernel(struct pt_regs *regs);
void pmu_sim_enter_user(void);
void pmu_sim_halt(bool halted);

#endif /* _PMU_SIM_HOOKS_H */
