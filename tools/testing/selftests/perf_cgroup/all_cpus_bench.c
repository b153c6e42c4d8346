// SPDX-License-Identifier: GPL-2.0
/*
 * What it costs to watch many cgroups on all CPUs.
 *
 *	all_cpus_bench per-cpu|all-cpus CGROUPS
 *
 * opens cycles and instructions for each cgroup, reads them once and closes
 * them, and prints for one event on all CPUs
 *
 *	NS-TO-OPEN  NS-TO-READ  NS-TO-CLOSE  BYTES  INTERRUPTS-IN-A-READ
 *
 * Bytes are the growth of Slab and Percpu in /proc/meminfo. Interrupts are the
 * function calls in /proc/interrupts, with the cgroups idle.
 */

#include <string.h>

#include "attr.h"

/* Arm and x86 count function calls apart; PowerPC has one line for all IPIs. */
static long count_ipis(void)
{
	FILE *file = fopen("/proc/interrupts", "r");
	char line[4096];
	long sum = 0;

	while (file && fgets(line, sizeof(line), file)) {
		char *next = strchr(line, ':'), *end;

		if (!next || !(strstr(line, "Function call") || strstr(next, "IPI") ||
			       strstr(next, "Doorbell")))
			continue;
		for (next++; sum += strtol(next, &end, 10), end != next;)
			next = end;
	}
	if (!file || fclose(file))
		err(1, "/proc/interrupts");

	return sum;
}

int main(int argc, char **argv)
{
	bool all = argc == 3 && !strcmp(argv[1], "all-cpus");
	int nr = argc == 3 ? atoi(argv[2]) : 0, cpus = all ? 1 : sysconf(_SC_NPROCESSORS_ONLN);
	long long open_ns, read_ns, close_ns;
	int *dirs, *fds, nr_fds = 0;
	long bytes, calls;
	const char *problem;

	if (nr < 1 || !(all || !strcmp(argv[1], "per-cpu")))
		errx(2, "usage: all_cpus_bench per-cpu|all-cpus CGROUPS");
	problem = have_pmu() ? cgroups_setup(2) : "needs root and a hardware PMU";
	if (problem)
		errx(1, "%s", problem);
	raise_fd_limit();
	pin(0);

	dirs = calloc(nr, sizeof(*dirs));
	fds = calloc(2 * nr * cpus, sizeof(*fds));
	if (!dirs || !fds)
		err(1, "calloc");
	for (int i = 0; i < nr; i++) {
		char name[16];

		sprintf(name, "%d", i);
		dirs[i] = cgroup(name);
	}

	/* Growing the descriptor table and the first event wait for RCU, once. */
	close(dup2(0, nr + 2 * nr * cpus + 16));
	close(open_cgroup(event_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES), "0", 0, -1));
	usleep(200000);

	bytes = kernel_bytes();
	open_ns = now_ns();
	for (int i = 0; i < 2 * nr; i++) {
		struct perf_event_attr attr = event_attr(PERF_TYPE_HARDWARE, i % 2);

		for (int cpu = 0; cpu < cpus; cpu++)
			fds[nr_fds++] = must(all ? try_open_attr(attr, dirs[i / 2], -1, -1) :
					     try_open(attr, dirs[i / 2], cpu, -1,
						      PERF_FLAG_PID_CGROUP));
	}
	open_ns = now_ns() - open_ns;
	usleep(200000);
	bytes = kernel_bytes() - bytes;

	calls = count_ipis();
	read_ns = now_ns();
	for (int i = 0; i < nr_fds; i++)
		read_event(fds[i]);
	read_ns = now_ns() - read_ns;
	calls = count_ipis() - calls;

	close_ns = now_ns();
	for (int i = 0; i < nr_fds; i++)
		close(fds[i]);
	close_ns = now_ns() - close_ns;

	printf("%lld %lld %lld %ld %.2f\n", open_ns / (2 * nr), read_ns / (2 * nr),
	       close_ns / (2 * nr), bytes / (2 * nr), calls / (2.0 * nr));

	return !cgroups_teardown();
}
