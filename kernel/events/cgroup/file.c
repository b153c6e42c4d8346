// SPDX-License-Identifier: GPL-2.0
/*
 * perf_event.perf: how many of a cgroup's events take each path.
 *
 * The reader does the counting, so that nothing else has to keep totals.
 */

#include <linux/seq_file.h>

#include "core.h"
#include "file.h"
#include "view.h"

struct paths {
	unsigned int	shared;
	unsigned int	swapped;
};

static void count_groups(struct paths *paths, struct perf_event_groups *groups, int cpu,
			 struct pmu *pmu, struct perf_cgroup *cgrp)
{
	struct perf_event *leader, *event;

	for (leader = perf_event_groups_first(groups, cpu, pmu, cgrp->css.cgroup); leader;
	     leader = perf_event_groups_next(leader, pmu)) {
		for_each_group_member(event, leader) {
			if (!perf_member_enabled(event))
				continue;

			if (perf_event_is_view(event))
				paths->shared++;
			else
				paths->swapped++;
		}
	}
}

/* Whether another cgroup is being watched is for those who could watch it. */
static int perf_cgroup_open(struct kernfs_open_file *of)
{
	scoped_guard(rcu) {
		if (task_css(current, perf_event_cgrp_id) == of_css(of))
			return 0;
	}

	return perf_allow_cpu();
}

static int perf_cgroup_show(struct seq_file *seq, void *v)
{
	struct perf_cgroup *cgrp = container_of(seq_css(seq), struct perf_cgroup, css);
	struct paths paths = { .shared = atomic_read(&cgrp->nr_all_cpus) };
	int cpu;

	for_each_possible_cpu(cpu) {
		struct perf_event_context *ctx = &perf_cpu_ctx(cpu)->ctx;
		struct perf_event_pmu_context *epc;

		raw_spin_lock_irq(&ctx->lock);
		list_for_each_entry(epc, &ctx->pmu_ctx_list, pmu_ctx_entry) {
			count_groups(&paths, &ctx->pinned_groups, cpu, epc->pmu, cgrp);
			count_groups(&paths, &ctx->flexible_groups, cpu, epc->pmu, cgrp);
		}
		raw_spin_unlock_irq(&ctx->lock);
	}

	seq_printf(seq, "shared %u\nswapped %u\n", paths.shared, paths.swapped);

	return 0;
}

struct cftype perf_cgroup_files[] = {
	{
		.name		= "perf",
		.open		= perf_cgroup_open,
		.seq_show	= perf_cgroup_show,
	},
	{ }
};
