/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_CGROUP_VIEW_H
#define _KERNEL_EVENTS_CGROUP_VIEW_H

#include "hooks.h"

/* Under ctx->lock, and on the view's CPU if its cgroup is running there. */
void perf_view_update(struct perf_event *event);
void perf_view_add_time(struct perf_event *event);

/* With interrupts on. */
void perf_view_call(struct perf_event *event, void (*func)(void *), void *data);
void perf_view_forbid(struct perf_event *event);

/* Under ctx->mutex. */
bool perf_view_change(struct perf_event *event, unsigned int cmd, bool group);
void perf_view_remove(struct perf_event *event, bool closing);

/* With no perf lock held. */
ssize_t perf_view_read(struct perf_event *event, char __user *buf, size_t count,
		       perf_read_fn *swapped);
long perf_view_ioctl(struct perf_event *event, unsigned int cmd, unsigned long arg,
		     perf_ioctl_fn *swapped);
void perf_view_promote(struct perf_event *event);
void perf_view_review(struct perf_event *event);
void perf_view_release(struct perf_event *event);

#endif /* _KERNEL_EVENTS_CGROUP_VIEW_H */
