// SPDX-License-Identifier: GPL-2.0
/*
 * cgperf-check: are this machine's counts for cgroups right, and what do they cost?
 *
 * It is built with the helpers of tools/testing/selftests/perf_cgroup, and runs as
 * three processes. The last does the checks. The middle one cleans up after it,
 * however it or the first one ends. The first only waits, for the shell to see.
 */

#include <math.h>
#include <sched.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/utsname.h>

#include "../kselftest.h"
#include "tree.h"

/* More events than any CPU has counters. */
#define CROWD		40
#define MAX_SECONDS	3600

/* In a shorter run each of those has so few turns that one interruption spoils it. */
#define CROWD_SECONDS	16

/* In percent. Interrupts add to a count, and an estimate assumes a steady pace. */
#define COUNT_LIMIT	1
#define ESTIMATE_LIMIT	5

static const char * const path_names[] = { "swapped", "shared" };
static double seconds = 60;
static long share_setting;
static int failures;
static bool fifo_refused;

static void show_field(const char *label, const char *dir, const char *file, const char *key)
{
	char text[8192] = "", *line;

	cg_read(dir, file, text, sizeof(text));
	line = strstr(text, key);
	if (!line || !*line)
		return;
	line += strlen(key);
	line += strspn(line, "\t :");
	printf("%-11s %.*s\n", label, (int)strcspn(line, "\n"), line);
}

static void show_machine(void)
{
	struct utsname name;

	uname(&name);
	printf("%-11s %s %s\n", "kernel", name.release, name.machine);
	show_field("CPU", "/proc", "cpuinfo", "model name");
	show_field("CPU", "/proc", "cpuinfo", "cpu\t\t");
	show_field("CPU part", "/proc", "cpuinfo", "CPU part");
	printf("%-11s %ld, of which CPU 0 is checked\n", "CPUs", sysconf(_SC_NPROCESSORS_ONLN));
	show_field("machine", "/sys/class/dmi/id", "product_name", "");
	show_field("PMU", "/sys/bus/event_source/devices/cpu/caps", "pmu_name", "");
	show_field("watchdog", "", WATCHDOG, "");
	show_field("sharing", "", SHARE_SYSCTL, "");
	printf("%-11s %s\n\n", "counting", have_pmu() ? "instructions" : "page faults");
}

/* Other programs' events follow the setting too, so it changes for one call only. */
static int open_on_path(bool shared, struct perf_event_attr attr, const char *name)
{
	int dir = cgroup(name), fd;

	set_number(SHARE_SYSCTL, shared);
	fd = try_open(attr, dir, 0, -1, PERF_FLAG_PID_CGROUP);
	set_number(SHARE_SYSCTL, share_setting);
	close(dir);

	return must(fd);
}

static void close_events(void)
{
	closefrom(STDERR_FILENO + 1);
}

/* The worst of some events. */
struct result {
	double error, running;
};

static void weigh(struct result *worst, struct reading reading, double count, int units)
{
	double error = 100 * (count / ((double)units * work_unit()) - 1);

	if (fabs(error) > fabs(worst->error))
		worst->error = error;
	if (100 * running_share(reading) < worst->running)
		worst->running = 100 * running_share(reading);
}

/* @problem is any that the figures do not show. */
static void judge(const char *path, const char *what, struct result worst, const char *problem)
{
	int limit = worst.running < 100 ? ESTIMATE_LIMIT : COUNT_LIMIT;

	if (fabs(worst.error) > limit)
		problem = "too far off";
	failures += !!problem;
	printf("%-8s %-12s %+8.2f%% %5d%% %7.1f%%  %s%s\n", path, what, worst.error, limit,
	       worst.running, problem ? "FAIL: " : "ok", problem ?: "");
}

/* Two watched jobs take turns on CPU 0 with one that is not. */
static void run_jobs(int units)
{
	start_job("a/x", units, 0, 0);
	start_job("b", 2 * units, 0, 0);
	start_job("other", units, 0, 0);
	wait_for_jobs();
}

/* Count @nr different events in each cgroup. */
static void check_events(bool shared, int nr, int units)
{
	static const char * const names[] = { "a", "b", "a/x" };
	struct result worst = { .running = 100 };
	int cgroups = nr > 1 ? 2 : 3, fds[3][CROWD];
	const char *problem = NULL;

	for (int i = 0; i < cgroups; i++) {
		for (int n = 0; n < nr; n++)
			fds[i][n] = open_on_path(shared, distinct_attr(n), names[i]);
		if (on_path(names[i], path_names[shared]) != nr)
			problem = "took the other path";
	}
	run_jobs(units);

	for (int i = 0; i < cgroups; i++) {
		for (int n = 0; n < nr; n++) {
			struct reading reading = read_event(fds[i][n]);

			weigh(&worst, reading, scaled_count(reading), i == 1 ? 2 * units : units);
		}
	}
	if (nr > 1 && worst.running == 100)
		problem = "not multiplexed";
	judge(path_names[shared], nr > 1 ? "multiplexed" : "nested", worst, problem);
	close_events();
}

static void check_tree(int units)
{
	struct tree tree = tree_of(open_cgroup_tree(work_attr(), "", -1));
	struct result worst = { .running = 100 };

	run_jobs(units);
	tree_read(&tree);
	for (int i = 1; i <= 2; i++) {
		struct perf_cgroup_record record = tree_find(&tree, i == 1 ? "a/x" : "b");
		struct reading times = { 0, record.time_enabled, record.time_running };

		weigh(&worst, times, record.estimate, i * units);
	}
	judge(path_names[true], "tree", worst, NULL);
	close_events();
}

/* Nanoseconds for a switch and the signal that causes it: the least of many rounds. */
static double time_switch(void)
{
	__u64 end = now_ns() + seconds / 15 * 1000 * NSEC_PER_MSEC;
	double least = INFINITY;
	const int times = 2000;

	do {
		__u64 start;
		double each;

		/* The fair scheduler's own cost varies more than ours does. */
		if (sched_setscheduler(0, SCHED_FIFO, &(struct sched_param) { 1 }))
			fifo_refused = true;
		start = now_ns();
		switch_between("a", "b", times);
		each = (now_ns() - start) / (2.0 * times);
		/* Other tasks get their turn between rounds. */
		sched_setscheduler(0, SCHED_OTHER, &(struct sched_param) { 0 });
		if (each < least)
			least = each;
	} while (now_ns() < end);

	return least;
}

static void measure_switch(double bare)
{
	printf("\nA switch between cgroups, and the signal that causes it, in ns:\n");
	printf("%-30s %7.0f\n", "  without our events", bare);
	for (int shared = 0; shared < 2; shared++) {
		for (int i = 0; i < 4; i++)
			open_on_path(shared, event_attr(PERF_TYPE_HARDWARE, i / 2),
				     i % 2 ? "a" : "b");
		printf("  cycles, instructions %-7s ", path_names[shared]);
		if (on_path("a", path_names[shared]) == 2 &&
		    on_path("b", path_names[shared]) == 2) {
			printf("%+7.0f\n", time_switch() - bare);
		} else {
			puts("FAIL: took the other path");
			failures++;
		}
		close_events();
	}
	if (fifo_refused)
		puts("SCHED_FIFO was refused, so these are rough.");
}

static int run_checks(void)
{
	double bare, units;
	__u64 start;

	show_machine();
	pin(0);
	bare = time_switch();

	/* Five checks of four parts each take four fifths of the time. */
	work(1);
	start = now_ns();
	work(2);
	units = 1 + seconds / 25 * 1000 * NSEC_PER_MSEC / ((now_ns() - start) / 2.0);

	printf("%-8s %-12s %9s %6s %8s\n", "path", "events", "error", "limit", "running");
	for (int shared = 0; shared < 2; shared++)
		check_events(shared, 1, units);
	check_tree(units);
	if (have_pmu()) {
		if (seconds < CROWD_SECONDS)
			units *= CROWD_SECONDS / seconds;
		for (int shared = 0; shared < 2; shared++)
			check_events(shared, CROWD, units);
		measure_switch(bare);
	}

	if (failures) {
		puts("\nFAIL: do not trust the counts for cgroups on this machine.");
		return KSFT_FAIL;
	}
	if (!have_pmu()) {
		puts("\nINCOMPLETE: there is no hardware PMU. Software events are right.");
		return KSFT_SKIP;
	}
	puts("\nPASS: the counts agree with the work that was done.");
	return KSFT_PASS;
}

/* The child has a process group of its own, and gets @orphaned if we die. */
static pid_t start_child(int orphaned)
{
	pid_t parent = getpid(), pid = fork();

	if (pid < 0)
		err(KSFT_FAIL, "fork");
	setpgid(pid, pid);
	if (!pid && (prctl(PR_SET_PDEATHSIG, orphaned) || getppid() != parent))
		raise(orphaned);

	return pid;
}

/* Returns the child's status. Any signal of @set but SIGCHLD is passed on as @stop. */
static int wait_for_child(pid_t pid, const sigset_t *set, int stop)
{
	int status, number;

	while (waitpid(pid, &status, WNOHANG) != pid) {
		if (!sigwait(set, &number) && number != SIGCHLD)
			kill(pid, stop);
	}

	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static int supervise(const sigset_t *set)
{
	const char *problem = cgroups_setup(2);
	int status, lock;
	pid_t pid;

	if (problem)
		errx(2, "%s", problem);
	lock = cgroup("");
	if (flock(lock, LOCK_EX | LOCK_NB))
		errx(2, "another check is running");
	share_setting = get_number(SHARE_SYSCTL);

	prctl(PR_SET_CHILD_SUBREAPER, 1);
	pid = start_child(SIGKILL);
	if (!pid) {
		sigprocmask(SIG_UNBLOCK, set, NULL);
		exit(run_checks());
	}
	status = wait_for_child(pid, set, SIGKILL);

	kill(-pid, SIGKILL);
	while (wait(NULL) > 0)
		;
	set_number(SHARE_SYSCTL, share_setting);
	cgroups_teardown();
	if (status > 128)
		warnx("stopped before a verdict; nothing is left behind");

	return status;
}

int main(int argc, char **argv)
{
	static const int signals[] = { SIGCHLD, SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM };
	char *end = "";
	sigset_t set;
	pid_t pid;

	if (argc > 1)
		seconds = strtod(argv[1], &end);
	if (argc > 2 || *end || !(seconds >= 1 && seconds <= MAX_SECONDS))
		errx(2, "usage: cgperf-check [SECONDS], from 1 to %d", MAX_SECONDS);
	if (access(SHARE_SYSCTL, F_OK))
		errx(2, "this kernel does not share counters between cgroups; boot one that does");

	setlinebuf(stdout);
	signal(SIGCHLD, SIG_DFL);
	signal(SIGTTOU, SIG_IGN);
	sigemptyset(&set);
	for (int i = 0; i < ARRAY_SIZE(signals); i++)
		sigaddset(&set, signals[i]);
	sigprocmask(SIG_BLOCK, &set, NULL);

	pid = start_child(SIGTERM);
	return pid ? wait_for_child(pid, &set, SIGTERM) : supervise(&set);
}
