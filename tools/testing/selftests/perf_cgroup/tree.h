/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A reader of trees, which exits with a message if the kernel breaks any promise
 * of the format. Above all, the cgroups' own values must add up to the total.
 */
#ifndef PERF_CGROUP_TREE_H
#define PERF_CGROUP_TREE_H

#include <limits.h>
#include <string.h>

#include <linux/perf_cgroup.h>

#include "attr.h"

#define TREE_BUFFER	PERF_CGROUP_RECORD_MAX_SIZE

/* What has been reported of one event. The cgroups are in the order of their ids. */
struct tree {
	int fd;
	__u64 event_id;
	struct perf_cgroup_record total;
	struct tree_entry {
		struct perf_cgroup_record record;
		char *name;
	} *entries;
	int nr;
	int reported;	/* cgroups in the last report */
};

#define TREE_CHECK(condition) do {						\
	if (!(condition))							\
		errx(1, "a tree's report breaks %s", #condition);		\
} while (0)

static inline struct tree tree_of(int fd)
{
	struct tree tree = { .fd = fd };

	control(fd, PERF_EVENT_IOC_ID, (unsigned long)&tree.event_id);
	return tree;
}

static inline struct tree_entry *tree_entry(struct tree *tree, __u64 id)
{
	for (int i = tree->nr - 1; i >= 0 && tree->entries[i].record.id >= id; i--) {
		if (tree->entries[i].record.id == id)
			return &tree->entries[i];
	}

	return NULL;
}

static inline void tree_take_total(struct tree *tree, struct perf_cgroup_record *total)
{
	struct perf_cgroup_record sum = { };

	for (struct tree_entry *entry = tree->entries; entry < tree->entries + tree->nr; entry++) {
		sum.count += entry->record.count;
		sum.estimate += entry->record.estimate;
		sum.time_enabled += entry->record.time_enabled;
		sum.time_running += entry->record.time_running;
		sum.folded += entry->record.folded;
	}
	TREE_CHECK(sum.count == total->count && sum.estimate == total->estimate);
	TREE_CHECK(sum.time_enabled == total->time_enabled);
	TREE_CHECK(sum.time_running == total->time_running);
	TREE_CHECK(sum.folded <= total->folded);
	tree->total = *total;
}

static inline void tree_take(struct tree *tree, struct perf_cgroup_record *record)
{
	struct tree_entry *entry = tree_entry(tree, record->id);

	TREE_CHECK(record->time_running <= record->time_enabled && record->count >> 60 == 0);
	TREE_CHECK(record->estimate >= record->count);
	if (record->flags & PERF_CGROUP_RECORD_TOTAL) {
		tree_take_total(tree, record);
		return;
	}

	if (!entry) {
		TREE_CHECK(tree->nr ? !!tree_entry(tree, record->parent) : !record->parent);
		TREE_CHECK(!tree->nr || tree->entries[tree->nr - 1].record.id < record->id);
		tree->entries = reallocarray(tree->entries, tree->nr + 1, sizeof(*entry));
		if (!tree->entries)
			err(1, "reallocarray");
		entry = memset(&tree->entries[tree->nr++], 0, sizeof(*entry));
	}
	TREE_CHECK(!(entry->record.flags & PERF_CGROUP_RECORD_REMOVED));
	TREE_CHECK(record->count >= entry->record.count);
	TREE_CHECK(record->estimate >= entry->record.estimate);
	entry->record = *record;
	free(entry->name);
	entry->name = strdup((char *)record + record->name_offset);
	tree->reported++;
}

/* Read once from the first of @nr trees of a group. Returns whether the report has ended. */
static inline bool trees_read_part(struct tree *trees, int nr, size_t size)
{
	__u64 buffer[TREE_BUFFER / sizeof(__u64)];
	ssize_t len = read(trees->fd, buffer, size);
	struct perf_cgroup_record *record;
	bool last = false;

	if (len <= 0)
		err(1, "reading a tree");

	for (ssize_t at = 0; at < len; at += record->size) {
		int i = 0;

		record = (void *)buffer + at;
		TREE_CHECK(!last && record->size % 8 == 0 && at + record->size <= len);
		while (i < nr && trees[i].event_id != record->event_id)
			i++;
		TREE_CHECK(i < nr);
		tree_take(&trees[i], record);
		last = record->flags & PERF_CGROUP_RECORD_LAST;
	}

	return last;
}

static inline void trees_read(struct tree *trees, int nr, size_t size)
{
	for (int i = 0; i < nr; i++)
		trees[i].reported = 0;
	while (!trees_read_part(trees, nr, size))
		;
}

static inline void tree_read(struct tree *tree)
{
	trees_read(tree, 1, TREE_BUFFER);
}

/* The cgroups that have gone were reported within a few seconds. */
static inline bool tree_wait_for_removals(struct tree *tree, int nr)
{
	for (int tries = 0; tries < 500; tries++) {
		int removed = 0;

		tree_read(tree);
		for (int i = 0; i < tree->nr; i++)
			removed += tree->entries[i].record.flags & PERF_CGROUP_RECORD_REMOVED;
		if (removed >= nr)
			return removed == nr;
		usleep(10000);
	}

	return false;
}

static inline bool tree_has_path(struct tree *tree, struct tree_entry *entry, char *path)
{
	char *slash = strrchr(path, '/');

	if (!entry->record.parent)
		return !*path;
	if (strcmp(entry->name, slash ? slash + 1 : path))
		return false;

	return tree_has_path(tree, tree_entry(tree, entry->record.parent),
			     strndupa(path, slash ? slash - path : 0));
}

/* The oldest cgroup with that path below the root, or a record of zeros. */
static inline struct perf_cgroup_record tree_find(struct tree *tree, const char *path)
{
	for (int i = 0; i < tree->nr; i++) {
		if (tree_has_path(tree, &tree->entries[i], strdupa(path)))
			return tree->entries[i].record;
	}

	return (struct perf_cgroup_record) { };
}

#endif /* PERF_CGROUP_TREE_H */
