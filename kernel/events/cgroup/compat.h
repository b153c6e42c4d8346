/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Two interfaces as later releases of Linux 6.12 have them. The Makefile includes
 * this ahead of the files that use them.
 */
#ifndef _KERNEL_EVENTS_CGROUP_COMPAT_H
#define _KERNEL_EVENTS_CGROUP_COMPAT_H

#include <linux/perf_event.h>
#include <linux/syscore_ops.h>

static inline int perf_compat_allow_cpu(void)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };

	return perf_allow_cpu(&attr);
}

#define perf_allow_cpu	perf_compat_allow_cpu

struct perf_compat_syscore_ops {
	int	(*suspend)(void *data);
	void	(*resume)(void *data);
};

struct syscore {
	const struct perf_compat_syscore_ops *ops;
};

/* A file registers only one. */
static struct syscore *perf_compat_syscore;

static inline int perf_compat_suspend(void)
{
	return perf_compat_syscore->ops->suspend(NULL);
}

static inline void perf_compat_resume(void)
{
	perf_compat_syscore->ops->resume(NULL);
}

static inline void register_syscore(struct syscore *syscore)
{
	static struct syscore_ops ops = {
		.suspend	= perf_compat_suspend,
		.resume		= perf_compat_resume,
	};

	perf_compat_syscore = syscore;
	register_syscore_ops(&ops);
}

#define syscore_ops	perf_compat_syscore_ops

#endif /* _KERNEL_EVENTS_CGROUP_COMPAT_H */
