// SPDX-License-Identifier: GPL-2.0
/*
 * Find the mmap events in a recording's ring buffers before those are drained.
 *
 * A scan copies them to a queue, and leaves the buffer as it is. Whoever drains
 * a buffer first scans what is left to scan. So every record is seen, and
 * the kernel never overwrites what is being scanned.
 */
#include <stdlib.h>
#include <internal/lib.h>
#include <internal/mmap.h>
#include <linux/ring_buffer.h>
#include <linux/zalloc.h>
#include <perf/event.h>
#include "evlist.h"
#include "mmap.h"
#include "mmap-peek.h"
#include "mutex.h"
#include "strbuf.h"

/* About 2,000 events, for each buffer. More are dropped until there is a delivery. */
#define QUEUE_BYTES	(256 * 1024)

struct peeked_ring {
	/* Referenced. NULL if the recording has not mapped it. */
	struct perf_mmap	*map;

	/* Covers the rest. It is never held while a callback runs. */
	struct mutex		lock;
	unsigned long		scanned;
	struct strbuf		queue;
	bool			forked;
};

struct mmap_peek {
	struct mmap		*maps;
	int			nr;
	struct peeked_ring	rings[];
};

static void ring__enqueue(struct peeked_ring *ring, const char *data, size_t offset, size_t size)
{
	size_t first = min(size, (size_t)ring->map->mask + 1 - offset);

	if (ring->queue.len + size > QUEUE_BYTES || strbuf_grow(&ring->queue, size))
		return;

	strbuf_add(&ring->queue, data + offset, first);
	strbuf_add(&ring->queue, data, size - first);
}

static void ring__scan(struct peeked_ring *ring)
{
	const char *data = ring->map->base + page_size;
	unsigned long head = ring_buffer_read_head(ring->map->base);

	while (ring->scanned != head) {
		size_t offset = ring->scanned & ring->map->mask;
		const struct perf_event_header *header = (const void *)(data + offset);

		if (header->size < sizeof(*header) || header->size > head - ring->scanned) {
			ring->scanned = head;
			break;
		}

		if (header->type == PERF_RECORD_MMAP2 &&
		    !(header->misc & PERF_RECORD_MISC_MMAP_DATA))
			ring__enqueue(ring, data, offset, header->size);
		ring->forked |= header->type == PERF_RECORD_FORK;
		ring->scanned += header->size;
	}
}

/* Call this after reading the head of @map, and before moving its tail. */
void mmap_peek__scan(struct mmap_peek *peek, struct mmap *map)
{
	struct peeked_ring *ring;

	/* A buffer that is written backwards has no tail, and is not one of ours. */
	if (map->core.overwrite)
		return;

	ring = &peek->rings[map - peek->maps];
	mutex_lock(&ring->lock);
	ring__scan(ring);
	mutex_unlock(&ring->lock);
}

/* Pass on each executable mapping so far. Returns whether any task mapped or forked. */
bool mmap_peek__deliver(struct mmap_peek *peek, mmap_watch_cb_t cb, void *data)
{
	bool busy = false;

	for (struct peeked_ring *ring = peek->rings; ring < peek->rings + peek->nr; ring++) {
		const struct perf_record_mmap2 *event;
		struct strbuf queue;

		if (!ring->map)
			continue;

		mutex_lock(&ring->lock);
		ring__scan(ring);
		queue = ring->queue;
		strbuf_init(&ring->queue, 0);
		busy |= queue.len || ring->forked;
		ring->forked = false;
		mutex_unlock(&ring->lock);

		for (size_t done = 0; done < queue.len; done += event->header.size) {
			event = (const void *)(queue.buf + done);
			cb(event, data);
		}
		strbuf_release(&queue);
	}
	return busy;
}

/* @evlist has buffers that are written forwards, and none has been drained yet. */
struct mmap_peek *mmap_peek__new(struct evlist *evlist)
{
	int nr = evlist__core(evlist)->nr_mmaps;
	struct mmap_peek *peek = zalloc(sizeof(*peek) + nr * sizeof(*peek->rings));

	if (!peek)
		return NULL;

	peek->maps = evlist__mmap(evlist);
	peek->nr = nr;
	for (int i = 0; i < nr; i++) {
		struct peeked_ring *ring = &peek->rings[i];

		mutex_init(&ring->lock);
		strbuf_init(&ring->queue, 0);
		if (peek->maps[i].core.base) {
			/* Or it would be unmapped when its tasks have exited. */
			ring->map = &peek->maps[i].core;
			perf_mmap__get(ring->map);
		}
	}
	return peek;
}

void mmap_peek__delete(struct mmap_peek *peek)
{
	for (int i = 0; peek && i < peek->nr; i++) {
		struct peeked_ring *ring = &peek->rings[i];

		if (ring->map)
			perf_mmap__put(ring->map);
		strbuf_release(&ring->queue);
		mutex_destroy(&ring->lock);
	}
	free(peek);
}
