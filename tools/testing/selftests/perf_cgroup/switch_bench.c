// SPDX-License-Identifier: GPL-2.0
/*
 * What monitoring adds to a switch between cgroups.
 *
 * Tasks in different cgroups, all on one CPU, pass a byte round a ring of
 * pipes. Each case is timed with and without its events, and prints
 *
 *	NAME  NS-WITHOUT  NS-ADDED  PERCENT-RUNNING-OF-THE-WORST-EVENT
 *
 * Only the cases of trees need more than an unpatched kernel has, and it leaves
 * them out there. With -b the cgroups are watched by perf stat --bpf-counters
 * instead, which can neither sample nor count a different event in each.
 */

#include <sched.h>
#include <signal.h>
#include <string.h>

#include "../kselftest.h"
#include "attr.h"

#define MAX_TASKS	100

struct bench_case {
	const char *name;
	const char *tasks[2];		/* MAX_TASKS numbered ones if NULL */
	void (*watch)(const struct bench_case *c);
	int n;
	bool task_event;		/* one task is counted too, in both timings */
	double bare;
};

static int fds[2100], nr_fds, trees[2] = { -1, -1 };
static int switches = 20000;

static bool bperf;
static char bperf_cgroups[65536];
static int bperf_input;

static const char *number(int n)
{
	static char name[16];

	sprintf(name, "%d", n);
	return name;
}

/* As perf stat does it. Without @name, for the whole CPU. */
static void add_attr(const char *name, struct perf_event_attr attr)
{
	int fd;

	attr.sample_type = PERF_SAMPLE_IDENTIFIER;
	attr.disabled = 1;
	attr.inherit = 1;
	attr.exclude_guest = 1;
	fd = name ? open_cgroup(attr, name, 0, -1) : must(try_open(attr, -1, 0, -1, 0));
	control(fd, PERF_EVENT_IOC_ENABLE, 0);
	fds[nr_fds++] = fd;
}

static void add_event(const char *name, __u64 config, __u64 config2, __u64 period)
{
	struct perf_event_attr attr = event_attr(PERF_TYPE_HARDWARE, config);

	attr.config2 = config2;
	attr.sample_period = period;
	add_attr(name, attr);
}

static void watch(const char *name)
{
	if (bperf && name) {
		size_t len = strlen(bperf_cgroups);

		close(cgroup(name));
		snprintf(bperf_cgroups + len, sizeof(bperf_cgroups) - len, ",%s/%s", SCRATCH, name);
		return;
	}

	add_event(name, PERF_COUNT_HW_CPU_CYCLES, 0, 0);
	add_event(name, PERF_COUNT_HW_INSTRUCTIONS, 0, 0);
}

static void watch_with_n_tools(const struct bench_case *c)
{
	for (int i = 0; i < c->n; i++) {
		watch(c->tasks[0]);
		watch(c->tasks[1]);
	}
}

static void watch_n_cgroups(const struct bench_case *c)
{
	for (int i = 0; i < c->n; i++)
		watch(number(i));
}

static void watch_every_level(const struct bench_case *c)
{
	for (int task = 0; task < 2; task++) {
		const char *path = c->tasks[task];

		for (size_t len = 1; len <= strlen(path); len++) {
			bool done = task && !strncmp(path, c->tasks[0], len + 1);

			if (!done && (!path[len] || path[len] == '/'))
				watch(strndupa(path, len));
		}
	}
}

static void watch_another(const struct bench_case *c)
{
	watch("another");
	watch(NULL);
}

static void sample_both(const struct bench_case *c)
{
	add_event(c->tasks[0], PERF_COUNT_HW_CPU_CYCLES, 0, 1 << 30);
	add_event(c->tasks[1], PERF_COUNT_HW_CPU_CYCLES, 0, 1 << 30);
	watch(NULL);
}

static void watch_different_events(const struct bench_case *c)
{
	for (int i = 0; i < MAX_TASKS; i++)
		add_event(number(i), PERF_COUNT_HW_INSTRUCTIONS, i + 1, 0);
}

/* Of the two cgroups, the root has no events: it stands for the idle task. */
static void add_to_both(const struct bench_case *c, struct perf_event_attr attr)
{
	for (int task = 0; task < 2; task++) {
		if (*c->tasks[task] != '/')
			add_attr(c->tasks[task], attr);
	}
}

static void watch_n_events(const struct bench_case *c)
{
	for (int i = 0; i < c->n; i++)
		add_to_both(c, distinct_attr(i));
}

static void watch_n_and_software(const struct bench_case *c)
{
	static const __u64 software[] = {
		PERF_COUNT_SW_CPU_CLOCK, PERF_COUNT_SW_CONTEXT_SWITCHES,
		PERF_COUNT_SW_CPU_MIGRATIONS, PERF_COUNT_SW_PAGE_FAULTS,
	};

	for (int i = 0; i < ARRAY_SIZE(software); i++)
		add_to_both(c, event_attr(PERF_TYPE_SOFTWARE, software[i]));
	watch_n_events(c);
}

/* Those of perf stat's default events that the PMU has. */
static void watch_default_events(const struct bench_case *c)
{
	static const __u64 hardware[] = {
		PERF_COUNT_HW_CPU_CYCLES, PERF_COUNT_HW_INSTRUCTIONS,
		PERF_COUNT_HW_BRANCH_INSTRUCTIONS, PERF_COUNT_HW_BRANCH_MISSES,
	};

	watch_n_and_software(c);
	for (int i = 0; i < ARRAY_SIZE(hardware); i++) {
		struct perf_event_attr attr = event_attr(PERF_TYPE_HARDWARE, hardware[i]);

		if (!close(try_open(attr, -1, 0, -1, 0)))
			add_to_both(c, attr);
	}
}

static void run_software_elsewhere(const struct bench_case *c)
{
	struct perf_event_attr attr = event_attr(PERF_TYPE_SOFTWARE,
						 PERF_COUNT_SW_CONTEXT_SWITCHES);

	for (attr.config2 = 0; attr.config2 < c->n; attr.config2++)
		add_attr("another", attr);
	switch_between("another", "/", 2);
}

static bool have_trees(void)
{
	return try_open_tree(work_attr(), -1, -1) == -EBADF;
}

static void watch_tree(const struct bench_case *c)
{
	for (int i = 0; i < c->n; i++)
		close(cgroup(number(i)));

	/* A list of them all would be too long for an argument. */
	if (bperf) {
		snprintf(bperf_cgroups, sizeof(bperf_cgroups), ",^%s/[0-9][0-9]*$", SCRATCH);
		return;
	}

	for (int i = 0; i < 2; i++)
		trees[i] = open_cgroup_tree(event_attr(PERF_TYPE_HARDWARE, i), "", -1);
}

#define TEN "1/2/3/4/5/6/7/8/9/10/"
#define DEEP TEN "11/12/"
#define DEEPEST TEN TEN "1/2/3/4/5/6/7/8/9"

static struct bench_case cases[] = {
	{ "flat",	{ "0", "1" },			watch_n_cgroups, 2 },
	{ "many",	{ "0", "1" },			watch_n_cgroups, 1000 },
	{ "nested",	{ "k/qos/p1/c", "k/qos/p2/c" },	watch_every_level },
	{ "bystander",	{ "0", "1" },			watch_another },
	{ "sampling",	{ "0", "1" },			sample_both },
	{ "tools",	{ "0", "1" },			watch_with_n_tools, 3 },
	{ "deep",	{ DEEP "k/qos/p1/c", DEEP "k/qos/p2/c" }, watch_every_level },
	{ "different",	{ },				watch_different_events },
	{ "default",	{ "0", "1" },			watch_default_events },
	{ "idle-default", { "0", "/" },			watch_default_events },
	{ "idle-5",	{ "0", "/" },			watch_n_events, 5 },
	{ "idle-10",	{ "0", "/" },			watch_n_events, 10 },
	{ "idle-50",	{ "0", "/" },			watch_n_events, 50 },
	{ "idle-8+4",	{ "0", "/" },			watch_n_and_software, 8 },
	{ "crowded",	{ "0", "1" },			watch_n_events, 10 },
	{ "software",	{ "0", "1" },			run_software_elsewhere, 50 },
	{ "tree",	{ "0", "1" },			watch_tree },
	{ "tree-30",	{ "a/" DEEPEST, "b/" DEEPEST },	watch_tree },
	{ "own-event",	{ "0", "1" },			watch_n_events, 10, true },
	{ "tree-1000",	{ "0", "1" },			watch_tree, 1000 },
	{ "tree-10000",	{ "0", "1" },			watch_tree, 10000 },
};

/* perf counts for as long as its command, cat, has input. */
static void start_bperf(void)
{
	int in[2], out[2];
	char byte;

	if (pipe2(in, O_CLOEXEC) || pipe2(out, O_CLOEXEC))
		err(1, "pipe");
	if (!fork()) {
		dup2(in[0], STDIN_FILENO);
		dup2(out[1], STDOUT_FILENO);
		execlp("perf", "perf", "stat", "-a", "--bpf-counters", "-e", "cycles,instructions",
		       "-o", "/dev/null", "--for-each-cgroup", bperf_cgroups + 1, "cat", NULL);
		err(1, "perf");
	}
	close(out[1]);
	if (write(in[1], "", 1) != 1 || read(out[0], &byte, 1) != 1)
		errx(1, "perf stat --bpf-counters did not start");
	close(in[0]);
	close(out[0]);
	bperf_input = in[1];
}

static void stop_bperf(void)
{
	int status;

	close(bperf_input);
	if (wait(&status) < 0 || status)
		errx(1, "perf stat --bpf-counters failed");
	bperf_cgroups[0] = '\0';
}

static void pass(int from, int to)
{
	char byte;

	if (read(from, &byte, 1) != 1 || write(to, &byte, 1) != 1)
		err(1, "passing the byte");
}

/* The otherwise unused call lets a tracer find the part that is timed. */
static __u64 mark(void)
{
	sched_get_priority_min(SCHED_FIFO);
	return now_ns();
}

/* Nanoseconds for one switch, with the system calls around it. */
static double time_switch(const struct bench_case *c)
{
	int nr = c->tasks[0] ? 2 : MAX_TASKS, pipes[MAX_TASKS][2];
	int rounds = switches / nr ?: 1, own = -1;
	pid_t pids[MAX_TASKS];
	__u64 time = 0;

	for (int i = 0; i < nr; i++) {
		if (pipe(pipes[i]))
			err(1, "pipe");
	}
	for (int i = nr - 1; i >= 0; i--) {
		pids[i] = i ? fork() : getpid();
		if (pids[i] < 0)
			err(1, "fork");
		while (!pids[i])
			pass(pipes[i][0], pipes[(i + 1) % nr][1]);
		move_task(pids[i], c->tasks[0] ? c->tasks[i] : number(i));
	}

	if (c->task_event)
		own = must(try_open(work_attr(), pids[1], -1, -1, 0));

	/*
	 * Let earlier cases finish freeing. Then warm up for long enough that
	 * PowerPC stops switching the floating point registers.
	 */
	usleep(500000);
	if (write(pipes[0][1], "", 1) != 1)
		err(1, "write");
	for (int i = -300; i < rounds; i++) {
		if (!i)
			time = mark();
		pass(pipes[0][0], pipes[1][1]);
	}
	time = mark() - time;

	close(own);
	leave();
	for (int i = 0; i < nr; i++) {
		if (i && !kill(pids[i], SIGKILL))
			waitpid(pids[i], NULL, 0);
		close(pipes[i][0]);
		close(pipes[i][1]);
	}

	return (double)time / (rounds * nr);
}

static double close_events(void)
{
	double worst = 100;

	for (int i = 0; i < 2; i++) {
		close(trees[i]);
		trees[i] = -1;
	}
	while (nr_fds) {
		struct reading reading = read_event(fds[--nr_fds]);

		if (reading.enabled && 100.0 * reading.running / reading.enabled < worst)
			worst = 100.0 * reading.running / reading.enabled;
		close(fds[nr_fds]);
	}

	return worst;
}

static bool chosen(const struct bench_case *c, char **names)
{
	if (c->watch == watch_tree && !*names)
		return have_trees();

	for (char **name = names; *name; name++) {
		if (!strcmp(*name, c->name))
			return true;
	}

	return !*names;
}

int main(int argc, char **argv)
{
	struct bench_case *c, *end = cases + ARRAY_SIZE(cases);
	struct sched_param lowest = { .sched_priority = 1 };
	const char *problem;
	int option, nr = 0;

	while ((option = getopt(argc, argv, "bn:")) != -1 && option != '?') {
		if (option == 'b')
			bperf = true;
		else
			switches = atoi(optarg);
	}
	for (c = cases; c < end; c++)
		nr += chosen(c, argv + optind);
	if (option != -1 || switches < 1 || nr < argc - optind) {
		fputs("usage: switch_bench [-b] [-n SWITCHES] [CASE]...\nThe cases:", stderr);
		for (c = cases; c < end; c++)
			fprintf(stderr, " %s", c->name);
		fputc('\n', stderr);
		return 2;
	}

	problem = have_pmu() ? cgroups_setup(2) : "needs root and a hardware PMU";
	if (problem)
		errx(1, "%s", problem);
	raise_fd_limit();
	pin(0);

	/* The fair scheduler's own cost varies more than ours does. */
	if (sched_setscheduler(0, SCHED_FIFO, &lowest))
		err(1, "SCHED_FIFO");

	/* The scheduler's hooks stay on for a second after the last event. */
	sleep(2);
	for (c = cases; c < end; c++) {
		if (chosen(c, argv + optind))
			c->bare = time_switch(c);
	}

	for (c = cases; c < end; c++) {
		double added;

		if (!chosen(c, argv + optind))
			continue;

		c->watch(c);
		if (bperf && !bperf_cgroups[0])
			errx(1, "bperf cannot do the case \"%s\"", c->name);
		if (bperf)
			start_bperf();
		added = time_switch(c) - c->bare;
		if (bperf)
			stop_bperf();
		printf("%-12s %7.0f %7.0f %6.1f\n", c->name, c->bare, added, close_events());
	}

	return !cgroups_teardown();
}
