/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_JIT_CAPTURE_H
#define __PERF_JIT_CAPTURE_H

#include <stdbool.h>

struct build_id_room;
struct jit_capture;
struct machine;
struct perf_record_mmap2;

bool is_jitdump_name(const char *path);

struct jit_capture *jit_capture__new(struct build_id_room *room, unsigned long max_open);
bool jit_capture__wants(const struct perf_record_mmap2 *event);
void jit_capture__event(struct jit_capture *jits, const struct perf_record_mmap2 *event);
void jit_capture__stop(struct jit_capture *jits);
void jit_capture__mark_needed(struct jit_capture *jits, struct machine *hits);
void jit_capture__copy_needed(struct jit_capture *jits);
void jit_capture__add_notes(struct jit_capture *jits, struct machine *machine, bool only_new);
void jit_capture__warn(struct jit_capture *jits);
void jit_capture__delete(struct jit_capture *jits);

#endif /* __PERF_JIT_CAPTURE_H */
