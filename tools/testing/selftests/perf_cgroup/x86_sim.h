/* SPDX-License-Identifier: GPL-2.0 */
/* For the tests that need the simulated PMUs of testing/x86-pmu. */
#ifndef PERF_CGROUP_X86_SIM_H
#define PERF_CGROUP_X86_SIM_H

#include "x86.h"

#define INTERRUPT_READS	"/sys/module/pmu_sim/parameters/interrupt_reads"
#define NO_SIMULATOR	"needs a simulated PMU"

static inline bool simulated(void)
{
	return have_pmu() && !access(INTERRUPT_READS, F_OK);
}

#endif /* PERF_CGROUP_X86_SIM_H */
