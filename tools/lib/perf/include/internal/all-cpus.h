/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __LIBPERF_INTERNAL_ALL_CPUS_H
#define __LIBPERF_INTERNAL_ALL_CPUS_H

struct perf_event_attr;

int perf_all_cpus__open(struct perf_event_attr *attr, int cgroup_fd, int group_fd,
			unsigned long flags);

#endif /* __LIBPERF_INTERNAL_ALL_CPUS_H */
