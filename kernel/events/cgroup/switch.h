/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_CGROUP_SWITCH_H
#define _KERNEL_EVENTS_CGROUP_SWITCH_H

#include <linux/perf_event.h>

void perf_cgroup_add_swapped(struct perf_event *event);
void perf_cgroup_del_swapped(struct perf_event *event);
void perf_cgroup_switch_to(struct perf_cpu_context *cpuctx, struct perf_cgroup *cgrp);
void perf_cgroup_refill(struct perf_cpu_context *cpuctx);

#endif /* _KERNEL_EVENTS_CGROUP_SWITCH_H */
