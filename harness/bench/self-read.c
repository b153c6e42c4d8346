// SPDX-License-Identifier: GPL-2.0
/*
 * What a read of one's own counter costs, and what a context switch costs with
 * and without counters. Prints "NAME NANOSECONDS" lines. Run it on one CPU.
 */
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>
#include <perf/core.h>
#include <perf/evsel.h>
#include <perf/threadmap.h>
#include <internal/evsel.h>
#include <internal/xyarray.h>

#include "read_page.h"

#define ROUNDS	5
#define CALLS	1000

static double now(void)
{
	struct timespec t;

	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec * 1e9 + t.tv_nsec;
}

/* Nanoseconds for one evaluation of @call, the loop included, in the best round */
#define COST(call) ({						\
	double best = 1e99;					\
								\
	for (int round = 0; round < ROUNDS; round++) {		\
		double start = now(), each;			\
								\
		for (int i = 0; i < CALLS; i++)			\
			call;					\
		each = (now() - start) / CALLS;			\
		best = each < best ? each : best;		\
	}							\
	best;							\
})

static struct perf_evsel *open_evsel(__u64 config, __u64 format, bool mapped)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.config = config,
		.read_format = format,
	};
	struct perf_thread_map *threads = perf_thread_map__new_dummy();
	struct perf_evsel *evsel = perf_evsel__new(&attr);

	if (!threads || !evsel)
		errx(1, "out of memory");
	perf_thread_map__set_pid(threads, 0, 0);
	if (perf_evsel__open(evsel, NULL, threads) || (mapped && perf_evsel__mmap(evsel, 0)))
		errx(1, "cannot open a counter");
	perf_thread_map__put(threads);
	return evsel;
}

static void close_evsel(struct perf_evsel *evsel)
{
	perf_evsel__munmap(evsel);
	perf_evsel__close(evsel);
	perf_evsel__delete(evsel);
}

static inline void read_fd(int fd)
{
	struct reading r;

	if (read(fd, &r, sizeof(r)) <= 0)
		err(1, "read");
}

static __always_inline void
read_loop(struct perf_event_mmap_page *page, int fd, bool times)
{
	struct reading r;

	if (read_page(page, &r, times))
		asm volatile("" : : "r" (r.count), "r" (r.enabled), "r" (r.running));
	else
		read_fd(fd);
}

/* With @times, each kind of read also returns the current times. */
static __always_inline void time_reads(const char *suffix, bool times)
{
	struct perf_evsel *evsel =
		open_evsel(PERF_COUNT_HW_CPU_CYCLES, times ? READING_FORMAT : 0, true);
	struct perf_event_mmap_page *page = perf_evsel__mmap_base(evsel, 0, 0);
	int fd = *(int *)xyarray__entry(evsel->fd, 0, 0);
	struct perf_counts_values values;

	printf("read%s %.1f\n", suffix, COST(read_fd(fd)));
	printf("loop%s %.1f\n", suffix, COST(read_loop(page, fd, times)));
	printf("libperf%s %.1f\n", suffix, COST(perf_evsel__read(evsel, 0, 0, &values)));
	close_evsel(evsel);
}

struct player {
	int from, to;
	bool serves, counted, mapped;
	double cost;
};

static void return_ball(struct player *p)
{
	char ball;

	if (read(p->from, &ball, 1) != 1 || write(p->to, &ball, 1) != 1)
		err(1, "pipe");
}

static void *play(void *arg)
{
	struct perf_evsel *cycles = NULL, *instructions = NULL;
	struct player *p = arg;

	if (p->counted) {
		cycles = open_evsel(PERF_COUNT_HW_CPU_CYCLES, 0, p->mapped);
		instructions = open_evsel(PERF_COUNT_HW_INSTRUCTIONS, 0, p->mapped);
	}
	if (p->serves && write(p->to, "", 1) != 1)
		err(1, "pipe");

	/* Two switches for each call */
	p->cost = COST(return_ball(p)) / 2;

	if (p->counted) {
		close_evsel(cycles);
		close_evsel(instructions);
	}
	return NULL;
}

static void time_switch(const char *name, bool counted, bool mapped)
{
	struct player a, b;
	int there[2], back[2];
	pthread_t thread;

	if (pipe(there) || pipe(back))
		err(1, "pipe");
	a = (struct player){ back[0], there[1], true, counted, mapped };
	b = (struct player){ there[0], back[1], false, counted, mapped };
	if (pthread_create(&thread, NULL, play, &b))
		errx(1, "cannot create a thread");
	play(&a);
	pthread_join(thread, NULL);
	printf("%s %.1f\n", name, a.cost);
}

int main(void)
{
	libperf_init(NULL);
	time_switch("switch", false, false);
	time_switch("switch-counted", true, false);
	time_switch("switch-mapped", true, true);
	time_reads("", false);
	time_reads("-times", true);
	return 0;
}
