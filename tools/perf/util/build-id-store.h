/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_BUILD_ID_STORE_H
#define __PERF_BUILD_ID_STORE_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>
#include <linux/types.h>
#include "build-id.h"

/* In bytes. 0 is no limit. */
extern u64 build_id_store__max_size;

/**
 * struct cache_file - A file for build_id_store__add().
 * @id: The entry that it is for, usually its build id. "" if it has none.
 * @origin: Its path, or a name such as "[vdso]".
 * @name: What it is to the entry: "elf", "debug", "vdso", "kallsyms" or "jit".
 * @fd: The file.
 * @digest: Of its contents, or NULL to have that worked out if it is needed.
 * @for_owner: build_id_store__owner() can read it.
 * @keep_free: The bytes that a copy must leave free on the disk.
 * @admit: NULL, or called before a copy is made. Returns 0 or a negative errno.
 * @data: For @admit.
 * @entry: Receives the name of the entry that has the file.
 * @created: Receives whether that entry is new.
 * @copied: Receives the bytes that were copied.
 */
struct cache_file {
	const char		*id;
	const char		*origin;
	const char		*name;
	int			fd;
	const struct build_id	*digest;
	bool			for_owner;
	u64			keep_free;
	int			(*admit)(u64 size, void *data);
	void			*data;

	char			entry[SBUILD_ID_SIZE];
	bool			created;
	u64			copied;
};

int build_id_store__prepare(void);
uid_t build_id_store__owner(void);
int build_id_store__add(struct cache_file *file);
bool build_id_store__has(const char *entry, int fd);
bool build_id_store__recall(const char *entry, const char *name, int fd, struct build_id *digest);
int build_id_store__vouch(const char *sbuild_id, int fd);

bool build_id_store__first_warning(const char *key);
void build_id_store__warn(const char *sbuild_id, const char *origin, const char *why);
const char *build_id_store__strerror(int err);

int build_id_store__resolve(const char *sbuild_id, char *dir, size_t size);
char *build_id_store__path(const char *entry, const char *name, char *path);
bool build_id_store__find(const char *first, const char *name, const struct build_id *digest,
			  char *entry, char *path);
void build_id_store__find_added(const char *sbuild_id, char *entry);
void build_id_store__touch(const char *sbuild_id);

int build_id_store__lock(void);
void build_id_store__sweep(void);
void build_id_store__hold(const char *sbuild_id);
void build_id_store__unhold(const char *sbuild_id);
void build_id_store__release(void);
bool build_id_store__is_held(int lock, const char *sbuild_id);

#endif /* __PERF_BUILD_ID_STORE_H */
