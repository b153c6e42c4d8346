/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_CGROUP_ALL_CPUS_H
#define _KERNEL_EVENTS_CGROUP_ALL_CPUS_H

#include "hooks.h"

/**
 * struct perf_all_cpus_ops - a kind of event that counts on all CPUs
 * @init:	set up share.private, for an event that will join @leader if not NULL
 * @destroy:	undo that, for an event that is disabled and alone
 * @set_state:	change the event's state, to OFF or INACTIVE
 * @reset:	zero its count
 * @read:	read()
 *
 * @set_state and @reset are called under ctx->mutex, and the rest with no lock held.
 * @read must not hold that mutex while it copies: the reader may have no privilege,
 * and a page fault can last for as long as it likes.
 */
struct perf_all_cpus_ops {
	int	(*init)(struct perf_event *event, struct perf_event *leader);
	void	(*destroy)(struct perf_event *event);
	void	(*set_state)(struct perf_event *event, enum perf_event_state state);
	void	(*reset)(struct perf_event *event);
	ssize_t	(*read)(struct perf_event *event, char __user *buf, size_t count);
};

extern const struct perf_all_cpus_ops perf_sum_ops;
extern const struct perf_all_cpus_ops perf_tree_ops;

/* Under ctx->mutex. */
void perf_all_cpus_remove(struct perf_event *event, bool closing);

/* With no lock held. */
long perf_all_cpus_ioctl(struct perf_event *event, unsigned int cmd, unsigned long arg,
			 perf_ioctl_fn *common);
void perf_all_cpus_release(struct perf_event *event);

#endif /* _KERNEL_EVENTS_CGROUP_ALL_CPUS_H */
