/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MAPPING_H
#define __PERF_MAPPING_H

#include <sys/types.h>
#include <linux/types.h>
#include "dso.h"

struct nsinfo;
struct perf_record_mmap2;
struct stat;

/**
 * struct mapping - What is known of a file that a task had mapped.
 * @pid: The process, which may be gone, or 0.
 * @tid: The thread, likewise.
 * @start: Where the mapping starts.
 * @end: Where it ends, or 0 if that is not known.
 * @path: The name that the file had in the task's root.
 * @id: The file's inode, unless @bid is defined.
 * @bid: The file's build id, if it is known.
 */
struct mapping {
	pid_t		pid;
	pid_t		tid;
	u64		start;
	u64		end;
	const char	*path;
	struct dso_id	id;
	struct build_id	bid;
};

bool mapping__from_event(struct mapping *m, const struct perf_record_mmap2 *event);
int mapping__open(const struct mapping *m);
int mapping__stat(const struct mapping *m, struct stat *st);
int mapping__open_root(const struct mapping *m);
int mapping__open_debug(const struct mapping *m, int root, int fd, const struct build_id *bid);
int mapping__read_build_id(const struct mapping *m, struct build_id *bid);

int open_regular_file(const char *path);
int open_regular_file_ns(const char *path, struct nsinfo *nsi);
int open_regular_file_at(int dir, const char *name);
int lookup_in_root(int root, const char *path);

#define ANYONE	((uid_t)-1)

bool fd__is_readable_by(int fd, int root, uid_t uid);

#endif /* __PERF_MAPPING_H */
