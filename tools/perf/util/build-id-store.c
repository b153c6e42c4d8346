// SPDX-License-Identifier: GPL-2.0
/*
 * Put files in the build-id cache.
 *
 * An entry is a directory, ORIGIN/ID, that holds "elf", "debug", "vdso" or
 * "kallsyms", and a link to it, .build-id/ID[0:2]/ID[2:]. ORIGIN is the path at
 * which the binary was first seen. Any further path gets an empty directory, so
 * that "perf buildid-cache --purge" and "perf probe" find it. The modification
 * time of the directory is when the entry was last used.
 *
 * Two locks on the cache's top directory let processes share it:
 *
 *  - An exclusive flock() covers each change of names. Copying is done outside
 *    it, into a file that has no name yet.
 *  - A recording holds the entries that it needs with a read lock on one byte,
 *    at an offset taken from the id. Removal tests for that under the flock().
 *
 * Both die with their process, and neither needs a file of its own.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <internal/lib.h>
#include <linux/fs.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "build-id.h"
#include "build-id-store.h"
#include "debug.h"
#include "mapping.h"
#include "path.h"
#include "strlist.h"
#include "symbol.h"
#include "util.h"

#define LINK_PREFIX	"../.."
#define TEMP_PREFIX	".perf-tmp-"
/* The origin of a binary whose own path cannot be made in the cache. */
#define OTHER_ORIGIN	"[other]"
#define COPY_CHUNK	(256 * 1024)

u64 build_id_store__max_size;

static pthread_mutex_t state_lock = PTHREAD_MUTEX_INITIALIZER;
static struct strlist *warned;
static int holds = -1;

struct addition {
	const char	*sbuild_id;
	const char	*origin;
	const char	*name;
	bool		prefer_larger;
	/* /proc/kallsyms has no size and no id, and readers look for it by origin. */
	bool		is_kallsyms;
	int		from;
	struct stat	st;
	/* False for what libelf cannot read, such as a compressed module. */
	bool		has_id;
	int		to;
	/* Empty if @to has no name. */
	char		temp[PATH_MAX];
};

/* Is this the first warning about @key, a build id or a path? */
bool build_id_store__first_warning(const char *key)
{
	bool first;

	pthread_mutex_lock(&state_lock);
	if (!warned)
		warned = strlist__new(NULL, NULL);
	first = !warned || strlist__add(warned, key) != -EEXIST;
	pthread_mutex_unlock(&state_lock);
	return first;
}

/* Say that a binary is not cached, once for each. @sbuild_id may be empty. */
void build_id_store__warn(const char *sbuild_id, const char *origin, const char *why)
{
	if (build_id_store__first_warning(*sbuild_id ? sbuild_id : origin))
		pr_warning("Couldn't cache %s%s%s: %s\n", origin,
			   *sbuild_id ? " with build id " : "", sbuild_id, why);
}

/* For the errors of build_id_store__add(). */
const char *build_id_store__strerror(int err)
{
	if (err == -E2BIG)
		return "it is larger than buildid-cache.max-size";
	if (err == -ESTALE)
		return "it changed before it was copied";
	return strerror(-err);
}

/* Make the cache's directory. Returns 0 if it is writable, and else warns once. */
int build_id_store__prepare(void)
{
	char dir[PATH_MAX];
	int err;

	/* The documented way to have no cache. */
	if (!strcmp(buildid_dir, "/dev/null"))
		return -ENOTDIR;

	snprintf(dir, sizeof(dir), "%s/.build-id", buildid_dir);
	if (!mkdir_p(dir, 0755) && !faccessat(AT_FDCWD, buildid_dir, W_OK | X_OK, AT_EACCESS))
		return 0;

	err = -errno;
	if (build_id_store__first_warning(buildid_dir))
		pr_warning("Couldn't write to the build-id cache %s: %s\n",
			   buildid_dir, strerror(-err));
	return err;
}

static int open_top(void)
{
	return open(buildid_dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

/* Returns a descriptor to close in order to unlock, or a negative errno. */
int build_id_store__lock(void)
{
	int err, fd = open_top();

	if (fd < 0)
		return -errno;

	while (flock(fd, LOCK_EX)) {
		if (errno != EINTR) {
			err = -errno;
			close(fd);
			return err;
		}
	}
	return fd;
}

static struct flock hold_range(const char *sbuild_id, short type)
{
	struct flock range = { .l_type = type, .l_whence = SEEK_SET, .l_len = 1 };
	u64 hash = 0;

	/* Ids that collide only keep each other in the cache for longer. */
	while (*sbuild_id)
		hash = hash * 131 + *sbuild_id++;
	range.l_start = hash & (LLONG_MAX >> 1);
	return range;
}

/* Keep the entry, present or to come, until build_id_store__release() or exit. */
void build_id_store__hold(const char *sbuild_id)
{
	struct flock range = hold_range(sbuild_id, F_RDLCK);

	pthread_mutex_lock(&state_lock);
	if (holds < 0)
		holds = open_top();
	if (fcntl(holds, F_OFD_SETLK, &range))
		pr_debug("Couldn't hold %s in the build-id cache: %m\n", sbuild_id);
	pthread_mutex_unlock(&state_lock);
}

void build_id_store__release(void)
{
	pthread_mutex_lock(&state_lock);
	if (holds >= 0)
		close(holds);
	holds = -1;
	pthread_mutex_unlock(&state_lock);
}

/* @lock is from build_id_store__lock(). */
bool build_id_store__is_held(int lock, const char *sbuild_id)
{
	struct flock range = hold_range(sbuild_id, F_WRLCK);

	return !fcntl(lock, F_OFD_GETLK, &range) && range.l_type != F_UNLCK;
}

/* Note that the entry has been used. The cache may be read-only, or lack it. */
void build_id_store__touch(const char *sbuild_id)
{
	char path[PATH_MAX];

	/* With "/.", an old-style entry, which may be a live file, is left alone. */
	if (build_id_cache__linkname(sbuild_id, path, sizeof(path) - 2))
		utimensat(AT_FDCWD, strcat(path, "/."), NULL, 0);
}

/* Is @path, below the top directory, a place for an entry? */
static bool is_entry_path(const char *path)
{
	while (strstarts(path, "//"))
		path++;
	return path[0] == '/' && !strstr(path, "/../") && !strstarts(path, "/./") &&
	       !strstarts(path, "/.build-id/");
}

/**
 * build_id_store__resolve() - Get the directory that an id's link points to.
 * @sbuild_id: The id.
 * @dir: Receives the directory, which need not exist.
 * @size: The size of @dir.
 *
 * Return: 0, -ENOENT if there is no link, or -EINVAL if it is not one of perf's.
 */
int build_id_store__resolve(const char *sbuild_id, char *dir, size_t size)
{
	char link[PATH_MAX], target[PATH_MAX];
	const char *path = target + strlen(LINK_PREFIX);
	ssize_t len;

	if (!build_id_cache__linkname(sbuild_id, link, sizeof(link)))
		return -ENAMETOOLONG;

	len = readlink(link, target, sizeof(target) - 1);
	if (len < 0)
		return -errno;
	target[len] = '\0';

	if (!strstarts(target, LINK_PREFIX) || !is_entry_path(path) ||
	    strcmp(strrchr(path, '/') + 1, sbuild_id))
		return -EINVAL;

	while (path[1] == '/')
		path++;
	return snprintf(dir, size, "%s%s", buildid_dir, path) < (int)size ? 0 : -ENAMETOOLONG;
}

/* Returns 1 if @fd has this id, 0 if it has another, and -1 if it has none. */
static int compare_id(int fd, const char *sbuild_id)
{
	char found[SBUILD_ID_SIZE];
	struct build_id bid;

	if (fd__read_build_id(fd, &bid) <= 0)
		return -1;

	build_id__sprintf(&bid, found);
	return !strcmp(found, sbuild_id);
}

/* Is the file at @path as good as the one that is to be added? */
static bool is_good_copy(const struct addition *a, const char *path)
{
	int fd = open_regular_file(path);
	struct stat st;
	bool good;

	/* It is another user's, and not ours to judge. */
	if (fd == -EACCES)
		return true;
	if (fd < 0)
		return false;

	if (fstat(fd, &st) || !st.st_size || st.st_nlink > 1)
		good = false;	/* Older versions made hard links to live files. */
	else if (a->is_kallsyms)
		good = true;
	else if (!a->has_id)
		good = st.st_size == a->st.st_size;
	else
		good = compare_id(fd, a->sbuild_id) > 0 &&
		       !(a->prefer_larger && a->st.st_size > st.st_size);

	close(fd);
	return good;
}

static int make_origin_dir(const char *origin, const char *sbuild_id, char *dir)
{
	/* Leave room for the name of a file. */
	int room = PATH_MAX - NAME_MAX;

	origin += strspn(origin, "/");
	if (snprintf(dir, room, "%s/%s/%s", buildid_dir, origin, sbuild_id) >= room)
		return -ENAMETOOLONG;
	if (!is_entry_path(dir + strlen(buildid_dir)))
		return -EINVAL;

	/* An old-style entry is a file in the place of the directory. */
	if (is_regular_file(dir) && unlink(dir))
		return -errno;

	return mkdir_p(dir, 0755) ? -errno : 0;
}

static int make_link(const char *sbuild_id, const char *dir)
{
	char link[PATH_MAX], target[PATH_MAX], *slash;

	if (!build_id_cache__linkname(sbuild_id, link, sizeof(link)))
		return -ENAMETOOLONG;

	slash = strrchr(link, '/');
	*slash = '\0';
	if (mkdir_p(link, 0755))
		return -errno;
	*slash = '/';

	scnprintf(target, sizeof(target), LINK_PREFIX "%s", dir + strlen(buildid_dir));
	unlink(link);
	return symlink(target, link) ? -errno : 0;
}

/* Get the directory of the entry, if there is one. */
static bool find_entry(const char *sbuild_id, char *dir)
{
	struct stat st;
	int err = build_id_store__resolve(sbuild_id, dir, PATH_MAX - NAME_MAX);

	/* A cache that was copied with "cp -L" has directories for links. */
	if (err && !build_id_cache__linkname(sbuild_id, dir, PATH_MAX - NAME_MAX))
		return false;

	return !lstat(dir, &st) && S_ISDIR(st.st_mode);
}

static int name_copy(struct addition *a, const char *path)
{
	char from[32];

	if (a->temp[0]) {
		if (rename(a->temp, path))
			return -errno;
		a->temp[0] = '\0';
		return 0;
	}

	snprintf(from, sizeof(from), "/proc/self/fd/%d", a->to);
	unlink(path);
	return linkat(AT_FDCWD, from, AT_FDCWD, path, AT_SYMLINK_FOLLOW) ? -errno : 0;
}

/* Returns 0 once the file is in its entry, and -EAGAIN if that takes a copy. */
static int __commit(struct addition *a)
{
	char entry[PATH_MAX], origin[PATH_MAX], path[PATH_MAX];
	bool exists = find_entry(a->sbuild_id, entry);
	int err;

	if (!exists && a->to < 0)
		return -EAGAIN;

	err = make_origin_dir(a->origin, a->sbuild_id, origin);
	if (err && !exists)
		err = make_origin_dir(OTHER_ORIGIN, a->sbuild_id, origin);
	if (err && (!exists || a->is_kallsyms))
		return err;

	scnprintf(path, sizeof(path), "%s/%s", exists && !a->is_kallsyms ? entry : origin, a->name);
	if (!is_good_copy(a, path)) {
		err = a->to < 0 ? -EAGAIN : name_copy(a, path);
		if (err)
			return err;
	}

	return exists ? 0 : make_link(a->sbuild_id, origin);
}

static int commit(struct addition *a)
{
	int err, lock = build_id_store__lock();

	if (lock < 0)
		return lock;

	err = __commit(a);
	close(lock);
	return err;
}

/* Can every user read the file that is open as @a->from? */
static bool is_public(const struct addition *a)
{
	mode_t need = 0044;
	char name[32], path[PATH_MAX], *slash;
	struct stat st;
	ssize_t len;

	snprintf(name, sizeof(name), "/proc/self/fd/%d", a->from);
	len = readlink(name, path, sizeof(path) - 1);
	if (len < 0)
		return false;
	path[len] = '\0';

	/* A file in a container is at no path that they could name. */
	if (stat(path, &st) || st.st_dev != a->st.st_dev || st.st_ino != a->st.st_ino)
		return false;

	while ((slash = strrchr(path, '/'))) {
		if (stat(path, &st) || (st.st_mode & need) != need ||
		    getxattr(path, "system.posix_acl_access", NULL, 0) > 0)
			return false;
		need = 0011;
		*slash = '\0';
	}
	return true;
}

/*
 * The copy has another owner, group and directory, so the original's mode
 * carries over only if it restricts nobody. What kallsyms shows depends on who
 * reads it.
 */
static mode_t copy_mode(const struct addition *a)
{
	return 0400 | (a->st.st_mode & (!a->is_kallsyms && is_public(a) ? 0755 : 0700));
}

static bool temp_filter(const char *name __maybe_unused, struct dirent *d)
{
	return strstarts(d->d_name, TEMP_PREFIX);
}

/* Remove the temporary files of processes that were killed. Needs the lock. */
void build_id_store__sweep(void)
{
	struct strlist *temps = lsdir(buildid_dir, temp_filter);
	struct str_node *pos;
	char path[PATH_MAX];

	if (!temps)
		return;

	strlist__for_each_entry(pos, temps) {
		int fd;

		scnprintf(path, sizeof(path), "%s/%s", buildid_dir, pos->s);
		fd = open_regular_file(path);
		if (fd < 0)
			continue;
		if (!flock(fd, LOCK_SH | LOCK_NB))
			unlink(path);
		close(fd);
	}
	strlist__delete(temps);
}

static int create_copy(struct addition *a)
{
	mode_t mode = copy_mode(a);
	int err = 0, lock;

	a->to = open(buildid_dir, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
	if (a->to >= 0)
		return 0;
	if (errno != EOPNOTSUPP)
		return -errno;

	/* NFS has no O_TMPFILE. Use a name, and a lock to show that it is in use. */
	lock = build_id_store__lock();
	if (lock < 0)
		return lock;

	build_id_store__sweep();
	scnprintf(a->temp, sizeof(a->temp), "%s/" TEMP_PREFIX "%d-%lx",
		  buildid_dir, getpid(), random());
	a->to = open(a->temp, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
	if (a->to < 0 || flock(a->to, LOCK_EX))
		err = -errno;
	close(lock);
	return err;
}

/* Do not fill the disk, which perf.data may be on, or be killed by SIGXFSZ. */
static int check_room(const struct addition *a)
{
	struct statvfs fs;
	struct rlimit limit;

	if (!fstatvfs(a->to, &fs) && fs.f_blocks &&
	    (u64)a->st.st_size > (u64)fs.f_bavail * fs.f_frsize)
		return -ENOSPC;
	if (!getrlimit(RLIMIT_FSIZE, &limit) && (rlim_t)a->st.st_size > limit.rlim_cur)
		return -EFBIG;
	return 0;
}

static int copy_data(const struct addition *a)
{
	off_t offset = 0;
	ssize_t len;
	char *buf;
	int err;

	if (!ioctl(a->to, FICLONE, a->from))
		return 0;

	err = check_room(a);
	if (err)
		return err;

	buf = malloc(COPY_CHUNK);
	if (!buf)
		return -ENOMEM;

	while ((len = pread(a->from, buf, COPY_CHUNK, offset)) > 0) {
		offset += len;
		if (!a->is_kallsyms && offset > a->st.st_size)
			break;	/* It is growing: check_copy() fails. */
		len = writen(a->to, buf, len);
		if (len < 0)
			break;
	}
	err = len < 0 ? -errno : 0;
	free(buf);
	return err;
}

/* Fail if the original was written to while it was copied. */
static int check_copy(const struct addition *a)
{
	struct stat from, to;

	if (a->is_kallsyms)
		return 0;
	if (fstat(a->from, &from) || fstat(a->to, &to))
		return -errno;

	if (from.st_size != a->st.st_size || to.st_size != a->st.st_size ||
	    memcmp(&from.st_mtim, &a->st.st_mtim, sizeof(from.st_mtim)) ||
	    (a->has_id && compare_id(a->to, a->sbuild_id) <= 0))
		return -ESTALE;
	return 0;
}

/**
 * build_id_store__add() - See to it that the cache has one good copy of a file.
 * @sbuild_id: Its build id.
 * @origin: Its path, or a name such as "[vdso]".
 * @name: What it is to the entry: "elf", "debug", "vdso" or "kallsyms".
 * @fd: The file.
 * @prefer_larger: @fd is an ELF file that ran. A smaller copy is a stripped one,
 *                 and is replaced.
 *
 * Call build_id_store__prepare() first.
 *
 * Return: 0, or a negative errno for build_id_store__strerror().
 */
int build_id_store__add(const char *sbuild_id, const char *origin, const char *name,
			int fd, bool prefer_larger)
{
	struct addition a = {
		.sbuild_id = sbuild_id,
		.origin = origin,
		.name = name,
		.prefer_larger = prefer_larger,
		.is_kallsyms = !strcmp(name, "kallsyms"),
		.from = fd,
		.to = -1,
	};
	int err, match;

	if (fstat(fd, &a.st))
		return -errno;

	match = a.is_kallsyms ? -1 : compare_id(fd, sbuild_id);
	a.has_id = match > 0;
	if (!match || (prefer_larger && !a.has_id))
		return -ESTALE;

	err = commit(&a);
	if (err == -EAGAIN) {
		if (build_id_store__max_size && (u64)a.st.st_size > build_id_store__max_size)
			return -E2BIG;

		err = create_copy(&a) ?: copy_data(&a) ?: check_copy(&a) ?: commit(&a);
		if (a.to >= 0 && a.temp[0])
			unlink(a.temp);
		if (a.to >= 0)
			close(a.to);
	}

	if (!err)
		build_id_store__touch(sbuild_id);
	return err;
}
