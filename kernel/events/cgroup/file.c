// SPDX-License-Identifier: GPL-2.0
/*
 * perf_event.perf: how many of a cgroup's events take each path.
 */

#include <linux/seq_file.h>

#include "hooks.h"

static unsigned int count_swapped(struct perf_cgroup *cgrp, int cpu)
{
	struct perf_event_context *ctx = &perf_cpu_ctx(cpu)->ctx;
	struct perf_event *event;
	unsigned int nr = 0;

	raw_spin_lock_irq(&ctx->lock);
	/* Hotplug removes an event for good, but it can still be enabled. */
	hlist_for_each_entry(event, &per_cpu_ptr(cgrp->info, cpu)->swapped, swapped_entry) {
		if (event == event->group_leader && (event->attach_state & PERF_ATTACH_CONTEXT))
			nr += perf_group_enabled(event);
	}
	raw_spin_unlock_irq(&ctx->lock);

	return nr;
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
	unsigned int swapped = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		swapped += count_swapped(cgrp, cpu);

	seq_printf(seq, "shared %u\nswapped %u\n", atomic_read(&cgrp->nr_shared), swapped);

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
