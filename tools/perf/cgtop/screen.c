// SPDX-License-Identifier: GPL-2.0
/* Draws the lines of a frame over those of the last. */
#include <stdarg.h>
#include <stdlib.h>
#include "screen.h"
#include "text.h"

#define CLEAR_LINE	"\033[%d;1H\033[K"

bool cgtop_screen__next_line(struct cgtop_screen *screen)
{
	if (screen->line == screen->height)
		return false;
	fprintf(screen->out, CLEAR_LINE, ++screen->line);
	return true;
}

void cgtop_screen__text(struct cgtop_screen *screen, const char *fmt, ...)
{
	va_list args;
	char *text;

	va_start(args, fmt);
	if (cgtop_screen__next_line(screen) && vasprintf(&text, fmt, args) >= 0) {
		cgtop_text__fit(screen->out, text, screen->width);
		free(text);
	}
	va_end(args);
}
