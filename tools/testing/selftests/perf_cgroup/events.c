// SPDX-License-Identifier: GPL-2.0
/* Opening, controlling and reading events. */

#include <string.h>
#include <sys/syscall.h>

#include <linux/bpf.h>

#include "helpers.h"

/* Enabled at open, and read as a struct reading. */
struct perf_event_attr event_attr(__u32 type, __u64 config)
{
	return (struct perf_event_attr) {
		.size		= sizeof(struct perf_event_attr),
		.type		= type,
		.config		= config,
		.read_format	= TIMES,
	};
}

/* Returns a descriptor or -errno. */
int try_open(struct perf_event_attr attr, int pid, int cpu, int group, unsigned long flags)
{
	int fd = syscall(SYS_perf_event_open, &attr, pid, cpu, group, flags);

	return fd < 0 ? -errno : fd;
}

int must(int fd)
{
	if (fd < 0)
		errx(1, "perf_event_open: %s", strerror(-fd));

	return fd;
}

bool have_pmu(void)
{
	static int fd;

	if (!fd) {
		fd = try_open(event_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS),
			      -1, 0, -1, 0);
		close(fd);
	}

	return fd > 0;
}

int open_cgroup(struct perf_event_attr attr, const char *name, int cpu, int group)
{
	int dir = cgroup(name);
	int fd = must(try_open(attr, dir, cpu, group, PERF_FLAG_PID_CGROUP));

	close(dir);
	return fd;
}

struct reading read_event(int fd)
{
	struct reading reading;

	if (read(fd, &reading, sizeof(reading)) != sizeof(reading))
		err(1, "reading an event");

	return reading;
}

double running_share(struct reading reading)
{
	return reading.enabled ? (double)reading.running / reading.enabled : 0;
}

double scaled_count(struct reading reading)
{
	return reading.running ? reading.count / running_share(reading) : 0;
}

void control(int fd, unsigned long request, unsigned long arg)
{
	if (ioctl(fd, request, arg))
		err(1, "ioctl %#lx", request);
}

/* Put an event in a BPF map, and drop the map. Returns 0 or -errno. */
int try_give_to_bpf(int fd)
{
	union bpf_attr attr;
	int key = 0, map, ret;

	memset(&attr, 0, sizeof(attr));
	attr.map_type = BPF_MAP_TYPE_PERF_EVENT_ARRAY;
	attr.key_size = sizeof(key);
	attr.value_size = sizeof(fd);
	attr.max_entries = 1;
	map = syscall(SYS_bpf, BPF_MAP_CREATE, &attr, sizeof(attr));
	if (map < 0)
		err(1, "creating a BPF map");

	memset(&attr, 0, sizeof(attr));
	attr.map_fd = map;
	attr.key = (unsigned long)&key;
	attr.value = (unsigned long)&fd;
	ret = syscall(SYS_bpf, BPF_MAP_UPDATE_ELEM, &attr, sizeof(attr)) ? -errno : 0;
	close(map);

	return ret;
}
