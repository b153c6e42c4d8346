// SPDX-License-Identifier: GPL-2.0
/*
 * The nodes of trees: one for each cgroup of each, from mkdir until its removal
 * has been reported. See tree.c.
 *
 * A cgroup that cannot have a node is folded: it and its descendants count in the
 * nearest ancestor that has one. So mkdir never fails for a tree's sake.
 *
 * A switch walks a cgroup's nodes under the lock of its CPU's context alone. A
 * node is freed only once each of those locks has been taken after unlinking it.
 */

#include <linux/memcontrol.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>

#include "hooks.h"
#include "node.h"

/* Whoever makes a cgroup must not wait long, or kill, for the opener's memory. */
#define GFP_NODE	(GFP_KERNEL_ACCOUNT | __GFP_NORETRY | __GFP_NOWARN)

/* Guards the list of trees, and changes to any perf_cgroup::nodes. */
DEFINE_MUTEX(perf_trees_mutex);
static LIST_HEAD(trees);

static struct kmem_cache *node_cache __ro_after_init;

/* Where @cgrp's node of @tree is linked, or the end of its list. */
static struct perf_node **tree_find_link(struct perf_cgroup *cgrp, struct perf_tree *tree)
{
	struct perf_node **link = &cgrp->nodes;

	lockdep_assert_held(&perf_trees_mutex);

	while (*link && (*link)->tree != &tree->counts)
		link = &(*link)->next;

	return link;
}

struct perf_node *perf_node_find(struct perf_cgroup *cgrp, struct perf_tree *tree)
{
	return *tree_find_link(cgrp, tree);
}

static struct perf_node *tree_node_alloc(struct perf_tree *tree)
{
	struct mem_cgroup *old = set_active_memcg(tree->memcg);
	struct perf_node *node = kmem_cache_zalloc(node_cache, GFP_NODE);

	if (node) {
		node->cells = alloc_percpu_gfp(struct perf_cell, GFP_NODE);
		if (!node->cells) {
			kmem_cache_free(node_cache, node);
			node = NULL;
		}
	}
	set_active_memcg(old);

	return node;
}

void perf_node_free(struct perf_node *node)
{
	perf_node_tree(node)->nr_nodes--;
	list_del(&node->entry);
	kernfs_put(node->kn);
	free_percpu(node->cells);
	kmem_cache_free(node_cache, node);
}

static void tree_fold_cgroup(struct perf_tree *tree, struct perf_cgroup *cgrp)
{
	struct perf_node *node = NULL;

	WRITE_ONCE(cgrp->folded, true);
	while (!node) {
		cgrp = perf_cgroup_parent(cgrp);
		node = perf_node_find(cgrp, tree);
	}

	if (node->folded < U32_MAX)
		node->folded++;
	tree->folded++;
	perf_node_queue(node);
}

/* Give @cgrp a node or fold it. Returns false if memory was the reason for the latter. */
static bool tree_add_node(struct perf_tree *tree, struct perf_cgroup *cgrp)
{
	bool root = cgrp == tree->event->cgrp;
	struct perf_node *node;

	if (tree->nr_nodes == PERF_TREE_MAX_NODES ||
	    (!root && !perf_node_find(perf_cgroup_parent(cgrp), tree))) {
		tree_fold_cgroup(tree, cgrp);
		return true;
	}

	node = tree_node_alloc(tree);
	if (!node) {
		if (!root)
			tree_fold_cgroup(tree, cgrp);
		return false;
	}

	node->tree = &tree->counts;
	node->cgrp = cgrp;
	node->kn = cgrp->css.cgroup->kn;
	kernfs_get(node->kn);
	list_add_tail(&node->entry, &tree->nodes);
	tree->nr_nodes++;

	/* Its first record names it, as the paths of its descendants lead through it. */
	llist_add(&node->queued, &tree->counts.queue);

	/* A switch finds it whole, by the dependency of its loads. */
	smp_store_release(tree_find_link(cgrp, tree), node);

	return true;
}

void perf_trees_add_cgroup(struct cgroup_subsys_state *css)
{
	struct perf_tree *tree;

	guard(mutex)(&perf_trees_mutex);

	list_for_each_entry(tree, &trees, entry) {
		struct cgroup_subsys_state *root = &tree->event->cgrp->css;

		/* A cgroup gets a new css if the controller leaves its hierarchy and returns. */
		if ((root->flags & CSS_ONLINE) && cgroup_is_descendant(css->cgroup, root->cgroup))
			tree_add_node(tree, container_of(css, struct perf_cgroup, css));
	}
}

/* A task that is still exiting there counts for the parent from now on. */
void perf_trees_remove_cgroup(struct cgroup_subsys_state *css)
{
	struct perf_cgroup *cgrp = container_of(css, struct perf_cgroup, css);
	struct perf_node *node, *parent;

	guard(mutex)(&perf_trees_mutex);

	for (node = cgrp->nodes; node; node = node->next) {
		node->cgrp = NULL;
		perf_node_queue(node);

		/* The report can no longer look up from here for a new name. */
		if (!cgroup_subsys_on_dfl(perf_event_cgrp_subsys) && css->parent) {
			parent = perf_node_find(perf_cgroup_parent(cgrp), perf_node_tree(node));
			if (parent)
				perf_node_queue(parent);
		}
	}
	WRITE_ONCE(cgrp->nodes, NULL);
}

static int tree_add_existing(struct perf_tree *tree)
{
	struct cgroup_subsys_state *css, *root = &tree->event->cgrp->css;

	guard(mutex)(&perf_trees_mutex);

	list_add_tail(&tree->entry, &trees);
	if (!(root->flags & CSS_ONLINE))
		return -ENOENT;

	css_for_each_descendant_pre(css, root) {
		if ((css->flags & CSS_ONLINE) &&
		    !tree_add_node(tree, container_of(css, struct perf_cgroup, css)))
			return -ENOMEM;
		cond_resched();
	}

	return 0;
}

/* Follow the cgroups of a new tree. Call perf_nodes_destroy() even if this fails. */
int perf_nodes_create(struct perf_tree *tree)
{
	int err;

	INIT_LIST_HEAD(&tree->nodes);
	INIT_LIST_HEAD(&tree->report);
	tree->memcg = get_mem_cgroup_from_mm(current->mm);

	cgroup_lock();
	tree->root_id = cgroup_id(tree->event->cgrp->css.cgroup);
	err = tree_add_existing(tree);
	cgroup_unlock();

	return err;
}

/* The tree is disabled. */
void perf_nodes_destroy(struct perf_tree *tree)
{
	struct perf_node *node, *next;
	int cpu;

	scoped_guard(mutex, &perf_trees_mutex) {
		list_del(&tree->entry);
		list_splice(&tree->report, &tree->nodes);
		list_for_each_entry(node, &tree->nodes, entry) {
			if (node->cgrp)
				WRITE_ONCE(*tree_find_link(node->cgrp, tree), node->next);
			cond_resched();
		}
	}

	for_each_possible_cpu(cpu) {
		raw_spin_lock_irq(&perf_cpu_ctx(cpu)->ctx.lock);
		raw_spin_unlock_irq(&perf_cpu_ctx(cpu)->ctx.lock);
	}

	list_for_each_entry_safe(node, next, &tree->nodes, entry) {
		perf_node_free(node);
		cond_resched();
	}
	mem_cgroup_put(tree->memcg);
}

static int __init perf_nodes_init(void)
{
	node_cache = KMEM_CACHE(perf_node, SLAB_ACCOUNT | SLAB_PANIC);

	return 0;
}
core_initcall(perf_nodes_init);
