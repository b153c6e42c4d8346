// SPDX-License-Identifier: GPL-2.0
/*
 * What per-CPU events cost outside a switch. It prints lines of NAME NANOSECONDS:
 *
 *	open, read, close	an event like one that another cgroup has
 *	first-open, last-close	one that is the only one of its kind
 *	fault			a page fault of an unwatched task, once a cgroup
 *				with 50 such events has run
 *
 * Events are opened on each CPU, as tools do, and the figures are for one of them.
 * It uses nothing that an unpatched kernel lacks.
 */

#include "helpers.h"

#define NR	200

static int *fds, dirs[NR], nr_cpus;

static void report(const char *name, __u64 start, int times)
{
	printf("%s %llu\n", name, (unsigned long long)(now_ns() - start) / times);
}

static void measure_calls(bool distinct, bool print)
{
	int nr = NR * nr_cpus;
	__u64 start = now_ns();

	for (int i = 0; i < nr; i++)
		fds[i] = must(try_open(distinct ? distinct_attr(i / nr_cpus) : work_attr(),
				       dirs[i / nr_cpus], i % nr_cpus, -1, PERF_FLAG_PID_CGROUP));
	if (print)
		report(distinct ? "first-open" : "open", start, nr);

	start = now_ns();
	for (int i = 0; i < nr; i++)
		read_event(fds[i]);
	if (print && !distinct)
		report("read", start, nr);

	start = now_ns();
	for (int i = 0; i < nr; i++)
		close(fds[i]);
	if (print)
		report(distinct ? "last-close" : "close", start, nr);
}

static void measure_faults(void)
{
	struct perf_event_attr attr = event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS);
	int page = getpagesize();
	__u64 start;
	char *area;

	for (attr.config2 = 0; attr.config2 < 50; attr.config2++)
		open_cgroup(attr, "0", 0, -1);
	work_in("0", 0);

	area = fresh_pages(NULL, NR);
	start = now_ns();
	for (int i = 0; i < NR; i++)
		__atomic_load_n(&area[i * page], __ATOMIC_RELAXED);
	report("fault", start, NR);
}

int main(void)
{
	const char *problem = have_pmu() ? cgroups_setup(2) : "needs root and a hardware PMU";
	char name[16];

	if (problem)
		errx(1, "%s", problem);
	pin(0);
	raise_fd_limit();
	nr_cpus = sysconf(_SC_NPROCESSORS_ONLN);
	fds = calloc(NR * nr_cpus, sizeof(*fds));
	if (!fds)
		err(1, "calloc");
	for (int i = 0; i < NR; i++) {
		sprintf(name, "%d", i);
		dirs[i] = cgroup(name);
	}

	/* As on a host in use, some watched cgroup has run on each CPU. */
	for (int cpu = nr_cpus - 1; cpu >= 0; cpu--) {
		open_cgroup(work_attr(), "another", cpu, -1);
		pin(cpu);
		work_in("another", 0);
	}

	/* The first round grows the table of descriptors, which waits for RCU. */
	setvbuf(stdout, NULL, _IOFBF, BUFSIZ);
	for (int i = 0; i < 3; i++) {
		measure_calls(i == 2, i);
		usleep(200000);
	}
	measure_faults();

	return !cgroups_teardown();
}
