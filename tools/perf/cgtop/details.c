// SPDX-License-Identifier: GPL-2.0
/* The screen with all that is known of one cgroup, and the history that it needs. */
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>
#include "util/color.h"
#include "details.h"
#include "health.h"
#include "messages.h"
#include "names.h"
#include "screen.h"
#include "table.h"
#include "text.h"

#define HISTORY		16
#define CELL_WIDTH	10
#define KEY_WIDTH	15

/* The cells of each column in the last intervals, as a ring. */
struct cgtop_history {
	unsigned int	nr;
	struct {
		float	figure;
		char	mark;
	} cells[][HISTORY];
};

/* Adds the interval that has just been published to each cgroup's history. */
int cgtop_details__record(const struct cgtop_table *table)
{
	struct cgtop_node *node;

	list_for_each_entry(node, &table->tree->nodes, entry) {
		struct cgtop_history *history = node->history;

		if (!history)
			history = calloc(1, sizeof(*history) +
					    table->nr_columns * sizeof(history->cells[0]));
		if (!history)
			return cgtop_fail_nomem();
		node->history = history;

		for (int i = 0; i < table->nr_columns; i++) {
			struct cgtop_cell cell = cgtop_table__cell(table, node, i, /*own=*/false);

			history->cells[i][history->nr % HISTORY].figure = cell.figure;
			history->cells[i][history->nr % HISTORY].mark = cell.mark;
		}
		history->nr++;
	}
	return 0;
}

static void draw_field(struct cgtop_screen *screen, const char *key, const char *text)
{
	if (text)
		cgtop_screen__text(screen, "%-*s %s", KEY_WIDTH, key, text);
}

/* A path is what gets pasted into the next command, so it is wrapped and not cut. */
static void draw_path(struct cgtop_screen *screen, const char *path)
{
	int room = max(screen->width - KEY_WIDTH - 1, 8);
	const char *key = "cgroup";

	while (*path) {
		char part[PATH_MAX];
		size_t len = scnprintf(part, sizeof(part), "%.*s", room, path);

		/* Break neither a character nor the line. */
		while (len > 1 && ((path[len] & 0xc0) == 0x80 || cgtop_text__width(part) > room))
			part[--len] = '\0';
		draw_field(screen, key, part);
		path += len;
		key = "";
	}
}

static void draw_history(struct cgtop_screen *screen, const struct cgtop_table *table,
			 const struct cgtop_node *node)
{
	const struct cgtop_history *history = node->history;
	int title_width = KEY_WIDTH - 1, nr;
	FILE *out = screen->out;

	for (int i = 0; i < table->nr_columns; i++)
		title_width = max(title_width, table->columns[i].title_width);
	title_width = min(title_width, screen->width / 3);
	nr = min_t(int, (screen->width - title_width) / CELL_WIDTH - 1, HISTORY);
	nr = history ? min_t(int, nr, history->nr) : 0;

	if (!cgtop_screen__next_line(screen))
		return;
	fprintf(out, PERF_COLOR_BOLD "%*s  ", title_width + CELL_WIDTH - 2, "own");
	for (int age = 0; age < nr; age++) {
		if (age)
			fprintf(out, "%*d  ", CELL_WIDTH - 2, -age);
		else
			fprintf(out, "%*s  ", CELL_WIDTH - 2, "now");
	}
	fputs(PERF_COLOR_RESET, out);

	for (int i = 0; i < table->nr_columns && cgtop_screen__next_line(screen); i++) {
		int used = cgtop_text__fit(out, table->columns[i].title, title_width);

		fprintf(out, "%*s", title_width - used, "");
		cgtop_table__print_cell(table, i, cgtop_table__cell(table, node, i, /*own=*/true),
					CELL_WIDTH, out);
		for (int age = 0; age < nr; age++) {
			int slot = (history->nr - 1 - age) % HISTORY;
			struct cgtop_cell cell = {
				history->cells[i][slot].figure, history->cells[i][slot].mark
			};

			cgtop_table__print_cell(table, i, cell, CELL_WIDTH, out);
		}
	}
}

/* The limits that explain the figures, as they are now. */
static void draw_files(struct cgtop_screen *screen, const struct cgtop_tree *tree,
		       const struct cgtop_node *node)
{
	static const char * const files[] = {
		"cpu.max", "cpu.weight", "memory.max", "memory.high", "memory.events",
		"cpuset.cpus", "io.max", "pids.current",
	};
	char path[PATH_MAX], text[256];
	int fd;

	scnprintf(path, sizeof(path), "%s/%s", tree->where.dir, cgtop_node__relative(tree, node));
	fd = open(path, O_PATH | O_DIRECTORY);
	if (fd < 0)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		if (!cgtop_health__read_file(fd, files[i], text, sizeof(text)) || !*strim(text))
			continue;
		strreplace(text, '\n', ' ');
		draw_field(screen, files[i], text);
	}
	close(fd);
}

/* @table has every column. */
void cgtop_details__draw(struct cgtop_screen *screen, const struct cgtop_table *table,
			 const char *path, bool paused)
{
	const struct cgtop_tree *tree = table->tree;
	const struct cgtop_node *node = cgtop_tree__find(tree, path);
	bool gone = !node || strcmp(node->path, path);

	cgtop_screen__text(screen, "perf cgtop: details, %.1f s%s%s; d goes back",
			   (double)tree->time / NSEC_PER_SEC, paused ? ", paused" : "",
			   gone || node->removed ? ", removed" : "");
	draw_path(screen, path);
	if (gone)
		return;

	for (int i = 0; node->names && i < CGTOP_FULL_NAME; i++)
		draw_field(screen, cgtop_name_keys[i], node->names->text[i]);
	if (node->names && !node->names->identified)
		draw_field(screen, "name", cgtop_node__full_name(node));
	draw_field(screen, "not covered", node->uncovered);
	draw_history(screen, table, node);
	draw_files(screen, tree, node);
}
