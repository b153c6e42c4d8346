// SPDX-License-Identifier: GPL-2.0
/* Workloads whose count is known beforehand. */

#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <time.h>

#include "helpers.h"

#define UNIT_INSTRUCTIONS	40000000
#define UNIT_FAULTS		2048
#define LOOP_LENGTH		100

static pid_t workers[16];
static int nr_workers;

/* Within one page: QEMU does not count what ends in a branch to another. */
#define NOPS	".balign 512; 1: .rept 98; nop; .endr;"

#if defined(__powerpc__)
#define LOOP	NOPS "addic. %0,%0,-1; bne 1b"
#elif defined(__aarch64__)
#define LOOP	NOPS "subs %0,%0,#1; b.ne 1b"
#elif defined(__x86_64__) || defined(__i386__)
#define LOOP	NOPS "dec %0; jnz 1b"
#endif

static bool counting_instructions(void)
{
#ifdef LOOP
	return have_pmu();
#else
	return false;
#endif
}

static void run_instructions(unsigned long instructions)
{
#ifdef LOOP
	unsigned long n = instructions / LOOP_LENGTH;

	asm volatile(LOOP : "+r" (n) : : "cc"
#ifdef __powerpc__
		     , "xer"
#endif
		     );
#endif
}

/* Replace @area, or NULL, with pages that will each fault on first use. */
char *fresh_pages(char *area, int pages)
{
	area = mmap(area, pages * getpagesize(), PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS | (area ? MAP_FIXED : 0), -1, 0);
	if (area == MAP_FAILED)
		err(1, "mmap");

	return area;
}

/* A few pages at a time, too few for a huge page. */
static void run_faults(void)
{
	const int page = getpagesize(), pages = 128;
	static char *area;

	for (int i = 0; i < UNIT_FAULTS; i++) {
		if (i % pages == 0)
			area = fresh_pages(area, pages);
		__atomic_load_n(&area[i % pages * page], __ATOMIC_RELAXED);
	}
}

struct perf_event_attr work_attr(void)
{
	if (counting_instructions())
		return event_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS);

	return event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS);
}

/* Counts the same, as these drivers ignore config2, but needs its own counter. */
struct perf_event_attr distinct_attr(int n)
{
	struct perf_event_attr attr = work_attr();

	attr.config2 = n + 1;
	return attr;
}

__u64 work_unit(void)
{
	return counting_instructions() ? UNIT_INSTRUCTIONS : UNIT_FAULTS;
}

void work(int units)
{
	while (units--) {
		if (counting_instructions())
			run_instructions(UNIT_INSTRUCTIONS);
		else
			run_faults();
	}
}

/* Do @units of instructions in bursts of @burst, one every @period ns. Needs a PMU. */
static void work_in_bursts(int units, __u64 burst, __u64 period)
{
	__u64 next = now_ns();

	for (__u64 done = 0; done < units * work_unit(); done += burst) {
		struct timespec ts;

		run_instructions(burst);
		next += period;
		ts.tv_sec = next / (1000 * NSEC_PER_MSEC);
		ts.tv_nsec = next % (1000 * NSEC_PER_MSEC);
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &ts, NULL);
	}
}

void work_in(const char *name, int units)
{
	enter(name);
	work(units);
	leave();
}

void pin(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(1, "moving to CPU %d", cpu);
}

/* In the child, which holds none of our events but @keep, returns 0. */
pid_t fork_worker(int keep)
{
	pid_t pid = fork();

	if (pid < 0)
		err(1, "fork");
	if (pid) {
		workers[nr_workers++] = pid;
		return pid;
	}

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	dup2(keep, STDIN_FILENO);
	closefrom(STDERR_FILENO + 1);
	return 0;
}

/* A process that works without a pause, and has begun when this returns. */
pid_t start_worker(const char *name, int cpu)
{
	int ready[2];
	pid_t pid;
	char c;

	if (pipe(ready))
		err(1, "pipe");

	pid = fork_worker(ready[1]);
	if (!pid) {
		pin(cpu);
		enter(name);
		close(STDIN_FILENO);
		for (;;)
			work(1);
	}

	close(ready[1]);
	if (read(ready[0], &c, 1))
		err(1, "waiting for a worker");
	close(ready[0]);

	return pid;
}

/* A process that does @units of work on CPU 0 and exits; in bursts if @period is not 0. */
pid_t start_job(const char *name, int units, __u64 burst, __u64 period)
{
	pid_t pid = fork_worker(STDIN_FILENO);

	if (pid)
		return pid;

	pin(0);
	enter(name);
	if (period)
		work_in_bursts(units, burst, period);
	else
		work(units);
	leave();
	_exit(0);
}

void wait_for_jobs(void)
{
	int status;

	while (nr_workers) {
		if (waitpid(workers[--nr_workers], &status, 0) < 0 || status)
			errx(1, "a job failed");
	}
}

void stop_workers(void)
{
	while (nr_workers) {
		kill(workers[--nr_workers], SIGKILL);
		waitpid(workers[nr_workers], NULL, 0);
	}
}

/* Switch this CPU from @a to @b and back. Stops any workers. */
void switch_between(const char *a, const char *b, int times)
{
	pid_t pid = fork_worker(STDIN_FILENO);

	while (!pid)
		raise(SIGSTOP);

	waitpid(pid, NULL, WUNTRACED);
	move_task(pid, b);
	enter(a);
	while (times--) {
		kill(pid, SIGCONT);
		waitpid(pid, NULL, WUNTRACED);
	}
	leave();
	stop_workers();
}

__u64 now_ns(void)
{
	struct timespec ts;

	clock_gettime(CLOCK_MONOTONIC, &ts);
	return ts.tv_sec * 1000 * NSEC_PER_MSEC + ts.tv_nsec;
}
