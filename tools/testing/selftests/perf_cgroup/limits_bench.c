// SPDX-License-Identifier: GPL-2.0
/*
 * How long interrupts stay off while many cgroups are watched.
 *
 *	limits_bench CGROUPS
 *
 * watches that many cgroups, and each level of a tree 100 deep. For each kind
 * of operation it prints the microseconds of the longest section that the
 * irqsoff tracer saw. It needs two CPUs, tracefs, CONFIG_IRQSOFF_TRACER and
 * CONFIG_CPU_HOTPLUG_STATE_CONTROL. Without a PMU that has an AUX area, it leaves
 * out the line for that.
 */

#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>

#include "../kselftest.h"
#include "attr.h"
#include "aux_area.h"

#define DEPTH	100
#define TRACING	"/sys/kernel/tracing"
#define HOTPLUG	"/sys/devices/system/cpu/cpu1/hotplug/target"

static char deep[2][2 * DEPTH + 1];
static struct perf_event_attr aux_attr;
static pid_t residents[2];
static int nr_cgroups, cpu, state_before_perf;

/* Or the figures would be those of the other path. An unpatched kernel gives -1. */
static void expect_shared(const char *name)
{
	if (!on_path(name, "shared"))
		errx(1, "the events of cgroup %s are not shared", name);
}

static void watch_many(void)
{
	struct perf_event_attr sampling = work_attr();
	char name[16];

	sampling.sample_period = 1 << 30;
	sampling.comm = 1;
	for (int i = 0; i < nr_cgroups; i++) {
		int dir;

		sprintf(name, "%d", i);
		dir = cgroup(name);
		open_cgroup(work_attr(), name, cpu, -1);
		expect_shared(name);
		open_cgroup(sampling, name, cpu, -1);
		/* An unpatched kernel refuses this one. */
		try_open_attr(work_attr(), dir, -1, -1);
		close(dir);
	}
}

/* A cgroup that gains its first task or loses its last tells each ancestor. */
static pid_t populate(const char *name)
{
	pid_t pid = fork();

	if (pid < 0)
		err(1, "fork");
	if (!pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		closefrom(STDERR_FILENO + 1);
		raise(SIGSTOP);
		_exit(0);
	}
	waitpid(pid, NULL, WUNTRACED);
	move_task(pid, name);
	return pid;
}

static void evict_residents(void)
{
	for (int tree = 0; tree < 2; tree++) {
		kill(residents[tree], SIGKILL);
		waitpid(residents[tree], NULL, 0);
	}
}

static void watch_deep(void)
{
	for (int tree = 0; tree < 2; tree++) {
		for (int level = 0; level < DEPTH; level++) {
			strcat(deep[tree], tree ? "b/" : "a/");
			open_cgroup(work_attr(), deep[tree], cpu, -1);
			expect_shared(deep[tree]);
		}
		residents[tree] = populate(deep[tree]);
	}
}

static void switch_flat(void)
{
	switch_between("0", "1", 20);
}

static void switch_deep(void)
{
	switch_between(deep[0], deep[1], 20);
}

static void switch_recorded(void)
{
	struct perf_event_attr attr = event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
	int fd;

	attr.context_switch = 1;
	fd = must(try_open(attr, -1, cpu, -1, 0));
	switch_flat();
	close(fd);
}

static void use_aux(void)
{
	struct aux_event event;

	if (!map_aux(&event, try_open(aux_attr, -1, cpu, -1, 0)))
		errx(1, "cannot map an AUX area");
	control(event.fd, PERF_EVENT_IOC_ENABLE, 0);
	unmap_aux(&event);
	close_aux(&event);
}

/* All that can be done to one event, from its own cgroup. */
static void use_one(void)
{
	int fd;

	enter("0");
	fd = open_cgroup(distinct_attr(0), "0", cpu, -1);
	close(open_cgroup(work_attr(), "0", cpu, fd));
	control(fd, PERF_EVENT_IOC_DISABLE, 0);
	control(fd, PERF_EVENT_IOC_ENABLE, 0);
	read_event(fd);
	on_path("0", "shared");
	munmap(mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, fd, 0), getpagesize());
	close(fd);
	leave();
}

static void multiplex(void)
{
	int fds[16];

	for (int i = 0; i < ARRAY_SIZE(fds); i++)
		fds[i] = open_cgroup(distinct_attr(i), "0", cpu, -1);
	work_in("0", 1);
	switch_flat();
	for (int i = 0; i < ARRAY_SIZE(fds); i++)
		close(fds[i]);
}

/* An unpatched kernel has none. */
static void use_tree(void)
{
	static char buffer[1 << 16];
	int dir = cgroup(""), fd = try_open_tree(work_attr(), dir, -1);

	switch_flat();
	switch_deep();
	while (read(fd, buffer, sizeof(buffer)) > sizeof(buffer) / 2)
		;
	ioctl(fd, PERF_EVENT_IOC_RESET, 0);
	close(fd);
	close(dir);
}

static int perf_hotplug_state(void)
{
	FILE *states = fopen("/sys/devices/system/cpu/hotplug/states", "r");
	char name[64];
	int state;

	while (states && fscanf(states, "%d: %63[^\n]", &state, name) == 2) {
		if (!strcmp(name, "perf:online")) {
			fclose(states);
			return state;
		}
		state_before_perf = state;
	}
	errx(1, "cannot find perf's hotplug state");
}

/* Only perf's step, as the later ones stop the machine. */
static void unplug(void)
{
	set_number(HOTPLUG, state_before_perf);
}

static void remove_all(void)
{
	if (!cgroups_teardown())
		errx(1, "a cgroup was never freed");
}

static long lesser(long a, long b)
{
	return a < b ? a : b;
}

static long longest_section(void (*operation)(void))
{
	set_number(TRACING "/tracing_max_latency", 0);
	operation();
	return get_number(TRACING "/tracing_max_latency");
}

/* The least of several runs, as an unrelated interrupt can lengthen one. */
static void measure(const char *name, void (*operation)(void), int runs)
{
	long least = LONG_MAX;

	while (runs--)
		least = lesser(least, longest_section(operation));
	printf("%s %ld\n", name, least);
}

/* The events do not come back with their CPU, so each run opens them anew. */
static void measure_unplug(int runs)
{
	long least = LONG_MAX, online = get_number(HOTPLUG);

	cpu = 1;
	set_number(TRACING "/tracing_cpumask", 2);
	while (runs--) {
		pin(cpu);
		watch_many();
		pin(0);
		set_number(HOTPLUG, perf_hotplug_state());
		/* Let both CPUs finish the work that all this has left. */
		sleep(1);
		least = lesser(least, longest_section(unplug));
		set_number(HOTPLUG, online);
		closefrom(STDERR_FILENO + 1);
	}
	set_number(TRACING "/tracing_cpumask", 3);
	remove_all();
	printf("unplug %ld\n", least);
}

int main(int argc, char **argv)
{
	const char *problem;

	nr_cgroups = argc == 2 ? atoi(argv[1]) : 0;
	if (nr_cgroups < 2)
		errx(2, "usage: limits_bench CGROUPS");
	problem = have_pmu() ? cgroups_setup(2) : "needs root and a hardware PMU";
	if (problem)
		errx(1, "%s", problem);
	if (cg_write(TRACING, "current_tracer", "irqsoff"))
		err(1, "starting the irqsoff tracer in " TRACING);
	raise_fd_limit();

	measure_unplug(3);

	/* Emulated CPUs take turns, and one's turn would lengthen the other's section. */
	cpu = 0;
	pin(cpu);
	set_online(1, false);
	watch_deep();
	measure("open", watch_many, 1);
	measure("use", use_one, 3);
	measure("switch", switch_flat, 3);
	measure("switch-deep", switch_deep, 3);
	measure("records", switch_recorded, 3);
	if (find_aux_attr(&aux_attr))
		measure("aux", use_aux, 3);
	measure("multiplex", multiplex, 3);
	if (try_open_tree(work_attr(), -1, -1) == -EBADF)
		measure("tree", use_tree, 3);
	evict_residents();
	measure("close", remove_all, 1);
	set_online(1, true);

	return cg_write(TRACING, "current_tracer", "nop");
}
