// SPDX-License-Identifier: GPL-2.0
/*
 * How many register accesses a benchmark has caused. It marks the start and the
 * end of what it measures by calling sched_get_priority_min(), on one CPU. Then
 * /sys/module/pmu_sim/parameters/tally gives, for that CPU and its last two marks:
 *
 *	SWITCHES  READS  WRITES  READS-IN-INTERRUPTS  WRITES-IN-INTERRUPTS  COUNTERS
 *
 * COUNTERS is how many were running at the end.
 */
#include <linux/kernel_stat.h>
#include <linux/moduleparam.h>
#include <linux/sysfs.h>

#include "sim.h"

struct tally {
	u64 switches;
	u64 accesses[2][2];	/* by whether in an interrupt, and whether a write */
	unsigned int counters;
};

static DEFINE_PER_CPU(struct tally, tallies);
static struct tally start, end;

void sim_tally(bool write)
{
	raw_cpu_ptr(&tallies)->accesses[!in_task()][write]++;
}

void sim_tally_mark(void)
{
	start = end;
	end = *raw_cpu_ptr(&tallies);
	end.switches = nr_context_switches_cpu(raw_smp_processor_id());
	end.counters = hweight_long(raw_cpu_read(sim_cpus.running));
}

static int show_tally(char *text, const struct kernel_param *param)
{
	return sysfs_emit(text, "%llu %llu %llu %llu %llu %u\n", end.switches - start.switches,
			  end.accesses[0][0] - start.accesses[0][0],
			  end.accesses[0][1] - start.accesses[0][1],
			  end.accesses[1][0] - start.accesses[1][0],
			  end.accesses[1][1] - start.accesses[1][1], end.counters);
}

static const struct kernel_param_ops tally_ops = { .get = show_tally };
module_param_cb(tally, &tally_ops, NULL, 0444);
