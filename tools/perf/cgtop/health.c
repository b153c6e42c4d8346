// SPDX-License-Identifier: GPL-2.0
/*
 * Why a cgroup is slow: throttling, pressure and memory, from its own files.
 *
 * Reading those costs many times what the counters do. So an interval reads the
 * cgroups that have run or were in trouble, and a few of the rest in turn. One
 * that is passed over shows no stall, and the memory that it last had. Should it
 * have stalled without ever running, that shows when it is next read.
 *
 * A stall is also one of each ancestor's. So a pressure file is not read at all
 * while the total of an ancestor has stood still since it last was.
 */
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include "health.h"
#include "messages.h"
#include "tree.h"

/* An interval reads this many cgroups in turn, or this fraction of them if that is more. */
#define TURN_SIZE	32
#define TURN_FRACTION	32

static const struct {
	const char	*file;
	const char	*key;
} sources[] = {
	[CGTOP_THROTTLING]	= { "cpu.stat", "\nnr_throttled " },
	/* The first line is for "some" tasks. */
	[CGTOP_CPU_PRESSURE]	= { "cpu.pressure", "total=" },
	[CGTOP_MEMORY_PRESSURE]	= { "memory.pressure", "total=" },
	[CGTOP_IO_PRESSURE]	= { "io.pressure", "total=" },
	[CGTOP_MEMORY]		= { "memory.current", "" },
};

/* A file is absent if its controller is not enabled, and can vanish at any time. */
bool cgtop_health__read_file(int dirfd, const char *name, char *text, size_t size)
{
	int fd = openat(dirfd, name, O_RDONLY);
	ssize_t len = fd < 0 ? -1 : read(fd, text, size - 1);

	if (fd >= 0)
		close(fd);
	text[max_t(ssize_t, len, 0)] = '\0';
	return len > 0;
}

static u64 field(const char *text, const char *key)
{
	const char *at = *text ? strstr(text, key) : NULL;

	return at ? strtoull(at + strlen(key), NULL, 10) : CGTOP_NO_READING;
}

static double percent(u64 before, u64 after, u64 whole)
{
	if (before == CGTOP_NO_READING || after == CGTOP_NO_READING || after < before)
		return NAN;
	return after == before ? 0 : fmin(100.0 * (after - before) / whole, 100);
}

static bool is_pressure(enum cgtop_sign sign)
{
	return sign != CGTOP_THROTTLING && sign != CGTOP_MEMORY;
}

/* The last round in which @node can have stalled, for all that its ancestors tell. */
static unsigned int last_stall(const struct cgtop_tree *tree, const struct cgtop_node *node,
			       enum cgtop_sign sign)
{
	const struct cgtop_health *above = node->parent ? node->parent->health : NULL;

	return above ? above->grew_in[sign] : tree->health_round;
}

static void read_node(struct cgtop_tree *tree, int top_fd, struct cgtop_node *node)
{
	int fd = openat(top_fd, cgtop_node__relative(tree, node), O_PATH | O_DIRECTORY);
	struct cgtop_health *health = node->health;
	char text[512];

	health->troubled = false;
	for (int i = 0; i < CGTOP_NR_SIGNS; i++) {
		u64 before = health->ino == node->ino ? health->raw[i] : CGTOP_NO_READING;
		u64 whole = tree->interval / NSEC_PER_USEC;

		if (is_pressure(i) && before != CGTOP_NO_READING &&
		    last_stall(tree, node, i) <= health->read_in[i]) {
			health->figures[i] = 0;
			continue;
		}

		cgtop_health__read_file(fd, sources[i].file, text, sizeof(text));
		health->raw[i] = field(text, sources[i].key);
		health->read_in[i] = tree->health_round;
		if (health->raw[i] == CGTOP_NO_READING)
			health->grew_in[i] = last_stall(tree, node, i);
		else if (health->raw[i] != before)
			health->grew_in[i] = tree->health_round;

		if (i == CGTOP_THROTTLING) {
			whole = field(text, "\nnr_periods ") - health->periods;
			health->periods += whole;
		}

		if (i == CGTOP_MEMORY) {
			health->figures[i] = *text ? (double)health->raw[i] : NAN;
		} else {
			health->figures[i] = percent(before, health->raw[i], whole);
			health->troubled |= health->figures[i] > 0;
		}
	}
	health->ino = node->ino;
	if (fd >= 0)
		close(fd);
}

static void pass_over(const struct cgtop_tree *tree, struct cgtop_node *node)
{
	struct cgtop_health *health = node->health;

	for (int i = 0; i < CGTOP_MEMORY; i++) {
		health->figures[i] = health->raw[i] == CGTOP_NO_READING ? NAN : 0;
		health->grew_in[i] = last_stall(tree, node, i);
	}
}

static void note_absence(const struct cgtop_tree *tree)
{
	const struct cgtop_health *top = tree->top ? tree->top->health : NULL;

	if (!tree->where.v2)
		cgtop_note("throttling, pressure and memory need perf_event on cgroup v2");
	else if (top && top->raw[CGTOP_CPU_PRESSURE] == CGTOP_NO_READING)
		cgtop_note("the kernel gives no pressure; it needs CONFIG_PSI, and perhaps psi=1");
}

/* Gives each cgroup its figures for the interval that has just been published. */
int cgtop_health__read(struct cgtop_tree *tree)
{
	unsigned int turns = min(DIV_ROUND_UP(tree->nr_nodes, TURN_SIZE), TURN_FRACTION);
	int err = 0, top_fd = open(tree->where.dir, O_PATH | O_DIRECTORY);
	unsigned int index = tree->health_round++;
	struct cgtop_node *node;

	list_for_each_entry(node, &tree->nodes, entry) {
		struct cgtop_health *health = node->health;

		if (node->removed) {
			zfree(&node->health);
			continue;
		}
		health = health ?: calloc(1, sizeof(*health));
		if (!health) {
			err = cgtop_fail_nomem();
			break;
		}
		node->health = health;

		if (++index % turns == 0 || health->ino != node->ino || health->troubled ||
		    node->stats[CGTOP_CPU_TIME].last.count || !health->ino)
			read_node(tree, top_fd, node);
		else
			pass_over(tree, node);

		health->own_memory = health->figures[CGTOP_MEMORY];
		if (node->parent && node->parent->health && !isnan(health->own_memory))
			node->parent->health->own_memory -= health->own_memory;
	}
	if (top_fd >= 0)
		close(top_fd);
	note_absence(tree);
	return err;
}

/* The stalls of a subtree overlap, so there is no telling a parent's own from them. */
double cgtop_health__figure(const struct cgtop_node *node, enum cgtop_sign sign, bool own)
{
	if (!node->health)
		return NAN;
	if (!own || sign == CGTOP_THROTTLING || RB_EMPTY_ROOT(&node->children))
		return node->health->figures[sign];
	if (sign != CGTOP_MEMORY)
		return NAN;
	return node->health->own_memory < 0 ? 0 : node->health->own_memory;
}
