// SPDX-License-Identifier: GPL-2.0
/*
 * Starting a report on a tree: which nodes it has, and their values.
 * See tree.c.
 *
 * The values are all taken at the start, so a report adds up however many reads
 * it takes. Each gain goes into its node and into the total at once.
 */

#include <linux/list_sort.h>

#include "report.h"
#include "tap.h"

/* About this many cells are drained for each time that a CPU's lock is taken. */
#define DRAIN_BATCH	32

struct flush {
	struct perf_cgroup	*root;
	int			cpu;
};

static void tree_flush_cpu(void *data)
{
	struct flush *flush = data;
	struct perf_share_cpu *share = perf_share_of(flush->cpu);

	if (share->cells && perf_cgroup_running(flush->root, flush->cpu)) {
		perf_share_pause(share);
		perf_share_resume(share);
	}
}

/* Credit the cells that are in use. No CPU has an unlinked node afterwards. */
static void flush_cells(struct perf_event *event)
{
	struct flush flush = { .root = event->cgrp };

	for_each_possible_cpu(flush.cpu)
		perf_tap_call(event->group_leader->share.tap, flush.cpu, tree_flush_cpu, &flush);
}

static void add_gain(struct perf_reading *sum, const struct perf_reading *gain)
{
	sum->count += gain->count;
	sum->enabled += gain->enabled;
	sum->running += gain->running;
}

static void drain_cell(struct perf_node *node, int cpu)
{
	struct perf_cell *cell = per_cpu_ptr(node->cells, cpu);

	if (!cell->gain.enabled && !cell->gain.count)
		return;

	add_gain(&node->sum, &cell->gain);
	add_gain(&perf_node_tree(node)->sum, &cell->gain);
	perf_estimate_add(&node->estimate, &cell->carry, &cell->gain);
	cell->gain = (struct perf_reading) { };
}

/* One cgroup's nodes stay in one batch, so a group's counts are of the same intervals. */
static struct perf_node *batch_end(struct list_head *nodes, struct perf_node *node)
{
	struct kernfs_node *kn = NULL;
	unsigned int nr = 0;

	list_for_each_entry_from(node, nodes, entry) {
		if (nr++ >= DRAIN_BATCH && node->kn != kn)
			break;
		kn = node->kn;
	}

	return node;
}

static void tree_drain_nodes(struct list_head *nodes)
{
	struct perf_node *first = list_first_entry(nodes, struct perf_node, entry);
	struct perf_node *node, *end;
	int cpu;

	while (!list_entry_is_head(first, nodes, entry)) {
		end = batch_end(nodes, first);

		for_each_possible_cpu(cpu) {
			raw_spin_lock_irq(&perf_cpu_ctx(cpu)->ctx.lock);
			for (node = first; node != end; node = list_next_entry(node, entry))
				drain_cell(node, cpu);
			raw_spin_unlock_irq(&perf_cpu_ctx(cpu)->ctx.lock);
		}

		for (; first != end; first = list_next_entry(first, entry)) {
			struct perf_tree *tree = perf_node_tree(first);

			tree->estimate -= first->estimate.value;
			tree->estimate += perf_estimate_value(&first->estimate, &first->sum);
		}
		cond_resched();
	}
}

static void tree_list_node(struct perf_node *node, struct list_head *report)
{
	if (node && !node->listed) {
		node->listed = true;
		list_move_tail(&node->entry, report);
	}
}

/*
 * A switch that finds a node still marked as queued has left its cell before we
 * drain that: both happen under the lock of its CPU.
 */
static void tree_list_queued(struct perf_tree *tree, struct list_head *report)
{
	struct perf_node *node, *next;

	llist_for_each_entry_safe(node, next, llist_del_all(&tree->counts.queue), queued) {
		node->final = !node->cgrp;
		WRITE_ONCE(node->queued.next, &node->queued);
		tree_list_node(node, report);
	}
}

/* Only v1 has renames, and does not tell its controllers of them. */
static void list_renamed_ancestors(struct perf_node *node, struct list_head *report)
{
	struct perf_tree *tree = perf_node_tree(node);

	while (node->cgrp != tree->event->cgrp) {
		node = perf_node_find(perf_cgroup_parent(node->cgrp), tree);
		if (node->listed)
			return;
		if (perf_node_was_renamed(node))
			tree_list_node(node, report);
	}
}

static int tree_compare_nodes(void *unused, const struct list_head *a, const struct list_head *b)
{
	return list_entry(a, struct perf_node, entry)->kn->id >
	       list_entry(b, struct perf_node, entry)->kn->id;
}

/* None of the trees that @event reads has a report in progress. */
void perf_report_begin(struct perf_event *event)
{
	struct perf_node *node, *next;
	struct perf_event *member;
	LIST_HEAD(report);

	lockdep_assert_held(&event->ctx->mutex);

	scoped_guard(mutex, &perf_trees_mutex) {
		flush_cells(event);
		for_each_reported(member, event)
			tree_list_queued(member->share.private, &report);

		/* This also visits the nodes that it adds. */
		list_for_each_entry(node, &report, entry) {
			if (!node->cgrp)
				continue;

			/* A switch may have queued them just after their turn above. */
			for_each_reported(member, event) {
				struct perf_tree *tree = member->share.private;

				tree_list_node(perf_node_find(node->cgrp, tree), &report);
			}
			if (!cgroup_subsys_on_dfl(perf_event_cgrp_subsys))
				list_renamed_ancestors(node, &report);
			cond_resched();
		}
	}

	/* A cgroup is younger than its parent, and so has a greater id. */
	list_sort(NULL, &report, tree_compare_nodes);
	tree_drain_nodes(&report);

	list_for_each_entry_safe(node, next, &report, entry)
		list_move_tail(&node->entry, &perf_node_tree(node)->report);
	for_each_reported(member, event)
		((struct perf_tree *)member->share.private)->reporting = true;
}

static void tree_reset_nodes(struct list_head *nodes)
{
	struct perf_node *node;
	int cpu;

	tree_drain_nodes(nodes);
	list_for_each_entry(node, nodes, entry) {
		node->sum.count = 0;
		node->estimate = (struct perf_estimate) { };
		for_each_possible_cpu(cpu)
			per_cpu_ptr(node->cells, cpu)->carry = 0;
		cond_resched();
	}
}

/* Zero every count and estimate. As for any event, the times go on. */
void perf_report_reset(struct perf_event *event)
{
	struct perf_tree *tree = event->share.private;
	LIST_HEAD(nodes);

	/* Every mkdir needs that mutex, so do the long part without it. */
	scoped_guard(mutex, &perf_trees_mutex) {
		flush_cells(event);
		list_splice_init(&tree->nodes, &nodes);
	}

	tree_reset_nodes(&nodes);
	tree_reset_nodes(&tree->report);
	tree->sum.count = 0;
	tree->estimate = 0;

	guard(mutex)(&perf_trees_mutex);
	list_splice(&nodes, &tree->nodes);
}
