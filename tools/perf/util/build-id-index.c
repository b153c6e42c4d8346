// SPDX-License-Identifier: GPL-2.0
/*
 * Find what is in the build-id cache, and remove it.
 *
 * The links in .build-id do not lead to everything: older versions stored a
 * copy for each path of a binary, and linked only the first. So the whole tree
 * is walked. The directory is the user's choice and may hold other things, and
 * an archive may have put any link in it. So no link is followed out of it, and
 * only files with the names that perf gives are counted or removed.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/stat.h>
#include <linux/string.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include "build-id-index.h"
#include "build-id-store.h"
#include "dso.h"
#include "path.h"
#include "string2.h"

/* The last is for what older versions left behind when they were killed. */
static const char * const entry_files[] = {
	"elf", "debug", "vdso", "kallsyms", "jit", "jitted-*.so", "probes", "added",
	".[edvk]*.??????",
};

static bool is_entry_file(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(entry_files); i++) {
		if (strglobmatch(name, entry_files[i]))
			return true;
	}
	return false;
}

static bool is_id(const char *name)
{
	size_t len = strspn(name, "0123456789abcdef");

	return !name[len] && len >= 8 && len < SBUILD_ID_SIZE;
}

static u64 mtime_of(const struct stat *st)
{
	return st->st_mtim.tv_sec * NSEC_PER_SEC + st->st_mtim.tv_nsec;
}

static int entry_cmp(struct rb_node *node, const void *id)
{
	return strcmp(rb_entry(node, struct build_id_entry, node)->id, id);
}

static struct rb_node *entry_new(struct rblist *list __maybe_unused, const void *id)
{
	struct build_id_entry *entry = zalloc(sizeof(*entry));

	if (!entry)
		return NULL;

	scnprintf(entry->id, sizeof(entry->id), "%s", (const char *)id);
	entry->dirs = strlist__new(NULL, NULL);
	if (entry->dirs)
		return &entry->node;

	free(entry);
	return NULL;
}

static void entry_delete(struct rblist *list __maybe_unused, struct rb_node *node)
{
	struct build_id_entry *entry = rb_entry(node, struct build_id_entry, node);

	strlist__delete(entry->dirs);
	free(entry->dir);
	free(entry);
}

struct build_id_entry *build_id_index__find(struct build_id_index *index, const char *sbuild_id)
{
	return rb_entry_safe(rblist__find(&index->entries, sbuild_id), struct build_id_entry, node);
}

static struct build_id_entry *findnew(struct build_id_index *index, const char *id)
{
	return rb_entry_safe(rblist__findnew(&index->entries, id), struct build_id_entry, node);
}

/* Get the directory or old-style file that the id's name in .build-id leads to. */
static bool find_target(const char *id, char *path, struct stat *st)
{
	if (build_id_store__resolve(id, path, PATH_MAX) &&
	    !build_id_cache__linkname(id, path, PATH_MAX))
		return false;

	return !lstat(path, st) && (S_ISDIR(st->st_mode) || S_ISREG(st->st_mode));
}

static int add_link(struct build_id_index *index, const char *id)
{
	struct build_id_entry *entry = findnew(index, id);
	char path[PATH_MAX];
	struct stat st;

	if (!entry)
		return -ENOMEM;

	entry->has_link = true;
	if (!find_target(id, path, &st))
		return 0;

	entry->used = mtime_of(&st);
	if (S_ISREG(st.st_mode)) {
		entry->size += st.st_size;
		index->size += st.st_size;
	}
	entry->dir = strdup(path);
	return entry->dir ? 0 : -ENOMEM;
}

static int add_dir(struct build_id_index *index, const char *id, const char *path,
		   u64 size, bool has_files)
{
	struct build_id_entry *entry = build_id_index__find(index, id);
	struct stat st;

	if (!entry && !has_files)
		return 0;

	entry = entry ?: findnew(index, id);
	if (!entry || strlist__add(entry->dirs, path) == -ENOMEM)
		return -ENOMEM;

	entry->size += size;
	index->size += size;
	if (!entry->dir && !lstat(path, &st))
		entry->used = max(entry->used, mtime_of(&st));
	return 0;
}

static int file_type(DIR *dir, const struct dirent *d)
{
	struct stat st;

	if (d->d_type != DT_UNKNOWN)
		return d->d_type;

	return fstatat(dirfd(dir), d->d_name, &st, AT_SYMLINK_NOFOLLOW) ?
		DT_UNKNOWN : IFTODT(st.st_mode);
}

/* Index the tree at @path, a buffer of PATH_MAX bytes. @id is its name, if that is an id. */
static int walk(struct build_id_index *index, char *path, const char *id)
{
	size_t len = strlen(path);
	bool top = !strcmp(path, buildid_dir), has_files = false;
	DIR *dir = opendir(path);
	struct dirent *d;
	u64 size = 0;
	int err = 0;

	/* Gone meanwhile, or another user's. */
	if (!dir)
		return errno == ENOENT || errno == EACCES ? 0 : -errno;

	while (!err && (d = readdir(dir))) {
		const char *name = d->d_name;
		int type = file_type(dir, d);
		struct stat st;

		if (type == DT_REG && id && is_entry_file(name) && strcmp(name, "added") &&
		    !fstatat(dirfd(dir), name, &st, AT_SYMLINK_NOFOLLOW)) {
			size += st.st_size;
			has_files = true;
		}

		if (type != DT_DIR || !strcmp(name, ".") || !strcmp(name, ".."))
			continue;
		/* The links, the copies of kcore, and an archive that is being unpacked. */
		if (top && (!strcmp(name, ".build-id") || !strcmp(name, DSO__NAME_KCORE) ||
			    strstarts(name, ".perf-archive.")))
			continue;

		if (snprintf(path + len, PATH_MAX - len, "/%s", name) < (int)(PATH_MAX - len))
			err = walk(index, path, is_id(name) ? name : NULL);
		path[len] = '\0';
	}
	closedir(dir);

	return !err && id ? add_dir(index, id, path, size, has_files) : err;
}

static int add_links(struct build_id_index *index)
{
	struct strlist *ids = build_id_cache__list_all(/*validonly=*/false);
	struct str_node *pos;
	int err = 0;

	if (!ids)
		return -(errno ?: EIO);

	strlist__for_each_entry(pos, ids) {
		err = add_link(index, pos->s);
		if (err)
			break;
	}
	strlist__delete(ids);
	return err;
}

/* Returns NULL, with errno set, on failure. A cache that does not exist is empty. */
struct build_id_index *build_id_index__new(void)
{
	struct build_id_index *index = zalloc(sizeof(*index));
	char path[PATH_MAX];
	int err;

	if (!index)
		return NULL;

	rblist__init(&index->entries);
	index->entries.node_cmp = entry_cmp;
	index->entries.node_new = entry_new;
	index->entries.node_delete = entry_delete;

	scnprintf(path, sizeof(path), "%s", buildid_dir);
	err = add_links(index) ?: walk(index, path, NULL);
	if (!err)
		return index;

	build_id_index__delete(index);
	errno = -err;
	return NULL;
}

void build_id_index__delete(struct build_id_index *index)
{
	if (index)
		rblist__exit(&index->entries);
	free(index);
}

/* Remove the directories above @path that are now empty. */
static void prune(const char *path)
{
	char dir[PATH_MAX], *slash;

	scnprintf(dir, sizeof(dir), "%s", path);
	while ((slash = strrchr(dir, '/')) && slash > dir + strlen(buildid_dir)) {
		*slash = '\0';
		if (rmdir(dir))
			break;
	}
}

static int remove_dir(const char *path)
{
	DIR *dir = opendir(path);
	struct dirent *d;
	int err = 0;

	if (!dir)
		return errno == ENOENT ? 0 : -errno;

	while ((d = readdir(dir))) {
		if (is_entry_file(d->d_name) && file_type(dir, d) != DT_DIR &&
		    unlinkat(dirfd(dir), d->d_name, 0))
			err = -errno;
	}
	closedir(dir);

	if (!rmdir(path))
		prune(path);
	return err;
}

static int __remove(int lock, struct build_id_entry *entry, enum build_id_removal when)
{
	char link[PATH_MAX], target[PATH_MAX];
	struct str_node *pos;
	struct stat st;
	int err = 0;
	/* Look again: it may have been replaced since the snapshot. */
	bool exists = find_target(entry->id, target, &st);

	if (when >= BUILD_ID_REMOVE__UNHELD && build_id_store__is_held(lock, entry->id))
		return -EBUSY;
	if (when >= BUILD_ID_REMOVE__IDLE && exists &&
	    (!entry->dir || mtime_of(&st) != entry->used))
		return -EBUSY;

	if (!build_id_cache__linkname(entry->id, link, sizeof(link)))
		return -ENAMETOOLONG;
	if (unlink(link) && errno != ENOENT && errno != EISDIR)
		return -errno;

	if (exists && S_ISDIR(st.st_mode))
		err = remove_dir(target);
	else if (exists && !unlink(target))
		prune(target);

	strlist__for_each_entry(pos, entry->dirs) {
		if (!exists || strcmp(pos->s, target))
			err = remove_dir(pos->s) ?: err;
	}
	return err;
}

/**
 * build_id_index__remove() - Remove an entry from the cache.
 * @index: The snapshot. The entry stays in it, with a size of 0.
 * @entry: The entry.
 * @when: What it must be.
 *
 * Return: 0, -EBUSY if it is not what @when asks for, or another negative errno.
 */
int build_id_index__remove(struct build_id_index *index, struct build_id_entry *entry,
			   enum build_id_removal when)
{
	int err, lock = build_id_store__lock();

	if (lock < 0)
		return lock;

	err = __remove(lock, entry, when);
	close(lock);

	if (!err) {
		index->size -= entry->size;
		entry->size = 0;
	}
	return err;
}

/* Returns when an entry was last used, or 0 if there is none. */
u64 build_id_index__last_use(const char *id)
{
	char target[PATH_MAX];
	struct stat st;

	return find_target(id, target, &st) ? mtime_of(&st) : 0;
}

/*
 * Remove an entry, and the further directories @dirs, without the cost of a
 * snapshot. Returns -EBUSY if it is held, or has been used since @used.
 */
int build_id_index__remove_idle(const char *id, struct strlist *dirs, u64 used)
{
	struct build_id_entry entry = { .dirs = dirs, .used = used };
	struct build_id_index index = {};
	char dir[PATH_MAX];
	struct stat st;

	scnprintf(entry.id, sizeof(entry.id), "%s", id);
	if (find_target(id, dir, &st))
		entry.dir = dir;
	return build_id_index__remove(&index, &entry, BUILD_ID_REMOVE__IDLE);
}

/* Remove the file @name from @dir if the linked directory, @kept, has one too. */
static u64 remove_duplicate(const char *dir, const char *kept, const char *name)
{
	char path[PATH_MAX];
	struct stat st;

	path__join(path, sizeof(path), kept, name);
	if (!is_regular_file(path))
		return 0;

	path__join(path, sizeof(path), dir, name);
	return !lstat(path, &st) && S_ISREG(st.st_mode) && !unlink(path) ? st.st_size : 0;
}

/* Remove the copies that no link leads to. Returns 0 or a negative errno. */
int build_id_index__remove_duplicates(struct build_id_index *index, struct build_id_entry *entry)
{
	struct stat kept, st;
	char target[PATH_MAX];
	struct str_node *pos;
	int lock;

	if (strlist__nr_entries(entry->dirs) < 2)
		return 0;

	lock = build_id_store__lock();
	if (lock < 0)
		return lock;

	strlist__for_each_entry(pos, entry->dirs) {
		u64 freed;

		if (!find_target(entry->id, target, &kept) || lstat(pos->s, &st) ||
		    (st.st_dev == kept.st_dev && st.st_ino == kept.st_ino))
			continue;

		freed = remove_duplicate(pos->s, target, "elf") +
			remove_duplicate(pos->s, target, "debug");
		freed = min(freed, entry->size);
		entry->size -= freed;
		index->size -= freed;
	}
	close(lock);
	return 0;
}
