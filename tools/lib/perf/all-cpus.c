// SPDX-License-Identifier: GPL-2.0
/* Opens an event that counts a cgroup on all CPUs. */
#include <errno.h>
#include <stdbool.h>
#include <unistd.h>
#include <sys/syscall.h>
#include <linux/perf_event.h>
#include <internal/all-cpus.h>

static int open_event(struct perf_event_attr attr, int cgroup_fd, int group_fd, unsigned long flags)
{
	attr.size = sizeof(attr);
	attr.cgroup_fd = cgroup_fd;
	return syscall(__NR_perf_event_open, &attr, -1, -1, group_fd,
		       flags | PERF_FLAG_ATTR_CGROUP | PERF_FLAG_FD_CLOEXEC);
}

/* A kernel says EINVAL for what it does not know, before it looks at the descriptor. */
static bool kernel_lacks(unsigned long flags)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE, .exclude_kernel = 1 };

	return open_event(attr, -1, -1, flags) < 0 && errno == EINVAL;
}

/**
 * perf_all_cpus__open - count a cgroup on all CPUs with one descriptor
 * @attr: the event. It loses PERF_FORMAT_ESTIMATE if the kernel lacks that.
 * @cgroup_fd: the cgroup's directory
 * @group_fd: the group's leader, or -1
 * @flags: 0 or PERF_FLAG_CGROUP_TREE
 *
 * Return: the descriptor, or -1 with errno set. ENOPROTOOPT means that the kernel
 * has no such events at all.
 */
int perf_all_cpus__open(struct perf_event_attr *attr, int cgroup_fd, int group_fd,
			unsigned long flags)
{
	struct perf_event_attr plain = *attr;
	int fd = open_event(*attr, cgroup_fd, group_fd, flags);

	if (fd >= 0 || errno != EINVAL)
		return fd;

	plain.read_format &= ~(__u64)PERF_FORMAT_ESTIMATE;
	if (plain.read_format != attr->read_format)
		fd = open_event(plain, cgroup_fd, group_fd, flags);
	if (fd >= 0)
		*attr = plain;
	else if (errno == EINVAL)
		errno = kernel_lacks(flags) ? ENOPROTOOPT : EINVAL;
	return fd;
}
