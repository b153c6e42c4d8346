/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_FILE_DIGEST_H
#define __PERF_FILE_DIGEST_H

#include <stdbool.h>

struct build_id;

int fd__digest(int fd, struct build_id *digest, const bool *cancel);
bool fd__has_digest(int fd, const struct build_id *digest);
void buf__digest(const void *buf, unsigned long len, struct build_id *digest);

#endif /* __PERF_FILE_DIGEST_H */
