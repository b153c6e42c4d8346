// SPDX-License-Identifier: GPL-2.0
/* Peeking into a ring buffer, with this test in the place of the kernel. */
#include <stdlib.h>
#include <string.h>
#include <internal/lib.h>
#include <perf/event.h>
#include "debug.h"
#include "evlist.h"
#include "tests.h"
#include "util/mmap.h"
#include "util/mmap-peek.h"

#define PATH	"/a path that is long enough to be split"

/* Odd in units of 8 bytes with the sample, so that it is split at every place. */
#define MMAP_SIZE	(offsetof(struct perf_record_mmap2, filename) + 48)
#define SAMPLE_SIZE	16

static void emit(struct mmap *map, const struct perf_event_header *record)
{
	struct perf_event_mmap_page *page = map->core.base;
	char *data = map->core.base + page_size;

	for (int i = 0; i < record->size; i++)
		data[page->data_head++ & map->core.mask] = ((const char *)record)[i];
}

static void emit_mapping(struct mmap *map, u64 start, u16 misc)
{
	struct perf_event_header sample[2] = { { PERF_RECORD_SAMPLE, 0, SAMPLE_SIZE } };
	struct perf_record_mmap2 event = {
		.header = { PERF_RECORD_MMAP2, misc, MMAP_SIZE },
		.start = start,
		.filename = PATH,
	};

	emit(map, &event.header);
	emit(map, sample);
}

/* Counts the events that arrive whole and in order. */
static void count(const struct perf_record_mmap2 *event, void *data)
{
	u64 *next = data;

	*next = event->start == *next && !strcmp(event->filename, PATH) ? *next + 1 : -1ULL;
}

static int check(struct mmap_peek *peek, struct mmap *map)
{
	u64 seen = 0, sent = 0;

	TEST_ASSERT_VAL("an empty buffer is busy", !mmap_peek__deliver(peek, count, &seen));
	emit_mapping(map, 0, PERF_RECORD_MISC_MMAP_DATA);
	TEST_ASSERT_VAL("data counts as code", !mmap_peek__deliver(peek, count, &seen));

	while (sent < page_size) {
		emit_mapping(map, sent++, 0);
		mmap_peek__deliver(peek, count, &seen);
		TEST_ASSERT_VAL("a split event is damaged", seen == sent);
	}

	for (int i = 0; i < 1000; i++) {
		emit_mapping(map, sent++, 0);
		mmap_peek__scan(peek, map);
	}
	mmap_peek__deliver(peek, count, &seen);
	TEST_ASSERT_VAL("events that were drained are lost", seen == sent);

	return TEST_OK;
}

static int test__mmap_peek(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct mmap map = { .core = { .base = calloc(2, page_size), .mask = page_size - 1 } };
	struct evlist evlist = { .core.nr_mmaps = 1, .mmap = &map };
	struct mmap_peek *peek;
	int ret;

	refcount_set(&map.core.refcnt, 1);
	peek = map.core.base ? mmap_peek__new(&evlist) : NULL;
	ret = peek ? check(peek, &map) : TEST_FAIL;
	mmap_peek__delete(peek);
	free(map.core.base);

	return ret;
}

DEFINE_SUITE("Peek at mmap events", mmap_peek);
