/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_CGROUP_ATTR_H
#define _KERNEL_EVENTS_CGROUP_ATTR_H

#include <linux/perf_event.h>

#define PERF_FLAG_ATTR_CGROUP_IF_BUILT \
	(IS_ENABLED(CONFIG_CGROUP_PERF_SHARED) ? PERF_FLAG_ATTR_CGROUP : 0)

struct cgroup_subsys_state *perf_cgroup_css_from_attr(struct file *file);

#endif /* _KERNEL_EVENTS_CGROUP_ATTR_H */
