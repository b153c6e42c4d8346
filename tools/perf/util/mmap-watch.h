/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MMAP_WATCH_H
#define __PERF_MMAP_WATCH_H

#include <pthread.h>

struct evlist;
struct mmap;
struct mmap_watch;
struct perf_record_mmap2;

typedef void (*mmap_watch_cb_t)(const struct perf_record_mmap2 *event, void *data);
typedef void (*mmap_watch_round_t)(void *data);

struct mmap_watch *mmap_watch__new(struct evlist *evlist, mmap_watch_cb_t cb,
				   mmap_watch_round_t round, void *data);
void mmap_watch__draining(struct mmap_watch *watch, struct mmap *map);
void mmap_watch__hurry(struct mmap_watch *watch);
void mmap_watch__delete(struct mmap_watch *watch);

int start_helper_thread(pthread_t *thread, void *(*fn)(void *), void *arg);

#endif /* __PERF_MMAP_WATCH_H */
