// SPDX-License-Identifier: GPL-2.0
/*
 * Is the binary that ran still to be had?
 *
 * A build id answers that. For a binary without one, perf record saves a digest
 * of its contents. That guards against accidents, not against forgery, and so
 * does a build id.
 */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/hash.h>
#include <linux/kernel.h>
#include "build-id-store.h"
#include "debug.h"
#include "dso.h"
#include "dso-check.h"
#include "mapping.h"
#include "namespaces.h"
#include "symbol.h"
#include "vdso.h"

/* Part of the file format. Returns DSO_DIGEST__LOST if the file cannot be read, and never 0. */
u64 fd__digest(int fd)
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

	return len < 0 ? DSO_DIGEST__LOST : (hash + size) | 1ULL << 63;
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

/* May the symbols of @dso be looked up by its path? Needs the dso's lock. */
bool dso__digest_matches(struct dso *dso)
{
	bool match;
	int fd;

	/* With --symfs the user vouches for the files, which may be unstripped ones. */
	if (!dso__digest(dso) || symbol_conf.symfs[0])
		return true;
	if (dso__digest(dso) == DSO_DIGEST__LOST)
		return false;

	fd = open_at_path(dso);
	if (fd < 0)
		return false;

	match = fd__digest(fd) == dso__digest(dso);
	close(fd);
	return match;
}

/* Closes @fd, which may be an error. */
static bool is_the_binary(struct dso *dso, int fd)
{
	struct build_id bid;
	bool same;

	if (fd < 0)
		return false;

	if (dso__has_build_id(dso))
		same = fd__read_build_id(fd, &bid) > 0 && dso__build_id_equal(dso, &bid);
	else
		same = fd__digest(fd) == dso__digest(dso);
	close(fd);
	return same;
}

/* Returns why the cache is of no help, or NULL if it has the binary. */
static const char *cache_fault(struct dso *dso)
{
	char path[PATH_MAX];
	int fd;

	if (!dso__build_id_filename(dso, path, sizeof(path), /*is_debug=*/false))
		return "it has no build id to be cached under";

	fd = open_regular_file(path);
	if (fd == -EACCES)
		return "its copy in the build-id cache is not readable";
	if (fd < 0)
		return "it is not in the build-id cache";

	return is_the_binary(dso, fd) ? NULL : "its copy in the build-id cache is damaged";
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
	const char *name = dso__long_name(dso), *cache, *path;
	char sbuild_id[SBUILD_ID_SIZE];

	if (dso__kernel(dso) || dso__is_vdso(dso) || name[0] != '/' ||
	    (!dso__has_build_id(dso) && !dso__digest(dso)))
		return;

	build_id__sprintf(dso__bid(dso), sbuild_id);
	if (dso__digest(dso) == DSO_DIGEST__LOST) {
		if (build_id_store__first_warning(name))
			pr_warning("No symbols for %s: it was gone or changed before it was identified\n",
				   name);
		return;
	}

	cache = cache_fault(dso);
	path = cache ? path_fault(dso) : NULL;
	if (path && build_id_store__first_warning(*sbuild_id ? sbuild_id : name))
		pr_warning("No symbols for %s%s%s: %s, and %s\n", name,
			   *sbuild_id ? " with build id " : "", sbuild_id, cache, path);
}
