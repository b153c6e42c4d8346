/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_BUILD_ID_CAPTURE_H
#define __PERF_BUILD_ID_CAPTURE_H

#include <stdbool.h>

struct build_id_capture;
struct evlist;
struct machine;
struct mmap;
union perf_event;

/* The others do nothing if @capture is NULL. */
struct build_id_capture *build_id_capture__new(struct evlist *evlist, bool cache,
					       bool system_wide);
void build_id_capture__synthesized(struct build_id_capture *capture, union perf_event *event);
void build_id_capture__draining(struct build_id_capture *capture, struct mmap *map);
void build_id_capture__stop(struct build_id_capture *capture);
void build_id_capture__resolve(struct build_id_capture *capture, struct machine *machine);
void build_id_capture__finish(struct build_id_capture *capture, bool all_hit);
void build_id_capture__delete(struct build_id_capture *capture);

#endif /* __PERF_BUILD_ID_CAPTURE_H */
