// SPDX-License-Identifier: GPL-2.0
/*
 * Take names only from the binary that ran.
 *
 * If a dso has a note, its binary is a file with the digest in that: a copy in
 * the cache, or else the file at its path. Two other kinds of file may add names
 * if they have its build id and their code is in the same place: debug files, and
 * one that the user has given to "perf buildid-cache --add". With --symfs the
 * user vouches for every file.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/stat.h>
#include <linux/hash.h>
#include <linux/kernel.h>
#include "build-id-store.h"
#include "debug.h"
#include "dso.h"
#include "dso-check.h"
#include "file-digest.h"
#include "file-notes.h"
#include "mapping.h"
#include "namespaces.h"
#include "path.h"
#include "symbol.h"
#include "vdso.h"

/* Callers may or may not have the dso's own lock. */
static pthread_mutex_t search_lock = PTHREAD_MUTEX_INITIALIZER;

/* For struct file_note's short_digest. */
static u64 fd__short_digest(int fd)
{
	u64 words[2048], size = 0, hash = 0;
	ssize_t len;

	while ((len = pread(fd, words, sizeof(words), size)) > 0) {
		memset((char *)words + len, 0, -len & 7);
		for (ssize_t i = 0; i < DIV_ROUND_UP(len, 8); i++) {
			hash = (hash ^ le64_to_cpu(words[i])) * GOLDEN_RATIO_64;
			hash ^= hash >> 32;
		}
		size += len;
	}

	return len < 0 ? 0 : (hash + size) | 1ULL << 63;
}

/* Unlike open_regular_file(), this works in a mount namespace whose /proc is not ours. */
static int open_here(const char *path)
{
	return is_regular_file(path) ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
}

/* A debug file has the addresses of its binary, but not the offsets. */
static bool has_text(const char *path, const struct elf_text *text, bool is_debug)
{
	struct elf_text found;
	int fd, err;

	if (!text->size)
		return true;

	fd = open_here(path);
	if (fd < 0)
		return false;

	err = fd__read_text(fd, &found);
	close(fd);
	return !err && found.addr == text->addr && found.size == text->size &&
	       (is_debug || found.offset == text->offset);
}

static void try_debug(struct dso_note *note, const char *entry, const char *name)
{
	char path[PATH_MAX];

	if (*note->debug_entry || !build_id_store__path(entry, name, path) ||
	    !is_regular_file(path) || !has_text(path, &note->file.text, /*is_debug=*/true))
		return;

	scnprintf(note->debug_entry, sizeof(note->debug_entry), "%s", entry);
	note->debug_name = name;
}

static void search_debug(struct dso_note *note, const char *sbuild_id, const char *added)
{
	const char *own = *note->elf_entry ? note->elf_entry : sbuild_id;
	char path[PATH_MAX], entry[SBUILD_ID_SIZE];

	if (!note->file.debug.size)
		try_debug(note, own, "debug");
	else if (build_id_store__find(own, "debug", &note->file.debug, entry, path))
		try_debug(note, entry, strcmp(entry, own) ? "elf" : "debug");

	/* It is a whole binary, so its own offsets may be used. */
	if (strcmp(added, note->elf_entry) && build_id_store__path(added, "elf", path) &&
	    has_text(path, &note->file.text, /*is_debug=*/false))
		try_debug(note, added, "elf");
}

static void search(struct dso_note *note)
{
	char sbuild_id[SBUILD_ID_SIZE], added[SBUILD_ID_SIZE], path[PATH_MAX];
	const struct file_note *file = &note->file;

	if (file->flags & FILE_NOTE__AMBIGUOUS)
		return;

	build_id__snprintf(&file->bid, sbuild_id, SBUILD_ID_SIZE);
	build_id_store__find_added(sbuild_id, added);

	if (!build_id_store__find(sbuild_id, "elf", &file->digest, note->elf_entry, path)) {
		if (symbol_conf.symfs[0])
			build_id__snprintf(&file->bid, note->elf_entry, SBUILD_ID_SIZE);
		else if (build_id_store__path(added, "elf", path) &&
			 has_text(path, &file->text, /*is_debug=*/false))
			memcpy(note->elf_entry, added, sizeof(added));
	}
	search_debug(note, sbuild_id, added);
}

/* Look for the dso's files in the cache, once. Call it before entering a mount namespace. */
void dso__search_cache(const struct dso *dso)
{
	struct dso_note *note = dso__note(dso);

	if (!dso__is_identified(dso))
		return;

	pthread_mutex_lock(&search_lock);
	if (!note->searched)
		search(note);
	note->searched = true;
	pthread_mutex_unlock(&search_lock);
}

/* dso__build_id_filename() for an identified dso. NULL means that there is no copy. */
char *dso__copy_filename(const struct dso *dso, char *bf, size_t size, bool is_debug)
{
	struct dso_note *note = dso__note(dso);
	char path[PATH_MAX];

	dso__search_cache(dso);
	if (!build_id_store__path(is_debug ? note->debug_entry : note->elf_entry,
				  is_debug ? note->debug_name : "elf", path))
		return NULL;
	if (!bf)
		return strdup(path);

	return snprintf(bf, size, "%s", path) < (int)size ? bf : NULL;
}

/* Get the name of the entry that has the dso's binary, or would have. It may be "". */
void dso__cache_entry(const struct dso *dso, char *name)
{
	struct dso_note *note = dso__note(dso);

	dso__search_cache(dso);
	if (!dso__is_identified(dso))
		build_id__snprintf(dso__bid(dso), name, SBUILD_ID_SIZE);
	else if (*note->elf_entry)
		memcpy(name, note->elf_entry, SBUILD_ID_SIZE);
	else
		build_id__snprintf(&note->file.digest, name, SBUILD_ID_SIZE);
}

/* Closes @fd, which may be an error. */
static bool is_the_binary(struct dso *dso, int fd)
{
	const struct file_note *file = dso__note(dso) ? &dso__note(dso)->file : NULL;
	struct build_id bid;
	bool same;

	if (fd < 0)
		return false;

	if (file && file->digest.size)
		same = fd__has_digest(fd, &file->digest);
	else if (file && file->short_digest)
		same = fd__short_digest(fd) == file->short_digest;
	else
		same = dso__has_build_id(dso) && fd__read_build_id(fd, &bid) > 0 &&
		       dso__build_id_equal(dso, &bid);
	close(fd);
	return same;
}

/* Once its task has exited, a container's path leads to a file of the host. */
static bool is_at_path(struct dso *dso, const char *path)
{
	struct dso_note *note = dso__note(dso);
	struct stat st;

	if (stat(path, &st))
		return false;

	if (st.st_dev != note->checked.st_dev || st.st_ino != note->checked.st_ino ||
	    memcmp(&st.st_ctim, &note->checked.st_ctim, sizeof(st.st_ctim))) {
		note->checked = st;
		note->is_binary = is_the_binary(dso, open_here(path));
	}
	return note->is_binary;
}

/**
 * dso__may_use() - May names or code be taken from a file?
 * @dso: What they are for.
 * @type: How the file was found.
 * @path: The file, in the current mount namespace.
 *
 * Return: True if so, provided that it has the dso's build id.
 */
bool dso__may_use(struct dso *dso, enum dso_binary_type type, const char *path)
{
	struct dso_note *note = dso__note(dso);

	if (!dso__is_identified(dso) || symbol_conf.symfs[0] ||
	    type == DSO_BINARY_TYPE__BUILD_ID_CACHE ||
	    type == DSO_BINARY_TYPE__BUILD_ID_CACHE_DEBUGINFO)
		return true;
	if (note->file.flags & FILE_NOTE__AMBIGUOUS)
		return false;

	/* A copy that has been found makes it needless to read the whole file again. */
	if (type == DSO_BINARY_TYPE__SYSTEM_PATH_DSO)
		return !*note->elf_entry && is_at_path(dso, path);

	/* Without a build id, only its place ties a debug file to its binary. */
	return (dso__has_build_id(dso) || is_at_path(dso, dso__long_name(dso))) &&
	       has_text(path, &note->file.text, /*is_debug=*/true);
}

/*
 * With no recording to make a note, make one from the running task, unless the
 * file is the one that we have at that path. Needs the dso's lock.
 */
void dso__identify_live(struct dso *dso)
{
	struct mapping m = { .path = dso__long_name(dso), .id = *dso__id(dso) };
	struct file_note note = { .id = m.id };
	int fd;

	if (dso__note(dso) || dso__kernel(dso) || !dso__nsinfo(dso) || m.path[0] != '/' ||
	    dso_id__empty(&m.id) || is_perf_pid_map_name(m.path))
		return;

	if (dso__has_build_id(dso))
		m.bid = *dso__bid(dso);
	fd = mapping__open(&m);
	if (fd >= 0) {
		close(fd);
		return;
	}

	m.pid = nsinfo__pid(dso__nsinfo(dso));
	m.tid = m.pid;
	/* The task may have entered its namespace since it was first seen. */
	dso__set_nsinfo(dso, nsinfo__new(m.pid));

	fd = mapping__open(&m);
	if (fd < 0 || fd__digest(fd, &note.digest, /*cancel=*/NULL))
		note.flags = FILE_NOTE__LOST;
	if (fd >= 0) {
		fd__read_build_id(fd, &note.bid);
		fd__read_text(fd, &note.text);
		close(fd);
	}
	dso__apply_note(dso, &note);
}

/* Open the file at the dso's path, where dso__load() would. Needs the dso's lock. */
static int open_at_path(struct dso *dso)
{
	char path[PATH_MAX], *in_chroot;
	int fd;

	__symbol__join_symfs(path, sizeof(path), dso__long_name(dso));
	fd = open_regular_file_ns(path, dso__nsinfo(dso));
	if (fd != -ENOENT || !dso__nsinfo(dso))
		return fd;

	in_chroot = dso__filename_with_chroot(dso, path);
	if (in_chroot)
		fd = open_regular_file(in_chroot);
	free(in_chroot);
	return fd;
}

/* Returns why the cache is of no help, or NULL if it has the binary. */
static const char *cache_fault(struct dso *dso)
{
	char path[PATH_MAX], entry[SBUILD_ID_SIZE];
	struct build_id bid;
	int fd = -ENOENT;
	bool has_id;

	if (dso__is_identified(dso) && *dso__note(dso)->elf_entry)
		return NULL;

	dso__cache_entry(dso, entry);
	if (build_id_store__path(entry, "elf", path))
		fd = open_regular_file(path);
	if (fd == -ENOENT && dso__has_build_id(dso)) {
		build_id__snprintf(dso__bid(dso), entry, SBUILD_ID_SIZE);
		if (dso__is_identified(dso) ? build_id_store__path(entry, "elf", path) :
		    dso__build_id_filename(dso, path, sizeof(path), /*is_debug=*/false))
			fd = open_regular_file(path);
	}

	if (fd == -EACCES)
		return "its copy in the build-id cache is not readable";
	if (fd < 0)
		return "it is not in the build-id cache";

	has_id = fd__read_build_id(fd, &bid) > 0 && dso__build_id_equal(dso, &bid);
	close(fd);
	if (!has_id)
		return "its copy in the build-id cache is damaged";

	return dso__is_identified(dso) ? "the build-id cache has another file with that id" : NULL;
}

/* Likewise for the file at its path. */
static const char *path_fault(struct dso *dso)
{
	int fd;

	mutex_lock(dso__lock(dso));
	fd = open_at_path(dso);
	mutex_unlock(dso__lock(dso));

	if (fd == -EACCES)
		return "the file at that path is not readable";
	if (fd < 0)
		return "there is no file at that path";

	return is_the_binary(dso, fd) ? NULL : "the file at that path is another one";
}

/* @dso gave no symbols. If that is because its binary is missing, say so once. */
void dso__warn_if_missing(struct dso *dso)
{
	const char *name = dso__long_name(dso), *cache = NULL, *path = NULL;
	int flags = dso__note(dso) ? dso__note(dso)->file.flags : 0;
	char sbuild_id[SBUILD_ID_SIZE];

	/* A live view has no room for warnings. */
	if (symbol_conf.live_tasks || dso__kernel(dso) || dso__is_vdso(dso) || name[0] != '/' ||
	    (!dso__has_build_id(dso) && !dso__is_identified(dso)))
		return;

	if (flags & FILE_NOTE__AMBIGUOUS) {
		cache = "several such files ran";
		path = "some processes were gone before it was seen which was theirs";
	} else {
		cache = cache_fault(dso);
		if (cache && flags & FILE_NOTE__LOST)
			cache = "it was gone or changed before it was identified";
		path = cache ? path_fault(dso) : NULL;
	}

	build_id__snprintf(dso__bid(dso), sbuild_id, SBUILD_ID_SIZE);
	if (path && build_id_store__first_warning(*sbuild_id ? sbuild_id : name))
		pr_warning("No symbols for %s%s%s: %s, and %s\n", name,
			   *sbuild_id ? " with build id " : "", sbuild_id, cache, path);
}
