// SPDX-License-Identifier: GPL-2.0
/*
 * Writing a report on a tree as records. See tree.c.
 *
 * Records go through a buffer that lasts from one read() to the next, so neither a
 * short buffer nor a bad one loses any.
 */

#include <linux/perf_cgroup.h>
#include <linux/stringhash.h>
#include <linux/uaccess.h>

#include "report.h"

#define NAME_HASH_MASK	GENMASK(29, 0)

static u32 name_hash(const char *name)
{
	return full_name_hash(NULL, name, strlen(name)) & NAME_HASH_MASK;
}

/* Has its name changed since its last record? Under perf_trees_mutex. */
bool perf_node_was_renamed(struct perf_node *node)
{
	static char name[PATH_MAX];

	lockdep_assert_held(&perf_trees_mutex);

	if (node->kn->id == perf_node_tree(node)->root_id)
		return false;

	kernfs_name(node->kn, name, sizeof(name));

	return name_hash(name) != node->name_hash;
}

/* Add a record to @out's buffer, with the name of @kn if not NULL. NULL if it is full. */
static struct perf_cgroup_record *tree_add_record(struct perf_tree *out, struct perf_tree *tree,
						  struct kernfs_node *kn, struct perf_reading *sum)
{
	struct perf_cgroup_record *record = out->buffer + out->end;
	ssize_t room = PERF_CGROUP_RECORD_MAX_SIZE - out->end - sizeof(*record);
	char *name = (char *)(record + 1);
	int len = 0;

	if (room <= 0)
		return NULL;

	if (kn)
		len = kernfs_name(kn, name, room);
	if (len < 0 || len >= room)
		return NULL;

	*record = (struct perf_cgroup_record) {
		.size		= sizeof(*record) + ALIGN(len + 1, sizeof(u64)),
		.name_offset	= sizeof(*record),
		.event_id	= tree->event->id,
		.id		= tree->root_id,
		.count		= sum->count,
		.time_enabled	= sum->enabled,
		.time_running	= sum->running,
	};
	memset(name + len, 0, record->size - sizeof(*record) - len);
	out->end += record->size;

	return record;
}

/* The hierarchy's root is in a tree only as its root, and has a new id after a remount. */
static u64 parent_id(struct perf_node *node)
{
	/* A cgroup's parent never changes, and is held by its child. */
	struct kernfs_node *parent = rcu_dereference_raw(node->kn->__parent);

	return rcu_dereference_raw(parent->__parent) ? parent->id : perf_node_tree(node)->root_id;
}

static bool tree_record_node(struct perf_tree *out, struct perf_node *node)
{
	struct perf_tree *tree = perf_node_tree(node);
	bool root = node->kn->id == tree->root_id;
	struct perf_cgroup_record *record;

	record = tree_add_record(out, tree, root ? NULL : node->kn, &node->sum);
	if (!record)
		return false;

	record->id = node->kn->id;
	record->parent = root ? 0 : parent_id(node);
	record->estimate = node->estimate.value;
	record->folded = node->folded;

	if (node->final) {
		record->flags = PERF_CGROUP_RECORD_REMOVED;
		perf_node_free(node);
		return true;
	}

	if (!cgroup_subsys_on_dfl(perf_event_cgrp_subsys))
		node->name_hash = name_hash((char *)(record + 1));
	node->listed = false;
	list_move_tail(&node->entry, &tree->nodes);

	return true;
}

/* The node with the least id, and of those the first member's. */
static struct perf_node *oldest_node(struct perf_event *event)
{
	struct perf_node *node, *next = NULL;
	struct perf_event *member;

	for_each_reported(member, event) {
		struct perf_tree *tree = member->share.private;

		node = list_first_entry_or_null(&tree->report, struct perf_node, entry);
		if (node && (!next || node->kn->id < next->kn->id))
			next = node;
	}

	return next;
}

/* A tree whose report is in progress, or NULL. */
static struct perf_tree *next_total(struct perf_event *event)
{
	struct perf_event *member;

	for_each_reported(member, event) {
		struct perf_tree *tree = member->share.private;

		if (tree->reporting)
			return tree;
	}

	return NULL;
}

/* Refill the buffer of @event, which is empty, from the report in progress. */
static void tree_fill_buffer(struct perf_event *event)
{
	struct perf_tree *tree, *out = event->share.private;
	struct perf_cgroup_record *record;
	struct perf_node *node;

	guard(mutex)(&perf_trees_mutex);

	out->next = 0;
	out->end = 0;

	while ((node = oldest_node(event))) {
		if (!tree_record_node(out, node))
			return;
	}

	while ((tree = next_total(event))) {
		record = tree_add_record(out, tree, NULL, &tree->sum);
		if (!record)
			return;

		tree->reporting = false;
		record->estimate = tree->estimate;
		record->folded = tree->folded;
		record->flags = PERF_CGROUP_RECORD_TOTAL;
		if (!next_total(event))
			record->flags |= PERF_CGROUP_RECORD_LAST;
	}
}

/* How many bytes of whole records from the buffer fit in @room. */
static size_t whole_records(struct perf_tree *out, size_t room)
{
	size_t len = 0;

	if (room >= out->end - out->next)
		return out->end - out->next;

	for (;;) {
		struct perf_cgroup_record *record = out->buffer + out->next + len;

		if (len + record->size > room)
			return len;
		len += record->size;
	}
}

/* Returns false if no report is in progress, unless it @may_begin one. */
static bool tree_next_records(struct perf_event *event, bool may_begin)
{
	guard(mutex)(&event->ctx->mutex);

	if (!next_total(event)) {
		if (!may_begin)
			return false;
		perf_report_begin(event);
	}
	tree_fill_buffer(event);

	return true;
}

/* Go on with the report in progress, or start one. A read never spans two. */
ssize_t perf_records_read(struct perf_event *event, char __user *buf, size_t count)
{
	struct perf_tree *out = event->share.private;
	size_t len, done = 0;

	guard(mutex)(&out->read_mutex);

	while (out->next != out->end || tree_next_records(event, !done)) {
		len = whole_records(out, count - done);
		if (!len)
			return done ?: -ENOSPC;
		if (copy_to_user(buf + done, out->buffer + out->next, len))
			return done ?: -EFAULT;

		out->next += len;
		done += len;
		cond_resched();
	}

	return done;
}
