// SPDX-License-Identifier: GPL-2.0
/*
 * A random but repeatable sequence of calls, on a random tree of cgroups.
 *
 *	differential_stress SEED STEPS
 *
 * prints the outcome of each call, and each count in whole units of work. The
 * output must be the same shared, swapped and on a kernel that cannot share. A
 * count that is not within a tenth of a unit of a whole number fails the run.
 *
 * There are few enough events that nothing is multiplexed.
 */

#include <string.h>

#include "helpers.h"

#define NR_CGROUPS	6
#define NR_EVENTS	4

static char names[NR_CGROUPS][2 * NR_CGROUPS + 1];

static struct event {
	int fd, cgroup, leader;
	bool named;
} events[NR_EVENTS];

static void report(const char *call, int slot, long result)
{
	printf("%s %d: %s\n", call, slot, result < 0 ? strerror(errno) : "ok");
}

static void open_slot(int slot)
{
	struct perf_event_attr attr = distinct_attr(rand() % 2);
	struct event *event = &events[slot];
	int leader = rand() % NR_EVENTS, cpu = rand() % 16 ? 0 : -1, dir, group = -1;

	*event = (struct event) { .cgroup = rand() % NR_CGROUPS, .leader = slot, .named = true };
	if (leader != slot && events[leader].fd >= 0 && rand() % 2) {
		group = events[leader].fd;
		event->leader = leader;
		event->named = rand() % 3;
		if (rand() % 4)
			event->cgroup = events[leader].cgroup;
	}
	attr.disabled = rand() % 2;
	attr.inherit = rand() % 2;
	attr.pinned = rand() % 8 == 0;
	attr.sample_period = rand() % 8 ? 0 : 1 << 30;

	dir = cgroup(names[event->cgroup]);
	event->fd = try_open(attr, event->named ? dir : -1, cpu, group,
			     event->named ? PERF_FLAG_PID_CGROUP : 0);
	close(dir);
	errno = -event->fd;
	report("open", slot, event->fd);
}

/*
 * When a sibling starts after its leader has gone depends on what next happens
 * to reschedule the PMU, so siblings go first.
 */
static void close_slot(int slot)
{
	for (int i = 0; i < NR_EVENTS; i++) {
		if (i != slot && events[i].fd >= 0 && events[i].leader == slot)
			close_slot(i);
	}
	report("close", slot, close(events[slot].fd));
	events[slot].fd = -1;
}

static void read_slot(int slot)
{
	struct reading reading = read_event(events[slot].fd);
	double units = (double)reading.count / work_unit();
	int whole = units + 0.5;

	printf("read %d: %d\n", slot, whole);
	if (units > whole + 0.1 || units < whole - 0.1 || reading.running > reading.enabled)
		errx(1, "%.3f units, running %.0f of %.0f", units, 1.0 * reading.running,
		     1.0 * reading.enabled);
}

static void step(void)
{
	static const unsigned long requests[] = {
		PERF_EVENT_IOC_ENABLE, PERF_EVENT_IOC_ENABLE, PERF_EVENT_IOC_DISABLE,
		PERF_EVENT_IOC_RESET, PERF_EVENT_IOC_REFRESH,
	};
	int slot = rand() % NR_EVENTS, fd = events[slot].fd, what = rand() % 20;
	unsigned long request = requests[rand() % 5], arg = rand() % 2;
	void *page;

	if (fd < 0) {
		open_slot(slot);
	} else if (what < 2) {
		close_slot(slot);
	} else if (what < 8) {
		report("ioctl", slot, ioctl(fd, request, arg));
	} else if (what < 9) {
		page = mmap(NULL, getpagesize(), PROT_READ, arg ? MAP_SHARED : MAP_PRIVATE, fd, 0);
		report("mmap", slot, page == MAP_FAILED ? -1 : munmap(page, getpagesize()));
	} else if (what < 14) {
		read_slot(slot);
	} else {
		enter(names[rand() % NR_CGROUPS]);
		work(1);
	}
}

int main(int argc, char **argv)
{
	int steps = argc == 3 ? atoi(argv[2]) : 0;
	const char *problem;

	if (steps < 1)
		errx(2, "usage: differential_stress SEED STEPS");
	problem = cgroups_setup(2);
	if (problem)
		errx(1, "%s", problem);
	pin(0);
	srand(atoi(argv[1]));

	/* Each cgroup goes at the top, or below an earlier one. */
	for (int i = 0; i < NR_CGROUPS; i++) {
		char *end = stpcpy(names[i], i && rand() % 4 ? names[rand() % i] : "");

		*end++ = 'a' + i;
		*end = '/';
	}
	for (int i = 0; i < NR_EVENTS; i++)
		events[i].fd = -1;

	/* Printing as we go would be counted as work. */
	setvbuf(stdout, malloc(1 << 20), _IOFBF, 1 << 20);
	while (steps-- > 0)
		step();

	return !cgroups_teardown();
}
