/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_BUILD_ID_STORE_H
#define __PERF_BUILD_ID_STORE_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

/* In bytes. 0 is no limit. */
extern u64 build_id_store__max_size;

int build_id_store__prepare(void);
int build_id_store__add(const char *sbuild_id, const char *origin, const char *name,
			int fd, bool prefer_larger);
bool build_id_store__first_warning(const char *key);
void build_id_store__warn(const char *sbuild_id, const char *origin, const char *why);
const char *build_id_store__strerror(int err);
int build_id_store__resolve(const char *sbuild_id, char *dir, size_t size);
void build_id_store__touch(const char *sbuild_id);

int build_id_store__lock(void);
void build_id_store__sweep(void);
void build_id_store__hold(const char *sbuild_id);
void build_id_store__release(void);
bool build_id_store__is_held(int lock, const char *sbuild_id);

#endif /* __PERF_BUILD_ID_STORE_H */
