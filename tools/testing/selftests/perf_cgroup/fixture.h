/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The fixture "cg": a test runs on CPU 0, in the root cgroup, on each version
 * of cgroups and each path. It fails if a cgroup outlives its events.
 */
#ifndef PERF_CGROUP_FIXTURE_H
#define PERF_CGROUP_FIXTURE_H

#include "../kselftest_harness.h"
#include "helpers.h"

#define NO_PMU		"needs a hardware PMU"

FIXTURE(cg) {
	long sysctl;
};

FIXTURE_VARIANT(cg) {
	int version;
	bool shared;
};

FIXTURE_VARIANT_ADD(cg, v2_shared) { .version = 2, .shared = true };
FIXTURE_VARIANT_ADD(cg, v1_shared) { .version = 1, .shared = true };
#ifndef ONLY_SHARED
FIXTURE_VARIANT_ADD(cg, v2_swapped) { .version = 2, .shared = false };
FIXTURE_VARIANT_ADD(cg, v1_swapped) { .version = 1, .shared = false };
#endif

FIXTURE_SETUP(cg)
{
	const char *problem;

	if (sysconf(_SC_NPROCESSORS_ONLN) < 2)
		SKIP(return, "needs two CPUs");
	problem = cgroups_setup(variant->version);
	if (problem)
		SKIP(return, "%s", problem);

	self->sysctl = get_number(SHARE_SYSCTL);
	set_number(SHARE_SYSCTL, variant->shared);
	pin(0);

	/* So that first touches are not counted as work. */
	work_in("", 1);
}

FIXTURE_TEARDOWN(cg)
{
	set_online(1, true);
	restore_watchdog();
	set_number(SHARE_SYSCTL, self->sysctl);
	EXPECT_TRUE(cgroups_teardown());
}

/* The enabled events of a cgroup, by path. */
#define EXPECT_PATHS(name, nr_shared, nr_swapped) do {				\
	const char *_name = (name);						\
										\
	EXPECT_EQ(nr_shared, on_path(_name, "shared"));				\
	EXPECT_EQ(nr_swapped, on_path(_name, "swapped"));			\
} while (0)

/* They all take the path of this variant. */
#define EXPECT_EVENTS(name, nr) do {						\
	int _nr = (nr);								\
										\
	EXPECT_PATHS(name, variant->shared ? _nr : 0, variant->shared ? 0 : _nr); \
} while (0)

#define EXPECT_NEAR(expected, seen) do {					\
	__u64 wanted = (expected), got = (seen);				\
										\
	EXPECT_GE(got, wanted - wanted / 100);					\
	EXPECT_LE(got, wanted + wanted / 100);					\
} while (0)

/* Equal if both come from one counter, as they do when shared. */
#define EXPECT_SAME_COUNT(a, b) \
	EXPECT_LE(llabs((long long)(a) - (long long)(b)), variant->shared ? 0 : (a) / 100)

#define EXPECT_WORK(units, count)	EXPECT_NEAR((units) * work_unit(), count)

/* The event has counted that much work, and was never multiplexed. */
#define EXPECT_COUNTED(units, fd) do {						\
	struct reading reading = read_event(fd);				\
										\
	EXPECT_WORK(units, reading.count);					\
	EXPECT_GT(reading.running, 0);						\
	EXPECT_EQ(reading.enabled, reading.running);				\
} while (0)

/* To the nearest unit, for tests that run where KASAN adds a tenth to a count. */
#define EXPECT_ROUGHLY(units, fd) \
	EXPECT_EQ(units, (read_event(fd).count + work_unit() / 2) / work_unit())

#endif /* PERF_CGROUP_FIXTURE_H */
