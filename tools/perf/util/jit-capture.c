// SPDX-License-Identifier: GPL-2.0
/*
 * Keep what the JITs of a recording write about their code.
 *
 * A process that makes anonymous memory executable may write /tmp/perf-PID.map,
 * in its own root and with its own idea of its pid, at any time up to its exit.
 * So its /tmp is held open, and the map as soon as there is one. A jitdump file
 * is mapped, and is opened from its event. A thread copies either to the cache
 * when its process exits, and the rest are copied when the profile is finished.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <linux/list.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include <perf/event.h>
#include "build-id-room.h"
#include "build-id-store.h"
#include "debug.h"
#include "file-digest.h"
#include "file-notes.h"
#include "jit-capture.h"
#include "jit-files.h"
#include "machine.h"
#include "map.h"
#include "mapping.h"
#include "mmap-watch.h"
#include "mutex.h"
#include "namespaces.h"
#include "string2.h"
#include "time-utils.h"

#ifndef __NR_pidfd_open
#define __NR_pidfd_open 434
#endif

/* How often to look for a map that has not been written yet. */
#define LOOK_MS		250
#define JIT_ORIGIN	"[jit]"

enum jit_state {
	JIT_RUNNING,
	JIT_EXITED,	/* The file is final, and is yet to be copied. */
	JIT_DONE,
};

struct jit_file {
	struct list_head	node;
	enum jit_state		state;
	struct file_note	note;
	char			entry[SBUILD_ID_SIZE];
	pid_t			pid;
	/* Readable once the process has exited. */
	int			pidfd;
	int			root;
	/* For a map: the process's /tmp, and the name in that. */
	int			dir;
	char			name[32];
	int			fd;
	bool			for_owner;
	bool			needed;
	bool			noted;
	int			err;
	/* As the profile has it. */
	char			path[];
};

struct jit_capture {
	struct build_id_room	*room;
	unsigned long		max_open;
	int			epoll_fd;
	int			wake_fd;
	pthread_t		thread;
	bool			running;
	bool			stop;

	/* Covers the state and descriptors of each file. Taken before the next. */
	struct mutex		files_lock;
	/* Covers the rest, and the notes. The list only grows, at its head. */
	struct mutex		lock;
	struct list_head	files;
	unsigned long		nr_open;
};

static void close_fd(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

bool is_jitdump_name(const char *path)
{
	return strglobmatch(strrchr(path, '/') ?: "", "/jit-[0-9]*.dump");
}

/* The memory that map__new() looks up in /tmp/perf-PID.map, and jitdump's marker. */
bool jit_capture__wants(const struct perf_record_mmap2 *event)
{
	return event->prot & PROT_EXEC &&
	       (is_anon_memory(event->filename) || is_no_dso_memory(event->filename) ||
		event->flags & MAP_HUGETLB || is_jitdump_name(event->filename));
}

/* Was the file left by an earlier process with the same pid? */
static bool is_stale(const struct jit_file *f, int fd)
{
	struct timespec now, up;
	struct stat st;

	clock_gettime(CLOCK_REALTIME, &now);
	clock_gettime(CLOCK_BOOTTIME, &up);
	/* Each of the four is rounded down to a second. */
	return fstat(fd, &st) || st.st_mtime + 2 <
	       now.tv_sec - up.tv_sec + (time_t)(f->note.start_time / sysconf(_SC_CLK_TCK));
}

static void file__set_fd(struct jit_file *f, int fd)
{
	uid_t owner = build_id_store__owner();

	close_fd(&f->fd);
	f->fd = fd;
	f->err = 0;
	/* Once the mounts have gone, no path leads to the file. */
	f->for_owner |= owner && fd__is_readable_by(fd, f->root, owner);
}

/* Open the map, or the file that has taken its place. */
static void file__look(struct jit_file *f)
{
	int fd = f->dir < 0 ? -ENOENT : open_regular_file_at(f->dir, f->name);

	if (fd >= 0 && !is_stale(f, fd))
		file__set_fd(f, fd);
	else if (fd >= 0)
		close(fd);
	else if (fd != -ENOENT && f->fd < 0)
		f->err = fd;
}

static void file__copy(struct jit_capture *jits, struct jit_file *f)
{
	struct cache_file file = {
		.id = f->entry,
		.origin = JIT_ORIGIN,
		.name = "jit",
		.fd = f->fd,
		.for_owner = f->for_owner,
	};
	struct stat st;

	if (f->fd >= 0 && !fstat(f->fd, &st) && st.st_size) {
		f->err = build_id_room__add(jits->room, &file, f->needed);
		mutex_lock(&jits->lock);
		f->note.flags |= FILE_NOTE__WRITTEN;
		mutex_unlock(&jits->lock);
	}

	if (f->state == JIT_EXITED && f->err != -ENOSPC && f->err != -EDQUOT) {
		close_fd(&f->fd);
		f->state = JIT_DONE;
	}
}

static bool file__has_exited(const struct jit_file *f)
{
	struct pollfd exited = { .fd = f->pidfd, .events = POLLIN };

	return f->pidfd >= 0 ? poll(&exited, 1, 0) > 0 :
			       pid__start_time(f->pid) != f->note.start_time;
}

static void file__close_process(struct jit_capture *jits, struct jit_file *f)
{
	close_fd(&f->pidfd);
	close_fd(&f->root);
	close_fd(&f->dir);
	f->state = JIT_EXITED;
	mutex_lock(&jits->lock);
	jits->nr_open--;
	mutex_unlock(&jits->lock);
}

/* The entries after the first do not change, so the list can be walked without the lock. */
static struct jit_file *first_file(struct jit_capture *jits)
{
	struct jit_file *f;

	mutex_lock(&jits->lock);
	f = list_entry(jits->files.next, struct jit_file, node);
	mutex_unlock(&jits->lock);
	return f;
}

#define for_each_file(f, jits) \
	for (f = first_file(jits); &f->node != &(jits)->files; f = list_next_entry(f, node))

/* Returns whether there is anything that only looking again will tell. */
static bool check_files(struct jit_capture *jits)
{
	bool waiting = false;
	struct jit_file *f;

	mutex_lock(&jits->files_lock);
	for_each_file(f, jits) {
		bool exited;

		if (f->state != JIT_RUNNING)
			continue;

		exited = file__has_exited(f);
		if (exited || f->fd < 0)
			file__look(f);
		if (exited)
			file__close_process(jits, f);
		else
			waiting |= f->fd < 0 || f->pidfd < 0;
	}

	/* Only now, as a container's files may be removed at any moment. */
	for_each_file(f, jits) {
		if (f->state == JIT_EXITED && f->err != -ENOSPC && f->err != -EDQUOT)
			file__copy(jits, f);
	}
	mutex_unlock(&jits->files_lock);
	return waiting;
}

static void *jit_thread(void *arg)
{
	struct jit_capture *jits = arg;
	struct epoll_event ready;
	eventfd_t count;

	while (!READ_ONCE(jits->stop)) {
		epoll_wait(jits->epoll_fd, &ready, 1, check_files(jits) ? LOOK_MS : -1);
		eventfd_read(jits->wake_fd, &count);
	}
	return NULL;
}

static int watch_fd(struct jit_capture *jits, int fd)
{
	/* Once is enough, and the descriptor may live on in a child. */
	struct epoll_event wanted = { .events = EPOLLIN | EPOLLET };

	return epoll_ctl(jits->epoll_fd, EPOLL_CTL_ADD, fd, &wanted);
}

static bool is_our_root(int root)
{
	struct stat theirs, ours;

	return !fstat(root, &theirs) && !stat("/", &ours) && theirs.st_dev == ours.st_dev &&
	       theirs.st_ino == ours.st_ino;
}

static int file__open(struct jit_capture *jits, struct jit_file *f, const struct mapping *m)
{
	struct nsinfo *nsi = nsinfo__new(f->pid);

	if (!nsi)
		return -ENOMEM;

	f->root = mapping__open_root(m);
	if (nsinfo__need_setns(nsi) || nsinfo__nstgid(nsi) != f->pid ||
	    (f->root >= 0 && !is_our_root(f->root)))
		f->note.flags |= FILE_NOTE__CONTAINER;
	snprintf(f->name, sizeof(f->name), "perf-%d.map", nsinfo__nstgid(nsi));
	nsinfo__put(nsi);

	if (jits->nr_open >= jits->max_open)
		return -EMFILE;

	if (f->note.kind == FILE_NOTE__JIT_DUMP) {
		int fd = mapping__open(m);

		if (fd < 0)
			return fd;
		file__set_fd(f, fd);
	} else if (f->root >= 0) {
		f->dir = lookup_in_root(f->root, "/tmp");
		file__look(f);
	}

	f->pidfd = syscall(__NR_pidfd_open, f->pid, 0);
	if (f->pidfd >= 0 && watch_fd(jits, f->pidfd))
		close_fd(&f->pidfd);
	return 0;
}

/* A pipe must name the entry before the file is complete, so a digest of that will not do. */
static void file__name_entry(struct jit_file *f)
{
	u64 unique[] = {
		getpid(), f->pid, f->note.kind, f->note.start_time, rdclock(), time(NULL),
	};

	buf__digest(unique, sizeof(unique), &f->note.digest);
	build_id__snprintf(&f->note.digest, f->entry, SBUILD_ID_SIZE);
}

static void add_file(struct jit_capture *jits, const struct mapping *m, const char *path,
		     const struct file_note *note)
{
	size_t size = strlen(path) + 1;
	struct jit_file *f = zalloc(sizeof(*f) + size);
	int err;

	if (!f)
		return;

	memcpy(f->path, path, size);
	f->note = *note;
	f->pid = m->pid;
	f->pidfd = -1;
	f->root = -1;
	f->dir = -1;
	f->fd = -1;
	file__name_entry(f);

	err = file__open(jits, f, m);
	if (err) {
		close_fd(&f->root);
		f->err = err;
		f->state = JIT_DONE;
	} else {
		jits->nr_open++;
	}
	list_add(&f->node, &jits->files);
	eventfd_write(jits->wake_fd, 1);
}

/* @event is one that jit_capture__wants(). */
void jit_capture__event(struct jit_capture *jits, const struct perf_record_mmap2 *event)
{
	struct file_note note = { .kind = FILE_NOTE__JIT_MAP };
	const char *path = event->filename;
	char map[32];
	struct jit_file *f;
	struct mapping m;

	if (!jits)
		return;

	note.start_time = pid__start_time(event->pid);
	if (mapping__from_event(&m, event) && is_jitdump_name(path)) {
		note.kind = FILE_NOTE__JIT_DUMP;
		note.pid = event->pid;
	} else if (note.start_time) {
		snprintf(map, sizeof(map), "/tmp/perf-%d.map", event->pid);
		path = map;
	} else {
		return;
	}

	mutex_lock(&jits->lock);
	list_for_each_entry(f, &jits->files, node) {
		if (f->pid != m.pid || strcmp(f->path, path))
			continue;

		/* The profile has one name for both. */
		if (note.start_time && f->note.start_time != note.start_time) {
			f->note.flags |= FILE_NOTE__AMBIGUOUS;
			f->noted = false;
		}
		goto out;
	}
	add_file(jits, &m, path, &note);
out:
	mutex_unlock(&jits->lock);
}

static int mark_map_needed(struct dso *dso, void *data)
{
	struct jit_capture *jits = data;
	struct jit_file *f;

	if (!dso__hit(dso) || !is_perf_pid_map_name(dso__long_name(dso)))
		return 0;

	for_each_file(f, jits)
		f->needed |= !strcmp(f->path, dso__long_name(dso));
	return 0;
}

/* A map is needed if it has hits in @hits, or if that is NULL. A dump always is. */
void jit_capture__mark_needed(struct jit_capture *jits, struct machine *hits)
{
	struct jit_file *f;

	if (!jits)
		return;

	mutex_lock(&jits->files_lock);
	if (hits)
		dsos__for_each_dso(&hits->dsos, mark_map_needed, jits);
	for_each_file(f, jits) {
		f->needed |= !hits || f->note.kind == FILE_NOTE__JIT_DUMP;
		if (f->needed)
			build_id_room__need(jits->room, f->entry);
	}
	mutex_unlock(&jits->files_lock);
}

/* Bring the copies of what is needed up to date. */
void jit_capture__copy_needed(struct jit_capture *jits)
{
	struct jit_file *f;

	if (!jits)
		return;

	mutex_lock(&jits->files_lock);
	for_each_file(f, jits) {
		if (f->needed && f->state != JIT_DONE) {
			file__look(f);
			file__copy(jits, f);
		}
	}
	mutex_unlock(&jits->files_lock);
}

/* Add a note for each file that is needed, or with @only_new for each that has had none. */
void jit_capture__add_notes(struct jit_capture *jits, struct machine *machine, bool only_new)
{
	struct jit_file *f;

	if (!jits)
		return;

	mutex_lock(&jits->lock);
	list_for_each_entry(f, &jits->files, node) {
		if (only_new ? !f->noted : f->needed)
			machine__add_note(machine, &f->note, f->path);
		f->noted = true;
	}
	mutex_unlock(&jits->lock);
}

/* Name each file that is needed and is not in the cache. */
void jit_capture__warn(struct jit_capture *jits)
{
	struct jit_file *f;

	if (!jits)
		return;

	for_each_file(f, jits) {
		const char *why = NULL;

		if (f->err == -EINVAL)
			why = "it is not a regular file";
		else if (f->err)
			why = build_id_store__strerror(f->err);
		else if (f->note.flags & FILE_NOTE__WRITTEN && !build_id_cache__cached(f->entry))
			why = "there was no room for it";

		if (f->needed && why)
			pr_warning("Couldn't cache %s of process %d: %s\n", f->path, f->pid, why);
	}
}

/* @max_open is how many files may be watched at once. Returns NULL with errno set. */
struct jit_capture *jit_capture__new(struct build_id_room *room, unsigned long max_open)
{
	struct jit_capture *jits = zalloc(sizeof(*jits));
	int err;

	if (!jits)
		return NULL;

	jits->room = room;
	jits->max_open = max_open;
	mutex_init(&jits->files_lock);
	mutex_init(&jits->lock);
	INIT_LIST_HEAD(&jits->files);
	jits->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	jits->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);

	if (jits->epoll_fd < 0 || jits->wake_fd < 0 || watch_fd(jits, jits->wake_fd))
		err = errno;
	else
		err = start_helper_thread(&jits->thread, jit_thread, jits);

	jits->running = !err;
	if (!err)
		return jits;

	jit_capture__delete(jits);
	errno = err;
	return NULL;
}

void jit_capture__stop(struct jit_capture *jits)
{
	if (!jits || !jits->running)
		return;

	WRITE_ONCE(jits->stop, true);
	eventfd_write(jits->wake_fd, 1);
	pthread_join(jits->thread, NULL);
	jits->running = false;
}

void jit_capture__delete(struct jit_capture *jits)
{
	struct jit_file *f, *next;

	if (!jits)
		return;

	jit_capture__stop(jits);
	list_for_each_entry_safe(f, next, &jits->files, node) {
		close_fd(&f->pidfd);
		close_fd(&f->root);
		close_fd(&f->dir);
		close_fd(&f->fd);
		free(f);
	}
	close_fd(&jits->wake_fd);
	close_fd(&jits->epoll_fd);
	mutex_destroy(&jits->lock);
	mutex_destroy(&jits->files_lock);
	free(jits);
}
