/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CGTOP_LIVE_H
#define __PERF_CGTOP_LIVE_H

#include <stdbool.h>
#include <stdio.h>
#include <termios.h>

struct cgtop_table;
struct strlist;

struct cgtop_live {
	struct cgtop_table	*table;
	struct termios		saved;
	bool			has_saved;
	bool			active;
	int			first_row;
	int			page;		/* rows on the screen */
};

bool cgtop_live__possible(void);
void cgtop_live__enter(struct cgtop_live *live);
void cgtop_live__leave(struct cgtop_live *live);
int cgtop_live__draw(struct cgtop_live *live, struct strlist *notes, FILE *out);
bool cgtop_live__read_keys(struct cgtop_live *live);

#endif /* __PERF_CGTOP_LIVE_H */
