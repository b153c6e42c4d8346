// SPDX-License-Identifier: GPL-2.0
/*
 * Finds a cgroup among the mounts of the hierarchy that has perf_event.
 *
 * A container host has many: second mounts, bind mounts of subtrees, and mounts
 * that hide others. mountinfo says which cgroup is at the top of each, as a path
 * from the root of our cgroup namespace. So in a container, the host's hierarchy
 * is the mount whose top is "/../..", with the most steps up.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/stat.h>
#include <api/fs/fs.h>
#include <linux/kernel.h>
#include <linux/list.h>
#include <linux/list_sort.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include "messages.h"
#include "mounts.h"

struct mount {
	struct list_head	entry;
	int			id;
	int			steps_up;
	bool			v2;
	const char		*top;	/* without those steps; empty for a root */
	const char		*dir;
	char			line[];
};

/* Returns the ID of the mount that the directory @dir is in, or -1. */
static int mount_id_of(const char *dir)
{
	int id = -1, fd = open(dir, O_PATH | O_DIRECTORY);
	char name[32], *info, *field;
	size_t size;

	if (fd < 0)
		return -1;
	scnprintf(name, sizeof(name), "self/fdinfo/%d", fd);
	if (!procfs__read_str(name, &info, &size)) {
		field = strstr(info, "mnt_id:");
		id = field ? atoi(field + strlen("mnt_id:")) : -1;
		free(info);
	}
	close(fd);
	return id;
}

static char *undo_octal(char *text)
{
	char *to = text;

	for (const char *from = text; *from; from++) {
		if (*from == '\\' && strspn(from + 1, "01234567") >= 3) {
			*to++ = (from[1] & 7) << 6 | (from[2] & 7) << 3 | (from[3] & 7);
			from += 3;
		} else {
			*to++ = *from;
		}
	}
	*to = '\0';
	return text;
}

/* Returns what follows the directory @prefix in @path, or NULL. */
static const char *below(const char *path, const char *prefix)
{
	size_t len = strcmp(prefix, "/") ? strlen(prefix) : 0;

	return !strncmp(path, prefix, len) && (!path[len] || path[len] == '/') ? path + len : NULL;
}

/* Returns false if the line is not of a cgroup mount that can be reached and may be ours. */
static bool parse_mount(struct mount *mount)
{
	char *rest = mount->line, *type = strstr(rest, " - "), *fields[5];

	if (!type)
		return false;
	mount->v2 = strstarts(type, " - cgroup2 ");
	if (!mount->v2 && (!strstarts(type, " - cgroup ") || !strstr(type, ",perf_event")))
		return false;

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		fields[i] = strsep(&rest, " ");
	if (!rest)
		return false;
	mount->id = atoi(fields[0]);
	mount->top = undo_octal(fields[3]);
	mount->dir = undo_octal(fields[4]);
	for (; below(mount->top, "/.."); mount->top += strlen("/.."))
		mount->steps_up++;
	if (!strcmp(mount->top, "/"))
		mount->top++;
	return mount_id_of(mount->dir) == mount->id;
}

/* v1 has the controller if it is mounted at all. Then, the wider a view the better. */
static int compare_mounts(void *priv __maybe_unused, const struct list_head *left,
			  const struct list_head *right)
{
	const struct mount *a = list_entry(left, struct mount, entry);
	const struct mount *b = list_entry(right, struct mount, entry);

	return a->v2 - b->v2 ?: b->steps_up - a->steps_up ?: (int)(strlen(a->top) - strlen(b->top));
}

static int read_mounts(struct list_head *mounts)
{
	FILE *file = fopen("/proc/self/mountinfo", "r");
	char *line = NULL;
	size_t size = 0;
	int err = 0;

	if (!file)
		return cgtop_fail_errno("cannot read /proc/self/mountinfo");
	while (!err && getline(&line, &size, file) > 0) {
		struct mount *mount = zalloc(sizeof(*mount) + size);

		if (!mount) {
			err = cgtop_fail_nomem();
			break;
		}
		memcpy(mount->line, line, size);
		if (parse_mount(mount))
			list_add_tail(&mount->entry, mounts);
		else
			free(mount);
	}
	free(line);
	fclose(file);
	list_sort(NULL, mounts, compare_mounts);
	return err;
}

/* Is "@base/@name" a directory in @mount? Sets errno if not. */
static bool try_dir(const struct mount *mount, const char *base, const char *name,
		    struct cgtop_location *where)
{
	char path[2 * PATH_MAX], dir[PATH_MAX];
	const char *rest;

	scnprintf(path, sizeof(path), "%s%s%s", base, *name ? "/" : "", name);
	if (!realpath(path, dir))
		return false;
	rest = below(dir, mount->dir);
	if (!rest || mount_id_of(dir) != mount->id) {
		errno = ENOENT;
		return false;
	}
	if (access(dir, R_OK | X_OK))
		return false;

	scnprintf(path, sizeof(path), "%s%s", mount->top, strcmp(rest, "/") ? rest : "");
	*where = (struct cgtop_location){ strdup(dir), strdup(*path ? path : "/"), mount->v2 };
	return true;
}

static int locate(struct list_head *mounts, const char *cgroup, struct cgtop_location *where)
{
	struct mount *mount, *best = list_first_entry(mounts, struct mount, entry);
	const char *relative = cgroup + strspn(cgroup, "/");
	bool denied = false;

	list_for_each_entry(mount, mounts, entry) {
		if (mount->v2 != best->v2)
			break;
		if (try_dir(mount, cgroup, "", where))
			return 0;
		denied |= errno == EACCES;
	}
	list_for_each_entry(mount, mounts, entry) {
		const char *rest = *mount->top ? below(relative, mount->top + 1) : relative;

		if (mount->v2 != best->v2 || !rest)
			continue;
		if (try_dir(mount, mount->dir, rest, where))
			return 0;
		denied |= errno == EACCES;
	}
	/* With no root in sight, the widest subtree stands in for it. */
	if (*best->top && try_dir(best, best->dir, relative, where))
		return 0;

	if (denied)
		return cgtop_fail("no permission to read cgroup '%s'; run as root", cgroup);
	return cgtop_fail("no such cgroup '%s'; name a directory in %s", cgroup, best->dir);
}

/* @cgroup is a directory, or a path from the root of the hierarchy. */
int cgtop_mounts__locate(const char *cgroup, struct cgtop_location *where)
{
	struct mount *mount, *next;
	LIST_HEAD(mounts);
	int err = read_mounts(&mounts);

	if (!err && list_empty(&mounts))
		err = cgtop_fail("cgroups are not mounted; run 'mount -t cgroup2 none %s'",
				 "/sys/fs/cgroup");
	err = err ?: locate(&mounts, cgroup, where);
	if (!err && (!where->dir || !where->path))
		err = cgtop_fail_nomem();

	list_for_each_entry_safe(mount, next, &mounts, entry)
		free(mount);
	return err;
}
