/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_JIT_FILES_H
#define __PERF_JIT_FILES_H

#include <stdbool.h>
#include <sys/types.h>
#include <linux/types.h>

struct dso;
struct machine;

u64 pid__start_time(pid_t pid);
int dso__find_kept_map(struct dso *dso, char *path);
bool perf_map__is_line(const char *line, size_t len);
bool machine__find_kept_dump(struct machine *machine, pid_t pid, const char *name, char *path);

#endif /* __PERF_JIT_FILES_H */
