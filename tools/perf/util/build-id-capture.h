/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_BUILD_ID_CAPTURE_H
#define __PERF_BUILD_ID_CAPTURE_H

#include <stdbool.h>

struct build_id_capture;
struct evlist;
struct machine;
struct mmap;
union perf_event;

/**
 * struct build_id_capture_opts - What kind of recording it is.
 * @cache: Copy files to the cache. If false, only identify them, at the end.
 * @system_wide: Events will be synthesized for every task.
 * @marks_hits: The dsos that have samples will be marked.
 * @output: The profile.
 */
struct build_id_capture_opts {
	bool	cache;
	bool	system_wide;
	bool	marks_hits;
	int	output;
};

/* The others do nothing if @capture is NULL. */
struct build_id_capture *build_id_capture__new(struct evlist *evlist,
					       const struct build_id_capture_opts *opts);
void build_id_capture__synthesized(struct build_id_capture *capture, union perf_event *event);
void build_id_capture__draining(struct build_id_capture *capture, struct mmap *map);
bool build_id_capture__end_round(struct build_id_capture *capture, struct machine *machine);
void build_id_capture__stop(struct build_id_capture *capture);
void build_id_capture__resolve(struct build_id_capture *capture, struct machine *machine);
void build_id_capture__finish(struct build_id_capture *capture, bool all_hit);
void build_id_capture__delete(struct build_id_capture *capture);

#endif /* __PERF_BUILD_ID_CAPTURE_H */
