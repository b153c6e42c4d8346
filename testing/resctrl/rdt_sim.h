/* SPDX-License-Identifier: GPL-2.0 */
/* Sends the CPUID and MSR accesses of the including file to rdt_sim.c. */
#ifndef _ASM_X86_RESCTRL_RDT_SIM_H
#define _ASM_X86_RESCTRL_RDT_SIM_H

#include <linux/processor.h>

#include <asm/msr.h>

void rdt_sim_cpuid(u32 leaf, u32 subleaf, u32 *eax, u32 *ebx, u32 *ecx, u32 *edx);
u64 rdt_sim_rdmsr(u32 msr);

#undef rdmsrl
#undef wrmsrl
#define rdmsrl(msr, val)	((val) = rdt_sim_rdmsr(msr))
#define wrmsr			rdt_sim_wrmsr
#define wrmsrl(msr, val)	rdt_sim_wrmsr(msr, val, 0)
#define cpuid_count		rdt_sim_cpuid

#endif /* _ASM_X86_RESCTRL_RDT_SIM_H */
