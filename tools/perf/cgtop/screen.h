/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CGTOP_SCREEN_H
#define __PERF_CGTOP_SCREEN_H

#include <stdbool.h>
#include <stdio.h>
#include <linux/compiler.h>

/* One frame, drawn from the top down. What does not fit is dropped. */
struct cgtop_screen {
	FILE	*out;
	int	height;
	int	width;
	int	line;
};

bool cgtop_screen__next_line(struct cgtop_screen *screen);
void cgtop_screen__text(struct cgtop_screen *screen, const char *fmt, ...) __printf(2, 3);

#endif /* __PERF_CGTOP_SCREEN_H */
