// SPDX-License-Identifier: GPL-2.0
/*
 * Share the disk between a recording's profile and its copies.
 *
 * Until the end, it is not known which files have samples. So a copy that is made
 * sooner is on trial. It must fit the size limit without evicting anything, and
 * leave free as much of the disk as all such copies take. It goes again if the
 * profile runs short of room, or if it turns out not to be needed.
 *
 * Where the samples are never counted, as in a pipe, every copy may be needed. It
 * may then evict old entries, and stays at the end.
 */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include "build-id-index.h"
#include "build-id-manage.h"
#include "build-id-room.h"
#include "build-id-store.h"
#include "mutex.h"

/* For what is written after the samples. */
#define HEADER_ROOM	(256 * 1024)

/* An entry of the cache that the recording holds. */
struct held_entry {
	struct rb_node	node;
	char		name[SBUILD_ID_SIZE];
	bool		needed;
	/* The rest is set only if the recording made it. */
	struct strlist	*aliases;
	u64		size;
	u64		used;
};

struct build_id_room {
	bool		shares_disk;
	bool		samples_are_counted;

	/* Covers the rest. It is not held while a file is copied. */
	struct mutex	lock;
	struct rblist	entries;
	u64		on_trial;
	bool		has_yielded;
	/* One copy at a time, or two could each find the same room. */
	struct mutex	copy_lock;
};

static int entry__cmp(struct rb_node *node, const void *name)
{
	return strcmp(rb_entry(node, struct held_entry, node)->name, name);
}

static struct rb_node *entry__new(struct rblist *list __maybe_unused, const void *name)
{
	struct held_entry *entry = zalloc(sizeof(*entry));

	if (!entry)
		return NULL;

	scnprintf(entry->name, sizeof(entry->name), "%s", (const char *)name);
	return &entry->node;
}

static void entry__delete(struct rblist *list __maybe_unused, struct rb_node *node)
{
	struct held_entry *entry = rb_entry(node, struct held_entry, node);

	strlist__delete(entry->aliases);
	free(entry);
}

static struct held_entry *room__hold(struct build_id_room *room, const char *name)
{
	if (!*name)
		return NULL;

	build_id_store__hold(name);
	return rb_entry_safe(rblist__findnew(&room->entries, name), struct held_entry, node);
}

static void room__added(struct build_id_room *room, const struct cache_file *file, bool needed)
{
	struct held_entry *entry = room__hold(room, file->entry);
	char alias[PATH_MAX];

	if (!entry)
		return;

	entry->needed |= needed;
	if (file->created && !entry->aliases)
		entry->aliases = strlist__new(NULL, NULL);
	if (!entry->aliases || entry->needed)
		return;

	scnprintf(alias, sizeof(alias), "%s%s/%s", buildid_dir, file->origin, file->entry);
	strlist__add(entry->aliases, alias);
	if (file->copied)
		entry->used = build_id_index__last_use(entry->name);
	entry->size += file->copied;
	room->on_trial += file->copied;
}

static int admit_on_trial(u64 size, void *data)
{
	struct build_id_room *room = data;

	if (READ_ONCE(room->has_yielded))
		return -ENOSPC;

	return build_id_cache__has_room(size, !room->samples_are_counted) ? 0 : -EDQUOT;
}

static int admit_needed(u64 size, void *data __maybe_unused)
{
	return build_id_cache__has_room(size, /*may_evict=*/true) ? 0 : -EDQUOT;
}

/* As build_id_store__add(). After -ENOSPC or -EDQUOT, it may still fit if it is @needed. */
int build_id_room__add(struct build_id_room *room, struct cache_file *file, bool needed)
{
	char digest[SBUILD_ID_SIZE] = "";
	struct stat st;
	int err;

	if (fstat(file->fd, &st))
		return -errno;
	if (file->digest)
		build_id__snprintf(file->digest, digest, SBUILD_ID_SIZE);

	mutex_lock(&room->copy_lock);
	mutex_lock(&room->lock);
	room__hold(room, file->id);
	room__hold(room, digest);
	file->keep_free = room->shares_disk ? HEADER_ROOM : 0;
	if (!needed)
		file->keep_free += room->on_trial + st.st_size;
	mutex_unlock(&room->lock);

	file->admit = needed ? admit_needed : admit_on_trial;
	file->data = room;
	err = build_id_store__add(file);

	mutex_lock(&room->lock);
	if (!err)
		room__added(room, file, needed);
	mutex_unlock(&room->lock);
	mutex_unlock(&room->copy_lock);
	return err;
}

/* The profile needs this entry, which may be "". */
void build_id_room__need(struct build_id_room *room, const char *name)
{
	struct held_entry *entry;

	mutex_lock(&room->lock);
	entry = room__hold(room, name);
	if (entry && !entry->needed) {
		entry->needed = true;
		room->on_trial -= entry->size;
		entry->size = 0;
	}
	mutex_unlock(&room->lock);
}

/* Let go of what is not known to be needed, and remove it if only we have used it. */
void build_id_room__drop_unneeded(struct build_id_room *room)
{
	struct rb_node *node, *next;

	mutex_lock(&room->lock);
	for (node = rb_first_cached(&room->entries.entries); node; node = next) {
		struct held_entry *entry = rb_entry(node, struct held_entry, node);

		next = rb_next(node);
		if (entry->needed)
			continue;

		build_id_store__unhold(entry->name);
		if (entry->aliases)
			build_id_index__remove_idle(entry->name, entry->aliases, entry->used);
		rblist__remove_node(&room->entries, node);
	}
	room->on_trial = 0;
	mutex_unlock(&room->lock);
}

/* The profile is about to grow by up to @bytes. */
void build_id_room__yield(struct build_id_room *room, u64 bytes)
{
	struct statvfs fs;

	if (!room->shares_disk || !READ_ONCE(room->on_trial) || statvfs(buildid_dir, &fs) ||
	    !fs.f_blocks || (u64)fs.f_bavail * fs.f_frsize >= bytes + HEADER_ROOM)
		return;

	WRITE_ONCE(room->has_yielded, true);
	build_id_room__drop_unneeded(room);
}

/* Count what is needed as used, let go of everything, and apply the size limit. */
void build_id_room__close(struct build_id_room *room)
{
	for (struct rb_node *node = rb_first_cached(&room->entries.entries); node;
	     node = rb_next(node)) {
		struct held_entry *entry = rb_entry(node, struct held_entry, node);

		if (entry->needed)
			build_id_store__touch(entry->name);
	}

	build_id_store__release();
	if (build_id_store__max_size)
		build_id_cache__evict(build_id_store__max_size, ULLONG_MAX);
}

/* @output is the profile. */
struct build_id_room *build_id_room__new(int output, bool samples_are_counted)
{
	struct build_id_room *room = zalloc(sizeof(*room));
	struct stat cache, profile;

	if (!room)
		return NULL;

	room->shares_disk = !stat(buildid_dir, &cache) && !fstat(output, &profile) &&
			    cache.st_dev == profile.st_dev;
	room->samples_are_counted = samples_are_counted;
	mutex_init(&room->lock);
	mutex_init(&room->copy_lock);
	rblist__init(&room->entries);
	room->entries.node_cmp = entry__cmp;
	room->entries.node_new = entry__new;
	room->entries.node_delete = entry__delete;
	return room;
}

void build_id_room__delete(struct build_id_room *room)
{
	if (!room)
		return;

	rblist__exit(&room->entries);
	mutex_destroy(&room->copy_lock);
	mutex_destroy(&room->lock);
	free(room);
}
