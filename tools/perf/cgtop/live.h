/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CGTOP_LIVE_H
#define __PERF_CGTOP_LIVE_H

#include <stdbool.h>
#include <stdio.h>
#include <termios.h>
#include "table.h"

struct cgtop_rows;
struct strlist;

enum cgtop_screen_kind {
	CGTOP_LIST,
	CGTOP_DETAILS,
	CGTOP_HELP,
};

struct cgtop_live {
	struct cgtop_rows	*rows;
	struct cgtop_table	details;	/* has every column */
	struct termios		saved;
	bool			has_saved;
	bool			active;

	enum cgtop_screen_kind	screen;
	bool			paused;
	int			first_row;
	int			page;		/* rows on the screen */
	int			cursor;
	char			*selected;	/* the cursor's path, or NULL for the first row */
	char			prompt;		/* the key that is waiting for a line, or 0 */
	char			line[256];
};

bool cgtop_live__possible(void);
void cgtop_live__enter(struct cgtop_live *live);
void cgtop_live__leave(struct cgtop_live *live);
int cgtop_live__draw(struct cgtop_live *live, struct strlist *notes, FILE *out);
int cgtop_live__arrange(struct cgtop_live *live);
void cgtop_live__exit(struct cgtop_live *live);

#endif /* __PERF_CGTOP_LIVE_H */
