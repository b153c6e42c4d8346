// SPDX-License-Identifier: GPL-2.0
/* Shows the table on a terminal, refreshed in place and steered by keys. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/ioctl.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>
#include "util/color.h"
#include "util/strlist.h"
#include "util/term.h"
#include "live.h"
#include "table.h"
#include "text.h"
#include "tree.h"

/* The alternate screen, with no cursor and no wrapping; and back. */
#define ENTER_SCREEN	"\033[?1049h\033[?25l\033[?7l"
#define LEAVE_SCREEN	PERF_COLOR_RESET "\033[?7h\033[?25h\033[?1049l"
#define CLEAR_LINE	"\033[%d;1H\033[K"
#define CLEAR_BELOW	"\033[%d;1H\033[J"
#define REVERSE		"\033[7m"

#define KEYS		"q quit  </> sort  r reverse  +/- depth"
#define HEADER_LINES	3

struct screen {
	FILE	*out;
	int	height;
	int	width;
	int	line;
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
	live->table->brief = true;
	live->active = true;
}

void cgtop_live__leave(struct cgtop_live *live)
{
	if (!live->active)
		return;
	writen(STDOUT_FILENO, LEAVE_SCREEN, strlen(LEAVE_SCREEN));
	tcsetattr(STDIN_FILENO, TCSAFLUSH, &live->saved);
	live->table->brief = false;
	live->active = false;
}

static bool next_line(struct screen *screen)
{
	if (screen->line == screen->height)
		return false;
	fprintf(screen->out, CLEAR_LINE, ++screen->line);
	return true;
}

static void draw_text(struct screen *screen, const char *text)
{
	if (next_line(screen))
		cgtop_text__fit(screen->out, text, screen->width);
}

/* Chooses the columns that leave room for the names. The sort column is among them. */
static void fit_columns(struct screen *screen, const struct cgtop_table *table)
{
	int room = screen->width - max(screen->width / 4, 12);
	int sort = table->sort % table->nr_columns;
	int first = 0, end = 0, used = 0;

	while (end < table->nr_columns &&
	       (end <= sort || used + cgtop_table__width(table, end) <= room)) {
		used += cgtop_table__width(table, end++);
		while (used > room && first < sort)
			used -= cgtop_table__width(table, first++);
	}
	screen->first_column = first;
	screen->end_column = end;
	screen->name_width = screen->width - used;
}

static void draw_header(struct screen *screen, const struct cgtop_table *table)
{
	int hidden = table->nr_columns - (screen->end_column - screen->first_column);
	char text[160];
	int len;

	len = scnprintf(text, sizeof(text), "perf cgtop: %d cgroups, %.1f s", table->nr_rows,
			(double)table->tree->time / NSEC_PER_SEC);
	if (table->depth < CGTOP_MAX_DEPTH)
		len += scnprintf(text + len, sizeof(text) - len, ", depth %d", table->depth);
	if (hidden)
		scnprintf(text + len, sizeof(text) - len, ", %d of %d columns hidden", hidden,
			  table->nr_columns);
	draw_text(screen, text);
	draw_text(screen, KEYS "    " CGTOP_LEGEND);

	if (!next_line(screen))
		return;
	for (int i = screen->first_column; i < screen->end_column; i++) {
		fputs(i == table->sort ? REVERSE : PERF_COLOR_BOLD, screen->out);
		cgtop_table__print_title(table, i, screen->out);
		fputs(PERF_COLOR_RESET, screen->out);
	}
	fputs(table->sort == table->nr_columns ? REVERSE : PERF_COLOR_BOLD, screen->out);
	cgtop_text__fit(screen->out, "CGROUP", screen->name_width);
	fputs(PERF_COLOR_RESET, screen->out);
}

static void draw_row(struct screen *screen, const struct cgtop_table *table,
		     const struct cgtop_node *node)
{
	int indent = max(min(node->depth * CGTOP_INDENT, screen->name_width / 2), 0);
	int room = screen->name_width - indent;

	cgtop_table__print_cells(table, node, screen->first_column, screen->end_column,
				 screen->out);
	fprintf(screen->out, "%*s", indent, "");
	room -= cgtop_text__fit(screen->out, node->name, room);
	if (node->removed)
		cgtop_text__fit(screen->out, CGTOP_REMOVED, room);
}

static void draw_notes(struct screen *screen, struct strlist *notes)
{
	int left = strlist__nr_entries(notes);
	struct str_node *note;
	char text[80];

	strlist__for_each_entry(note, notes) {
		if (left > 1 && screen->line == screen->height - 1) {
			scnprintf(text, sizeof(text), "%d more notes; --batch prints all", left);
			draw_text(screen, text);
			break;
		}
		draw_text(screen, note->s);
		left--;
	}
}

/* Writes one frame to @out. */
int cgtop_live__draw(struct cgtop_live *live, struct strlist *notes, FILE *out)
{
	struct cgtop_table *table = live->table;
	struct screen screen = { .out = out };
	int note_lines = notes ? strlist__nr_entries(notes) : 0;
	struct winsize size;

	if (cgtop_table__sort(table))
		return -1;

	get_term_dimensions(&size);
	screen.height = size.ws_row;
	screen.width = size.ws_col;
	fit_columns(&screen, table);

	/* Notes take what the rows leave, and at least a quarter of the screen. */
	note_lines = min(note_lines, screen.height / 4);
	live->page = max(screen.height - HEADER_LINES - note_lines, 1);
	live->first_row = max(min(live->first_row, table->nr_rows - live->page), 0);

	draw_header(&screen, table);
	for (int i = 0; i < live->page && live->first_row + i < table->nr_rows; i++) {
		if (next_line(&screen))
			draw_row(&screen, table, table->rows[live->first_row + i].node);
	}
	if (notes)
		draw_notes(&screen, notes);
	if (screen.line < screen.height)
		fprintf(out, CLEAR_BELOW, screen.line + 1);
	return 0;
}

static void change_depth(struct cgtop_table *table, int step)
{
	int deepest = 0;

	for (int i = 0; i < table->nr_rows; i++)
		deepest = max(deepest, table->rows[i].node->depth);

	if (step < 0)
		table->depth = max(min(table->depth, deepest) - 1, 0);
	else if (table->depth < CGTOP_MAX_DEPTH)
		table->depth++;
	/* Cgroups that are hidden go on being counted. */
	table->tree->max_depth = max(table->tree->max_depth, table->depth);
}

/* Takes one key from *@input. A cursor key comes out as the letter that does the same. */
static char next_key(const char **input)
{
	static const struct {
		const char	*tail;
		char		key;
	} sequences[] = {
		{ "A", 'k' }, { "B", 'j' }, { "C", '>' }, { "D", '<' }, { "5~", 'b' },
		{ "6~", ' ' }, { "H", 'g' }, { "1~", 'g' }, { "F", 'G' }, { "4~", 'G' },
	};
	const char *tail = *input + 2;

	if (!strstarts(*input, "\033[") && !strstarts(*input, "\033O"))
		return *(*input)++;

	*input = tail + strspn(tail, "0123456789;");
	if (**input)
		++*input;
	for (size_t i = 0; i < ARRAY_SIZE(sequences); i++) {
		if (strstarts(tail, sequences[i].tail))
			return sequences[i].key;
	}
	return '\0';
}

/* Acts on the keys that are waiting. Returns false to quit. */
bool cgtop_live__read_keys(struct cgtop_live *live)
{
	struct cgtop_table *table = live->table;
	int choices = table->nr_columns + 1;
	char keys[256] = "";
	ssize_t len = read(STDIN_FILENO, keys, sizeof(keys) - 1);

	if (len < 0)
		return errno == EINTR || errno == EAGAIN;

	for (const char *input = keys; *input;) {
		switch (next_key(&input)) {
		case 'q':
		case 'Q':
			return false;
		case '<':
			table->sort = (table->sort + choices - 1) % choices;
			break;
		case '>':
			table->sort = (table->sort + 1) % choices;
			break;
		case 'r':
			table->reverse = !table->reverse;
			break;
		case '+':
			change_depth(table, 1);
			break;
		case '-':
			change_depth(table, -1);
			break;
		case 'k':
			live->first_row--;
			break;
		case 'j':
			live->first_row++;
			break;
		case 'b':
			live->first_row -= live->page;
			break;
		case ' ':
			live->first_row += live->page;
			break;
		case 'g':
			live->first_row = 0;
			break;
		case 'G':
			live->first_row = table->nr_rows;
			break;
		default:
			break;
		}
	}
	return true;
}
