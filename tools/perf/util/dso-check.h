/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_DSO_CHECK_H
#define __PERF_DSO_CHECK_H

#include <stdbool.h>
#include <stddef.h>
#include "dso.h"

void dso__search_cache(const struct dso *dso);
char *dso__copy_filename(const struct dso *dso, char *bf, size_t size, bool is_debug);
void dso__cache_entry(const struct dso *dso, char *name);
bool dso__may_use(struct dso *dso, enum dso_binary_type type, const char *path);
void dso__identify_live(struct dso *dso);
void dso__warn_if_missing(struct dso *dso);

#endif /* __PERF_DSO_CHECK_H */
