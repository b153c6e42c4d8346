// SPDX-License-Identifier: GPL-2.0
/*
 * Decides which cgroups get resctrl's monitoring IDs, of which there are few.
 *
 * A reserve stays free for other programs, also after they have taken some. The
 * rest go to the cgroups that use the most CPU time. A change costs the loser its
 * figures, and the ID is of no use until its cache lines are gone, for which time
 * the reserve is that much smaller. So changes need a clear lead, and are rationed.
 */
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include "ids.h"
#include "messages.h"
#include "mongroups.h"
#include "values.h"

/* The kernel looks for drained IDs once a second. */
#define SWAP_PERIOD	(2 * NSEC_PER_SEC)

static bool is_much_busier(const struct cgtop_node *a, const struct cgtop_node *b)
{
	return a->load > 2 * b->load + 0.01;
}

static struct cgtop_mongroup *idlest_group(struct cgtop_mongroups *set)
{
	struct cgtop_mongroup *group, *idlest = NULL;

	list_for_each_entry(group, &set->groups, entry) {
		if (!idlest || group->node->load <= idlest->node->load)
			idlest = group;
	}
	return idlest;
}

/* Takes in the interval that has just been published. Returns whether an ID should change hands. */
bool cgtop_ids__weigh(struct cgtop_ids *ids, struct cgtop_mongroups *set, struct cgtop_tree *tree)
{
	struct cgtop_node *node, *busiest = NULL;
	struct cgtop_mongroup *idlest;

	list_for_each_entry(node, &tree->nodes, entry) {
		node->load += cgtop_values__busy_time(tree, node, true) / (float)tree->interval;
		node->load /= 2;
		if (node->wants_id && (!busiest || node->load > busiest->load))
			busiest = node;
	}
	idlest = idlest_group(set);
	set->may_swap = busiest && idlest && is_much_busier(busiest, idlest->node) &&
			tree->time >= ids->next_swap;
	return set->may_swap;
}

static int compare_loads(const void *left, const void *right)
{
	const struct cgtop_node *a = *(struct cgtop_node * const *)left;
	const struct cgtop_node *b = *(struct cgtop_node * const *)right;

	return (a->load < b->load) - (a->load > b->load);
}

/*
 * Runs between the survey and the placement of a round. Each cgroup that went
 * without in the last one is granted an ID or not, and set->spare is for new ones.
 */
int cgtop_ids__share_out(struct cgtop_ids *ids, struct cgtop_mongroups *set,
			 struct cgtop_tree *tree)
{
	struct cgtop_node *node, **waiting = calloc(tree->nr_nodes + 1, sizeof(*waiting));
	int nr = 0, swaps = set->may_swap ? max(ids->reserve / 2, 1) : 0;
	struct cgtop_mongroup *idlest;

	if (!waiting)
		return cgtop_fail_nomem();
	list_for_each_entry(node, &tree->nodes, entry) {
		if (node->wants_id)
			waiting[nr++] = node;
		node->wants_id = false;
		node->granted_id = false;
	}
	qsort(waiting, nr, sizeof(*waiting), compare_loads);

	set->spare = ids->total - ids->reserve - set->nr_used;
	for (; set->spare < 0 && (idlest = idlest_group(set)); set->spare++)
		cgtop_mongroups__delete(set, idlest);

	for (int i = 0; i < nr; i++) {
		if (set->spare > 0) {
			set->spare--;
		} else {
			idlest = swaps-- > 0 ? idlest_group(set) : NULL;
			if (!idlest || !is_much_busier(waiting[i], idlest->node))
				break;
			cgtop_mongroups__delete(set, idlest);
			ids->next_swap = tree->time + SWAP_PERIOD;
		}
		waiting[i]->granted_id = true;
	}
	set->may_swap = false;
	free(waiting);
	return 0;
}
