/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_BUILD_ID_ROOM_H
#define __PERF_BUILD_ID_ROOM_H

#include <stdbool.h>
#include <linux/types.h>

struct build_id_room;
struct cache_file;

struct build_id_room *build_id_room__new(int output, bool samples_are_counted);
int build_id_room__add(struct build_id_room *room, struct cache_file *file, bool needed);
void build_id_room__need(struct build_id_room *room, const char *entry);
void build_id_room__drop_unneeded(struct build_id_room *room);
void build_id_room__yield(struct build_id_room *room, u64 bytes);
void build_id_room__close(struct build_id_room *room);
void build_id_room__delete(struct build_id_room *room);

#endif /* __PERF_BUILD_ID_ROOM_H */
