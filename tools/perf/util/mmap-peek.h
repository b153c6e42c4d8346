/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MMAP_PEEK_H
#define __PERF_MMAP_PEEK_H

#include <stdbool.h>
#include "mmap-watch.h"

struct evlist;
struct mmap;
struct mmap_peek;

struct mmap_peek *mmap_peek__new(struct evlist *evlist);
void mmap_peek__scan(struct mmap_peek *peek, struct mmap *map);
bool mmap_peek__deliver(struct mmap_peek *peek, mmap_watch_cb_t cb, void *data);
void mmap_peek__delete(struct mmap_peek *peek);

#endif /* __PERF_MMAP_PEEK_H */
