// SPDX-License-Identifier: GPL-2.0
/*
 * Find the file behind a mapping.
 *
 * The path in an mmap event is a hint. It is relative to a root that may not be
 * ours, and the task, its mounts and the file can all be gone or replaced by
 * the time that we look. So several ways to the file are tried, and a candidate
 * counts only if it has the build id of the event or, failing that, its inode.
 *
 * The task controls what is in its root. Symbolic links are resolved inside
 * that root, and nothing is opened for I/O before it is known to be a regular
 * file. The search needs no setns(), so it works in threads and without
 * privileges.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>
#include <linux/fs.h>
#include <linux/hash.h>
#include <linux/kernel.h>
#include <linux/openat2.h>
#include <linux/string.h>
#include <perf/event.h>
#include "map.h"
#include "mapping.h"
#include "namespaces.h"
#include "symbol.h"

#ifndef __NR_openat2
#define __NR_openat2 437
#endif

#define DEBUG_ROOT	"/usr/lib/debug"
#define MEMO_BITS	11

/* The ways to a file, in the order that they are tried. */
enum route {
	ROUTE_MAP_FILES,	/* Needs CAP_CHECKPOINT_RESTORE. */
	ROUTE_TASK_ROOT,
	ROUTE_EXE,		/* For a program that has been deleted. */
	ROUTE_OUR_ROOT,		/* For a task that has exited. */
	NR_ROUTES,
};

/* Returns false if what the event maps is not a file. */
bool mapping__from_event(struct mapping *m, const struct perf_record_mmap2 *event)
{
	m->pid = event->pid;
	m->tid = event->tid;
	m->start = event->start;
	m->end = event->start + event->len;
	m->path = event->filename;
	dso_id__from_mmap2(&m->id, &m->bid, event);

	return m->path[0] == '/' && !dso_id__empty(&m->id) && !(event->flags & MAP_HUGETLB) &&
	       !is_anon_memory(m->path) && !is_no_dso_memory(m->path);
}

/* Trade an O_PATH descriptor for one to read from, if it is a regular file. */
static int reopen(int path_fd)
{
	char name[32];
	struct stat st;
	int fd = -EINVAL;

	if (path_fd < 0)
		return path_fd;

	if (!fstat(path_fd, &st) && S_ISREG(st.st_mode)) {
		snprintf(name, sizeof(name), "/proc/self/fd/%d", path_fd);
		/* O_NONBLOCK: do not wait for the owner of a lease. */
		fd = open(name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
		if (fd < 0)
			fd = -errno;
	}
	close(path_fd);
	return fd;
}

static int lookup(const char *path)
{
	int fd = open(path, O_PATH | O_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

/* Returns a descriptor or a negative errno. Never opens a device or a FIFO. */
int open_regular_file(const char *path)
{
	return reopen(lookup(path));
}

/* The same, for a path in the mount namespace of @nsi, which may be NULL. */
int open_regular_file_ns(const char *path, struct nsinfo *nsi)
{
	struct nscookie nsc;
	int fd;

	nsinfo__mountns_enter(nsi, &nsc);
	fd = lookup(path);
	nsinfo__mountns_exit(&nsc);

	/* Only our own /proc is sure to have us in it. */
	return reopen(fd);
}

/* The same, for a name in a directory that a task controls. It must not be a link. */
int open_regular_file_at(int dir, const char *name)
{
	int fd = openat(dir, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);

	return reopen(fd < 0 ? -errno : fd);
}

static int lookup_in_proc(const struct mapping *m, const char *entry)
{
	char name[80];
	int fd;

	/* Either one may outlive the other. */
	snprintf(name, sizeof(name), "/proc/%d/%s", m->pid, entry);
	fd = lookup(name);
	if (fd >= 0 || m->tid == m->pid)
		return fd;

	snprintf(name, sizeof(name), "/proc/%d/%s", m->tid, entry);
	return lookup(name);
}

/* Returns an O_PATH descriptor or a negative errno. No link leads out of @root. */
int lookup_in_root(int root, const char *path)
{
	struct open_how how = {
		.flags = O_PATH | O_CLOEXEC,
		.resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS,
	};
	int fd, tries = 8;

	/* ".." gives EAGAIN if anything at all was renamed or mounted meanwhile. */
	do {
		fd = syscall(__NR_openat2, root, path, &how, sizeof(how));
	} while (fd < 0 && errno == EAGAIN && --tries);

	return fd < 0 ? -errno : fd;
}

static int lookup_by_route(const struct mapping *m, enum route route)
{
	char entry[48];
	int root, fd;

	switch (route) {
	case ROUTE_MAP_FILES:
		snprintf(entry, sizeof(entry), "map_files/%llx-%llx",
			 (unsigned long long)m->start, (unsigned long long)m->end);
		return lookup_in_proc(m, entry);
	case ROUTE_TASK_ROOT:
		root = lookup_in_proc(m, "root");
		if (root < 0)
			return root == -ENOENT ? -ESRCH : root;
		fd = lookup_in_root(root, m->path);
		close(root);
		return fd;
	case ROUTE_EXE:
		return lookup_in_proc(m, "exe");
	case ROUTE_OUR_ROOT:
	case NR_ROUTES:
	default:
		return lookup(m->path);
	}
}

static bool has_build_id(int fd, const struct build_id *bid)
{
	struct build_id found;

	return fd__read_build_id(fd, &found) > 0 && found.size == bid->size &&
	       !memcmp(found.data, bid->data, bid->size);
}

static bool stat_has_inode(const struct stat *st, const struct dso_id *id)
{
	return st->st_ino == id->ino && major(st->st_dev) == id->maj &&
	       minor(st->st_dev) == id->min;
}

/*
 * An event has the superblock's device, but btrfs and overlayfs give stat() one
 * for each subvolume or layer. Map the file, to see it as the event did.
 */
static bool maps_as_inode(int fd, const struct dso_id *id)
{
	void *addr = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, fd, 0);
	unsigned long long start, ino;
	unsigned int maj, min;
	bool same = false;
	FILE *maps;

	if (addr == MAP_FAILED)
		return false;

	maps = fopen("/proc/self/maps", "re");
	if (maps) {
		while (fscanf(maps, "%llx-%*x %*s %*x %x:%x %llu%*[^\n]",
			      &start, &maj, &min, &ino) == 4) {
			if (start == (unsigned long)addr) {
				same = maj == id->maj && min == id->min && ino == id->ino;
				break;
			}
		}
		fclose(maps);
	}
	munmap(addr, 1);
	return same;
}

static bool has_inode(int fd, const struct dso_id *id)
{
	/* The ioctl is declared with a long, but filesystems write an int. */
	union {
		long declared;
		u32 value;
	} generation;
	struct stat st;

	if (fstat(fd, &st) || !(stat_has_inode(&st, id) || maps_as_inode(fd, id)))
		return false;

	/* ext4 and xfs give the number of a deleted file to the next one. */
	return !id->ino_generation || ioctl(fd, FS_IOC_GETVERSION, &generation) ||
	       generation.value == id->ino_generation;
}

/**
 * mapping__open() - Open the file that was mapped.
 * @m: The mapping.
 *
 * Return: A descriptor; -ESTALE if another file has taken the path; -EACCES if
 * the file may be there, but is not ours to read; or -ENOENT.
 */
int mapping__open(const struct mapping *m)
{
	int err = -ENOENT;

	for (enum route route = 0; route < NR_ROUTES; route++) {
		int fd = reopen(lookup_by_route(m, route));

		if (fd == -EACCES || fd == -EMFILE)
			err = fd;
		if (fd < 0)
			continue;

		if (build_id__is_defined(&m->bid) ? has_build_id(fd, &m->bid) :
						    has_inode(fd, &m->id))
			return fd;

		close(fd);
		if (err == -ENOENT && (route == ROUTE_TASK_ROOT || route == ROUTE_OUR_ROOT))
			err = -ESTALE;
	}
	return err;
}

/* Get the status of what the task has mapped, cheaply. -ESRCH if the task is gone. */
int mapping__stat(const struct mapping *m, struct stat *st)
{
	int err, fd = lookup_by_route(m, ROUTE_MAP_FILES);

	if (fd < 0)
		fd = lookup_by_route(m, ROUTE_TASK_ROOT);
	if (fd < 0)
		return fd;

	err = fstat(fd, st) ? -errno : 0;
	close(fd);
	return err;
}

/* Returns an O_PATH descriptor of the task's root, or a negative errno. */
int mapping__open_root(const struct mapping *m)
{
	return lookup_in_proc(m, "root");
}

static bool same_file(int a, int b)
{
	struct stat st_a, st_b;

	return !fstat(a, &st_a) && !fstat(b, &st_b) &&
	       st_a.st_dev == st_b.st_dev && st_a.st_ino == st_b.st_ino;
}

/* @bits are those that others would need. Groups and ACLs are not worked out. */
static bool permits(int fd, uid_t uid, mode_t bits)
{
	char name[32];
	struct stat st;

	if (fd < 0 || fstat(fd, &st))
		return false;
	if (st.st_uid == uid)
		return st.st_mode & bits << 6;

	snprintf(name, sizeof(name), "/proc/self/fd/%d", fd);
	return st.st_mode & bits && st.st_mode & bits << 3 &&
	       getxattr(name, "system.posix_acl_access", NULL, 0) <= 0;
}

/* Returns 1 if @uid can read @fd by @path, 0 if not, and -1 if it is not at that path. */
static int is_readable_at(int fd, int root, const char *path, uid_t uid)
{
	char dir[PATH_MAX], *slash;
	int at = root < 0 ? lookup(path) : lookup_in_root(root, path);
	int readable = at >= 0 && same_file(at, fd) ? permits(fd, uid, 0004) : -1;

	if (at >= 0)
		close(at);

	scnprintf(dir, sizeof(dir), "%s", path);
	while (readable > 0 && (slash = strrchr(dir, '/'))) {
		slash[1] = '\0';
		at = root < 0 ? lookup(dir) : lookup_in_root(root, dir);
		readable = permits(at, uid, 0001);
		if (at >= 0)
			close(at);
		*slash = '\0';
	}
	return readable;
}

/**
 * fd__is_readable_by() - Do the modes of a file and its directories let a user read it?
 * @fd: The file.
 * @root: The root in which to judge a file that has no path in ours, or -1.
 * @uid: The user, or ANYONE.
 *
 * Return: False if not, or if that is in doubt.
 */
bool fd__is_readable_by(int fd, int root, uid_t uid)
{
	char name[32], path[PATH_MAX];
	int readable;
	ssize_t len;

	snprintf(name, sizeof(name), "/proc/self/fd/%d", fd);
	len = readlink(name, path, sizeof(path) - 1);
	if (len < 0)
		return false;
	path[len] = '\0';

	readable = is_readable_at(fd, -1, path, uid);
	if (readable < 0 && root >= 0)
		readable = is_readable_at(fd, root, path, uid);
	return readable > 0;
}

struct debug_search {
	int			root;
	int			binary;
	const struct build_id	*bid;
	int			found;
};

static __printf(2, 3) void try_debug_file(struct debug_search *s, const char *fmt, ...)
{
	char path[PATH_MAX];
	va_list args;
	int fd;

	if (s->found >= 0)
		return;

	va_start(args, fmt);
	vsnprintf(path, sizeof(path), fmt, args);
	va_end(args);

	fd = reopen(lookup_in_root(s->root, path));
	if (fd < 0)
		return;

	/* A debug link can have the name of the binary itself. */
	if (!same_file(fd, s->binary) && has_build_id(fd, s->bid))
		s->found = fd;
	else
		close(fd);
}

/**
 * mapping__open_debug() - Open the separate debug file of a mapped binary.
 * @m: The mapping.
 * @root: The task's root, or a negative number if the task is gone.
 * @fd: The binary.
 * @bid: Its build id.
 *
 * Looks in the places that dso__load() does, in the task's root, or in ours if
 * the task is gone.
 *
 * Return: A descriptor, or -ENOENT.
 */
int mapping__open_debug(const struct mapping *m, int root, int fd, const struct build_id *bid)
{
	struct debug_search s = { .binary = fd, .bid = bid, .found = -ENOENT };
	const char *path = m->path, *base = strrchr(path, '/') + 1;
	char sbuild_id[SBUILD_ID_SIZE], link[NAME_MAX + 1];
	int dir = base - path;

	s.root = root < 0 ? lookup("/") : root;

	build_id__snprintf(bid, sbuild_id, SBUILD_ID_SIZE);
	try_debug_file(&s, DEBUG_ROOT "/.build-id/%.2s/%s.debug", sbuild_id, sbuild_id + 2);
	if (!fd__read_debuglink(fd, link, sizeof(link))) {
		try_debug_file(&s, "%.*s%s", dir, path, link);
		try_debug_file(&s, "%.*s.debug/%s", dir, path, link);
		try_debug_file(&s, DEBUG_ROOT "%.*s%s", dir, path, link);
	}
	try_debug_file(&s, DEBUG_ROOT "%s.debug", path);
	try_debug_file(&s, DEBUG_ROOT "%s", path);
	if (strstarts(path, "/usr/lib/"))
		try_debug_file(&s, DEBUG_ROOT "%s", path + strlen("/usr"));
	try_debug_file(&s, "%.*s.debug/%s", dir, path, base);

	if (root < 0 && s.root >= 0)
		close(s.root);
	return s.found;
}

/* Every process maps the same few libraries: remember the last ones read. */
static struct memo {
	struct dso_id	id;
	dev_t		dev;
	ino_t		ino;
	struct timespec	ctime;
	struct build_id	bid;
} memos[1 << MEMO_BITS];
static pthread_mutex_t memos_lock = PTHREAD_MUTEX_INITIALIZER;

/* Returns the slot, and in @key all that tells the file from another. */
static struct memo *memo_for(const struct mapping *m, int fd, struct memo *key)
{
	struct stat st;

	if (fd < 0 || fstat(fd, &st))
		return NULL;

	memset(key, 0, sizeof(*key));
	key->id = m->id;
	key->dev = st.st_dev;
	key->ino = st.st_ino;
	key->ctime = st.st_ctim;
	return &memos[hash_64(st.st_ino ^ (u64)st.st_dev << 32, MEMO_BITS)];
}

static bool recall_build_id(const struct mapping *m, struct build_id *bid)
{
	int fd = lookup_by_route(m, ROUTE_MAP_FILES);
	struct memo key, *memo;
	bool known;

	if (fd < 0)
		fd = lookup_by_route(m, ROUTE_TASK_ROOT);
	if (fd < 0)
		return false;

	memo = memo_for(m, fd, &key);
	close(fd);
	if (!memo)
		return false;

	pthread_mutex_lock(&memos_lock);
	known = !memcmp(memo, &key, offsetof(struct memo, bid));
	*bid = memo->bid;
	pthread_mutex_unlock(&memos_lock);
	return known;
}

/* Read the build id of a file that is known by its inode. Returns 0 or -1. */
int mapping__read_build_id(const struct mapping *m, struct build_id *bid)
{
	struct memo key, *memo;
	int fd;

	if (!recall_build_id(m, bid)) {
		fd = mapping__open(m);
		memo = memo_for(m, fd, &key);
		if (memo)
			fd__read_build_id(fd, &key.bid);
		if (fd >= 0)
			close(fd);
		if (!memo)
			return -1;

		pthread_mutex_lock(&memos_lock);
		memcpy(memo, &key, sizeof(key));
		pthread_mutex_unlock(&memos_lock);
		*bid = key.bid;
	}
	return build_id__is_defined(bid) ? 0 : -1;
}
