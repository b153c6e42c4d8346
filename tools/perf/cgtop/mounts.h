/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CGTOP_MOUNTS_H
#define __PERF_CGTOP_MOUNTS_H

#include <stdbool.h>

struct cgtop_location {
	char	*dir;
	char	*path;		/* from the root of the hierarchy */
	bool	v2;
};

int cgtop_mounts__locate(const char *cgroup, struct cgtop_location *where);

#endif /* __PERF_CGTOP_MOUNTS_H */
