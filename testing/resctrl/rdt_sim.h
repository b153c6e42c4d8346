/* SPDX-License-Identifier: GPL-2.0 */
/* Sends the CPUID and MSR accesses of the including file to rdt_sim.c. */
#ifndef _ASM_X86_RESCTRL_RDT_SIM_H
#define _ASM_X86_RESCTRL_RDT_SIM_H

#include <linux/processor.h>
#include <linux/version.h>

#include <asm/msr.h>
#include <asm/resctrl.h>

void rdt_sim_cpuid(u32 leaf, u32 subleaf, u32 *eax, u32 *ebx, u32 *ecx, u32 *edx);
u64 rdt_sim_rdmsr(u32 msr);

static inline void rdt_sim_wrmsrq(u32 msr, u64 value)
{
	rdt_sim_wrmsr(msr, value, value >> 32);
}

#if LINUX_VERSION_MAJOR < 7
#undef rdmsrl
#define rdmsrl(msr, val)	((val) = rdt_sim_rdmsr(msr))
#define wrmsr			rdt_sim_wrmsr
#define wrmsrl			rdt_sim_wrmsrq
#else
#include <asm/cpuid/api.h>

#undef rdmsrq
#undef wrmsrq
#define rdmsrq(msr, val)	((val) = rdt_sim_rdmsr(msr))
#define wrmsrq			rdt_sim_wrmsrq
#endif
#define cpuid_count		rdt_sim_cpuid

#endif /* _ASM_X86_RESCTRL_RDT_SIM_H */
