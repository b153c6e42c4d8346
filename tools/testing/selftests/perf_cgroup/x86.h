/* SPDX-License-Identifier: GPL-2.0 */
/*
 * For the tests of x86 PMUs. Few events have a count that is known beforehand, so
 * they are compared with what the same event counts when it is alone.
 */
#ifndef PERF_CGROUP_X86_H
#define PERF_CGROUP_X86_H

#include <cpuid.h>

#include "attr.h"
#include "fixture.h"

#define PMUS		"/sys/bus/event_source/devices/"

#define UNSTEADY	"the work does not cause this event steadily"

/* The model if this is an Intel CPU of family 6, and otherwise 0. */
static inline int intel_model(void)
{
	unsigned int eax, ebx, ecx, edx;

	__cpuid(1, eax, ebx, ecx, edx);
	if (!__builtin_cpu_is("intel") || (eax >> 8 & 0xf) != 6)
		return 0;

	return (eax >> 12 & 0xf0) | (eax >> 4 & 0xf);
}

static inline bool is_haswell(void)
{
	int model = intel_model();

	return have_pmu() && (model == 0x3c || model == 0x3f || model == 0x45 || model == 0x46);
}

static inline bool is_hybrid(void)
{
	return !access(PMUS "cpu_atom", F_OK);
}

/* In user mode only, so that neither a switch nor an NMI adds to the count. */
static inline struct perf_event_attr user_attr(__u32 type, __u64 config)
{
	struct perf_event_attr attr = event_attr(type, config);

	attr.exclude_kernel = 1;
	return attr;
}

static inline struct perf_event_attr hardware(__u64 config)
{
	return user_attr(PERF_TYPE_HARDWARE, config);
}

static inline struct perf_event_attr raw(__u64 config)
{
	return user_attr(PERF_TYPE_RAW, config);
}

/* An event for any general counter, that shares with no other @n. */
static inline struct perf_event_attr general(int n)
{
	struct perf_event_attr attr = hardware(PERF_COUNT_HW_BRANCH_INSTRUCTIONS);

	attr.config2 = n;
	return attr;
}

/* An event that only one of the general counters can count, or 0. */
static inline __u64 limited_event(void)
{
	if (is_haswell())
		return 0x0148;	/* L1D_PEND_MISS.PENDING */

	return have_pmu() && intel_model() == 0x97 ? 0x04a4 : 0; /* TOPDOWN.BAD_SPEC_SLOTS */
}

/* Each of the four needs another value in one of the two offcore registers. */
static inline struct perf_event_attr offcore(int n)
{
	__u64 operation = n / 2, result = n % 2;

	return user_attr(PERF_TYPE_HW_CACHE,
			 PERF_COUNT_HW_CACHE_LL | operation << 8 | result << 16);
}

/* Haswell's MEM_UOPS_RETIRED.ALL_LOADS, which also counts on the core's other thread. */
static inline struct perf_event_attr spilling(int n)
{
	struct perf_event_attr attr = raw(0x81d0);

	attr.config2 = n;
	return attr;
}

/* AMD's retired FLOPs, which take two counters. */
static inline struct perf_event_attr paired(int n)
{
	struct perf_event_attr attr = raw(0xff03);

	attr.config2 = n;
	return attr;
}

static inline int open_cpu(struct perf_event_attr attr, int cpu, int group)
{
	return must(try_open(attr, -1, cpu, group, 0));
}

/* What three units of work in a row each count, or 0 if that is little or varies. */
static inline __u64 steady_count(int fd)
{
	__u64 least = -1, most = 0;

	for (int i = 0; i < 3; i++) {
		__u64 count;

		control(fd, PERF_EVENT_IOC_RESET, 0);
		work(1);
		count = read_event(fd).count;
		least = count < least ? count : least;
		most = count > most ? count : most;
	}

	return least > work_unit() / 1000 && most - least < least / 50 ? least : 0;
}

/* That on @cpu. It tries again, as a simulated count rises while any other CPU is busy. */
static inline __u64 alone(struct perf_event_attr attr, int cpu)
{
	int fd = must(try_open(attr, 0, cpu, -1, 0));
	__u64 count = 0;

	pin(cpu);
	for (int tries = 0; tries < 10 && !count; tries++)
		count = steady_count(fd);
	close(fd);
	pin(0);

	return count;
}

static inline void work_on(int cpu, const char *name, int units)
{
	pin(cpu);
	work_in(name, units);
	pin(0);
}

/* How many general counters of @cpu are free. */
static inline int free_general(int cpu)
{
	int fds[16], nr = 0;
	struct reading reading;

	do {
		fds[nr] = open_cpu(general(0), cpu, -1);
		usleep(20000);
		reading = read_event(fds[nr++]);
	} while (reading.running == reading.enabled && nr < ARRAY_SIZE(fds));

	for (int i = 0; i < nr; i++)
		close(fds[i]);

	return nr - 1;
}

/* The event has counted that, and was never multiplexed. */
#define EXPECT_WHOLE(expected, fd) do {						\
	struct reading reading = read_event(fd);				\
										\
	EXPECT_NEAR(expected, reading.count);					\
	EXPECT_GT(reading.running, 0);						\
	EXPECT_EQ(reading.enabled, reading.running);				\
} while (0)

/* It has had a counter for a part of the time, and its estimate is within 3%. */
#define EXPECT_SCALED(expected, fd) do {					\
	struct reading reading = read_event(fd);				\
	double estimate = (double)reading.count * reading.enabled / reading.running; \
										\
	EXPECT_GT(reading.running, 0);						\
	EXPECT_LT(reading.running, reading.enabled);				\
	EXPECT_GT((__u64)estimate, (expected) * 97 / 100);			\
	EXPECT_LT((__u64)estimate, (expected) * 103 / 100);			\
} while (0)

#endif /* PERF_CGROUP_X86_H */
