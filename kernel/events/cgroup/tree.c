// SPDX-License-Identifier: GPL-2.0
/*
 * PERF_FLAG_CGROUP_TREE: one descriptor that counts each cgroup of a tree by
 * itself, on all CPUs, from mkdir to rmdir.
 *
 * Each such event has a node for each cgroup (node.c), and a node has a
 * cell on each CPU, which a switch credits from the group's source
 * (cell.c). A read starts a report on the nodes that have changed
 * (report.c), and gives it out as records (record.c).
 *
 * The leader's tap is never enabled. It stands for the root and the source, and
 * so tells which CPUs must be interrupted. See all_cpus.c for the rest.
 */

#include <linux/perf_cgroup.h>
#include <linux/slab.h>

#include "all_cpus.h"
#include "report.h"
#include "tap.h"

struct group_cpu {
	struct perf_event	*leader;
	int			cpu;
};

/* Have the members that are enabled count on a CPU, and no others. */
static void tree_update_cpu(void *data)
{
	struct group_cpu *group = data;
	struct perf_event *event, *leader = group->leader;
	struct perf_source_cpu *sc = per_cpu_ptr(leader->share.tap->source->cpu, group->cpu);
	bool running = perf_cgroup_running(leader->cgrp, group->cpu);
	struct perf_cpu_context *cpuctx = perf_cpu_ctx(group->cpu);
	struct perf_share_cpu *share = perf_share_of(group->cpu);

	if (running)
		perf_share_pause(share);

	for_each_group_member(event, leader) {
		struct perf_tree *tree = event->share.private;
		struct perf_tree_cpu *tc = per_cpu_ptr(tree->counts.cpu, group->cpu);

		cpuctx->nr_trees += perf_member_enabled(event) - !!tc->source;
		tc->source = perf_member_enabled(event) ? sc : NULL;
		tc->value = &sc->member[event->share.index].count;
	}

	/* The tree's cgroups may have been content with this one. */
	share->layout++;

	if (running) {
		perf_share_resume(share);
		if (sc->state == PERF_SOURCE_OFF)
			perf_share_serve(share);
	}
}

static void tree_set_state(struct perf_event *event, enum perf_event_state state)
{
	struct group_cpu group = { .leader = event->group_leader };

	event->state = state;
	if (event != group.leader && group.leader->state <= PERF_EVENT_STATE_OFF)
		return;

	for_each_possible_cpu(group.cpu)
		perf_tap_call(group.leader->share.tap, group.cpu, tree_update_cpu, &group);
}

static void tree_free(struct perf_tree *tree)
{
	free_percpu(tree->counts.cpu);
	kvfree(tree->buffer);
	kfree(tree);
}

static void tree_destroy(struct perf_event *event)
{
	perf_nodes_destroy(event->share.private);
	tree_free(event->share.private);
}

static int tree_init(struct perf_event *event, struct perf_event *leader)
{
	struct perf_tree *tree = kzalloc_obj(*tree, GFP_KERNEL_ACCOUNT);
	int err;

	if (!tree)
		return -ENOMEM;

	tree->event = event;
	mutex_init(&tree->read_mutex);
	tree->counts.cpu = alloc_percpu_gfp(struct perf_tree_cpu, GFP_KERNEL_ACCOUNT);
	tree->buffer = kvmalloc(PERF_CGROUP_RECORD_MAX_SIZE, GFP_KERNEL_ACCOUNT);
	if (!tree->counts.cpu || !tree->buffer) {
		tree_free(tree);
		return -ENOMEM;
	}

	event->share.private = tree;
	err = perf_nodes_create(tree);
	if (err)
		tree_destroy(event);

	return err;
}

const struct perf_all_cpus_ops perf_tree_ops = {
	.init		= tree_init,
	.destroy	= tree_destroy,
	.set_state	= tree_set_state,
	.reset		= perf_report_reset,
	.read		= perf_records_read,
};
