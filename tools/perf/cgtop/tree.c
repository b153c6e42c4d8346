// SPDX-License-Identifier: GPL-2.0
/*
 * Follows a subtree of cgroups, and holds what is measured for each.
 *
 * A scan walks the directories. The inode number, which is the cgroup's ID,
 * tells a new cgroup from an old one of the same name. The link count tells a
 * leaf, so most cgroups cost one stat() and no descriptor is kept for any.
 *
 * A removed cgroup stays in the tree for the interval in which it went, so that
 * its last counts are shown.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/stat.h>
#include <api/fs/fs.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include "messages.h"
#include "tree.h"

#define ROOT_CGROUP_ID	1

static int scan_cgroup(struct cgtop_tree *tree, struct cgtop_node *parent, int parent_fd,
		       const char *name, int depth);

/* Returns the real path of @path if that is a directory in the hierarchy at @mount. */
static char *resolve(const char *mount, const char *path)
{
	char *dir = realpath(path, NULL);
	size_t len = strlen(mount);
	struct stat st;

	if (dir && strstarts(dir, mount) && (!dir[len] || dir[len] == '/') &&
	    !stat(dir, &st) && S_ISDIR(st.st_mode))
		return dir;
	free(dir);
	return NULL;
}

/* @cgroup is a directory, or a path from the root of the hierarchy. */
int cgtop_tree__init(struct cgtop_tree *tree, const char *cgroup)
{
	char mount[PATH_MAX], *path;
	bool denied;

	INIT_LIST_HEAD(&tree->nodes);
	if (cgroupfs_find_mountpoint(mount, sizeof(mount), "perf_event"))
		return cgtop_fail("cgroups are not mounted; run 'mount -t cgroup2 none %s'",
				  "/sys/fs/cgroup");
	if (asprintf(&path, "%s/%s", mount, cgroup) < 0)
		return cgtop_fail_nomem();

	tree->top_dir = resolve(mount, cgroup) ?: resolve(mount, path);
	denied = access(tree->top_dir ?: path, R_OK | X_OK) && errno == EACCES;
	free(path);
	if (denied)
		return cgtop_fail("no permission to read cgroup '%s'; run as root", cgroup);
	if (!tree->top_dir)
		return cgtop_fail("no such cgroup '%s'; name a directory in %s", cgroup, mount);

	tree->top_path = tree->top_dir + strlen(mount);
	if (!*tree->top_path)
		tree->top_path = "/";
	return 0;
}

/* Returns the index of the new metric. @name must outlive the tree. */
int cgtop_tree__add_metric(struct cgtop_tree *tree, enum cgtop_kind kind, const char *name,
			   int domain)
{
	struct cgtop_metric *metrics;

	metrics = reallocarray(tree->metrics, tree->nr_metrics + 1, sizeof(*metrics));
	if (!metrics)
		return cgtop_fail_nomem();
	metrics[tree->nr_metrics] = (struct cgtop_metric){ kind, name, domain };
	tree->metrics = metrics;
	return tree->nr_metrics++;
}

static struct cgtop_node *node_of(const struct rb_node *sibling)
{
	return sibling ? rb_entry(sibling, struct cgtop_node, sibling) : NULL;
}

static int compare_name(const void *name, const struct rb_node *sibling)
{
	return strcmp(name, node_of(sibling)->name);
}

static bool name_less(struct rb_node *a, const struct rb_node *b)
{
	return compare_name(node_of(a)->name, b) < 0;
}

/* Parents come first, and siblings in the order of their names. */
struct cgtop_node *cgtop_node__next(const struct cgtop_node *node)
{
	struct rb_node *next = rb_first(&node->children);

	for (; !next && node->parent; node = node->parent)
		next = rb_next(&node->sibling);
	return node_of(next);
}

static struct cgtop_node *findnew_node(struct cgtop_tree *tree, struct cgtop_node *parent,
				       const char *name)
{
	struct cgtop_node *node;
	int len;

	node = parent ? node_of(rb_find(name, &parent->children, compare_name)) : tree->top;
	if (node)
		return node;

	node = zalloc(sizeof(*node) + tree->nr_metrics * sizeof(node->stats[0]));
	if (!node)
		return NULL;
	if (parent)
		len = asprintf(&node->path, "%s/%s", parent->path[1] ? parent->path : "", name);
	else
		len = asprintf(&node->path, "%s", tree->top_path);
	if (len < 0) {
		free(node);
		return NULL;
	}

	if (parent) {
		node->name = node->path + len - strlen(name);
		node->parent = parent;
		node->depth = parent->depth + 1;
		rb_add(&node->sibling, &parent->children, name_less);
	} else {
		node->name = node->path;
		tree->top = node;
	}
	list_add_tail(&node->entry, &tree->nodes);
	tree->nr_nodes++;
	return node;
}

/* If the cgroup still exists, the next scan attaches it again. */
void cgtop_tree__detach(struct cgtop_tree *tree, struct cgtop_node *node)
{
	if (node->attached)
		tree->ops.detach(tree, node);
	node->attached = false;
	node->refused = false;
}

static void delete_node(struct cgtop_tree *tree, struct cgtop_node *node)
{
	cgtop_tree__detach(tree, node);
	if (node->parent)
		rb_erase(&node->sibling, &node->parent->children);
	else
		tree->top = NULL;
	list_del(&node->entry);
	tree->nr_nodes--;
	free(node->path);
	free(node);
}

void cgtop_tree__exit(struct cgtop_tree *tree)
{
	while (tree->top)
		delete_node(tree, list_last_entry(&tree->nodes, struct cgtop_node, entry));
	zfree(&tree->metrics);
	zfree(&tree->top_dir);
}

/* Judges errno after a directory at or below @node could not be read. */
static int scan_failed(struct cgtop_tree *tree, struct cgtop_node *node)
{
	const char *path = node ? node->path : tree->top_path;

	if (errno == ENOENT || errno == ENODEV)
		return 0;
	if (errno != EACCES || !node)
		return cgtop_fail_errno("cannot read cgroup %s", path);

	cgtop_note("no permission to read all of %s; run as root", path);
	return tree->ops.visit ? tree->ops.visit(tree, node, -1) : 0;
}

/* Closes @fd. */
static int scan_children(struct cgtop_tree *tree, struct cgtop_node *node, int fd, int depth)
{
	DIR *dir = fdopendir(fd);
	struct dirent *entry;
	int err = 0;

	if (!dir) {
		err = scan_failed(tree, node);
		close(fd);
		return err;
	}
	while (!err && (entry = readdir(dir))) {
		const char *name = entry->d_name;

		if (entry->d_type == DT_DIR && strcmp(name, ".") && strcmp(name, ".."))
			err = scan_cgroup(tree, node, fd, name, depth + 1);
	}
	closedir(dir);
	return err;
}

static int scan_cgroup(struct cgtop_tree *tree, struct cgtop_node *parent, int parent_fd,
		       const char *name, int depth)
{
	struct cgtop_node *node = parent;
	bool attach = false, descend;
	struct stat st;
	int fd, err = 0;

	if (fstatat(parent_fd, name, &st, 0))
		return scan_failed(tree, parent);

	if (depth <= tree->max_depth) {
		node = findnew_node(tree, parent, name);
		if (!node)
			return cgtop_fail_nomem();
		if (node->ino != st.st_ino)
			cgtop_tree__detach(tree, node);
		node->ino = st.st_ino;
		node->scan = tree->scan;
		node->removed = false;
		node->reported = false;
		attach = !node->attached;
	}

	descend = st.st_nlink > 2 && (depth < tree->max_depth || tree->ops.visit);
	if (st.st_nlink > 2 && depth == CGTOP_MAX_DEPTH) {
		cgtop_note("cgroups more than %d levels down are not shown", CGTOP_MAX_DEPTH);
		descend = false;
		if (tree->ops.visit && tree->ops.visit(tree, node, -1))
			return -1;
	}
	if (!attach && !descend && !tree->ops.visit)
		return 0;

	fd = openat(parent_fd, name, O_RDONLY | O_DIRECTORY);
	if (fd < 0)
		return scan_failed(tree, node);
	if (attach)
		err = tree->ops.attach(tree, node, fd);
	if (!err && tree->ops.visit)
		err = tree->ops.visit(tree, node, fd);
	if (!err && descend)
		return scan_children(tree, node, fd, depth);
	close(fd);
	return err;
}

int cgtop_tree__scan(struct cgtop_tree *tree)
{
	struct cgtop_node *node;

	tree->scan++;
	if (scan_cgroup(tree, NULL, AT_FDCWD, tree->top_dir, 0))
		return -1;

	list_for_each_entry(node, &tree->nodes, entry) {
		if (node->scan != tree->scan) {
			cgtop_tree__detach(tree, node);
			node->removed = true;
		}
	}
	if (!tree->top || tree->top->removed)
		cgtop_note("%s was removed; waiting for it to return", tree->top_path);
	return 0;
}

void cgtop_value__add(struct cgtop_value *sum, const struct cgtop_value *value)
{
	sum->count += value->count;
	sum->measured |= value->measured;
	sum->missed |= value->missed;
	sum->scaled |= value->scaled;
}

/* Starts the first interval, and drops what was counted while setting up. */
void cgtop_tree__start(struct cgtop_tree *tree)
{
	struct cgtop_node *node;

	list_for_each_entry(node, &tree->nodes, entry)
		memset(node->stats, 0, tree->nr_metrics * sizeof(node->stats[0]));
}

/* Ends the interval at @time: what was pending is now there to be shown. */
void cgtop_tree__publish(struct cgtop_tree *tree, u64 time)
{
	struct cgtop_node *node, *next;

	tree->interval = time - tree->time;
	tree->time = time;

	list_for_each_entry_safe_reverse(node, next, &tree->nodes, entry) {
		if (node->reported) {
			delete_node(tree, node);
			continue;
		}
		node->reported = node->removed;
		for (int i = 0; i < tree->nr_metrics; i++) {
			struct cgtop_stat *stat = &node->stats[i];

			stat->last = stat->pending;
			cgtop_value__add(&stat->total, &stat->pending);
			memset(&stat->pending, 0, sizeof(stat->pending));
		}
	}
}

/* Returns false if the last interval has no IPC for @node. */
bool cgtop_tree__ipc(const struct cgtop_tree *tree, const struct cgtop_node *node, double *ipc)
{
	const struct cgtop_value *instructions = &node->stats[tree->instructions].last;
	const struct cgtop_value *cycles = &node->stats[tree->cycles].last;

	if (!cycles->count || !instructions->measured || cycles->missed || instructions->missed)
		return false;
	*ipc = (double)instructions->count / cycles->count;
	return true;
}

/* The idle tasks are in the root cgroup, whose clock therefore never stops. */
u64 cgtop_tree__busy_time(const struct cgtop_tree *tree, const struct cgtop_node *node)
{
	u64 time = node->stats[CGTOP_CPU_TIME].last.count;

	return node->ino == ROOT_CGROUP_ID ? time - min(time, tree->idle) : time;
}
