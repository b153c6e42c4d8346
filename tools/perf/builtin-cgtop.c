// SPDX-License-Identifier: GPL-2.0
/*
 * perf cgtop: a live tree of cgroups and their counters.
 *
 * Each interval ends in the same steps. The counters and resctrl add what they
 * have seen to the tree's pending values; a scan catches up with the cgroups;
 * the pending values are published; names, health and formulas are added; and
 * the outputs show it all.
 */
#include <errno.h>
#include <limits.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/stat.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <subcmd/parse-options.h>
#include "builtin.h"
#include "cgtop/counters.h"
#include "cgtop/details.h"
#include "cgtop/events.h"
#include "cgtop/follow.h"
#include "cgtop/formulas.h"
#include "cgtop/health.h"
#include "cgtop/json.h"
#include "cgtop/keys.h"
#include "cgtop/live.h"
#include "cgtop/messages.h"
#include "cgtop/names.h"
#include "cgtop/prometheus.h"
#include "cgtop/resctrl.h"
#include "cgtop/rows.h"
#include "cgtop/runtimes.h"
#include "cgtop/values.h"
#include "util/debug.h"
#include "util/strbuf.h"
#include "util/time-utils.h"

/* A long interval has further scans, so that a new cgroup is soon counted. */
#define SCAN_PERIOD	NSEC_PER_SEC

/* How long a reader that has stopped reading can put off the exit. */
#define EXIT_GRACE_SECONDS	1

#define MAX_SCRAPE_SECONDS	86400

struct cgtop {
	struct cgtop_tree	tree;
	struct cgtop_events	events;
	struct cgtop_follow	follow;
	struct cgtop_counters	counters;
	struct cgtop_formulas	formulas;
	struct cgtop_resctrl	*resctrl;
	struct cgtop_runtimes	runtimes;
	struct cgtop_table	table;
	struct cgtop_rows	rows;
	struct cgtop_live	live;
	struct cgtop_prometheus	prometheus;
	struct strlist		*notes;
	u64			start;
	u64			read_at;
	bool			stdout_stuck;

	struct strbuf		event_names;
	struct strbuf		formula_names;
	const char		*sort;
	const char		*filter;
	const char		*prometheus_path;
	const char		*host_root;
	unsigned int		interval_ms;
	unsigned int		scrape_interval;
	unsigned int		count;
	unsigned int		depth;
	unsigned int		resctrl_reserve;
	bool			batch;
	bool			json;
	bool			use_names;
	bool			use_resctrl;
};

static sig_atomic_t done, reader_gone, suspended, resumed, resized;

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

	if (sig == SIGPIPE)
		WRITE_ONCE(reader_gone, 1);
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

static int read_tree(struct cgtop *top)
{
	top->read_at = rdclock();
	return cgtop_counters__read_idle(&top->counters, &top->tree) ?:
	       cgtop_follow__read(&top->follow);
}

/*
 * The kernel's tree is read first, so that the scan tells which of its cgroups are
 * gone by now. Those may have run since, and it is read again for their last counts.
 */
static int scan(struct cgtop *top)
{
	if (read_tree(top))
		return -1;
	if (top->resctrl ? cgtop_resctrl__scan(top->resctrl) : cgtop_tree__scan(&top->tree))
		return -1;
	if (top->tree.lost && top->follow.kernel && read_tree(top))
		return -1;
	if (top->use_names)
		cgtop_runtimes__poll(&top->runtimes, /*force=*/false);
	return 0;
}

/* Adds what the tree itself does not hold. */
static int describe(struct cgtop *top)
{
	if (top->use_names) {
		cgtop_names__update(&top->tree, &top->runtimes);
		cgtop_runtimes__end_interval(&top->runtimes);
	}
	return top->tree.has_health ? cgtop_health__read(&top->tree) : 0;
}

static int write_stdout(struct cgtop *top, const char *text, size_t size)
{
	while (size && !top->stdout_stuck && !READ_ONCE(reader_gone)) {
		bool leaving = READ_ONCE(done);
		ssize_t len;

		if (leaving)
			alarm(EXIT_GRACE_SECONDS);
		len = write(STDOUT_FILENO, text, size);
		if (leaving)
			alarm(0);

		if (len < 0 && errno != EINTR && !READ_ONCE(done))
			return cgtop_fail_errno("cannot write to standard output");
		top->stdout_stuck = len < 0 && leaving;
		if (len > 0) {
			text += len;
			size -= len;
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
	__fsetlocking(out, FSETLOCKING_BYCALLER);

	if (top->live.active)
		err = cgtop_live__draw(&top->live, top->notes, out);
	else if (top->json)
		err = cgtop_json__print(&top->rows, out);
	else if (!top->prometheus_path)
		err = cgtop_rows__print(&top->rows, out);

	if (fclose(out))
		err = cgtop_fail_nomem();
	err = err ?: write_stdout(top, text, size);
	free(text);
	return err;
}

static int refresh(struct cgtop *top, bool last)
{
	u64 now = rdclock();
	int err = 0;

	cgtop_counters__read(&top->counters, &top->tree);
	if ((top->resctrl && cgtop_resctrl__read(top->resctrl)) || scan(top))
		return -1;
	cgtop_follow__sum(&top->follow);
	if (top->resctrl)
		cgtop_resctrl__sum(top->resctrl);
	cgtop_values__publish(&top->tree, (top->follow.kernel ? top->read_at : now) - top->start);

	if (describe(top) || cgtop_formulas__evaluate(&top->formulas))
		return -1;
	if (top->live.active && cgtop_details__record(&top->live.details))
		return -1;
	if (top->prometheus_path)
		err = cgtop_prometheus__write(&top->prometheus, &top->tree, last);
	top->notes = cgtop_messages__publish(/*print=*/!top->live.active);
	if (show(top) || err)
		return -1;
	return top->resctrl && !last ? cgtop_resctrl__rebalance(top->resctrl) : 0;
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

/* Serves the terminal until @deadline, and at least once. A pause puts the deadline off. */
static int wait_until(struct cgtop *top, u64 deadline)
{
	do {
		u64 left = deadline - min_t(u64, deadline, rdclock());
		int events = doze(top, top->live.paused ? SCAN_PERIOD : left);
		int quit = events == POLLIN ? cgtop_keys__read(&top->live) : events;

		if (quit < 0)
			return -1;
		if (quit)
			WRITE_ONCE(done, 1);
		if (READ_ONCE(done))
			break;
		if ((handle_terminal_signals(top) || events) && show(top))
			return -1;
	} while (top->live.paused || rdclock() < deadline);
	return 0;
}

static int run_interval(struct cgtop *top, u64 end)
{
	while (rdclock() + SCAN_PERIOD * 3 / 2 < end && !READ_ONCE(done)) {
		if (wait_until(top, rdclock() + SCAN_PERIOD) || scan(top))
			return -1;
	}
	return wait_until(top, end);
}

/* The first scan opens the counters, and the second reading drops what they saw of that. */
static int start(struct cgtop *top)
{
	if (scan(top) || describe(top))
		return -1;
	top->start = rdclock();
	cgtop_counters__read(&top->counters, &top->tree);
	if (read_tree(top) || (top->resctrl && cgtop_resctrl__read(top->resctrl)))
		return -1;
	cgtop_values__start(&top->tree);
	return top->prometheus_path ? cgtop_series__add(&top->prometheus.series, &top->tree) : 0;
}

static int run(struct cgtop *top)
{
	bool live = !top->batch && !top->json && !top->prometheus_path && cgtop_live__possible();
	u64 interval = (u64)top->interval_ms * NSEC_PER_MSEC, end;
	bool last = false;
	int err = 0;

	/* A key can ask for these at any time, with their history. */
	top->tree.has_health = top->table.why || live;
	top->live.details = (struct cgtop_table){ .why = true, .brief = true };
	if (live && cgtop_table__init(&top->live.details, &top->tree, "name"))
		return -1;

	catch_signals(live);
	if (start(top))
		return -1;
	top->notes = cgtop_messages__publish(/*print=*/!live);

	if (live) {
		top->live.rows = &top->rows;
		cgtop_live__enter(&top->live);
		err = show(top);
	}

	/* A signal ends the interval early, and what has passed of it is written out. */
	end = top->start;
	for (u64 i = 1; !err && !last; i++) {
		u64 now = rdclock();

		/* Keep to the beat, unless it is already lost. */
		end = end + interval > now ? end + interval : now + interval;
		err = run_interval(top, end);
		last = READ_ONCE(done) || i == top->count;
		if (!err && !(live && READ_ONCE(done)))
			err = refresh(top, last);
	}

	cgtop_live__leave(&top->live);
	/* The count has run out: do not take the result away with the screen. */
	return live && !err && !READ_ONCE(done) ? show(top) : err;
}

static int setup_names(struct cgtop *top)
{
	struct stat st;

	if (top->host_root && (stat(top->host_root, &st) || !S_ISDIR(st.st_mode)))
		return cgtop_fail("--host-root '%s' is not a directory", top->host_root);
	return top->use_names ? cgtop_runtimes__init(&top->runtimes, top->host_root ?: "") : 0;
}

static int setup_sources(struct cgtop *top, const char *cgroup)
{
	const char *events = top->event_names.len ? top->event_names.buf + 1 : NULL;
	struct cgtop_tree *tree = &top->tree;

	tree->ops.attach = attach;
	tree->ops.detach = detach;
	tree->max_depth = min_t(unsigned int, top->depth, CGTOP_MAX_DEPTH);
	top->follow = (struct cgtop_follow){ .events = &top->events, .tree = tree };
	if (cgtop_tree__init(tree, cgroup) || cgtop_counters__init(&top->counters, &top->events) ||
	    cgtop_events__init(&top->events, tree, events))
		return -1;
	if (top->formula_names.len &&
	    cgtop_formulas__init(&top->formulas, &top->events, tree, top->formula_names.buf + 1))
		return -1;

	if (top->use_resctrl) {
		top->resctrl = cgtop_resctrl__new(tree, top->resctrl_reserve == UINT_MAX ? -1 :
						  (int)min_t(u32, top->resctrl_reserve, INT_MAX));
		if (!top->resctrl)
			return -1;
		tree->ops.visit = visit;
	}
	return setup_names(top);
}

static int setup(struct cgtop *top, const char *cgroup)
{
	u64 scrape_interval = NSEC_PER_SEC * (u64)top->scrape_interval;

	if (!top->interval_ms)
		return cgtop_fail("the interval is 0; give -I at least 1 ms");
	if (!top->scrape_interval || top->scrape_interval > MAX_SCRAPE_SECONDS)
		return cgtop_fail("give --scrape-interval 1 to %d seconds", MAX_SCRAPE_SECONDS);
	if (setup_sources(top, cgroup))
		return -1;

	if (top->json && cgtop_json__check(&top->tree))
		return -1;
	if (top->prometheus_path &&
	    cgtop_prometheus__init(&top->prometheus, top->prometheus_path, scrape_interval))
		return -1;

	top->rows.table = &top->table;
	top->rows.depth = top->tree.max_depth;
	if (top->filter && *top->filter) {
		top->rows.filter = strdup(top->filter);
		if (!top->rows.filter)
			return cgtop_fail_nomem();
	}
	return cgtop_table__init(&top->table, &top->tree, top->sort);
}

/* Each list of names goes into the buffer with a comma before it. */
static int collect_names(const struct option *opt, const char *str, int unset)
{
	return unset ? strbuf_setlen(opt->value, 0) : strbuf_addf(opt->value, ",%s", str);
}

int cmd_cgtop(int argc, const char **argv)
{
	struct cgtop top = {
		.event_names		= STRBUF_INIT,
		.formula_names		= STRBUF_INIT,
		.sort			= "cpu",
		.interval_ms		= MSEC_PER_SEC,
		.scrape_interval	= 60,
		.depth			= CGTOP_MAX_DEPTH,
		.resctrl_reserve	= UINT_MAX,
		.use_names		= true,
	};
	const struct option options[] = {
		OPT_CALLBACK('e', "event", &top.event_names, "event",
			     "more events to count; 'perf list' shows them", collect_names),
		OPT_CALLBACK('M', "metrics", &top.formula_names, "metric",
			     "metrics or metric groups to compute", collect_names),
		OPT_BOOLEAN('w', "why", &top.table.why, "add throttling, pressure and memory"),
		OPT_UINTEGER('I', "interval", &top.interval_ms,
			     "milliseconds between refreshes (default: 1000)"),
		OPT_UINTEGER('n', "count", &top.count, "exit after this many intervals"),
		OPT_UINTEGER('d', "depth", &top.depth, "levels of cgroups to show below the first"),
		OPT_STRING('s', "sort", &top.sort, "column",
			   "sort by a column's title, or by 'name' (default: cpu)"),
		OPT_BOOLEAN('r', "reverse", &top.rows.reverse, "reverse the order"),
		OPT_BOOLEAN('f', "flat", &top.rows.flat,
			    "rank all cgroups by what they counted themselves"),
		OPT_UINTEGER('t', "top", &top.rows.top, "keep this many rows"),
		OPT_STRING(0, "filter", &top.filter, "text",
			   "keep the cgroups whose path or name has this text"),
		OPT_BOOLEAN(0, "names", &top.use_names, "name pods and containers (default)"),
		OPT_STRING(0, "host-root", &top.host_root, "dir",
			   "where the host's /var and /etc are, for names"),
		OPT_BOOLEAN('b', "batch", &top.batch, "print plain tables, even on a terminal"),
		OPT_BOOLEAN('j', "json", &top.json,
			    "print a JSON object for each cgroup and interval"),
		OPT_STRING(0, "prometheus", &top.prometheus_path, "file",
			   "keep running totals in a node_exporter textfile"),
		OPT_UINTEGER(0, "scrape-interval", &top.scrape_interval,
			     "seconds between Prometheus's scrapes, at most (default: 60)"),
		OPT_BOOLEAN(0, "resctrl", &top.use_resctrl,
			    "add cache occupancy and memory bandwidth"),
		OPT_UINTEGER(0, "keep-ids", &top.resctrl_reserve,
			     "monitoring IDs to leave free (default: a quarter, up to 32)"),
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

	cgtop_live__exit(&top.live);
	cgtop_rows__exit(&top.rows);
	cgtop_table__exit(&top.table);
	cgtop_prometheus__exit(&top.prometheus);
	cgtop_runtimes__exit(&top.runtimes);
	cgtop_resctrl__delete(top.resctrl);
	cgtop_formulas__exit(&top.formulas);
	cgtop_follow__exit(&top.follow);
	cgtop_tree__exit(&top.tree);
	cgtop_counters__exit(&top.counters);
	cgtop_events__exit(&top.events);
	cgtop_messages__exit();
	strbuf_release(&top.event_names);
	strbuf_release(&top.formula_names);
	return err ? EXIT_FAILURE : EXIT_SUCCESS;
}
