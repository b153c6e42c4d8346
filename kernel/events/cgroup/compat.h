/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Interfaces as kernels after 6.12 have them. The Makefile includes this ahead of
 * each file of this directory.
 */
#ifndef _KERNEL_EVENTS_CGROUP_COMPAT_H
#define _KERNEL_EVENTS_CGROUP_COMPAT_H

#include <linux/init_task.h>
#include <linux/perf_event.h>
#include <linux/slab.h>
#include <linux/syscore_ops.h>
#include <linux/version.h>

#define config4				config3
#define __parent			parent
#define PERF_EVENT_STATE_REVOKED	PERF_EVENT_STATE_EXIT

static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}

#undef register_sysctl_init
#ifdef CONFIG_SYSCTL
#define register_sysctl_init(path, table) \
	__register_sysctl_init(path, (struct ctl_table *)(table), #table, ARRAY_SIZE(table))
#else
#define register_sysctl_init(path, table)	((void)(table))
#endif

#ifndef kzalloc_obj
#define kmalloc_obj(obj, gfp)		kmalloc(sizeof(obj), gfp)
#define kzalloc_obj(obj, gfp)		kzalloc(sizeof(obj), gfp)
#endif

#if LINUX_VERSION_SUBLEVEL <= 107

#define kernel_cred()			(&init_cred)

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

#endif /* LINUX_VERSION_SUBLEVEL <= 107 */
#endif /* _KERNEL_EVENTS_CGROUP_COMPAT_H */
