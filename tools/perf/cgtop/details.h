/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CGTOP_DETAILS_H
#define __PERF_CGTOP_DETAILS_H

#include <stdbool.h>

struct cgtop_screen;
struct cgtop_table;

int cgtop_details__record(const struct cgtop_table *table);
void cgtop_details__draw(struct cgtop_screen *screen, const struct cgtop_table *table,
			 const char *path, bool paused);

#endif /* __PERF_CGTOP_DETAILS_H */
