// SPDX-License-Identifier: GPL-2.0
/*
 * perf cgtop: a live tree of cgroups and their counters.
 *
 * Each interval ends in the same steps. The counters and resctrl add what they
 * have seen to the tree's pending values; a scan catches up with the cgroups;
 * the pending values are published; and the outputs show them.
 */
#include <errno.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <subcmd/parse-options.h>
#include "builtin.h"
#include "cgtop/counters.h"
#include "cgtop/json.h"
#include "cgtop/live.h"
#include "cgtop/messages.h"
#include "cgtop/prometheus.h"
#include "cgtop/resctrl.h"
#include "cgtop/table.h"
#include "cgtop/tree.h"
#include "util/debug.h"
#include "util/strbuf.h"
#include "util/time-utils.h"

/* A long interval has further scans, so that a new cgroup is soon counted. */
#define SCAN_PERIOD	NSEC_PER_SEC

struct cgtop {
	struct cgtop_tree	tree;
	struct cgtop_counters	counters;
	struct cgtop_resctrl	*resctrl;
	struct cgtop_table	table;
	struct cgtop_live	live;
	struct cgtop_prometheus	prometheus;
	struct strlist		*notes;
	u64			start;

	struct strbuf		events;
	const char		*sort;
	const char		*prometheus_path;
	unsigned int		interval_ms;
	unsigned int		count;
	unsigned int		depth;
	bool			batch;
	bool			json;
	bool			use_resctrl;
};

static sig_atomic_t done, suspended, resumed, resized;

static void on_signal(int sig)
{
	if (sig == SIGTSTP)
		WRITE_ONCE(suspended, 1);
	else if (sig == SIGCONT)
		WRITE_ONCE(resumed, 1);
	else if (sig == SIGWINCH)
		WRITE_ONCE(resized, 1);
	else
		WRITE_ONCE(done, 1);
}

/* Without SA_RESTART, so that a signal also ends a write that is stuck on a full pipe. */
static void catch_signal(int sig)
{
	struct sigaction action = { .sa_handler = on_signal };

	sigaction(sig, &action, NULL);
}

static void catch_signals(bool live)
{
	static const int fatal[] = { SIGINT, SIGTERM, SIGQUIT, SIGPIPE, SIGALRM, SIGUSR1, SIGUSR2 };

	for (size_t i = 0; i < ARRAY_SIZE(fatal); i++)
		catch_signal(fatal[i]);
	/* Respect nohup. */
	if (signal(SIGHUP, SIG_IGN) != SIG_IGN)
		catch_signal(SIGHUP);
	/* Passing the file size limit is then an error like any other. */
	signal(SIGXFSZ, SIG_IGN);
	if (live) {
		catch_signal(SIGTSTP);
		catch_signal(SIGCONT);
		catch_signal(SIGWINCH);
	}
}

static struct cgtop *cgtop_of(struct cgtop_tree *tree)
{
	return container_of(tree, struct cgtop, tree);
}

static int attach(struct cgtop_tree *tree, struct cgtop_node *node, int dirfd)
{
	return cgtop_counters__attach(&cgtop_of(tree)->counters, node, dirfd);
}

static void detach(struct cgtop_tree *tree, struct cgtop_node *node)
{
	cgtop_counters__detach(&cgtop_of(tree)->counters, node);
}

static int visit(struct cgtop_tree *tree, struct cgtop_node *node, int dirfd)
{
	return cgtop_mongroups__place(&cgtop_of(tree)->resctrl->groups, node, dirfd);
}

static int scan(struct cgtop *top)
{
	return top->resctrl ? cgtop_resctrl__scan(top->resctrl) : cgtop_tree__scan(&top->tree);
}

static int read_values(struct cgtop *top)
{
	if (cgtop_counters__read(&top->counters, &top->tree))
		return -1;
	return top->resctrl ? cgtop_resctrl__read(top->resctrl) : 0;
}

static int write_stdout(const char *text, size_t size)
{
	while (size) {
		ssize_t len = write(STDOUT_FILENO, text, size);

		if (len < 0 && READ_ONCE(done))
			break;
		if (len < 0 && errno != EINTR)
			return cgtop_fail_errno("cannot write to standard output");
		if (len > 0) {
			text += len;
			size -= len;
			if (READ_ONCE(done))
				break;
		}
	}
	return 0;
}

/* Shows the last interval on stdout, in one write. */
static int show(struct cgtop *top)
{
	char *text = NULL;
	size_t size = 0;
	FILE *out = open_memstream(&text, &size);
	int err = 0;

	if (!out)
		return cgtop_fail_nomem();

	if (top->live.active)
		err = cgtop_live__draw(&top->live, top->notes, out);
	else if (top->json)
		cgtop_json__print(&top->tree, out);
	else if (!top->prometheus_path)
		err = cgtop_table__print(&top->table, out);

	if (fclose(out))
		err = cgtop_fail_nomem();
	err = err ?: write_stdout(text, size);
	free(text);
	return err;
}

static int refresh(struct cgtop *top)
{
	u64 time = rdclock() - top->start;

	if (read_values(top) || scan(top))
		return -1;
	if (top->resctrl)
		cgtop_resctrl__sum(top->resctrl);
	cgtop_tree__publish(&top->tree, time);
	top->notes = cgtop_messages__publish(/*print=*/!top->live.active);

	if (top->prometheus_path && cgtop_prometheus__write(&top->prometheus, &top->tree))
		return -1;
	return show(top);
}

/* Returns whether the screen must be drawn again. */
static bool handle_terminal_signals(struct cgtop *top)
{
	bool redraw = READ_ONCE(resized);

	WRITE_ONCE(resized, 0);
	if (READ_ONCE(suspended)) {
		WRITE_ONCE(suspended, 0);
		cgtop_live__leave(&top->live);
		signal(SIGTSTP, SIG_DFL);
		raise(SIGTSTP);
		catch_signal(SIGTSTP);
		WRITE_ONCE(resumed, 1);
	}
	if (READ_ONCE(resumed) && !READ_ONCE(done)) {
		WRITE_ONCE(resumed, 0);
		cgtop_live__enter(&top->live);
		redraw = true;
	}
	return redraw;
}

/* Sleeps for up to @ns, or until a key or a signal comes. Returns the keyboard's poll events. */
static int doze(struct cgtop *top, u64 ns)
{
	struct pollfd keyboard = { .fd = top->live.active ? STDIN_FILENO : -1, .events = POLLIN };
	struct timespec timeout = { .tv_sec = ns / NSEC_PER_SEC, .tv_nsec = ns % NSEC_PER_SEC };
	sigset_t all, usual;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &usual);
	/* perf starts with this one blocked. */
	sigdelset(&usual, SIGWINCH);
	if (!READ_ONCE(done) && !READ_ONCE(suspended) && !READ_ONCE(resumed) && !READ_ONCE(resized))
		ppoll(&keyboard, 1, &timeout, &usual);
	sigprocmask(SIG_SETMASK, &usual, NULL);
	return keyboard.revents;
}

/* Serves the terminal until @deadline, and at least once. */
static int wait_until(struct cgtop *top, u64 deadline)
{
	do {
		int events = doze(top, deadline - min_t(u64, deadline, rdclock()));

		if (events && (events != POLLIN || !cgtop_live__read_keys(&top->live)))
			WRITE_ONCE(done, 1);
		if (READ_ONCE(done))
			break;
		if ((handle_terminal_signals(top) || events) && show(top))
			return -1;
	} while (rdclock() < deadline);
	return 0;
}

static int run_interval(struct cgtop *top, u64 end)
{
	while (rdclock() + SCAN_PERIOD * 3 / 2 < end && !READ_ONCE(done)) {
		if (wait_until(top, rdclock() + SCAN_PERIOD) || scan(top))
			return -1;
	}
	if (wait_until(top, end))
		return -1;
	return READ_ONCE(done) ? 0 : refresh(top);
}

static int run(struct cgtop *top)
{
	bool live = !top->batch && !top->json && !top->prometheus_path && cgtop_live__possible();
	u64 interval = (u64)top->interval_ms * NSEC_PER_MSEC, end;
	int err = 0;

	catch_signals(live);
	if (scan(top))
		return -1;
	top->start = rdclock();
	if (read_values(top))
		return -1;
	cgtop_tree__start(&top->tree);
	top->notes = cgtop_messages__publish(/*print=*/!live);

	if (live) {
		top->live.table = &top->table;
		cgtop_live__enter(&top->live);
		err = show(top);
	}

	end = top->start;
	for (u64 i = 0; !err && !READ_ONCE(done) && (!top->count || i < top->count); i++) {
		u64 now = rdclock();

		/* Keep to the beat, unless it is already lost. */
		end = end + interval > now ? end + interval : now + interval;
		err = run_interval(top, end);
	}

	cgtop_live__leave(&top->live);
	/* The count has run out: do not take the result away with the screen. */
	return live && !err && !READ_ONCE(done) ? show(top) : err;
}

static int setup(struct cgtop *top, const char *cgroup)
{
	const char *events = top->events.len ? top->events.buf + 1 : NULL;
	struct cgtop_tree *tree = &top->tree;

	if (!top->interval_ms)
		return cgtop_fail("the interval is 0; give -I at least 1 ms");

	tree->ops.attach = attach;
	tree->ops.detach = detach;
	tree->max_depth = min_t(unsigned int, top->depth, CGTOP_MAX_DEPTH);
	if (cgtop_tree__init(tree, cgroup) || cgtop_counters__init(&top->counters, tree, events))
		return -1;

	if (top->use_resctrl) {
		top->resctrl = cgtop_resctrl__new(tree);
		if (!top->resctrl)
			return -1;
		tree->ops.visit = visit;
	}
	if (top->json && cgtop_json__check(tree))
		return -1;
	if (top->prometheus_path && cgtop_prometheus__init(&top->prometheus, top->prometheus_path))
		return -1;
	return cgtop_table__init(&top->table, tree, top->sort);
}

/* Each list of events goes into the buffer with a comma before it. */
static int collect_events(const struct option *opt, const char *str, int unset)
{
	return unset ? strbuf_setlen(opt->value, 0) : strbuf_addf(opt->value, ",%s", str);
}

int cmd_cgtop(int argc, const char **argv)
{
	struct cgtop top = {
		.events		= STRBUF_INIT,
		.sort		= "cpu",
		.interval_ms	= MSEC_PER_SEC,
		.depth		= CGTOP_MAX_DEPTH,
	};
	const struct option options[] = {
		OPT_CALLBACK('e', "event", &top.events, "event",
			     "more events to count; 'perf list' shows them", collect_events),
		OPT_UINTEGER('I', "interval", &top.interval_ms,
			     "milliseconds between refreshes (default: 1000)"),
		OPT_UINTEGER('n', "count", &top.count, "exit after this many intervals"),
		OPT_UINTEGER('d', "depth", &top.depth, "levels of cgroups to show below the first"),
		OPT_STRING('s', "sort", &top.sort, "column",
			   "sort by a column's title, or by 'name' (default: cpu)"),
		OPT_BOOLEAN('r', "reverse", &top.table.reverse, "reverse the order"),
		OPT_BOOLEAN('b', "batch", &top.batch, "print plain tables, even on a terminal"),
		OPT_BOOLEAN('j', "json", &top.json,
			    "print a JSON object for each cgroup and interval"),
		OPT_STRING(0, "prometheus", &top.prometheus_path, "file",
			   "keep running totals in a node_exporter textfile"),
		OPT_BOOLEAN(0, "resctrl", &top.use_resctrl,
			    "add cache occupancy and memory bandwidth"),
		OPT_INCR('v', "verbose", &verbose, "be more verbose"),
		OPT_END()
	};
	static const char * const usage[] = {
		"perf cgtop [<options>] [<cgroup>]",
		NULL
	};
	int err;

	argc = parse_options(argc, argv, options, usage, 0);
	if (argc > 1)
		usage_with_options_msg(usage, options, "name one cgroup at most");

	/* For the width of names. Numbers must keep their decimal point. */
	setlocale(LC_CTYPE, "");
	err = setup(&top, argc ? argv[0] : "/") ?: run(&top);

	cgtop_table__exit(&top.table);
	cgtop_prometheus__exit(&top.prometheus);
	cgtop_resctrl__delete(top.resctrl);
	cgtop_tree__exit(&top.tree);
	cgtop_counters__exit(&top.counters);
	cgtop_messages__exit();
	strbuf_release(&top.events);
	return err ? EXIT_FAILURE : EXIT_SUCCESS;
}
