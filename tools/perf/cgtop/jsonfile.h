/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CGTOP_JSONFILE_H
#define __PERF_CGTOP_JSONFILE_H

#include <stdbool.h>
#include <stddef.h>

/* A value is a pointer into the text. Each call takes NULL for one, and then finds nothing. */
char *cgtop_jsonfile__load(const char *path);
const char *cgtop_jsonfile__member(const char *object, const char *key);
const char *cgtop_jsonfile__first(const char *array);
const char *cgtop_jsonfile__next(const char *element);
bool cgtop_jsonfile__string(const char *value, char *text, size_t size);

#endif /* __PERF_CGTOP_JSONFILE_H */
