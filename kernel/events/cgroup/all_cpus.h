/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_CGROUP_ALL_CPUS_H
#define _KERNEL_EVENTS_CGROUP_ALL_CPUS_H

#include <linux/perf_event.h>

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

static inline bool perf_event_on_all_cpus(struct perf_event *event)
{
#ifdef CONFIG_CGROUP_PERF_SHARED
	return event->share.ops;
#else
	return false;
#endif
}

struct file *perf_all_cpus_open(struct perf_event_attr *attr, struct perf_event *leader,
				const struct perf_all_cpus_ops *ops,
				const struct file_operations *fops, int f_flags);
void perf_all_cpus_release(struct perf_event *event);
ssize_t perf_all_cpus_read(struct file *file, char __user *buf, size_t count, loff_t *ppos);
int perf_all_cpus_mmap(struct file *file, struct vm_area_struct *vma);

/* Under ctx->mutex. */
void perf_all_cpus_set_state(struct perf_event *event, enum perf_event_state state);
void perf_all_cpus_reset(struct perf_event *event);

/* In core.c. */
bool is_sb_event(struct perf_event *event);
int perf_event_set_clock(struct perf_event *event, clockid_t clk_id);

#endif /* _KERNEL_EVENTS_CGROUP_ALL_CPUS_H */
