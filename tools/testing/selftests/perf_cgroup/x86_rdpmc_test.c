// SPDX-License-Identifier: GPL-2.0
/* What RDPMC tells a process of its neighbours, and the setting that forbids it. */

#include <glob.h>
#include <signal.h>
#include <x86intrin.h>

#include "x86.h"

enum { BLIND = 10, SEES, NOT_OFFERED };

/* As the manual advises. With two kinds of core there is no directory "cpu". */
static long set_rdpmc(long value)
{
	glob_t files;
	long before;

	if (glob(PMUS "cpu*/rdpmc", 0, NULL, &files))
		errx(1, "no PMU has a file rdpmc");

	before = get_number(files.gl_pathv[0]);
	for (size_t i = 0; i < files.gl_pathc; i++)
		set_number(files.gl_pathv[i], value);
	globfree(&files);

	return before;
}

/*
 * Another user's process, in a cgroup of its own, maps an event if it is to. It
 * then reads the first general counters before and after we work in "a".
 */
static int neighbour(bool maps, long rdpmc_meanwhile)
{
	int fd = open_cgroup(general(0), "a", 0, -1), status;
	__u64 unit, before[4];
	pid_t pid;

	work_in("a", 1);
	unit = read_event(fd).count;
	pid = fork();
	if (!pid) {
		struct perf_event_attr attr = hardware(PERF_COUNT_HW_INSTRUCTIONS);
		struct perf_event_mmap_page *page;

		enter("b");
		attr.disabled = 1;
		fd = must(try_open(attr, 0, -1, -1, 0));
		if (setuid(NOBODY))
			err(1, "setuid");
		if (maps) {
			page = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, fd, 0);
			if (page == MAP_FAILED)
				err(1, "mmap");
			if (!page->cap_user_rdpmc)
				_exit(NOT_OFFERED);
		}

		for (int i = 0; i < ARRAY_SIZE(before); i++)
			before[i] = __rdpmc(i);
		raise(SIGSTOP);
		for (int i = 0; i < ARRAY_SIZE(before); i++) {
			__u64 gain = __rdpmc(i) - before[i];

			if (gain > 2 * unit - unit / 10 && gain < 2 * unit + unit / 10)
				_exit(SEES);
		}
		_exit(BLIND);
	}

	waitpid(pid, &status, WUNTRACED);
	if (WIFSTOPPED(status)) {
		set_rdpmc(rdpmc_meanwhile);
		work_in("a", 2);
		kill(pid, SIGCONT);
		waitpid(pid, &status, 0);
	}

	return WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
}

#define EXPECT_NEIGHBOUR(outcome, maps, rdpmc, rdpmc_meanwhile) do {		\
	long setting = set_rdpmc(rdpmc);					\
										\
	EXPECT_EQ(outcome, neighbour(maps, rdpmc_meanwhile));			\
	EXPECT_EVENTS("a", 1);							\
	set_rdpmc(setting);							\
} while (0)

TEST_F(cg, no_reads_without_a_mapped_event)
{
	if (!have_pmu())
		SKIP(return, NO_PMU);

	EXPECT_NEIGHBOUR(-SIGSEGV, false, 1, 1);
}

/* The driver clears the counter of a swapped event before such a process runs. */
TEST_F(cg, mapped_event_shows_shared_counters)
{
	if (!have_pmu())
		SKIP(return, NO_PMU);

	EXPECT_NEIGHBOUR(variant->shared ? SEES : BLIND, true, 1, 1);
}

/* A program that looks at cap_user_rdpmc then uses read(). */
TEST_F(cg, setting_withdraws_the_offer)
{
	if (!have_pmu())
		SKIP(return, NO_PMU);

	EXPECT_NEIGHBOUR(NOT_OFFERED, true, 0, 0);
}

TEST_F(cg, setting_stops_a_process_that_has_mapped)
{
	if (!have_pmu())
		SKIP(return, NO_PMU);

	EXPECT_NEIGHBOUR(-SIGSEGV, true, 1, 0);
}

TEST_HARNESS_MAIN
