/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_BUILD_ID_INDEX_H
#define __PERF_BUILD_ID_INDEX_H

#include <stdbool.h>
#include <linux/kernel.h>
#include <linux/rbtree.h>
#include <linux/types.h>
#include "build-id.h"
#include "rblist.h"
#include "strlist.h"

/**
 * struct build_id_entry - All that the cache has for one build id.
 * @node: In struct build_id_index.
 * @id: The build id.
 * @has_link: It has a name in .build-id.
 * @dir: What that name leads to, or NULL. A file, if the entry is old-style.
 * @dirs: Each directory that is named after the id.
 * @size: The bytes in those.
 * @used: When it was last used, in nanoseconds since the epoch.
 */
struct build_id_entry {
	struct rb_node	node;
	char		id[SBUILD_ID_SIZE];
	bool		has_link;
	char		*dir;
	struct strlist	*dirs;
	u64		size;
	u64		used;
};

/* A snapshot of the cache. It holds no lock. */
struct build_id_index {
	struct rblist	entries;
	u64		size;
};

/* What an entry must be for build_id_index__remove() to remove it. */
enum build_id_removal {
	BUILD_ID_REMOVE__ALWAYS,
	BUILD_ID_REMOVE__UNHELD,	/* not held by a recording */
	BUILD_ID_REMOVE__IDLE,		/* nor used since the snapshot */
};

static inline struct build_id_entry *build_id_index__first(struct build_id_index *index)
{
	return rb_entry_safe(rb_first_cached(&index->entries.entries), struct build_id_entry, node);
}

static inline struct build_id_entry *build_id_entry__next(struct build_id_entry *entry)
{
	return rb_entry_safe(rb_next(&entry->node), struct build_id_entry, node);
}

struct build_id_index *build_id_index__new(void);
void build_id_index__delete(struct build_id_index *index);
struct build_id_entry *build_id_index__find(struct build_id_index *index, const char *sbuild_id);
int build_id_index__remove(struct build_id_index *index, struct build_id_entry *entry,
			   enum build_id_removal when);
u64 build_id_index__last_use(const char *id);
int build_id_index__remove_idle(const char *id, struct strlist *dirs, u64 used);
int build_id_index__remove_duplicates(struct build_id_index *index, struct build_id_entry *entry);

#endif /* __PERF_BUILD_ID_INDEX_H */
