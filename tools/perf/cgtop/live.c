// SPDX-License-Identifier: GPL-2.0
/* Shows the table on a terminal, refreshed in place. */
#include <stdlib.h>
#include <unistd.h>
#include <sys/ioctl.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include "util/color.h"
#include "util/strbuf.h"
#include "util/strlist.h"
#include "util/term.h"
#include "details.h"
#include "live.h"
#include "messages.h"
#include "names.h"
#include "rows.h"
#include "screen.h"
#include "text.h"

/* The alternate screen, with no cursor and no wrapping; and back. */
#define ENTER_SCREEN	"\033[?1049h\033[?25l\033[?7l"
#define LEAVE_SCREEN	PERF_COLOR_RESET "\033[?7h\033[?25h\033[?1049l"
#define CLEAR_BELOW	"\033[%d;1H\033[J"
#define REVERSE		"\033[7m"

#define KEYS		"? help  f flat  w why  d details  q quit"
#define HEADER_LINES	3

static const char * const help[] = {
	"perf cgtop: keys",
	"",
	"f          Rank all cgroups by their own counts, or show the tree again",
	"w          Why: throttling, pressure and memory",
	"d          Details and history of the selected cgroup",
	"/          Keep the cgroups whose path or name has some text",
	"t          Keep the first rows only",
	"Enter      Go into the selected subtree; for a leaf, its details",
	"u          Go up out of the subtree (also Backspace)",
	"< >        Sort by the previous or next column (also Left, Right)",
	"r          Reverse the order",
	"+ -        Show one level more or less",
	"Up Down    Select (also PgUp, PgDn, Home, End)",
	"p          Pause; the interval goes on until the next p",
	"?          This help (also h); Esc leaves it",
	"q          Quit",
	"",
	"THROT%     Share of its periods in which the cgroup reached its CPU limit",
	"PSI-...    Share of the time in which some task waited for CPU, memory or I/O",
	CGTOP_LEGEND,
};

struct layout {
	int	first_column;
	int	end_column;
	int	name_width;
};

bool cgtop_live__possible(void)
{
	const char *term = getenv("TERM");

	return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) && term && strcmp(term, "dumb");
}

void cgtop_live__enter(struct cgtop_live *live)
{
	struct termios current;

	/* Later on, the modes can be our own, or those of the shell's prompt. */
	set_term_quiet_input(live->has_saved ? &current : &live->saved);
	live->has_saved = true;
	writen(STDOUT_FILENO, ENTER_SCREEN, strlen(ENTER_SCREEN));
	live->rows->table->brief = true;
	live->active = true;
}

void cgtop_live__leave(struct cgtop_live *live)
{
	if (!live->active)
		return;
	writen(STDOUT_FILENO, LEAVE_SCREEN, strlen(LEAVE_SCREEN));
	tcsetattr(STDIN_FILENO, TCSAFLUSH, &live->saved);
	live->rows->table->brief = false;
	live->active = false;
}

void cgtop_live__exit(struct cgtop_live *live)
{
	cgtop_table__exit(&live->details);
	zfree(&live->selected);
}

/* Chooses the columns that leave room for the names. The sort column is among them. */
static struct layout fit_columns(int width, const struct cgtop_rows *rows)
{
	const struct cgtop_table *table = rows->table;
	int room = width - max(cgtop_rows__nested(rows) ? width / 4 : width / 3, 12);
	int sort = table->sort % table->nr_columns;
	int first = 0, end = 0, used = 0;

	while (end < table->nr_columns &&
	       (end <= sort || used + cgtop_table__width(table, end) <= room)) {
		used += cgtop_table__width(table, end++);
		while (used > room && first < sort)
			used -= cgtop_table__width(table, first++);
	}
	return (struct layout){ first, end, width - used };
}

static void draw_status(struct cgtop_screen *screen, const struct cgtop_live *live, int hidden)
{
	const struct cgtop_rows *rows = live->rows;
	struct strbuf text = STRBUF_INIT;

	strbuf_addf(&text, "perf cgtop: %d cgroups, %.1f s", rows->nr,
		    (double)rows->table->tree->time / NSEC_PER_SEC);
	if (live->paused)
		strbuf_addf(&text, ", paused");
	if (rows->flat)
		strbuf_addf(&text, ", own counts");
	if (rows->top)
		strbuf_addf(&text, ", top %u", rows->top);
	if (rows->filter)
		strbuf_addf(&text, ", filter '%s'", rows->filter);
	if (rows->depth < CGTOP_MAX_DEPTH)
		strbuf_addf(&text, ", depth %d", rows->depth);
	if (hidden)
		strbuf_addf(&text, ", %d of %d columns hidden", hidden, rows->table->nr_columns);
	if (rows->first && rows->first->parent)
		strbuf_addf(&text, ", in %s", cgtop_node__full_name(rows->first));
	cgtop_screen__text(screen, "%s", text.buf);
	strbuf_release(&text);

	if (live->prompt)
		cgtop_screen__text(screen, "%s (empty for all): %s_",
				   live->prompt == '/' ? "Filter" : "Number of rows", live->line);
	else
		cgtop_screen__text(screen, KEYS "    " CGTOP_LEGEND);
}

static void draw_titles(struct cgtop_screen *screen, const struct cgtop_table *table,
			const struct layout *layout)
{
	if (!cgtop_screen__next_line(screen))
		return;
	for (int i = layout->first_column; i < layout->end_column; i++) {
		fputs(i == table->sort ? REVERSE : PERF_COLOR_BOLD, screen->out);
		cgtop_table__print_title(table, i, screen->out);
		fputs(PERF_COLOR_RESET, screen->out);
	}
	fputs(table->sort == table->nr_columns ? REVERSE : PERF_COLOR_BOLD, screen->out);
	cgtop_text__fit(screen->out, "CGROUP", layout->name_width);
	fputs(PERF_COLOR_RESET, screen->out);
}

/* A name that is cut keeps what tells it from the others on the screen. */
static int draw_rows(struct cgtop_screen *screen, const struct cgtop_live *live,
		     const struct layout *layout)
{
	const struct cgtop_rows *rows = live->rows;
	const struct cgtop_row *page = rows->list + live->first_row;
	int nr = min(live->page, rows->nr - live->first_row);
	const char **names = calloc(nr + 1, sizeof(*names));
	bool nested = cgtop_rows__nested(rows);
	FILE *out = screen->out;

	if (!names)
		return cgtop_fail_nomem();
	for (int i = 0; i < nr; i++) {
		const struct cgtop_node *node = page[i].node;

		names[i] = nested && node != rows->first ? cgtop_node__brief_name(node) :
							   cgtop_node__full_name(node);
	}

	for (int i = 0; i < nr && cgtop_screen__next_line(screen); i++) {
		const struct cgtop_node *node = page[i].node;
		int indent = nested ? (node->depth - rows->first->depth) * CGTOP_INDENT : 0;
		int room, mark = node->removed ? strlen(CGTOP_REMOVED) : 0;

		indent = max(min(indent, layout->name_width / 2), 0);
		room = layout->name_width - indent;
		if (live->first_row + i == live->cursor)
			fputs(REVERSE, out);
		cgtop_table__print_cells(rows->table, node, cgtop_rows__own(rows, node),
					 layout->first_column, layout->end_column, out);
		fprintf(out, "%*s", indent, "");
		room -= cgtop_text__fit_among(out, names[i], room - min(mark, room / 2), names, nr);
		if (node->removed)
			cgtop_text__fit(out, CGTOP_REMOVED, room);
		fputs(PERF_COLOR_RESET, out);
	}
	free(names);
	return 0;
}

static void draw_notes(struct cgtop_screen *screen, struct strlist *notes)
{
	int left = strlist__nr_entries(notes);
	struct str_node *note;

	strlist__for_each_entry(note, notes) {
		if (left > 1 && screen->line == screen->height - 1) {
			cgtop_screen__text(screen, "%d more notes; --batch prints all", left);
			break;
		}
		cgtop_screen__text(screen, "%s", note->s);
		left--;
	}
}

static int draw_list(struct cgtop_screen *screen, struct cgtop_live *live, struct strlist *notes)
{
	const struct cgtop_rows *rows = live->rows;
	struct layout layout = fit_columns(screen->width, rows);
	int note_lines = notes ? strlist__nr_entries(notes) : 0;

	/* Notes take what the rows leave, and at least a quarter of the screen. */
	note_lines = min(note_lines, screen->height / 4);
	live->page = max(screen->height - HEADER_LINES - note_lines, 1);
	live->first_row = max(min(live->first_row, live->cursor), live->cursor - live->page + 1);
	live->first_row = max(min(live->first_row, rows->nr - live->page), 0);

	draw_status(screen, live,
		    rows->table->nr_columns - layout.end_column + layout.first_column);
	draw_titles(screen, rows->table, &layout);
	if (draw_rows(screen, live, &layout))
		return -1;
	if (notes)
		draw_notes(screen, notes);
	return 0;
}

/* Sorts the rows, and keeps the cursor on its cgroup if that has one. */
int cgtop_live__arrange(struct cgtop_live *live)
{
	struct cgtop_rows *rows = live->rows;

	if (cgtop_rows__sort(rows))
		return -1;
	live->cursor = live->selected ? max(min(live->cursor, rows->nr - 1), 0) : 0;
	for (int i = 0; live->selected && i < rows->nr; i++) {
		if (!strcmp(rows->list[i].node->path, live->selected))
			live->cursor = i;
	}
	return 0;
}

/* Writes one frame to @out. */
int cgtop_live__draw(struct cgtop_live *live, struct strlist *notes, FILE *out)
{
	struct cgtop_screen screen = { .out = out };
	struct winsize size;

	if (cgtop_live__arrange(live))
		return -1;

	get_term_dimensions(&size);
	screen.height = size.ws_row;
	screen.width = size.ws_col;

	if (live->screen == CGTOP_HELP) {
		for (size_t i = 0; i < ARRAY_SIZE(help); i++)
			cgtop_screen__text(&screen, "%s", help[i]);
	} else if (live->screen == CGTOP_DETAILS) {
		cgtop_details__draw(&screen, &live->details, live->selected, live->paused);
	} else if (draw_list(&screen, live, notes)) {
		return -1;
	}
	if (screen.line < screen.height)
		fprintf(out, CLEAR_BELOW, screen.line + 1);
	return 0;
}
