/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_DSO_CHECK_H
#define __PERF_DSO_CHECK_H

#include <stdbool.h>
#include <linux/types.h>

/* The digest of a binary that was gone before it could be read. No file has it. */
#define DSO_DIGEST__LOST	1

struct dso;

u64 fd__digest(int fd);
bool dso__digest_matches(struct dso *dso);
void dso__warn_if_missing(struct dso *dso);

#endif /* __PERF_DSO_CHECK_H */
