/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CGTOP_HEALTH_H
#define __PERF_CGTOP_HEALTH_H

#include <stdbool.h>
#include <sys/types.h>
#include <linux/types.h>

struct cgtop_node;
struct cgtop_tree;

/* Shares of the interval, in percent, and then a level in bytes. */
enum cgtop_sign {
	CGTOP_THROTTLING,
	CGTOP_CPU_PRESSURE,
	CGTOP_MEMORY_PRESSURE,
	CGTOP_IO_PRESSURE,
	CGTOP_MEMORY,
	CGTOP_NR_SIGNS
};

#define CGTOP_NO_READING	((u64)-1)

struct cgtop_health {
	/* As the kernel has them: throttled periods, microseconds of stall, and bytes. */
	u64	raw[CGTOP_NR_SIGNS];
	u64	periods;

	double	figures[CGTOP_NR_SIGNS];	/* NAN if unavailable */
	double	own_memory;

	/* For pressure: the rounds in which it was last read, and may last have grown. */
	unsigned int	read_in[CGTOP_NR_SIGNS];
	unsigned int	grew_in[CGTOP_NR_SIGNS];

	ino_t	ino;
	bool	troubled;
};

int cgtop_health__read(struct cgtop_tree *tree);
double cgtop_health__figure(const struct cgtop_node *node, enum cgtop_sign sign, bool own);
bool cgtop_health__read_file(int dirfd, const char *name, char *text, size_t size);

#endif /* __PERF_CGTOP_HEALTH_H */
