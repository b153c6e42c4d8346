// SPDX-License-Identifier: GPL-2.0
/*
 * Follows a subtree of cgroups, and holds what is measured for each.
 *
 * A scan walks the directories. The inode number, which is the cgroup's ID,
 * tells a new cgroup from an old one of the same name. The link count tells a
 * leaf, so most cgroups cost one stat() and no descriptor is kept for any.
 *
 * Where the kernel counts the whole tree, it also reports cgroups that no scan
 * has seen. Only a scan finds those that have not run, but it can skip its walk
 * while the kernel's own census of the tree stays the same.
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
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include "messages.h"
#include "tree.h"

static int scan_cgroup(struct cgtop_tree *tree, struct cgtop_node *parent, int parent_fd,
		       const char *name, int depth);

/* @cgroup is a directory, or a path from the root of the hierarchy. */
int cgtop_tree__init(struct cgtop_tree *tree, const char *cgroup)
{
	INIT_LIST_HEAD(&tree->nodes);
	return cgtop_mounts__locate(cgroup, &tree->where);
}

/* Returns the index of the new metric. @name must outlive the tree. */
int cgtop_tree__add_metric(struct cgtop_tree *tree, enum cgtop_kind kind, const char *name,
			   int domain)
{
	struct cgtop_metric *metrics;

	metrics = reallocarray(tree->metrics, tree->nr_metrics + 1, sizeof(*metrics));
	if (!metrics)
		return cgtop_fail_nomem();
	metrics[tree->nr_metrics] = (struct cgtop_metric){
		.kind = kind, .name = name, .domain = domain,
	};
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

/* The path from the top, for openat(). */
const char *cgtop_node__relative(const struct cgtop_tree *tree, const struct cgtop_node *node)
{
	const char *rest = node->path + strlen(tree->where.path);

	return node->parent ? rest + (*rest == '/') : ".";
}

/* Takes the next name from *@path. Returns false at its end. */
static bool next_name(const char **path, char name[PATH_MAX])
{
	size_t len;

	*path += strspn(*path, "/");
	len = strcspn(*path, "/");
	*(char *)mempcpy(name, *path, min_t(size_t, len, PATH_MAX - 1)) = '\0';
	*path += len;
	return len;
}

/* Returns the deepest node on the way from the top along *@path, and leaves the rest there. */
static struct cgtop_node *descend_to(const struct cgtop_tree *tree, const char **path)
{
	struct cgtop_node *child, *node = tree->top;
	const char *rest = *path;
	char name[PATH_MAX];

	while (node && next_name(&rest, name)) {
		child = node_of(rb_find(name, &node->children, compare_name));
		if (!child)
			break;
		node = child;
		*path = rest;
	}
	return node;
}

/* Returns the node that has @path as its own or, if that has gone, its nearest ancestor. */
struct cgtop_node *cgtop_tree__find(const struct cgtop_tree *tree, const char *path)
{
	path += strlen(tree->where.path);
	return descend_to(tree, &path);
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
		len = asprintf(&node->path, "%s", tree->where.path);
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

/*
 * Takes in the kernel's report of the cgroup @id, at @path from the top. Sets
 * *@nodep to the node that its counts belong to, or to NULL if there is none.
 */
int cgtop_tree__reported(struct cgtop_tree *tree, const char *path, u64 id, bool ran, bool removed,
			 struct cgtop_node **nodep)
{
	struct cgtop_node *node = descend_to(tree, &path);
	char name[PATH_MAX];
	bool known = node && node->ino == id;

	tree->stale |= removed;
	if (known)
		node->dead = removed;

	/* An exiting task runs on a little after rmdir(). That earns no second row. */
	while (known && node && node->reported)
		node = node->parent;
	*nodep = node;
	if (known || !ran)
		return 0;

	node = node ?: findnew_node(tree, NULL, NULL);
	while (node && node->depth < tree->max_depth && next_name(&path, name)) {
		node = findnew_node(tree, node, name);
		if (node)
			node->removed = node->parent->removed;
	}
	if (!node)
		return cgtop_fail_nomem();
	*nodep = node;

	/* Unless it is below the depth limit, or a later cgroup has its name by now. */
	if (!next_name(&path, name) && !node->attached) {
		node->ino = id;
		node->dead = removed;
		node->removed |= removed;
		tree->stale = true;
	}
	for (; node && (node->reported || node == *nodep); node = node->parent)
		node->reported = false;
	return 0;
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
	if (node->attached)
		tree->ops.detach(tree, node);
	if (node->parent)
		rb_erase(&node->sibling, &node->parent->children);
	else
		tree->top = NULL;
	list_del(&node->entry);
	tree->nr_nodes--;
	free(node->names);
	free(node->health);
	free(node->history);
	free(node->results);
	free(node->path);
	free(node);
}

/* Deletes the cgroups that have been shown as removed. */
void cgtop_tree__delete_reported(struct cgtop_tree *tree)
{
	struct cgtop_node *node, *next;

	list_for_each_entry_safe_reverse(node, next, &tree->nodes, entry) {
		if (node->reported && RB_EMPTY_ROOT(&node->children))
			delete_node(tree, node);
	}
}

void cgtop_tree__exit(struct cgtop_tree *tree)
{
	while (tree->top)
		delete_node(tree, list_last_entry(&tree->nodes, struct cgtop_node, entry));
	zfree(&tree->metrics);
	zfree(&tree->where.dir);
	zfree(&tree->where.path);
}

/* Judges errno after a directory at or below @node could not be read. */
static int scan_failed(struct cgtop_tree *tree, struct cgtop_node *node)
{
	const char *path = node ? node->path : tree->where.path;

	if (errno == ENOENT || errno == ENODEV)
		return 0;
	if (errno != EACCES || !node)
		return cgtop_fail_errno("cannot read cgroup %s", path);

	cgtop_note("no permission to read all of %s; run as root", path);
	node->opaque = true;
	tree->stale = true;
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
		if (node->ino != st.st_ino) {
			cgtop_tree__detach(tree, node);
			node->dead = false;
		}
		node->ino = st.st_ino;
		node->scan = tree->scan;
		node->opaque = false;
		node->removed = false;
		node->reported = false;
		attach = !node->attached;
	}

	descend = st.st_nlink > 2 && (depth < tree->max_depth || tree->ops.visit);
	if (st.st_nlink > 2 && depth == CGTOP_MAX_DEPTH) {
		cgtop_note("cgroups more than %d levels down are not shown", CGTOP_MAX_DEPTH);
		tree->stale = true;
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

/*
 * A mkdir() or an rmdir() changes the numbers of live and dying descendants. If
 * the changes cancel out, a dying cgroup has gone, which the kernel has reported.
 * v1 has no such numbers.
 */
static bool census_has_changed(struct cgtop_tree *tree)
{
	char path[PATH_MAX], census[sizeof(tree->census)] = "";
	bool changed;
	int fd;

	scnprintf(path, sizeof(path), "%s/cgroup.stat", tree->where.dir);
	fd = open(path, O_RDONLY);
	if (fd < 0)
		return true;
	changed = read(fd, census, sizeof(census) - 1) <= 0 || strcmp(census, tree->census);
	close(fd);
	memcpy(tree->census, census, sizeof(census));
	return changed;
}

int cgtop_tree__scan(struct cgtop_tree *tree)
{
	struct cgtop_node *node;

	tree->lost = false;
	if (tree->followed && !tree->ops.visit && !census_has_changed(tree) && !tree->stale)
		return 0;

	tree->scan++;
	tree->stale = false;
	if (scan_cgroup(tree, NULL, AT_FDCWD, tree->where.dir, 0))
		return -1;

	list_for_each_entry(node, &tree->nodes, entry) {
		if (node->scan == tree->scan)
			continue;
		/* Where we cannot look, the kernel's word is all that there is. */
		node->opaque = tree->followed && node->parent && node->parent->opaque &&
			       !node->dead;
		if (!node->opaque && !node->removed) {
			cgtop_tree__detach(tree, node);
			tree->lost = true;
		}
		node->removed = !node->opaque;
	}
	if (!tree->top || tree->top->removed) {
		cgtop_note("%s was removed; waiting for it to return", tree->where.path);
		tree->stale = true;
	}
	return 0;
}
