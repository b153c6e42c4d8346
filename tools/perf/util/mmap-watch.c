// SPDX-License-Identifier: GPL-2.0
/*
 * Tell a callback at once when the recorded tasks map code.
 *
 * The ring buffers of a recording have the same events, but are read only when
 * half full, which may be long after the task has gone. So this opens a dummy
 * event beside the tracking event, with small buffers that wake a thread for
 * each record.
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
#include "evsel.h"
#include "mmap-watch.h"

/* About 250 events. It counts against RLIMIT_MEMLOCK, once for each CPU. */
#define RING_BYTES	(32 * 1024)
/* The shortest time between two rounds. A short process makes six records. */
#define PAUSE_MS	2

struct watched {
	int			fd;
	/* Its own, or that of the first event on the same CPU. */
	struct perf_mmap	*ring;
};

struct mmap_watch {
	mmap_watch_cb_t		cb;
	void			*data;
	int			epoll_fd;
	int			stop_fd;
	bool			running;
	pthread_t		thread;
	struct watched		*events;
	size_t			nr_events;
	struct perf_mmap	*rings;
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

static void drain(struct mmap_watch *watch, struct perf_mmap *ring)
{
	union perf_event *event;

	if (perf_mmap__read_init(ring))
		return;

	while ((event = perf_mmap__read_event(ring))) {
		if (event->header.type == PERF_RECORD_MMAP2)
			watch->cb(&event->mmap2, watch->data);
		perf_mmap__consume(ring);
	}
	perf_mmap__read_done(ring);
}

static void *watch_thread(void *arg)
{
	struct mmap_watch *watch = arg;
	struct pollfd stop_poll = { .fd = watch->stop_fd, .events = POLLIN };
	struct epoll_event ready[64];
	bool stop = false;

	while (!stop) {
		int nr = epoll_wait(watch->epoll_fd, ready, ARRAY_SIZE(ready), -1);

		for (int i = 0; i < nr; i++) {
			struct watched *event = ready[i].data.ptr;

			if (!event) {
				stop = true;
				continue;
			}
			drain(watch, event->ring);
			/* Its task and all the children of that have exited. */
			if (ready[i].events & (EPOLLHUP | EPOLLERR))
				epoll_ctl(watch->epoll_fd, EPOLL_CTL_DEL, event->fd, NULL);
		}
		poll(&stop_poll, 1, PAUSE_MS);
	}

	for (size_t i = 0; i < watch->nr_rings; i++)
		drain(watch, &watch->rings[i]);
	return NULL;
}

static int watch_fd(struct mmap_watch *watch, int fd, struct watched *event)
{
	struct epoll_event wanted = { .events = EPOLLIN, .data.ptr = event };

	return epoll_ctl(watch->epoll_fd, EPOLL_CTL_ADD, fd, &wanted);
}

/* @ring is the buffer that the CPU has so far, or NULL. */
static int open_event(struct mmap_watch *watch, struct perf_event_attr *attr, pid_t pid,
		      struct perf_cpu cpu, struct perf_mmap **ring)
{
	struct watched *event = &watch->events[watch->nr_events];
	struct perf_mmap_param param = {
		.prot = PROT_READ | PROT_WRITE,
		.mask = max_t(int, RING_BYTES, page_size) - 1,
	};

	event->fd = sys_perf_event_open(attr, pid, cpu.cpu, -1, PERF_FLAG_FD_CLOEXEC);
	if (event->fd < 0)
		return errno == ESRCH ? 0 : -1;
	watch->nr_events++;

	if (*ring && cpu.cpu >= 0) {
		if (ioctl(event->fd, PERF_EVENT_IOC_SET_OUTPUT, (*ring)->fd))
			return -1;
	} else {
		*ring = &watch->rings[watch->nr_rings++];
		perf_mmap__init(*ring, NULL, /*overwrite=*/false, NULL);
		if (perf_mmap__mmap(*ring, &param, event->fd, cpu))
			return -1;
		/* With one reference, libperf unmaps a buffer once it is empty. */
		refcount_set(&(*ring)->refcnt, 2);
	}

	event->ring = *ring;
	return watch_fd(watch, event->fd, event);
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
		.wakeup_watermark = 1,
	};

	watch->events = calloc(nr_cpus * nr_threads, sizeof(*watch->events));
	watch->rings = calloc(nr_cpus + nr_threads, sizeof(*watch->rings));
	if (!watch->events || !watch->rings)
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

/**
 * mmap_watch__new() - Start to watch.
 * @tracking: An open event. The same tasks and CPUs are watched.
 * @cb: Called in another thread, for each executable mapping.
 * @data: For @cb.
 *
 * Return: The watch, or NULL with errno set.
 */
struct mmap_watch *mmap_watch__new(struct evsel *tracking, mmap_watch_cb_t cb, void *data)
{
	struct mmap_watch *watch = zalloc(sizeof(*watch));
	int err;

	if (!watch)
		return NULL;

	watch->cb = cb;
	watch->data = data;
	watch->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	watch->stop_fd = eventfd(0, EFD_CLOEXEC);

	if (watch->epoll_fd < 0 || watch->stop_fd < 0 ||
	    watch_fd(watch, watch->stop_fd, NULL) || open_events(watch, tracking))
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

/* The callback has had every event so far when this returns. */
void mmap_watch__delete(struct mmap_watch *watch)
{
	if (!watch)
		return;

	if (watch->running) {
		eventfd_write(watch->stop_fd, 1);
		pthread_join(watch->thread, NULL);
	}

	for (size_t i = 0; i < watch->nr_rings; i++)
		perf_mmap__munmap(&watch->rings[i]);
	for (size_t i = 0; i < watch->nr_events; i++)
		close(watch->events[i].fd);
	close(watch->stop_fd);
	close(watch->epoll_fd);
	free(watch->rings);
	free(watch->events);
	free(watch);
}
