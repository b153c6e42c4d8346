/* SPDX-License-Identifier: GPL-2.0 */
/* Events that write to an AUX area, on whichever PMU of this machine does. */
#ifndef PERF_CGROUP_AUX_AREA_H
#define PERF_CGROUP_AUX_AREA_H

#include <glob.h>

#include "helpers.h"

struct aux_event {
	int fd;
	struct perf_event_mmap_page *page;
	void *area;
};

/* Returns false, with the event closed, if it has no AUX area. */
static inline bool map_aux(struct aux_event *event, int fd)
{
	size_t size = getpagesize();

	event->fd = fd;
	event->page = mmap(NULL, 2 * size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (event->page != MAP_FAILED) {
		event->page->aux_offset = 2 * size;
		event->page->aux_size = 2 * size;
		event->area = mmap(NULL, 2 * size, PROT_READ | PROT_WRITE, MAP_SHARED, fd,
				   2 * size);
		if (event->area != MAP_FAILED)
			return true;
		munmap(event->page, 2 * size);
	}
	close(fd);
	return false;
}

static inline void unmap_aux(struct aux_event *event)
{
	munmap(event->area, event->page->aux_size);
}

/* After unmap_aux(). */
static inline void close_aux(struct aux_event *event)
{
	munmap(event->page, 2 * getpagesize());
	close(event->fd);
}

/* Returns false if there is no such PMU. @attr is disabled. */
static inline bool find_aux_attr(struct perf_event_attr *attr)
{
	struct aux_event event;
	bool found = false;
	glob_t types;

	if (glob("/sys/bus/event_source/devices/*/type", 0, NULL, &types))
		return false;
	for (size_t i = 0; !found && i < types.gl_pathc; i++) {
		*attr = event_attr(get_number(types.gl_pathv[i]), 0);
		attr->disabled = 1;
		found = map_aux(&event, try_open(*attr, -1, 0, -1, 0));
	}
	globfree(&types);
	if (found) {
		unmap_aux(&event);
		close_aux(&event);
	}

	return found;
}

#endif /* PERF_CGROUP_AUX_AREA_H */
