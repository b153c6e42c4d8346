/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TENANTS_H
#define __PERF_TENANTS_H

#include <stdbool.h>
#include "mmap-watch.h"

struct evlist;
struct tenants;

struct tenants *tenants__new(struct evlist *evlist);
bool tenants__admit(struct tenants *tenants, const struct perf_record_mmap2 *event);
void tenants__find_arrivals(struct tenants *tenants, mmap_watch_cb_t cb, void *data);
void tenants__delete(struct tenants *tenants);

#endif /* __PERF_TENANTS_H */
