// SPDX-License-Identifier: GPL-2.0
/*
 * Get the binaries of a recording while they are still there.
 *
 * Each binary is opened as soon as it is seen in an mmap event, so that it no
 * longer matters what becomes of its task, its mounts or its path. A second
 * thread then copies it to the cache and closes it. Neither step is on the way
 * from the ring buffers to perf.data.
 *
 * Whether a binary has samples is not known until the end, so all are copied,
 * with one exception. A system-wide recording starts with every process on the
 * machine, most of them idle. Their files on our root filesystem are parked:
 * they stay open, which keeps no mount busy that could go, and are copied only
 * if they turn out to have samples.
 *
 * A binary is known as in struct dsos, by its path and struct dso_id. If its
 * events have an inode and no build id, the open file also gives the build id,
 * or a digest if there is none, for the header.
 */
#include <elf.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <linux/list.h>
#include <linux/zalloc.h>
#include <perf/event.h>
#include "build-id-capture.h"
#include "build-id-manage.h"
#include "build-id-store.h"
#include "debug.h"
#include "dso-check.h"
#include "evlist.h"
#include "machine.h"
#include "mapping.h"
#include "mmap-watch.h"
#include "mutex.h"
#include "namespaces.h"
#include "rblist.h"
#include "rlimit.h"
#include "symbol.h"

enum binary_state {
	BINARY_WANTED,		/* Not found so far. Each new event is another chance. */
	BINARY_PARKED,
	BINARY_QUEUED,
	BINARY_COPYING,		/* Belongs to one thread, which has dropped the lock. */
	BINARY_DONE,
};

struct binary {
	struct rb_node		node;
	struct list_head	queued;
	enum binary_state	state;
	/* The last chance to find it. */
	struct mapping		mapping;
	int			fd;
	int			debug_fd;
	/* As it was when opened. */
	struct stat		st;
	/* At most one of these is set; neither for a file that is no binary. */
	struct build_id		bid;
	u64			digest;
	int			open_err;
	int			store_err;
	int			debug_err;
	/* Its inode has had two contents, and the events do not say which ran. */
	bool			rewritten;
	bool			hit;
	char			path[];
};

struct build_id_capture {
	bool			cache;
	bool			system_wide;
	struct stat		root;
	struct mmap_watch	*watch;
	pthread_t		copier;
	bool			has_copier;

	/* Covers the rest, and each binary that is not being copied. */
	struct mutex		lock;
	/* The queue has grown, a copy is done, or it is time to stop. */
	struct cond		changed;
	struct rblist		binaries;
	struct list_head	queue;
	/* Binaries beyond this many are not opened until their turn comes. */
	unsigned long		max_open;
	unsigned long		nr_open;
	bool			stop;
	bool			hits_known;
};

static int binary__cmp(struct rb_node *node, const void *key)
{
	const struct mapping *a = &rb_entry(node, struct binary, node)->mapping, *b = key;

	return strcmp(a->path, b->path) ?: dso_id__cmp(&a->id, &b->id);
}

static struct rb_node *binary__new(struct rblist *list __maybe_unused, const void *key)
{
	const struct mapping *m = key;
	size_t size = strlen(m->path) + 1;
	struct binary *b = zalloc(sizeof(*b) + size);

	if (!b)
		return NULL;

	b->mapping = *m;
	b->mapping.path = memcpy(b->path, m->path, size);
	b->bid = m->bid;
	b->fd = -1;
	b->debug_fd = -1;
	INIT_LIST_HEAD(&b->queued);
	return &b->node;
}

static void binary__close(struct binary *b)
{
	if (b->fd >= 0)
		close(b->fd);
	if (b->debug_fd >= 0)
		close(b->debug_fd);
	b->fd = -1;
	b->debug_fd = -1;
}

static void binary__delete(struct rblist *list __maybe_unused, struct rb_node *node)
{
	struct binary *b = rb_entry(node, struct binary, node);

	binary__close(b);
	free(b);
}

static bool binary__by_inode(const struct binary *b)
{
	return !build_id__is_defined(&b->mapping.bid);
}

static void binary__hold(const struct binary *b)
{
	char sbuild_id[SBUILD_ID_SIZE];

	build_id__sprintf(&b->bid, sbuild_id);
	build_id_store__hold(sbuild_id);
}

static bool binary__open(struct binary *b, bool cache)
{
	b->fd = mapping__open(&b->mapping);
	b->open_err = min(b->fd, 0);
	if (b->fd < 0)
		return false;

	fstat(b->fd, &b->st);
	if (binary__by_inode(b) && fd__read_build_id(b->fd, &b->bid) > 0 && cache)
		binary__hold(b);
	if (build_id__is_defined(&b->bid) && cache)
		b->debug_fd = mapping__open_debug(&b->mapping, b->fd, &b->bid);
	return true;
}

static bool has_changed(int fd, const struct stat *was)
{
	struct stat st;

	return fstat(fd, &st) || st.st_size != was->st_size ||
	       memcmp(&st.st_mtim, &was->st_mtim, sizeof(st.st_mtim));
}

static bool is_elf(int fd)
{
	char magic[SELFMAG];

	return pread(fd, magic, SELFMAG, 0) == SELFMAG && !memcmp(magic, ELFMAG, SELFMAG);
}

static void binary__store(struct binary *b)
{
	char sbuild_id[SBUILD_ID_SIZE];

	build_id__sprintf(&b->bid, sbuild_id);
	b->store_err = build_id_store__add(sbuild_id, b->path, "elf", b->fd,
					   /*prefer_larger=*/true);
	if (!b->store_err && b->debug_fd >= 0)
		b->debug_err = build_id_store__add(sbuild_id, b->path, "debug", b->debug_fd,
						   /*prefer_larger=*/false);
}

/* The slow part. Returns false if another event might do better. */
static bool binary__take(struct binary *b, bool cache)
{
	if (b->fd < 0 && !binary__open(b, cache))
		return false;

	if (build_id__is_defined(&b->bid)) {
		if (cache)
			binary__store(b);
	} else if (is_elf(b->fd)) {
		b->digest = fd__digest(b->fd);
		if (has_changed(b->fd, &b->st))
			b->digest = DSO_DIGEST__LOST;
	}
	binary__close(b);

	return b->store_err != -ESTALE || binary__by_inode(b);
}

/* Copy the binary in this thread, or wait for the one that is at it. */
static void capture__copy(struct build_id_capture *capture, struct binary *b)
	EXCLUSIVE_LOCKS_REQUIRED(capture->lock)
{
	bool was_open, done;

	while (b->state == BINARY_COPYING)
		cond_wait(&capture->changed, &capture->lock);
	if (b->state == BINARY_DONE)
		return;

	list_del_init(&b->queued);
	b->state = BINARY_COPYING;
	was_open = b->fd >= 0;

	mutex_unlock(&capture->lock);
	done = binary__take(b, capture->cache);
	mutex_lock(&capture->lock);

	capture->nr_open -= was_open;
	b->state = done ? BINARY_DONE : BINARY_WANTED;
	cond_broadcast(&capture->changed);
}

static void *copier_thread(void *arg)
{
	struct build_id_capture *capture = arg;

	mutex_lock(&capture->lock);
	while (!capture->stop) {
		if (list_empty(&capture->queue))
			cond_wait(&capture->changed, &capture->lock);
		else
			capture__copy(capture, list_first_entry(&capture->queue,
								struct binary, queued));
	}
	mutex_unlock(&capture->lock);
	return NULL;
}

static bool same_inode(const char *path, const struct stat *other)
{
	struct stat st;

	return !stat(path, &st) && st.st_dev == other->st_dev && st.st_ino == other->st_ino;
}

static bool capture__may_park(const struct build_id_capture *capture, const struct binary *b)
{
	char root[32];

	snprintf(root, sizeof(root), "/proc/%d/root", b->mapping.pid);
	return b->st.st_dev == capture->root.st_dev && same_inode(b->path, &b->st) &&
	       same_inode(root, &capture->root);
}

static struct binary *capture__findnew(struct build_id_capture *capture, const struct mapping *m)
{
	unsigned int nr = rblist__nr_entries(&capture->binaries);
	struct binary *b = rb_entry_safe(rblist__findnew(&capture->binaries, m),
					 struct binary, node);

	/* Even if it is never found: the cache may have it from before. */
	if (rblist__nr_entries(&capture->binaries) > nr && capture->cache && !binary__by_inode(b))
		binary__hold(b);
	return b;
}

/* "cp" keeps the inode, so each event that has only that must be checked. */
static void binary__check_rewritten(struct binary *b, const struct mapping *m)
{
	int fd = mapping__open(m);

	if (fd < 0)
		return;

	b->rewritten |= has_changed(fd, &b->st);
	close(fd);
}

static void capture__mapped(struct build_id_capture *capture, const struct mapping *m, bool idle)
	EXCLUSIVE_LOCKS_REQUIRED(capture->lock)
{
	struct binary *b = capture__findnew(capture, m);

	if (!b)
		return;

	if (b->state == BINARY_WANTED) {
		b->mapping.pid = m->pid;
		b->mapping.tid = m->tid;
		b->mapping.start = m->start;
		b->mapping.end = m->end;

		if (capture->nr_open < capture->max_open) {
			if (!binary__open(b, capture->cache))
				return;
			capture->nr_open++;
		}
		b->state = BINARY_PARKED;
		idle = idle && b->fd >= 0 && capture__may_park(capture, b);
	} else if (binary__by_inode(b) && b->st.st_nlink) {
		binary__check_rewritten(b, m);
	}

	if (b->state == BINARY_PARKED && !idle) {
		b->state = BINARY_QUEUED;
		list_add_tail(&b->queued, &capture->queue);
		cond_broadcast(&capture->changed);
	}
}

static void capture__event(struct build_id_capture *capture,
			   const struct perf_record_mmap2 *event, bool idle)
{
	struct mapping m;

	if ((event->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER ||
	    event->header.misc & PERF_RECORD_MISC_MMAP_DATA || !mapping__from_event(&m, event))
		return;

	mutex_lock(&capture->lock);
	capture__mapped(capture, &m, idle);
	mutex_unlock(&capture->lock);
}

static void watch_cb(const struct perf_record_mmap2 *event, void *capture)
{
	capture__event(capture, event, /*idle=*/false);
}

/* Take note of an event that perf has made for a task that was already running. */
void build_id_capture__synthesized(struct build_id_capture *capture, union perf_event *event)
{
	if (capture && capture->has_copier && event->header.type == PERF_RECORD_MMAP2)
		capture__event(capture, &event->mmap2, /*idle=*/capture->system_wide);
}

/* Data from the ring buffer @map is being written out. */
void build_id_capture__draining(struct build_id_capture *capture, struct mmap *map)
{
	if (capture)
		mmap_watch__draining(capture->watch, map);
}

static void capture__start(struct build_id_capture *capture, struct evlist *evlist)
{
	enum rlimit_action raise = NO_CHANGE;
	struct rlimit files = {};
	int err;

	/* The workload has been forked, and keeps the limit that it had. */
	rlimit__increase_nofile(&raise);
	getrlimit(RLIMIT_NOFILE, &files);
	capture->max_open = files.rlim_cur / 8;
	stat("/", &capture->root);

	err = start_helper_thread(&capture->copier, copier_thread, capture);
	capture->has_copier = !err;
	if (!err) {
		capture->watch = mmap_watch__new(evlist, watch_cb, capture);
		err = capture->watch ? 0 : errno;
	}
	if (err)
		pr_warning("Couldn't watch for new binaries, so only those that remain at the end are cached: %s\n",
			   strerror(err));
}

/**
 * build_id_capture__new() - Start to capture binaries.
 * @evlist: The events of the recording, open but not yet enabled.
 * @cache: Copy binaries to the cache. If false, only identify them, at the end.
 * @system_wide: Events will be synthesized for every task.
 *
 * Return: The capture, or NULL if there is no memory.
 */
struct build_id_capture *build_id_capture__new(struct evlist *evlist, bool cache,
					       bool system_wide)
{
	struct build_id_capture *capture = zalloc(sizeof(*capture));

	if (!capture)
		return NULL;

	capture->cache = cache && !build_id_store__prepare();
	capture->system_wide = system_wide;
	mutex_init(&capture->lock);
	cond_init(&capture->changed);
	INIT_LIST_HEAD(&capture->queue);
	rblist__init(&capture->binaries);
	capture->binaries.node_cmp = binary__cmp;
	capture->binaries.node_new = binary__new;
	capture->binaries.node_delete = binary__delete;

	if (capture->cache)
		capture__start(capture, evlist);
	return capture;
}

/* Stop watching and copying. What is still queued waits to learn if it has samples. */
void build_id_capture__stop(struct build_id_capture *capture)
{
	if (!capture)
		return;

	mmap_watch__delete(capture->watch);
	capture->watch = NULL;

	mutex_lock(&capture->lock);
	capture->stop = true;
	cond_broadcast(&capture->changed);
	mutex_unlock(&capture->lock);
}

static int resolve_dso(struct dso *dso, void *data)
{
	struct build_id_capture *capture = data;
	struct mapping m = { .path = dso__long_name(dso), .id = *dso__id(dso) };
	struct binary *b;

	if (!dso__hit(dso) || dso__kernel(dso) || m.path[0] != '/' || dso_id__empty(&m.id) ||
	    is_perf_pid_map_name(m.path))
		return 0;

	if (dso__has_build_id(dso))
		m.bid = *dso__bid(dso);
	if (dso__nsinfo(dso))
		m.pid = nsinfo__pid(dso__nsinfo(dso));
	m.tid = m.pid;

	mutex_lock(&capture->lock);
	b = capture__findnew(capture, &m);
	if (b && (capture->cache || binary__by_inode(b))) {
		b->hit = true;
		capture__copy(capture, b);

		if (binary__by_inode(b) && (b->state != BINARY_DONE || b->rewritten))
			dso__set_digest(dso, DSO_DIGEST__LOST);
		else if (build_id__is_defined(&b->bid))
			dso__set_build_id(dso, &b->bid);
		else
			dso__set_digest(dso, b->digest);
	}
	mutex_unlock(&capture->lock);
	return 0;
}

/* Finish the binaries that have hits, and tell their dsos what they are. */
void build_id_capture__resolve(struct build_id_capture *capture, struct machine *machine)
{
	if (!capture)
		return;

	capture->hits_known = true;
	dsos__for_each_dso(&machine->dsos, resolve_dso, capture);
}

static const char *open_strerror(int err)
{
	if (err == -ENOENT)
		return "it was gone before it could be opened";
	if (err == -ESTALE)
		return "it was gone before it could be opened, and another file is at that path";
	return strerror(-err);
}

/* Returns why the binary is not in the cache, or NULL. */
static const char *binary__fault(const struct binary *b, const char *sbuild_id, bool has_samples)
{
	struct mapping on_host = { .path = b->path, .id = b->mapping.id };
	int fd;

	if (has_samples && b->rewritten)
		return "it was overwritten during the recording, and its events have no build id";
	if (*sbuild_id && build_id_cache__cached(sbuild_id))
		return NULL;
	if (b->store_err)
		return build_id_store__strerror(b->store_err);
	if (!has_samples)
		return NULL;
	if (b->open_err)
		return open_strerror(b->open_err);
	if (*sbuild_id)
		return "the binaries of this recording exceed buildid-cache.max-size";
	if (!b->digest)
		return NULL;

	/* perf report can do without the cache if it finds the file. */
	fd = mapping__open(&on_host);
	if (fd < 0)
		return "it has no build id";
	close(fd);
	return NULL;
}

static void binary__warn(const struct binary *b, bool has_samples)
{
	char sbuild_id[SBUILD_ID_SIZE], buf[128];
	const char *fault;

	build_id__sprintf(&b->bid, sbuild_id);
	fault = binary__fault(b, sbuild_id, has_samples);
	if (!fault && b->debug_err) {
		scnprintf(buf, sizeof(buf), "its debug file: %s",
			  build_id_store__strerror(b->debug_err));
		fault = buf;
	}
	if (fault)
		build_id_store__warn(sbuild_id, b->path, fault);
}

static bool is_deleted(int fd)
{
	struct stat st;

	return !fstat(fd, &st) && !st.st_nlink;
}

static void capture__join(struct build_id_capture *capture)
{
	build_id_capture__stop(capture);
	if (capture->has_copier)
		pthread_join(capture->copier, NULL);
	capture->has_copier = false;
}

/**
 * build_id_capture__finish() - Apply the size limit, and warn of what is missing.
 * @capture: The capture.
 * @all_hit: Every dso was marked as hit, with or without samples.
 *
 * If build_id_capture__resolve() was never called, as for a pipe, any binary may
 * have samples. Only the parked ones that are still at their paths are left out.
 */
void build_id_capture__finish(struct build_id_capture *capture, bool all_hit)
{
	char sbuild_id[SBUILD_ID_SIZE];
	struct rb_node *node;
	struct binary *b;

	if (!capture || !capture->cache)
		return;

	capture__join(capture);

	mutex_lock(&capture->lock);
	for (node = rb_first_cached(&capture->binaries.entries); node; node = rb_next(node)) {
		b = rb_entry(node, struct binary, node);
		if (!capture->hits_known && b->bid.size &&
		    (b->state == BINARY_QUEUED || (b->state == BINARY_PARKED && is_deleted(b->fd))))
			capture__copy(capture, b);

		if (b->hit && b->bid.size) {
			build_id__sprintf(&b->bid, sbuild_id);
			build_id_store__touch(sbuild_id);
		}
	}

	build_id_store__release();
	if (build_id_store__max_size)
		build_id_cache__evict(build_id_store__max_size, ULLONG_MAX);

	for (node = rb_first_cached(&capture->binaries.entries); node; node = rb_next(node)) {
		b = rb_entry(node, struct binary, node);
		if (b->hit || !capture->hits_known)
			binary__warn(b, b->hit && !all_hit);
	}
	mutex_unlock(&capture->lock);
}

void build_id_capture__delete(struct build_id_capture *capture)
{
	if (!capture)
		return;

	capture__join(capture);
	rblist__exit(&capture->binaries);
	cond_destroy(&capture->changed);
	mutex_destroy(&capture->lock);
	free(capture);
}
