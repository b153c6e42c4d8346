// SPDX-License-Identifier: GPL-2.0
/* Steers the live view. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "keys.h"
#include "live.h"
#include "messages.h"
#include "rows.h"

#define ESC		0x1b
#define DEL		0x7f
#define CTRL_U		0x15

/* Added to the letter that does the same as a cursor key, which is never part of a line. */
#define CURSOR_KEY	0x100

/* Takes one key from *@input. */
static int next_key(const char **input)
{
	static const struct {
		const char	*tail;
		char		key;
	} sequences[] = {
		{ "A", 'k' }, { "B", 'j' }, { "C", '>' }, { "D", '<' }, { "5~", 'b' },
		{ "6~", ' ' }, { "H", 'g' }, { "1~", 'g' }, { "F", 'G' }, { "4~", 'G' },
	};
	const char *tail = *input + 2;

	if (!strstarts(*input, "\033[") && !strstarts(*input, "\033O")) {
		unsigned char key = *(*input)++;

		return key == '\r' ? '\n' : key == '\b' ? DEL : key;
	}

	*input = tail + strspn(tail, "0123456789;");
	if (**input)
		++*input;
	for (size_t i = 0; i < ARRAY_SIZE(sequences); i++) {
		if (strstarts(tail, sequences[i].tail))
			return CURSOR_KEY | sequences[i].key;
	}
	return CURSOR_KEY;
}

/* @text can be NULL. */
static int set_text(char **field, const char *text)
{
	char *copy = text ? strdup(text) : NULL;

	if (text && !copy)
		return cgtop_fail_nomem();
	free(*field);
	*field = copy;
	return 0;
}

static int edit_line(struct cgtop_live *live, int key)
{
	size_t len = strlen(live->line);
	char prompt = live->prompt;

	if (key == '\n' || key == ESC)
		live->prompt = 0;

	if (key == '\n' && prompt == '/')
		return set_text(&live->rows->filter, len ? live->line : NULL) ?:
		       set_text(&live->selected, NULL);

	if (key == '\n') {
		live->rows->top = min_t(u64, strtoull(live->line, NULL, 10), UINT_MAX);
	} else if (key == CTRL_U) {
		len = 0;
	} else if (key == DEL) {
		while (len && (live->line[--len] & 0xc0) == 0x80)
			;
	} else if (key >= ' ' && key < CURSOR_KEY && len + 1 < sizeof(live->line) &&
		   (prompt == '/' || (key >= '0' && key <= '9'))) {
		live->line[len++] = key;
	}
	live->line[len] = '\0';
	return 0;
}

static void change_depth(struct cgtop_rows *rows, int step)
{
	struct cgtop_tree *tree = rows->table->tree;
	int deepest = 0;

	for (int i = 0; i < rows->nr; i++)
		deepest = max(deepest, rows->list[i].node->depth);

	if (step < 0)
		rows->depth = max(min(rows->depth, deepest) - 1, 0);
	else if (rows->depth < CGTOP_MAX_DEPTH)
		rows->depth++;
	/* Cgroups that are hidden go on being counted. */
	tree->stale |= rows->depth > tree->max_depth;
	tree->max_depth = max(tree->max_depth, rows->depth);
}

static int move_cursor(struct cgtop_live *live, int step)
{
	const struct cgtop_rows *rows = live->rows;

	if (!rows->nr)
		return 0;
	live->cursor = max(min(live->cursor + step, rows->nr - 1), 0);
	return set_text(&live->selected, rows->list[live->cursor].node->path);
}

static int show_details(struct cgtop_live *live)
{
	if (live->rows->nr)
		live->screen = CGTOP_DETAILS;
	return move_cursor(live, 0);
}

static int go_in(struct cgtop_live *live)
{
	struct cgtop_rows *rows = live->rows;
	const struct cgtop_node *node = rows->nr ? rows->list[live->cursor].node : NULL;

	if (!node || node == rows->first || RB_EMPTY_ROOT(&node->children))
		return show_details(live);
	if (node->depth == rows->depth)
		change_depth(rows, 1);
	return set_text(&rows->subtree, node->path) ?: set_text(&live->selected, NULL);
}

static int go_out(struct cgtop_live *live)
{
	const struct cgtop_node *node = live->rows->first;

	if (!node || !node->parent)
		return 0;
	return set_text(&live->rows->subtree, node->parent->path) ?:
	       set_text(&live->selected, node->path);
}

static int steer_list(struct cgtop_live *live, char key)
{
	struct cgtop_rows *rows = live->rows;
	struct cgtop_table *table = rows->table;
	int choices = table->nr_columns + 1;

	switch (key) {
	case '<':
	case '>':
		table->sort = (table->sort + (key == '<' ? choices - 1 : 1)) % choices;
		return 0;
	case 'r':
		rows->reverse = !rows->reverse;
		return 0;
	case '+':
	case '-':
		change_depth(rows, key == '+' ? 1 : -1);
		return 0;
	case 'f':
		rows->flat = !rows->flat;
		return set_text(&live->selected, NULL);
	case 'w':
		return cgtop_table__set_why(table, !table->why);
	case '/':
	case 't':
		live->prompt = key;
		live->line[0] = '\0';
		return 0;
	case 'd':
		return show_details(live);
	case '\n':
		return go_in(live);
	case 'u':
	case DEL:
		return go_out(live);
	case 'k':
	case 'j':
		return move_cursor(live, key == 'k' ? -1 : 1);
	case 'b':
	case ' ':
		live->first_row += key == 'b' ? -live->page : live->page;
		return move_cursor(live, key == 'b' ? -live->page : live->page);
	case 'g':
		return set_text(&live->selected, NULL);
	case 'G':
		return move_cursor(live, rows->nr);
	default:
		return 0;
	}
}

static int steer(struct cgtop_live *live, char key)
{
	int err = 0;

	if (key == 'q' || key == 'Q')
		return 1;

	if (key == 'p')
		live->paused = !live->paused;
	else if (live->screen != CGTOP_HELP && (key == '?' || key == 'h'))
		live->screen = CGTOP_HELP;
	else if (live->screen == CGTOP_LIST ||
		 (live->screen == CGTOP_DETAILS && (key == 'k' || key == 'j')))
		err = steer_list(live, key);
	else
		live->screen = CGTOP_LIST;
	return err;
}

/* Acts on the keys that are waiting. Returns 1 to quit. */
int cgtop_keys__read(struct cgtop_live *live)
{
	char keys[256] = "";
	int ret = 0;

	if (read(STDIN_FILENO, keys, sizeof(keys) - 1) < 0)
		return errno != EINTR && errno != EAGAIN;

	for (const char *input = keys; !ret && *input;) {
		int key = next_key(&input);

		/* Each key acts on the rows that those before it have left. */
		ret = cgtop_live__arrange(live);
		if (!ret)
			ret = live->prompt ? edit_line(live, key) : steer(live, key & ~CURSOR_KEY);
	}
	return ret;
}
