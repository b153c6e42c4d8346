/* SPDX-License-Identifier: GPL-2.0 */
/* Sends the PMU drivers' accesses to the simulator, and their NMIs through it. */
#ifndef _PMU_SIM_REDIRECT_H
#define _PMU_SIM_REDIRECT_H

#include <linux/processor.h>
#include <linux/version.h>

#include <asm/cpu.h>
#include <asm/msr.h>

#if LINUX_VERSION_MAJOR >= 7
#include <asm/cpuid/api.h>
#endif

/* <linux/nmi.h> includes this only with ACPI. */
#include "../../arch/x86/include/asm/nmi.h"

/* Each does what the real one does, if it does not concern a simulated PMU. */
int pmu_sim_rdmsr_safe(u32 msr, u64 *value);
int pmu_sim_wrmsr_safe(u32 msr, u64 value);
u64 pmu_sim_rdmsr(u32 msr);
void pmu_sim_wrmsr(u32 msr, u64 value);
u64 pmu_sim_rdpmc(u32 index);
void pmu_sim_cpuid(u32 leaf, u32 *eax, u32 *ebx, u32 *ecx, u32 *edx);
u32 pmu_sim_cpuid_ebx(u32 leaf);
u8 pmu_sim_cpu_type(void);
int pmu_sim_register_nmi(unsigned int type, struct nmiaction *action);

#ifndef _PMU_SIM_H
#if LINUX_VERSION_MAJOR < 7
#undef rdmsrl
#undef rdpmcl
#define rdmsrl(msr, value)		((value) = pmu_sim_rdmsr(msr))
#define rdpmcl(index, value)		((value) = pmu_sim_rdpmc(index))
#define rdmsrl_safe			pmu_sim_rdmsr_safe
#define wrmsrl				pmu_sim_wrmsr
#define wrmsrl_safe			pmu_sim_wrmsr_safe
#define get_this_hybrid_cpu_type	pmu_sim_cpu_type
#else
#undef rdmsrq
#undef wrmsrq
#define rdmsrq(msr, value)		((value) = pmu_sim_rdmsr(msr))
#define rdpmc(index)			pmu_sim_rdpmc(index)
#define rdmsrq_safe			pmu_sim_rdmsr_safe
#define wrmsrq				pmu_sim_wrmsr
#define wrmsrq_safe			pmu_sim_wrmsr_safe
#endif
#define cpuid				pmu_sim_cpuid
#define cpuid_ebx			pmu_sim_cpuid_ebx
#define __register_nmi_handler		pmu_sim_register_nmi

/* The simulator itself has the real ones, by their names in mainline. */
#elif LINUX_VERSION_MAJOR < 7
#define rdmsrq_safe			rdmsrl_safe
#define wrmsrq				wrmsrl
#define wrmsrq_safe			wrmsrl_safe
#else
#define get_this_hybrid_cpu_type()	(cpu_data(smp_processor_id()).topo.intel_type)
#endif

#endif /* _PMU_SIM_REDIRECT_H */
