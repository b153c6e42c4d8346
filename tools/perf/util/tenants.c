// SPDX-License-Identifier: GPL-2.0
/*
 * Tell the tasks that "perf record -G" samples from the rest of the machine.
 *
 * The recording has mmap events for every task, since any may move into one of
 * its cgroups. Those of outsiders are set aside here, and handed back if their
 * process turns up in one.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <api/fs/fs.h>
#include <linux/string.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include <perf/event.h>
#include "cgroup.h"
#include "evlist.h"
#include "evsel.h"
#include "intlist.h"
#include "mutex.h"
#include "strlist.h"
#include "tenants.h"
#include "time-utils.h"

#define SCAN_NSECS	(100 * NSEC_PER_MSEC)
#define SCANS_PER_SWEEP	50

struct set_aside {
	struct set_aside		*next;
	struct perf_record_mmap2	event;
};

struct tenants {
	char		mount[PATH_MAX];
	bool		is_v2;
	/* Each cgroup, as in that file. The root is "". */
	struct strlist	*paths;
	u64		last_scan;
	unsigned int	nr_scans;

	/* Covers the rest. */
	struct mutex	lock;
	/* By pid. Each has its list of struct set_aside. */
	struct intlist	*outsiders;
};

/* @line is "ID:CONTROLLERS:PATH". Returns the path, if it is the one for perf events. */
static const char *path_in_line(const struct tenants *tenants, char *line)
{
	char *path;

	strsep(&line, ":");
	path = line ? strchr(line, ':') : NULL;
	if (!path)
		return NULL;

	*path++ = '\0';
	return (tenants->is_v2 ? !*line : !!strstr(line, "perf_event")) ? path : NULL;
}

static bool is_tenant(const struct tenants *tenants, pid_t tid)
{
	char name[32], *text, *rest, *line;
	const char *path = NULL;
	struct str_node *pos;
	bool found = false;
	size_t len;

	snprintf(name, sizeof(name), "/proc/%d/cgroup", tid);
	if (filename__read_str(name, &text, &len))
		return false;

	for (rest = text; !path && (line = strsep(&rest, "\n"));)
		path = path_in_line(tenants, line);

	strlist__for_each_entry(pos, tenants->paths) {
		len = strlen(pos->s);
		found |= path && !strncmp(path, pos->s, len) && (!path[len] || path[len] == '/');
	}
	free(text);
	return found;
}

/* Is the event a tenant's? If not, keep it in case its process becomes one. */
bool tenants__admit(struct tenants *tenants, const struct perf_record_mmap2 *event)
{
	size_t size = offsetof(struct perf_record_mmap2, filename) + strlen(event->filename) + 1;
	struct set_aside *copy;
	struct int_node *node;

	if (!tenants || is_tenant(tenants, event->tid))
		return true;

	mutex_lock(&tenants->lock);
	node = intlist__findnew(tenants->outsiders, event->pid);
	copy = node ? malloc(offsetof(struct set_aside, event) + size) : NULL;
	if (copy) {
		memcpy(&copy->event, event, size);
		copy->next = node->priv;
		node->priv = copy;
	}
	mutex_unlock(&tenants->lock);
	return false;
}

/* Forget an outsider, and pass its events to @cb, if that is not NULL. */
static void hand_back(struct tenants *tenants, pid_t pid, mmap_watch_cb_t cb, void *data)
{
	struct set_aside *list = NULL, *next;
	struct int_node *node;

	mutex_lock(&tenants->lock);
	node = intlist__find(tenants->outsiders, pid);
	if (node) {
		list = node->priv;
		intlist__remove(tenants->outsiders, node);
	}
	mutex_unlock(&tenants->lock);

	for (; list; list = next) {
		next = list->next;
		if (cb)
			cb(&list->event, data);
		free(list);
	}
}

/* Go through the processes of the cgroup @name in @parent, and of those below it. */
static void scan(struct tenants *tenants, int parent, const char *name, mmap_watch_cb_t cb,
		 void *data)
{
	int pid, fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *dir = fd < 0 ? NULL : fdopendir(fd);
	struct dirent *d;
	FILE *procs;

	if (!dir)
		return;

	fd = openat(dirfd(dir), "cgroup.procs", O_RDONLY | O_CLOEXEC);
	procs = fd < 0 ? NULL : fdopen(fd, "r");
	if (procs) {
		while (fscanf(procs, "%d", &pid) == 1)
			hand_back(tenants, pid, cb, data);
		fclose(procs);
	}

	while ((d = readdir(dir))) {
		if (d->d_type == DT_DIR && strcmp(d->d_name, ".") && strcmp(d->d_name, ".."))
			scan(tenants, dirfd(dir), d->d_name, cb, data);
	}
	closedir(dir);
}

static void forget_outsiders(struct tenants *tenants, bool all)
{
	struct int_node *pos, *next;

	mutex_lock(&tenants->lock);
	intlist__for_each_entry_safe(pos, next, tenants->outsiders) {
		if (!all && (!kill(pos->i, 0) || errno != ESRCH))
			continue;

		for (struct set_aside *list = pos->priv; list; list = pos->priv) {
			pos->priv = list->next;
			free(list);
		}
		intlist__remove(tenants->outsiders, pos);
	}
	mutex_unlock(&tenants->lock);
}

/* Pass on the events of the processes that have moved in. Call it often, from one thread. */
void tenants__find_arrivals(struct tenants *tenants, mmap_watch_cb_t cb, void *data)
{
	char path[PATH_MAX];
	struct str_node *pos;
	u64 now = rdclock();

	if (!tenants || now - tenants->last_scan < SCAN_NSECS)
		return;

	tenants->last_scan = now;
	strlist__for_each_entry(pos, tenants->paths) {
		scnprintf(path, sizeof(path), "%s%s", tenants->mount, pos->s);
		scan(tenants, AT_FDCWD, path, cb, data);
	}
	if (++tenants->nr_scans % SCANS_PER_SWEEP == 0)
		forget_outsiders(tenants, /*all=*/false);
}

static bool add_cgroup_path(struct tenants *tenants, const struct cgroup *cgroup)
{
	size_t len = strlen(tenants->mount);
	char name[32], path[PATH_MAX];

	/* The name that the user gave may have any number of slashes and dots. */
	snprintf(name, sizeof(name), "/proc/self/fd/%d", cgroup->fd);
	return realpath(name, path) && !strncmp(path, tenants->mount, len) &&
	       strlist__add(tenants->paths, path + len) != -ENOMEM;
}

/* Returns NULL, which admits every task, unless each event that samples has a cgroup. */
struct tenants *tenants__new(struct evlist *evlist)
{
	struct tenants *tenants = nr_cgroups ? zalloc(sizeof(*tenants)) : NULL;
	struct evsel *evsel;
	bool ok;

	if (!tenants)
		return NULL;

	mutex_init(&tenants->lock);
	tenants->paths = strlist__new(NULL, NULL);
	tenants->outsiders = intlist__new(NULL);
	tenants->is_v2 = cgroup_is_v2("perf_event") > 0;
	ok = tenants->paths && tenants->outsiders &&
	     !cgroupfs_find_mountpoint(tenants->mount, sizeof(tenants->mount), "perf_event");

	evlist__for_each_entry(evlist, evsel) {
		if (ok && !evsel__is_dummy_event(evsel))
			ok = evsel->cgrp && add_cgroup_path(tenants, evsel->cgrp);
	}
	if (ok && !strlist__empty(tenants->paths))
		return tenants;

	tenants__delete(tenants);
	return NULL;
}

void tenants__delete(struct tenants *tenants)
{
	if (!tenants)
		return;

	if (tenants->outsiders)
		forget_outsiders(tenants, /*all=*/true);
	intlist__delete(tenants->outsiders);
	strlist__delete(tenants->paths);
	mutex_destroy(&tenants->lock);
	free(tenants);
}
