// SPDX-License-Identifier: GPL-2.0
/*
 * Tell a callback promptly when the recorded tasks map code.
 *
 * The ring buffers of a recording have these events, but are drained only when
 * half full, which may be long after the task has gone. So a thread looks for
 * them sooner:
 *
 *  - When tasks are recorded, it peeks into those buffers on a timer. An event of
 *    its own would be copied for each CPU at every fork.
 *  - When CPUs are recorded, so fast a timer would show in a profile of an idle
 *    machine. So the timer slows down, and a dummy event with small buffers wakes
 *    the thread. That costs each new process some interrupts, so those buffers are
 *    paused for as long as peeking keeps the thread busy.
 *  - A buffer that is being overwritten cannot be scanned, so then the dummy event
 *    is all that there is.
 *
 * evlist__start_sb_thread() does not fit: it does not follow children, takes
 * full-size buffers, and needs up to a second to stop.
 */
#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <internal/lib.h>
#include <internal/mmap.h>
#include <linux/zalloc.h>
#include <perf/cpumap.h>
#include <perf/event.h>
#include <perf/mmap.h>
#include <perf/threadmap.h>
#include "../perf-sys.h"
#include "evlist.h"
#include "evsel.h"
#include "mmap-peek.h"
#include "mmap-watch.h"

/* About 250 events. It counts against RLIMIT_MEMLOCK, once for each CPU. */
#define RING_BYTES	(32 * 1024)
/*
 * A wake-up costs the recorded task an interrupt, so not every record has one.
 * An exec writes at least this much: the program's mapping and the vDSO's.
 */
#define WAKEUP_BYTES	160

/* The time between two rounds doubles while they find nothing, up to a limit. */
#define MIN_PAUSE_MS		2
#define MAX_PEEK_PAUSE_MS	8
#define MAX_EVENT_PAUSE_MS	128

struct own_ring {
	struct perf_mmap	map;
	bool			paused;
};

struct mmap_watch {
	mmap_watch_cb_t		cb;
	mmap_watch_round_t	round;
	void			*data;
	int			epoll_fd;
	int			stop_fd;
	int			hurry_fd;
	bool			running;
	pthread_t		thread;
	struct mmap_peek	*peek;
	int			*fds;
	size_t			nr_fds;
	struct own_ring		*rings;
	size_t			nr_rings;
};

struct helper_start {
	void	*(*fn)(void *arg);
	void	*arg;
	sem_t	started;
};

static void *helper_main(void *data)
{
	struct helper_start *start = data;
	void *(*fn)(void *) = start->fn;
	void *arg = start->arg;

	/* The main thread cannot enter a mount namespace while it shares its root. */
	unshare(CLONE_FS);
	sem_post(&start->started);
	return fn(arg);
}

/* Start a thread that takes no signals and leaves setns() working. Returns an errno. */
int start_helper_thread(pthread_t *thread, void *(*fn)(void *), void *arg)
{
	struct helper_start start = { .fn = fn, .arg = arg };
	sigset_t all, old;
	int err;

	sem_init(&start.started, 0, 0);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);

	err = pthread_create(thread, NULL, helper_main, &start);
	while (!err && sem_wait(&start.started))
		;

	pthread_sigmask(SIG_SETMASK, &old, NULL);
	sem_destroy(&start.started);
	return err;
}

static void pause_ring(struct own_ring *ring, bool paused)
{
	ring->paused = paused;
	ioctl(ring->map.fd, PERF_EVENT_IOC_PAUSE_OUTPUT, paused);
}

/* Returns whether any was paused. A record may then have come without a wake-up. */
static bool resume_rings(struct mmap_watch *watch)
{
	bool any = false;

	for (size_t i = 0; i < watch->nr_rings; i++) {
		if (watch->rings[i].paused) {
			pause_ring(&watch->rings[i], false);
			any = true;
		}
	}
	return any;
}

/* Returns whether there were any records. */
static bool drain(struct mmap_watch *watch)
{
	bool found = watch->peek && mmap_peek__deliver(watch->peek, watch->cb, watch->data);

	for (size_t i = 0; i < watch->nr_rings; i++) {
		struct perf_mmap *ring = &watch->rings[i].map;
		union perf_event *event;

		if (perf_mmap__read_init(ring))
			continue;

		if (watch->peek)
			pause_ring(&watch->rings[i], true);
		while ((event = perf_mmap__read_event(ring))) {
			if (event->header.type == PERF_RECORD_MMAP2)
				watch->cb(&event->mmap2, watch->data);
			perf_mmap__consume(ring);
		}
		found = true;
	}
	return found;
}

static void wait_for_records(struct mmap_watch *watch, int ms)
{
	struct epoll_event ready[64];
	int nr = epoll_wait(watch->epoll_fd, ready, ARRAY_SIZE(ready), ms);
	eventfd_t count;

	for (int i = 0; i < nr; i++) {
		if (ready[i].data.fd == watch->hurry_fd)
			eventfd_read(watch->hurry_fd, &count);
		/* Its task and all the children of that have exited. */
		if (ready[i].events & (EPOLLHUP | EPOLLERR))
			epoll_ctl(watch->epoll_fd, EPOLL_CTL_DEL, ready[i].data.fd, NULL);
	}
}

static void *watch_thread(void *arg)
{
	struct mmap_watch *watch = arg;
	struct pollfd stop = { .fd = watch->stop_fd, .events = POLLIN };
	int ms = MIN_PAUSE_MS, limit = watch->nr_rings ? MAX_EVENT_PAUSE_MS : MAX_PEEK_PAUSE_MS;

	for (int pause = 0; poll(&stop, 1, pause) <= 0;) {
		bool found = drain(watch) || (resume_rings(watch) && drain(watch));

		watch->round(watch->data);
		if (found) {
			pause = MIN_PAUSE_MS;
			ms = MIN_PAUSE_MS;
		} else {
			wait_for_records(watch, ms);
			pause = 0;
			ms = min(2 * ms, limit);
		}
	}

	drain(watch);
	return NULL;
}

static int watch_fd(struct mmap_watch *watch, int fd)
{
	struct epoll_event wanted = { .events = EPOLLIN, .data.fd = fd };

	return epoll_ctl(watch->epoll_fd, EPOLL_CTL_ADD, fd, &wanted);
}

/* @ring is the buffer that the CPU has so far, or NULL. */
static int open_event(struct mmap_watch *watch, struct perf_event_attr *attr, pid_t pid,
		      struct perf_cpu cpu, struct perf_mmap **ring)
{
	struct perf_mmap_param param = {
		.prot = PROT_READ | PROT_WRITE,
		.mask = max_t(int, RING_BYTES, page_size) - 1,
	};
	int fd = sys_perf_event_open(attr, pid, cpu.cpu, -1, PERF_FLAG_FD_CLOEXEC);

	if (fd < 0)
		return errno == ESRCH ? 0 : -1;
	watch->fds[watch->nr_fds++] = fd;

	if (*ring && cpu.cpu >= 0) {
		if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, (*ring)->fd))
			return -1;
	} else {
		*ring = &watch->rings[watch->nr_rings++].map;
		perf_mmap__init(*ring, NULL, /*overwrite=*/false, NULL);
		if (perf_mmap__mmap(*ring, &param, fd, cpu))
			return -1;
		/* Or an empty buffer has enough to be read. */
		(*ring)->flush = 1;
		/* With one reference, libperf unmaps a buffer once it is empty. */
		refcount_set(&(*ring)->refcnt, 2);
	}

	return watch_fd(watch, fd);
}

static int open_events(struct mmap_watch *watch, struct evsel *tracking)
{
	struct perf_cpu_map *cpus = tracking->core.cpus;
	struct perf_thread_map *threads = tracking->core.threads;
	size_t nr_cpus = perf_cpu_map__nr(cpus), nr_threads = perf_thread_map__nr(threads);
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.exclude_kernel = 1,
		.exclude_hv = 1,
		.mmap = 1,
		.mmap2 = 1,
		.build_id = tracking->core.attr.build_id,
		.inherit = tracking->core.attr.inherit,
		.watermark = 1,
		.wakeup_watermark = WAKEUP_BYTES,
	};

	watch->fds = calloc(nr_cpus * nr_threads, sizeof(*watch->fds));
	watch->rings = calloc(nr_cpus + nr_threads, sizeof(*watch->rings));
	if (!watch->fds || !watch->rings)
		return -1;

	for (size_t i = 0; i < nr_cpus; i++) {
		struct perf_mmap *ring = NULL;

		for (size_t j = 0; j < nr_threads; j++) {
			if (open_event(watch, &attr, perf_thread_map__pid(threads, j),
				       perf_cpu_map__cpu(cpus, i), &ring))
				return -1;
		}
	}
	return 0;
}

static int open_source(struct mmap_watch *watch, struct evlist *evlist)
{
	struct evsel *tracking = evlist__get_tracking_event(evlist);

	if (tracking->core.attr.write_backward)
		return open_events(watch, tracking);

	watch->peek = mmap_peek__new(evlist);
	if (!watch->peek)
		return -1;

	return perf_thread_map__pid(tracking->core.threads, 0) == -1 ?
	       open_events(watch, tracking) : 0;
}

/**
 * mmap_watch__new() - Start to watch.
 * @evlist: The events of the recording, mapped but not yet drained.
 * @cb: Called in another thread, for each executable mapping.
 * @round: Called in that thread after each look at the buffers.
 * @data: For both.
 *
 * Return: The watch, or NULL with errno set.
 */
struct mmap_watch *mmap_watch__new(struct evlist *evlist, mmap_watch_cb_t cb,
				   mmap_watch_round_t round, void *data)
{
	struct mmap_watch *watch = zalloc(sizeof(*watch));
	int err;

	if (!watch)
		return NULL;

	watch->cb = cb;
	watch->round = round;
	watch->data = data;
	watch->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	watch->stop_fd = eventfd(0, EFD_CLOEXEC);
	watch->hurry_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);

	if (watch->epoll_fd < 0 || watch->stop_fd < 0 || watch->hurry_fd < 0 ||
	    watch_fd(watch, watch->stop_fd) || watch_fd(watch, watch->hurry_fd) ||
	    open_source(watch, evlist))
		err = errno;
	else
		err = start_helper_thread(&watch->thread, watch_thread, watch);

	watch->running = !err;
	if (!err)
		return watch;

	mmap_watch__delete(watch);
	errno = err;
	return NULL;
}

/* The recording has read the head of @map, and is about to move its tail. */
void mmap_watch__draining(struct mmap_watch *watch, struct mmap *map)
{
	if (watch && watch->peek)
		mmap_peek__scan(watch->peek, map);
}

/* Cut short the wait for the next look. */
void mmap_watch__hurry(struct mmap_watch *watch)
{
	eventfd_write(watch->hurry_fd, 1);
}

/* The callback has had every event so far when this returns. */
void mmap_watch__delete(struct mmap_watch *watch)
{
	if (!watch)
		return;

	if (watch->running) {
		eventfd_write(watch->stop_fd, 1);
		pthread_join(watch->thread, NULL);
	}

	mmap_peek__delete(watch->peek);
	for (size_t i = 0; i < watch->nr_rings; i++)
		perf_mmap__munmap(&watch->rings[i].map);
	for (size_t i = 0; i < watch->nr_fds; i++)
		close(watch->fds[i]);
	close(watch->hurry_fd);
	close(watch->stop_fd);
	close(watch->epoll_fd);
	free(watch->rings);
	free(watch->fds);
	free(watch);
}
