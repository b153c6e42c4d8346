// SPDX-License-Identifier: GPL-2.0
/*
 * Shared counting for cgroups: the calls on an event's file, handed to its kind.
 * See source.c for the model.
 */

#include "all_cpus.h"
#include "hooks.h"
#include "view.h"

/**
 * perf_share_read - read() an event that may share
 * @event: the event
 * @buf: the user's buffer
 * @count: its size
 * @swapped: reads an event that is on the swap path
 *
 * Return: the number of bytes, or an error.
 */
ssize_t perf_share_read(struct perf_event *event, char __user *buf, size_t count,
			perf_read_fn *swapped)
{
	if (event->share.ops)
		return event->share.ops->read(event, buf, count);

	return perf_view_read(event, buf, count, swapped);
}

/**
 * perf_share_ioctl - ioctl() on an event that may share
 * @event: the event
 * @cmd: the request
 * @arg: its argument
 * @swapped: does all that is the same as on the swap path
 *
 * Return: as ioctl().
 */
long perf_share_ioctl(struct perf_event *event, unsigned int cmd, unsigned long arg,
		      perf_ioctl_fn *swapped)
{
	if (event->share.ops)
		return perf_all_cpus_ioctl(event, cmd, arg, swapped);

	return perf_view_ioctl(event, cmd, arg, swapped);
}

/**
 * perf_share_forbid - prepare for an event to be mapped, or given to BPF
 * @event: any event
 * @wanted: false if the caller is going to refuse anyway
 *
 * Both read it in ways that need it on the PMU itself.
 *
 * Return: 0, or -EOPNOTSUPP if it cannot be.
 */
int perf_share_forbid(struct perf_event *event, bool wanted)
{
	if (event->share.ops)
		return -EOPNOTSUPP;

	if (wanted && perf_event_may_share(event))
		perf_view_forbid(event);

	return 0;
}

bool __perf_share_remove(struct perf_event *event, bool closing)
{
	if (event->share.ops) {
		perf_all_cpus_remove(event, closing);
		return true;
	}

	perf_view_remove(event, closing);

	return false;
}

/* Finish closing an event, which has left its context. */
void perf_share_release(struct perf_event *event)
{
	if (event->share.ops) {
		perf_all_cpus_release(event);
		return;
	}

	perf_view_release(event);
}
