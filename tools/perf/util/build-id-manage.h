/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_BUILD_ID_MANAGE_H
#define __PERF_BUILD_ID_MANAGE_H

#include <stdbool.h>
#include <stdio.h>
#include <linux/types.h>

int build_id_cache__parse_size(const char *what, const char *str, u64 *bytes);
int build_id_cache__parse_age(const char *what, const char *str, u64 *nsecs);
int build_id_cache__read_config(void);

int build_id_cache__evict(u64 max_size, u64 max_age);
bool build_id_cache__has_room(u64 size, bool may_evict);
int build_id_cache__cleanup(void);
int build_id_cache__verify(FILE *fp, bool remove);
int build_id_cache__fprintf_stats(FILE *fp);

#endif /* __PERF_BUILD_ID_MANAGE_H */
