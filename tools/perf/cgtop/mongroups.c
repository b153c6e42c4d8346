// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps resctrl monitoring groups in step with the threads of cgroups.
 *
 * A thread is in one allocation group, and in at most one monitoring group below
 * that. So a cgroup gets a monitoring group in each allocation group where it
 * has threads, and a thread in someone else's monitoring group is left there.
 *
 * A round of placement runs under resctrl's lock, the flock() on its root:
 *
 *   survey  looks at everyone's groups, after which IDs can be shared out
 *   begin   notes which threads our groups hold
 *   place   for each cgroup, moves in those of its threads that are elsewhere
 *   end     gives back the threads that no cgroup claimed
 *
 * In that order, a thread that is forked meanwhile is never taken for a stray.
 *
 * Each of our groups is flock()ed too, for as long as we live. One that has our
 * kind of name and no lock was left by a killed instance, whatever has become of
 * that one's process ID, and anyone may remove it.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <api/fs/fs.h>
#include <api/io.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include <perf/cpumap.h>
#include "util/cpumap.h"
#include "util/hashmap.h"
#include "messages.h"
#include "mongroups.h"
#include "tree.h"

#define GROUP_NAME	"perf-cgtop.%u.%u"
#define DEFAULT_CTRL	"."

#define LOCK_TRIES	50
#define LOCK_PAUSE_US	10000

/* Why some threads of a cgroup are not covered. */
#define NO_IDS		"resctrl is out of monitoring IDs"
#define FOREIGN		"someone else monitors its threads"
#define HIDDEN		"it has threads that cannot be seen from here"
#define REFUSED		"resctrl refuses to move its threads"
#define LOCKED		"another program holds resctrl's lock"

/* Where a thread is. */
struct placement {
	char	ctrl[NAME_MAX + 1];
	char	mon[NAME_MAX + 1];	/* empty if nobody monitors it */
};

/*
 * Reads a file that can vanish at any time. *@text is NULL if it has, or cannot
 * be read for another reason of its own. Fails if the fault lies with us.
 */
int cgtop_read_file(int dirfd, const char *path, char **text)
{
	int fd = openat(dirfd, path, O_RDONLY);
	char buf[BUFSIZ];
	struct io io;
	ssize_t len;
	size_t size;

	*text = NULL;
	if (fd < 0 && (errno == EMFILE || errno == ENFILE || errno == ENOMEM))
		return cgtop_fail_errno("cannot open %s", path);
	if (fd < 0)
		return 0;

	io__init(&io, fd, buf, sizeof(buf));
	len = io__getdelim(&io, text, &size, /*delim=*/-1);
	close(fd);
	return len < 0 ? cgtop_fail_nomem() : 0;
}

/* Takes the next thread ID from a list of them. */
static bool next_tid(char **list, long *tid)
{
	char *start = *list;

	if (start)
		*tid = strtol(start, list, 10);
	return *list != start;
}

/* Returns 1 if the thread exists. */
static int locate_thread(long tid, struct placement *where)
{
	char path[PATH_MAX], *text;
	int fields;

	scnprintf(path, sizeof(path), "%s/%ld/cpu_resctrl_groups", procfs__mountpoint(), tid);
	if (cgtop_read_file(AT_FDCWD, path, &text))
		return -1;

	where->mon[0] = '\0';
	fields = sscanf(text ?: "", "res:%255[^\n]\nmon:%255[^\n]", where->ctrl, where->mon);
	free(text);
	if (fields > 0 && !strcmp(where->ctrl, "/"))
		memcpy(where->ctrl, DEFAULT_CTRL, sizeof(DEFAULT_CTRL));
	return fields > 0;
}

/* Returns 1 if the thread is moved or has exited, and 0 if resctrl refuses. */
static int move_thread(struct cgtop_mongroups *set, long tid, const char *dir)
{
	char path[PATH_MAX];
	int fd, moved;

	scnprintf(path, sizeof(path), "%s/tasks", dir);
	fd = openat(set->root_fd, path, O_WRONLY);
	if (fd < 0)
		return errno == EMFILE ? cgtop_fail_errno("cannot open %s", path) : 0;
	moved = dprintf(fd, "%ld\n", tid) > 0 || errno == ESRCH;
	close(fd);
	return moved;
}

/* Has nobody removed or renamed the group? */
static bool is_in_place(struct cgtop_mongroups *set, struct cgtop_mongroup *group)
{
	struct stat ours, there;

	return !fstat(group->fd, &ours) && !fstatat(set->root_fd, group->path, &there, 0) &&
	       ours.st_ino == there.st_ino;
}

static bool is_retired(const struct cgtop_mongroup *group)
{
	return group->node->removed || group->node->ino != group->cgroup_ino;
}

static void free_group(struct cgtop_mongroup *group)
{
	free(group->ctrl);
	free(group->path);
	free(group);
}

/* The kernel returns the group's threads to their allocation group. */
void cgtop_mongroups__delete(struct cgtop_mongroups *set, struct cgtop_mongroup *group)
{
	if (is_in_place(set, group))
		unlinkat(set->root_fd, group->path, AT_REMOVEDIR);
	close(group->fd);
	list_del(&group->entry);
	free_group(group);
}

/* Returns a negative errno. */
static int make_directory(struct cgtop_mongroups *set, struct cgtop_mongroup *group)
{
	int err;

	/* An instance in another PID namespace can have our process ID. */
	do {
		zfree(&group->path);
		if (asprintf(&group->path, "%s/mon_groups/" GROUP_NAME, group->ctrl,
			     getpid(), set->serial++) < 0) {
			group->path = NULL;
			return -ENOMEM;
		}
		err = mkdirat(set->root_fd, group->path, 0755) ? -errno : 0;
	} while (err == -EEXIST);
	if (err)
		return err;

	group->fd = openat(set->root_fd, group->path, O_RDONLY | O_DIRECTORY);
	if (group->fd >= 0 && !flock(group->fd, LOCK_SH | LOCK_NB))
		return 0;

	err = -errno;
	if (group->fd >= 0)
		close(group->fd);
	unlinkat(set->root_fd, group->path, AT_REMOVEDIR);
	return err;
}

static struct cgtop_mongroup *findnew_group(struct cgtop_mongroups *set, struct cgtop_node *node,
					    const char *ctrl)
{
	struct cgtop_mongroup *group;
	int err;

	list_for_each_entry(group, &set->groups, entry) {
		if (group->node == node && !is_retired(group) && !strcmp(group->ctrl, ctrl))
			return group;
	}
	if (set->exhausted || (!node->granted_id && set->spare <= 0))
		return ERR_PTR(-ENOSPC);

	group = zalloc(sizeof(*group) + set->nr_metrics * sizeof(group->previous[0]));
	if (!group)
		return ERR_PTR(-ENOMEM);
	group->node = node;
	group->cgroup_ino = node->ino;
	group->ctrl = strdup(ctrl);
	err = group->ctrl ? make_directory(set, group) : -ENOMEM;
	if (!err) {
		list_add_tail(&group->entry, &set->groups);
		set->spare -= !node->granted_id;
		node->granted_id = false;
		return group;
	}

	free_group(group);
	/* EBUSY: the kernel waits for the free IDs to lose their cache lines. */
	set->exhausted = err == -ENOSPC || err == -EBUSY;
	return ERR_PTR(set->exhausted ? -ENOSPC : err);
}

static bool is_ours(struct cgtop_mongroups *set, const char *ctrl, const char *mon)
{
	struct cgtop_mongroup *group;

	list_for_each_entry(group, &set->groups, entry) {
		if (!strcmp(strrchr(group->path, '/') + 1, mon) && !strcmp(group->ctrl, ctrl))
			return true;
	}
	return false;
}

/*
 * A thread in no group at all counts for the group that has its CPU, be that a
 * monitoring group or an allocation group. Our group would take it from there.
 */
static bool may_use_foreign_cpu(struct cgtop_mongroups *set, long tid, const char *ctrl)
{
	size_t size = set->cpu_set_size;

	if (!set->has_foreign_cpus || strcmp(ctrl, DEFAULT_CTRL) ||
	    sched_getaffinity(tid, size, set->affinity))
		return false;
	CPU_AND_S(size, set->affinity, set->affinity, set->foreign_cpus);
	return CPU_COUNT_S(size, set->affinity);
}

/* Takes a thread out of our groups, if it is in one. */
static int release_thread(struct cgtop_mongroups *set, long tid)
{
	struct placement where;
	int ret = locate_thread(tid, &where);

	if (ret > 0 && is_ours(set, where.ctrl, where.mon))
		ret = move_thread(set, tid, where.ctrl);
	return min(ret, 0);
}

static int place_thread(struct cgtop_mongroups *set, struct cgtop_node *node, long tid)
{
	struct cgtop_mongroup *group;
	struct placement where;
	int ret;

	/* It is in another PID namespace. To resctrl, 0 would mean ourselves. */
	if (!tid) {
		node->uncovered = HIDDEN;
		return 0;
	}
	if (hashmap__delete(set->unclaimed, tid, NULL, &group) && group->node == node &&
	    !is_retired(group) && !may_use_foreign_cpu(set, tid, group->ctrl)) {
		group->nr_threads++;
		return 0;
	}

	ret = locate_thread(tid, &where);
	if (ret <= 0)
		return ret;
	if ((where.mon[0] && !is_ours(set, where.ctrl, where.mon)) ||
	    may_use_foreign_cpu(set, tid, where.ctrl)) {
		node->uncovered = FOREIGN;
		return where.mon[0] ? release_thread(set, tid) : 0;
	}

	group = findnew_group(set, node, where.ctrl);
	if (IS_ERR(group)) {
		errno = -PTR_ERR(group);
		if (errno == EMFILE || errno == ENFILE || errno == ENOMEM)
			return cgtop_fail_errno("cannot make a monitoring group");
		node->uncovered = errno == ENOSPC ? NO_IDS : REFUSED;
		node->wants_id |= errno == ENOSPC;
		set->out_of_ids |= errno == ENOSPC;
		/* It must not go on counting for the cgroup that it came from. */
		return where.mon[0] ? release_thread(set, tid) : 0;
	}

	/* The kernel refuses this, should the thread have changed its allocation group. */
	ret = move_thread(set, tid, group->path);
	if (ret > 0)
		group->nr_threads++;
	else
		node->uncovered = REFUSED;
	return min(ret, 0);
}

/* Makes the threads of the cgroup at @dirfd count for @node, or sets node->uncovered. */
int cgtop_mongroups__place(struct cgtop_mongroups *set, struct cgtop_node *node, int dirfd)
{
	char *threads = NULL, *rest;
	int err = 0;
	long tid;

	if (!set->locked) {
		node->uncovered = LOCKED;
		return 0;
	}
	if (dirfd >= 0 && cgtop_read_file(dirfd, set->threads_file, &threads))
		return -1;
	if (dirfd < 0 || (!threads && errno == EACCES))
		node->uncovered = HIDDEN;

	for (rest = threads; !err && next_tid(&rest, &tid);)
		err = place_thread(set, node, tid);
	free(threads);
	return err;
}

static bool remove_if_stale(int parent_fd, const char *name)
{
	unsigned int pid, serial;
	bool removed;
	char more;
	int fd;

	if (sscanf(name, GROUP_NAME "%c", &pid, &serial, &more) != 2)
		return false;
	fd = openat(parent_fd, name, O_RDONLY | O_DIRECTORY);
	if (fd < 0)
		return false;
	removed = !flock(fd, LOCK_EX | LOCK_NB) && !unlinkat(parent_fd, name, AT_REMOVEDIR);
	close(fd);
	return removed;
}

static int survey_cpus(struct cgtop_mongroups *set, int parent_fd, const char *name)
{
	char path[PATH_MAX], *list;

	scnprintf(path, sizeof(path), "%s/cpus_list", name);
	if (cgtop_read_file(parent_fd, path, &list))
		return -1;
	if (list && *strim(list)) {
		struct perf_cpu_map *cpus = perf_cpu_map__new(list);

		for (int i = 0; cpus && i < (int)perf_cpu_map__nr(cpus); i++)
			CPU_SET_S(perf_cpu_map__cpu(cpus, i).cpu, set->cpu_set_size,
				  set->foreign_cpus);
		perf_cpu_map__put(cpus);
		set->has_foreign_cpus = true;
	}
	free(list);
	return 0;
}

/* Its allocation group has an ID too, and is counted as ".". */
static int survey_mon_group(struct cgtop_mongroups *set, int parent_fd, const char *name)
{
	if (remove_if_stale(parent_fd, name))
		return 0;
	set->nr_used++;
	return survey_cpus(set, parent_fd, name);
}

/* Calls @fn for each directory in @path, if that exists. */
static int visit_subdirs(struct cgtop_mongroups *set, int parent_fd, const char *path,
			 int (*fn)(struct cgtop_mongroups *set, int dirfd, const char *name))
{
	int err = 0, fd = openat(parent_fd, path, O_RDONLY | O_DIRECTORY);
	struct dirent *entry;
	DIR *dir;

	if (fd < 0)
		return errno == EMFILE ? cgtop_fail_errno("cannot open %s", path) : 0;
	dir = fdopendir(fd);
	if (!dir) {
		close(fd);
		return cgtop_fail_nomem();
	}
	while (!err && (entry = readdir(dir))) {
		if (entry->d_type == DT_DIR && strcmp(entry->d_name, ".."))
			err = fn(set, fd, entry->d_name);
	}
	closedir(dir);
	return err;
}

/* The default group is ".". What is no allocation group has no mon_groups. */
static int survey_ctrl_group(struct cgtop_mongroups *set, int root_fd, const char *name)
{
	char path[PATH_MAX];

	if (strcmp(name, DEFAULT_CTRL) && survey_cpus(set, root_fd, name))
		return -1;
	scnprintf(path, sizeof(path), "%s/mon_groups", name);
	return visit_subdirs(set, root_fd, path, survey_mon_group);
}

static int note_threads(struct cgtop_mongroups *set, struct cgtop_mongroup *group)
{
	char *threads, *rest;
	int err = cgtop_read_file(group->fd, "tasks", &threads);
	long tid;

	group->nr_threads = 0;
	for (rest = threads; !err && next_tid(&rest, &tid);) {
		if (hashmap__set(set->unclaimed, tid, group, NULL, NULL))
			err = cgtop_fail_nomem();
	}
	free(threads);
	return err;
}

int cgtop_mongroups__survey(struct cgtop_mongroups *set)
{
	struct cgtop_mongroup *group, *next;

	/* Anyone can take this lock, and must not be able to stop us with it. */
	for (int i = 0; flock(set->root_fd, LOCK_EX | LOCK_NB); i++) {
		if (i == LOCK_TRIES)
			return 0;
		usleep(LOCK_PAUSE_US);
	}
	set->locked = true;
	set->exhausted = false;
	set->out_of_ids = false;
	set->has_foreign_cpus = false;
	set->nr_used = 0;

	list_for_each_entry_safe(group, next, &set->groups, entry) {
		if (!is_in_place(set, group))
			cgtop_mongroups__delete(set, group);
	}

	CPU_ZERO_S(set->cpu_set_size, set->foreign_cpus);
	return visit_subdirs(set, set->root_fd, ".", survey_ctrl_group);
}

int cgtop_mongroups__begin(struct cgtop_mongroups *set)
{
	struct cgtop_mongroup *group;

	list_for_each_entry(group, &set->groups, entry) {
		if (note_threads(set, group))
			return -1;
	}
	return 0;
}

int cgtop_mongroups__end(struct cgtop_mongroups *set)
{
	struct hashmap_entry *stray;
	size_t bucket;
	int err = 0;

	hashmap__for_each_entry(set->unclaimed, stray, bucket)
		err = err ?: release_thread(set, stray->key);
	hashmap__clear(set->unclaimed);
	flock(set->root_fd, LOCK_UN);
	set->locked = false;
	return err;
}

/*
 * Removes the groups of cgroups that are gone. If IDs are short, also those
 * with nothing left to monitor: no thread, and no cache.
 */
void cgtop_mongroups__prune(struct cgtop_mongroups *set)
{
	struct cgtop_mongroup *group, *next;

	list_for_each_entry_safe(group, next, &set->groups, entry) {
		if (is_retired(group) || (set->out_of_ids && !group->nr_threads && group->drained))
			cgtop_mongroups__delete(set, group);
	}
}

static size_t hash_tid(long tid, void *ctx __maybe_unused)
{
	return tid;
}

static bool same_tid(long a, long b, void *ctx __maybe_unused)
{
	return a == b;
}

int cgtop_mongroups__init(struct cgtop_mongroups *set, int root_fd, int nr_metrics, bool v2)
{
	int nr_cpus = cpu__max_cpu().cpu;

	INIT_LIST_HEAD(&set->groups);
	set->root_fd = root_fd;
	set->nr_metrics = nr_metrics;
	set->threads_file = v2 ? "cgroup.threads" : "tasks";
	set->cpu_set_size = CPU_ALLOC_SIZE(nr_cpus);
	set->foreign_cpus = CPU_ALLOC(nr_cpus);
	set->affinity = CPU_ALLOC(nr_cpus);
	set->unclaimed = hashmap__new(hash_tid, same_tid, NULL);
	if (!set->foreign_cpus || !set->affinity || IS_ERR(set->unclaimed))
		return cgtop_fail_nomem();
	return 0;
}

void cgtop_mongroups__exit(struct cgtop_mongroups *set)
{
	struct cgtop_mongroup *group, *next;

	if (!set->unclaimed)
		return;
	list_for_each_entry_safe(group, next, &set->groups, entry)
		cgtop_mongroups__delete(set, group);
	hashmap__free(set->unclaimed);
	CPU_FREE(set->foreign_cpus);
	CPU_FREE(set->affinity);
}
