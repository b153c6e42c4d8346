// SPDX-License-Identifier: GPL-2.0
/* Ends an interval: turns what has been read into the values that are shown. */
#include <math.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include "values.h"

#define ROOT_CGROUP_ID	1

/* /proc/stat rounds idle time and I/O wait to a hundredth of a second each. */
#define IDLE_ERROR	(20 * NSEC_PER_MSEC)

/* A sum is partial if it lacks more than this fraction of the time that it has. */
#define DEFERRED_FRACTION	10

void cgtop_value__add(struct cgtop_value *sum, const struct cgtop_value *value)
{
	sum->count += value->count;
	sum->measured |= value->measured;
	sum->missed |= value->missed;
	sum->scaled |= value->scaled;
}

/* Adds what one CPU has counted, which the caller has scaled. */
void cgtop_share__add(struct cgtop_share *share, u64 estimate, u64 ena, u64 run)
{
	share->count += estimate;
	share->scaled |= run && run < ena;
	if (run)
		share->counted += ena;
	else
		share->uncounted += ena;
}

/*
 * Adds an estimate of the kernel's. That allows for time without a counter, at once
 * if the cgroup has ever had one, and else later. Totals and ancestors take such a
 * guess from the past, but it does not make this interval a measured one.
 */
void cgtop_share__add_kernel(struct cgtop_share *share, u64 estimate, u64 ena, u64 run)
{
	share->count += estimate;
	share->deferred += ena;
	if (!run && !(estimate && share->counted))
		return;
	share->scaled |= run < share->deferred;
	share->counted += share->deferred;
	share->deferred = 0;
}

/* No estimate will come for @time, as its cgroup has gone without ever having a counter. */
void cgtop_share__give_up(struct cgtop_share *share, u64 time)
{
	share->deferred -= min(share->deferred, time);
	share->uncounted += time;
}

/*
 * Adds @share to @sum. A short job can end before a multiplexed event has had its
 * turn. Leaving all such time out would make the sum too low, so it is taken to
 * be like the rest. A cgroup that did not run has no time, and its zero is true.
 */
void cgtop_share__settle(struct cgtop_share *share, struct cgtop_value *sum)
{
	if (share->uncounted && share->counted) {
		share->count += (double)share->count * share->uncounted / share->counted;
		share->counted += share->uncounted;
		share->uncounted = 0;
		share->scaled = true;
	}
	sum->count += share->count;
	sum->measured |= share->counted || !(share->uncounted || share->deferred);
	sum->missed |= share->uncounted || share->deferred > share->counted / DEFERRED_FRACTION;
	sum->scaled |= share->scaled || (share->counted && share->deferred);
}

/* Starts the first interval, and drops what was counted while setting up. */
void cgtop_values__start(struct cgtop_tree *tree)
{
	struct cgtop_node *node;

	list_for_each_entry(node, &tree->nodes, entry) {
		memset(node->stats, 0, tree->nr_metrics * sizeof(node->stats[0]));
		node->reported = node->removed;
	}
	cgtop_tree__delete_reported(tree);
	tree->pending_idle = 0;
}

/*
 * Cgroups with counters of their own are read one after another, so the children
 * can have counted what their parent has yet to read. The parent shows that at
 * once, and leaves it out when it comes.
 */
static void subtract_children(struct cgtop_stat *stat)
{
	struct cgtop_value *value = &stat->pending;

	if (value->measured && !value->missed && !value->scaled && !stat->children.scaled) {
		u64 due = value->count - min(value->count, stat->advance);

		due = max(due, stat->children.count);
		stat->advance += due - value->count;
		value->count = due;
	}
	stat->own = *value;
	stat->own.count -= min(value->count, stat->children.count);
	stat->own.scaled |= stat->children.scaled;
	memset(&stat->children, 0, sizeof(stat->children));
}

/* Only the root's own time can have been idle. A rounding error waits for the next interval. */
static void publish_idle(struct cgtop_tree *tree)
{
	u64 own = tree->top ? tree->top->stats[CGTOP_CPU_TIME].own.count : 0;

	tree->idle = min(tree->pending_idle, own);
	tree->pending_idle = min_t(u64, tree->pending_idle - tree->idle, IDLE_ERROR);
}

/* Ends the interval at @time: what was pending is now there to be shown. */
void cgtop_values__publish(struct cgtop_tree *tree, u64 time)
{
	struct cgtop_node *node;

	tree->interval = time - tree->time;
	tree->time = time;
	cgtop_tree__delete_reported(tree);

	list_for_each_entry_reverse(node, &tree->nodes, entry) {
		node->reported = node->removed;
		for (int i = 0; i < tree->nr_metrics; i++) {
			struct cgtop_metric *metric = &tree->metrics[i];
			struct cgtop_stat *stat = &node->stats[i];

			if (!metric->has_own)
				subtract_children(stat);
			if (!metric->has_own && node->parent)
				cgtop_value__add(&node->parent->stats[i].children, &stat->pending);
			metric->measured |= stat->pending.measured;
			stat->last = stat->pending;
			cgtop_value__add(&stat->total, &stat->pending);
			memset(&stat->pending, 0, sizeof(stat->pending));
		}
	}
	publish_idle(tree);
}

/* Returns NAN if the last interval has no IPC for @node. */
double cgtop_values__ipc(const struct cgtop_tree *tree, const struct cgtop_node *node, bool own)
{
	const struct cgtop_value *instructions = cgtop_node__value(node, tree->instructions, own);
	const struct cgtop_value *cycles = cgtop_node__value(node, tree->cycles, own);

	if (!cycles->count || !instructions->measured || cycles->missed || instructions->missed)
		return NAN;
	return (double)instructions->count / cycles->count;
}

/* The idle tasks are in the root cgroup, whose clock therefore never stops. */
u64 cgtop_values__busy_time(const struct cgtop_tree *tree, const struct cgtop_node *node, bool own)
{
	u64 time = cgtop_node__value(node, CGTOP_CPU_TIME, own)->count;

	return node->ino == ROOT_CGROUP_ID ? time - min(time, tree->idle) : time;
}
