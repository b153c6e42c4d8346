// SPDX-License-Identifier: GPL-2.0
/*
 * Put files in the build-id cache.
 *
 * An entry is a directory, ORIGIN/ID, that holds "elf", "debug", "vdso",
 * "kallsyms" or "jit", and a link to it, .build-id/ID[0:2]/ID[2:]. ORIGIN is the
 * path at which the binary was first seen. Any further path gets a directory with
 * links to those files, for the programs that look by path. The modification
 * time of the entry's directory is when it was last used.
 *
 * The first file with a build id keeps that entry. A different file with the same
 * id, or one with none, has its digest in place of ID.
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
#include <time.h>
#include <unistd.h>
#include <sys/file.h>
#include <sys/fsuid.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <api/fs/fs.h>
#include <internal/lib.h>
#include <linux/fs.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "build-id.h"
#include "build-id-store.h"
#include "debug.h"
#include "file-digest.h"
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
/* In the entry of a build id: the digest of the file that the user added for it. */
#define ADDED		"added"
#define SOURCE_XATTR	"user.perf.source"

u64 build_id_store__max_size;

static pthread_mutex_t state_lock = PTHREAD_MUTEX_INITIALIZER;
static struct strlist *warned;
static int holds = -1;
/* Whose cache root is writing to, or root. */
static uid_t owner_uid;
static gid_t owner_gid;

struct addition {
	struct cache_file *file;
	/* The entry is named after the file's contents, so nothing else belongs in it. */
	bool		by_digest;
	/* /proc/kallsyms has no size and no id, and readers look for it by origin. */
	bool		is_kallsyms;
	/* A JIT's file grows, and each copy replaces the last. */
	bool		is_jit;
	struct stat	st;
	/* Empty for what libelf cannot read, such as a compressed module. */
	char		own_id[SBUILD_ID_SIZE];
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
	if (err == -EDQUOT && build_id_store__max_size)
		return "the files of this recording exceed buildid-cache.max-size";
	if (err == -ESTALE)
		return "it changed before it was copied";
	return strerror(-err);
}

/* After "sudo -E" the cache is a user's, or is in a directory of theirs. */
static void find_owner(void)
{
	char dir[PATH_MAX], *slash;
	struct stat st;
	int seen = 0;

	scnprintf(dir, sizeof(dir), "%s", buildid_dir);
	while (!geteuid() && seen < 2 && (slash = strrchr(dir, '/'))) {
		bool exists = !stat(dir, &st);

		if (exists && st.st_uid) {
			owner_uid = st.st_uid;
			owner_gid = st.st_gid;
			return;
		}
		seen = exists ? seen + 1 : 1;
		*slash = '\0';
	}
}

/* Returns the user whose cache root is writing to, or 0. */
uid_t build_id_store__owner(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, find_owner);
	return owner_uid;
}

/* Make them as the cache's owner, who must be able to add to it and clean it. */
static int make_dirs(char *dir)
{
	if (build_id_store__owner()) {
		gid_t gid = setfsgid(owner_gid);
		uid_t uid = setfsuid(owner_uid);

		/* This fails in a directory that root has made before. */
		mkdir_p(dir, 0755);
		setfsuid(uid);
		setfsgid(gid);
	}
	return mkdir_p(dir, 0755) ? -errno : 0;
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
	err = make_dirs(dir);
	if (!err && faccessat(AT_FDCWD, buildid_dir, W_OK | X_OK, AT_EACCESS))
		err = -errno;

	if (err && build_id_store__first_warning(buildid_dir))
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

static void set_hold(const char *sbuild_id, short type)
{
	struct flock range = hold_range(sbuild_id, type);

	pthread_mutex_lock(&state_lock);
	if (holds < 0)
		holds = open_top();
	if (fcntl(holds, F_OFD_SETLK, &range))
		pr_debug("Couldn't hold %s in the build-id cache: %m\n", sbuild_id);
	pthread_mutex_unlock(&state_lock);
}

/* Keep the entry, present or to come, until build_id_store__release() or exit. */
void build_id_store__hold(const char *sbuild_id)
{
	set_hold(sbuild_id, F_RDLCK);
}

void build_id_store__unhold(const char *sbuild_id)
{
	set_hold(sbuild_id, F_UNLCK);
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
	if (*sbuild_id && build_id_cache__linkname(sbuild_id, path, sizeof(path) - 2))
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

/* Put in @path, of PATH_MAX bytes, where an entry would have a file. NULL if @entry is "". */
char *build_id_store__path(const char *entry, const char *name, char *path)
{
	size_t len;

	if (!*entry || !build_id_cache__linkname(entry, path, PATH_MAX - NAME_MAX))
		return NULL;

	len = strlen(path);
	scnprintf(path + len, PATH_MAX - len, "/%s", name);
	return path;
}

static bool has_digest(const char *entry, const char *name, const struct build_id *digest,
		       char *path)
{
	int fd = build_id_store__path(entry, name, path) ? open_regular_file(path) : -1;
	bool found = fd >= 0 && fd__has_digest(fd, digest);

	if (fd >= 0)
		close(fd);
	return found;
}

/**
 * build_id_store__find() - Find the copy of a file whose contents are known.
 * @first: The entry that it is in unless another file came first, or "".
 * @name: Its name in that one.
 * @digest: Of its contents.
 * @entry: Receives the entry that has it, or "".
 * @path: Receives its path, in PATH_MAX bytes.
 *
 * Return: Whether it was found.
 */
bool build_id_store__find(const char *first, const char *name, const struct build_id *digest,
			  char *entry, char *path)
{
	build_id__snprintf(digest, entry, SBUILD_ID_SIZE);
	if (has_digest(entry, "elf", digest, path))
		return true;

	scnprintf(entry, SBUILD_ID_SIZE, "%s", has_digest(first, name, digest, path) ? first : "");
	return *entry;
}

/* Get the entry with the file that the user has added for a build id, or "". */
void build_id_store__find_added(const char *sbuild_id, char *entry)
{
	struct build_id digest = { .size = BUILD_ID_SIZE };
	char path[PATH_MAX];
	int fd = build_id_store__path(sbuild_id, ADDED, path) ? open_regular_file(path) : -1;

	*entry = '\0';
	if (fd < 0)
		return;

	if (read(fd, digest.data, BUILD_ID_SIZE) == BUILD_ID_SIZE)
		build_id_store__find(sbuild_id, "elf", &digest, entry, path);
	close(fd);
}

/* Note that the user has added @fd, so that it may stand in for others with its id. */
int build_id_store__vouch(const char *sbuild_id, int fd)
{
	struct build_id digest;
	char path[PATH_MAX];
	int to, err = fd__digest(fd, &digest, /*cancel=*/NULL);

	if (err || !build_id_store__path(sbuild_id, ADDED, path))
		return err ?: -ENAMETOOLONG;

	unlink(path);
	to = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
	if (to < 0)
		return -errno;

	err = writen(to, digest.data, digest.size) < 0 ? -errno : 0;
	close(to);
	return err;
}

/* @sbuild_id is left empty if the file has none. */
static void read_id(int fd, char *sbuild_id)
{
	struct build_id bid = {};

	fd__read_build_id(fd, &bid);
	build_id__snprintf(&bid, sbuild_id, SBUILD_ID_SIZE);
}

/* What a copy was last found equal to, so that an untouched file need not be read again. */
struct source {
	u64	dev, ino, size;
	u64	ctime, ctime_nsec;
	u64	copy_mtime, copy_mtime_nsec;
	u8	digest[BUILD_ID_SIZE];
};

static void source__init(struct source *source, const struct stat *copy, const struct stat *st)
{
	memset(source, 0, sizeof(*source));
	source->dev = st->st_dev;
	source->ino = st->st_ino;
	source->size = st->st_size;
	source->ctime = st->st_ctim.tv_sec;
	source->ctime_nsec = st->st_ctim.tv_nsec;
	source->copy_mtime = copy->st_mtim.tv_sec;
	source->copy_mtime_nsec = copy->st_mtim.tv_nsec;
}

/* @digest may be NULL. */
static bool is_source(int copy, int fd, struct build_id *digest)
{
	struct source noted, source;
	struct stat copy_st, st;

	if (fstat(copy, &copy_st) || fstat(fd, &st) || copy_st.st_size != st.st_size ||
	    fgetxattr(copy, SOURCE_XATTR, &noted, sizeof(noted)) != sizeof(noted))
		return false;

	source__init(&source, &copy_st, &st);
	if (memcmp(&source, &noted, offsetof(struct source, digest)))
		return false;
	if (digest)
		build_id__init(digest, noted.digest, BUILD_ID_SIZE);
	return true;
}

static void note_source(const struct addition *a, const char *path)
{
	struct source source;
	struct stat copy;

	/* A file that has just changed can change again and keep its time. */
	if (!a->file->digest || a->st.st_ctime + 2 >= time(NULL) || lstat(path, &copy))
		return;

	source__init(&source, &copy, &a->st);
	memcpy(source.digest, a->file->digest->data, BUILD_ID_SIZE);
	lsetxattr(path, SOURCE_XATTR, &source, sizeof(source), 0);
}

/* Get the digest of @fd without reading it, if it is what the entry's @name was copied from. */
bool build_id_store__recall(const char *entry, const char *name, int fd, struct build_id *digest)
{
	char path[PATH_MAX];
	int copy = build_id_store__path(entry, name, path) ? open_regular_file(path) : -1;
	bool known = copy >= 0 && is_source(copy, fd, digest);

	if (copy >= 0)
		close(copy);
	return known;
}

static bool same_contents(int a, int b)
{
	char buf_a[16 * 1024], buf_b[sizeof(buf_a)];
	struct stat st_a, st_b;
	ssize_t len;

	if (is_source(a, b, /*digest=*/NULL))
		return true;
	if (fstat(a, &st_a) || fstat(b, &st_b) || st_a.st_size != st_b.st_size)
		return false;

	for (off_t pos = 0; pos < st_a.st_size; pos += len) {
		len = pread(a, buf_a, sizeof(buf_a), pos);
		if (len <= 0 || preadn(b, buf_b, len, pos) != len || memcmp(buf_a, buf_b, len))
			return false;
	}
	return true;
}

/* Is the binary in an entry the same as @fd? */
bool build_id_store__has(const char *entry, int fd)
{
	char path[PATH_MAX];
	int copy = build_id_store__path(entry, "elf", path) ? open_regular_file(path) : -1;
	bool same = copy >= 0 && same_contents(copy, fd);

	if (copy >= 0)
		close(copy);
	return same;
}

/* A build id can be made to look like the digest of someone else's file. */
static bool belongs_in_entry(int fd, const struct addition *a)
{
	char name[SBUILD_ID_SIZE];
	struct build_id digest;

	read_id(fd, name);
	if (!strcmp(name, a->own_id))
		return true;
	if (fd__digest(fd, &digest, /*cancel=*/NULL))
		return false;

	build_id__snprintf(&digest, name, SBUILD_ID_SIZE);
	return !strcmp(name, a->file->entry);
}

/* Returns 0 if the copy at @path will do, -EAGAIN to replace it, and -EEXIST if it is another's. */
static int judge_copy(const struct addition *a, const char *path)
{
	bool any_will_do = a->is_kallsyms || !strcmp(a->file->name, "vdso");
	int fd, verdict = -EAGAIN;
	struct stat st;

	if (a->is_jit || lstat(path, &st) || !S_ISREG(st.st_mode) || !st.st_size)
		return -EAGAIN;

	fd = open_regular_file(path);
	/* It is another user's, and not ours to judge. */
	if (fd == -EACCES && !a->by_digest)
		return any_will_do ? 0 : -EEXIST;
	if (fd < 0)
		return -EAGAIN;

	if (a->is_kallsyms || same_contents(fd, a->file->fd)) {
		/* Older versions made hard links to live files, and gave the owner nothing. */
		if (st.st_nlink == 1 &&
		    !(a->file->for_owner && st.st_uid != owner_uid && !(st.st_mode & 0004)))
			verdict = 0;
	} else if (!a->by_digest && a->own_id[0] && belongs_in_entry(fd, a)) {
		verdict = any_will_do ? 0 : -EEXIST;
	}
	close(fd);
	return verdict;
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

	return make_dirs(dir);
}

static int make_link(const char *sbuild_id, const char *dir)
{
	char link[PATH_MAX], target[PATH_MAX], *slash;
	int err;

	if (!build_id_cache__linkname(sbuild_id, link, sizeof(link)))
		return -ENAMETOOLONG;

	slash = strrchr(link, '/');
	*slash = '\0';
	err = make_dirs(link);
	if (err)
		return err;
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

/* Let a program that looks in ORIGIN/ID, as Hotspot does, find the file at @copy. */
static void make_alias(const struct addition *a, const char *copy)
{
	char path[PATH_MAX], target[PATH_MAX];
	size_t top = strlen(buildid_dir), len = 0;

	if (!a->own_id[0] || a->file->origin[0] != '/' ||
	    (strcmp(a->file->name, "elf") && strcmp(a->file->entry, a->own_id)) ||
	    make_origin_dir(a->file->origin, a->own_id, path))
		return;

	for (const char *slash = path + top; slash; slash = strchr(slash + 1, '/'))
		len += scnprintf(target + len, sizeof(target) - len, "../");
	scnprintf(target + len, sizeof(target) - len, "%s", copy + top + 1);

	len = strlen(path);
	scnprintf(path + len, sizeof(path) - len, "/%s", a->file->name);
	if (!access(path, F_OK))
		return;

	unlink(path);
	if (symlink(target, path))
		pr_debug("Couldn't make the link %s: %m\n", path);
}

/* Returns 0 once the file is in its entry, -EAGAIN if that takes a copy, or -EEXIST. */
static int __commit(struct addition *a)
{
	struct cache_file *file = a->file;
	char dir[PATH_MAX], path[PATH_MAX];
	bool exists = find_entry(file->entry, dir);
	int err = 0;

	if (!exists && a->to < 0)
		return -EAGAIN;

	if (!exists || a->is_kallsyms)
		err = make_origin_dir(file->origin, file->entry, dir);
	if (err && !exists)
		err = make_origin_dir(OTHER_ORIGIN, file->entry, dir);
	if (err)
		return err;

	scnprintf(path, sizeof(path), "%s/%s", dir, a->by_digest ? "elf" : file->name);
	err = judge_copy(a, path);
	if (err == -EAGAIN && a->to >= 0) {
		err = name_copy(a, path);
		file->copied = err ? 0 : a->st.st_size;
	}
	/* An older version's copy, which no link led to, is in the way. */
	if (err == -EEXIST && !exists)
		return make_link(file->entry, dir) ?: err;
	if (!err && !exists)
		err = make_link(file->entry, dir);
	if (err)
		return err;

	file->created = !exists;
	note_source(a, path);
	make_alias(a, path);
	return 0;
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

/*
 * The copy has another owner, group and directory, so the original's mode
 * carries over only if it restricts nobody. What kallsyms shows depends on who
 * reads it.
 */
static mode_t copy_mode(const struct addition *a)
{
	bool is_public = !a->is_kallsyms && fd__is_readable_by(a->file->fd, /*root=*/-1, ANYONE);

	return 0400 | (a->st.st_mode & (is_public ? 0755 : 0700));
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
	    a->st.st_size + a->file->keep_free > (u64)fs.f_bavail * fs.f_frsize)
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

	if (!ioctl(a->to, FICLONE, a->file->fd))
		return 0;

	err = check_room(a);
	if (err)
		return err;

	buf = malloc(COPY_CHUNK);
	if (!buf)
		return -ENOMEM;

	while ((len = pread(a->file->fd, buf, COPY_CHUNK, offset)) > 0) {
		/* It may be growing. */
		if (!a->is_kallsyms)
			len = min_t(off_t, len, a->st.st_size - offset);
		offset += len;
		len = writen(a->to, buf, len);
		if (len <= 0)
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

	if (a->is_kallsyms || a->is_jit)
		return 0;
	if (fstat(a->file->fd, &from) || fstat(a->to, &to))
		return -errno;

	if (from.st_size != a->st.st_size || to.st_size != a->st.st_size ||
	    memcmp(&from.st_mtim, &a->st.st_mtim, sizeof(from.st_mtim)))
		return -ESTALE;
	return 0;
}

static int make_copy(struct addition *a)
{
	struct cache_file *file = a->file;
	int err;

	if (build_id_store__max_size && (u64)a->st.st_size > build_id_store__max_size)
		return -E2BIG;

	err = file->admit ? file->admit(a->st.st_size, file->data) : 0;
	err = err ?: create_copy(a) ?: copy_data(a) ?: check_copy(a);
	if (!err && file->for_owner && fchown(a->to, owner_uid, owner_gid))
		pr_debug("Couldn't give the copy of %s to the cache's owner: %m\n", file->origin);
	return err;
}

static int add_to_entry(struct addition *a)
{
	int err = commit(a);

	return err == -EAGAIN ? make_copy(a) ?: commit(a) : err;
}

static int add_by_digest(struct addition *a)
{
	struct cache_file *file = a->file;
	struct build_id digest;
	int err = file->digest ? 0 : fd__digest(file->fd, &digest, /*cancel=*/NULL);

	if (err)
		return err;

	build_id__snprintf(file->digest ?: &digest, file->entry, SBUILD_ID_SIZE);
	a->by_digest = true;
	return add_to_entry(a);
}

/**
 * build_id_store__add() - See to it that the cache has one good copy of a file.
 * @file: The file.
 *
 * Call build_id_store__prepare() first.
 *
 * Return: 0, or a negative errno for build_id_store__strerror().
 */
int build_id_store__add(struct cache_file *file)
{
	struct addition a = {
		.file = file,
		.is_kallsyms = !strcmp(file->name, "kallsyms"),
		.is_jit = !strcmp(file->name, "jit"),
		.to = -1,
	};
	int err = -EEXIST;

	file->created = false;
	file->copied = 0;
	if (fstat(file->fd, &a.st))
		return -errno;

	if (!a.is_kallsyms && !a.is_jit)
		read_id(file->fd, a.own_id);
	if (!file->digest && a.own_id[0] && strcmp(a.own_id, file->id))
		return -ESTALE;

	scnprintf(file->entry, sizeof(file->entry), "%s", file->id);
	if (*file->id)
		err = add_to_entry(&a);
	/* A second debug file can be found only by a profile that has its digest. */
	if (err == -EEXIST)
		err = file->digest || !strcmp(file->name, "elf") ? add_by_digest(&a) : 0;

	if (a.to >= 0 && a.temp[0])
		unlink(a.temp);
	if (a.to >= 0)
		close(a.to);
	return err;
}
