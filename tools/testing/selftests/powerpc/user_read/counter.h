/* SPDX-License-Identifier: GPL-2.0 */
/* A mapped event, and the comparison of its page with read(). */
#ifndef USER_READ_COUNTER_H
#define USER_READ_COUNTER_H

#include <sched.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <asm/cputable.h>

#include "../../kselftest_harness.h"
#include "read_page.h"

#define CYCLES		.type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_CPU_CYCLES
#define INSTRUCTIONS	.type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_INSTRUCTIONS
#define RAW(code)	.type = PERF_TYPE_RAW, .config = (code)
#define EBB_IN_PMC1	RAW(1ULL << 63 | 0x1001e), .pinned = 1, .exclusive = 1

#define PMC_OVERFLOW	0x80000000UL

/* No test counts this much between two reads, but a mistaken wrap adds more. */
#define JUMP		0x40000000ULL

struct counter {
	int fd;
	struct perf_event_mmap_page *page;
	bool waits;		/* with index 0 it is enabled, so its times hold */
	sig_atomic_t in_loop;	/* agrees() is reading the page */
	unsigned long on, off;	/* page reads with and without a PMC */
};

struct target {
	pid_t pid;
	int cpu;
	int group_fd;
	unsigned long flags;
	bool unasked;		/* leave out ASK_FOR_USER_READ */
};

#define THIS_THREAD	((struct target){ .cpu = -1, .group_fd = -1 })

/* Skip the test from a helper function. */
#define SKIP_NOW(...)	SKIP(_exit(KSFT_SKIP), __VA_ARGS__)

static inline bool booted_with(const char *parameter)
{
	FILE *cmdline = fopen("/proc/cmdline", "r");
	char word[256];
	bool found = false;

	while (cmdline && fscanf(cmdline, "%255s", word) == 1)
		found |= !strcmp(word, parameter);
	if (cmdline)
		fclose(cmdline);
	return found;
}

/* "on", "ask" or NULL. The default is a build option, which $PMU_USER_ACCESS can name. */
static inline const char *user_access_mode(void)
{
	if (booted_with("pmu_user_access=ask"))
		return "ask";
	return booted_with("pmu_user_access=on") ? "on" : getenv("PMU_USER_ACCESS");
}

/* The tests use the event codes and the six PMCs of ISA v2.07. */
static inline void require_pmu(struct __test_metadata *_metadata, bool user_access)
{
	if (!(getauxval(AT_HWCAP2) & PPC_FEATURE2_ARCH_2_07))
		SKIP_NOW("needs POWER8 or later");
	if (access("/sys/bus/event_source/devices/cpu", F_OK))
		SKIP_NOW("the kernel has no driver for this PMU");
	if (user_access == booted_with("pmu_user_access=off"))
		SKIP_NOW("%s pmu_user_access=off", user_access ? "booted with" : "needs");
}

static inline struct counter open_unmapped(struct __test_metadata *_metadata,
					   struct perf_event_attr attr, struct target t)
{
	const char *mode = user_access_mode();
	struct counter c = {};

	attr.size = sizeof(attr);
	attr.read_format = READING_FORMAT;
	/* Where there is no need to ask, do as a program that knows nothing of it. */
	if (!t.unasked && (!mode || strcmp(mode, "on")))
		attr.config2 = ASK_FOR_USER_READ;
	c.fd = syscall(SYS_perf_event_open, &attr, t.pid, t.cpu, t.group_fd, t.flags);
	if (c.fd < 0 && errno == EACCES)
		SKIP_NOW("perf_event_paranoid forbids the event");
	ASSERT_GE(c.fd, 0) TH_LOG("perf_event_open: %m");
	return c;
}

static inline struct counter open_on(struct __test_metadata *_metadata,
				     struct perf_event_attr attr, struct target t)
{
	struct counter c = open_unmapped(_metadata, attr, t);

	c.page = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, c.fd, 0);
	ASSERT_TRUE(c.page != MAP_FAILED) TH_LOG("mmap: %m");
	return c;
}

#define open_counter(...) \
	open_on(_metadata, (struct perf_event_attr){ __VA_ARGS__ }, THIS_THREAD)

static inline void close_counter(struct counter *c)
{
	munmap(c->page, getpagesize());
	close(c->fd);
}

static inline struct reading read_fd(struct counter *c)
{
	struct reading r;

	if (read(c->fd, &r, sizeof(r)) != sizeof(r))
		ksft_exit_fail_perror("read");
	return r;
}

/* Execute about @n instructions. */
static inline void burn(long n)
{
	/* QEMU counts too few in a loop that crosses a page boundary. */
	asm volatile("	mtctr %0\n"
		     "	b 1f\n"
		     "	.balign 2048\n"
		     "1:	.rept 499; nop; .endr\n"
		     "	bdnz 1b"
		     : : "r" (n > 500 ? n / 500 : 1) : "ctr");
}

static inline void move_to(struct __test_metadata *_metadata, int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	ASSERT_EQ(0, sched_setaffinity(0, sizeof(set), &set));
}

static inline void find_two_cpus(struct __test_metadata *_metadata, int cpus[2])
{
	cpu_set_t set;
	int n = 0;

	ASSERT_EQ(0, sched_getaffinity(0, sizeof(set), &set));
	for (int cpu = 0; cpu < CPU_SETSIZE && n < 2; cpu++)
		if (CPU_ISSET(cpu, &set))
			cpus[n++] = cpu;
	if (n < 2)
		SKIP_NOW("needs two CPUs");
}

static inline bool between(const char *what, __u64 low, __u64 value, __u64 high)
{
	if (low <= value && value <= high)
		return true;

	ksft_print_msg("%s is %llu, outside %llu..%llu\n", what,
		       (unsigned long long)value, (unsigned long long)low,
		       (unsigned long long)high);
	return false;
}

static inline bool roughly_between(const char *what, __u64 low, __u64 value, __u64 high)
{
	return between(what, low - low / 100, value, high + high / 100);
}

/*
 * Do a few page reads rise from a read() before them to a read() after them,
 * and do their times agree within 1%?
 */
static inline bool agrees(struct counter *c)
{
	struct reading before, r[8], after;
	bool on[ARRAY_SIZE(r)], ok;

	before = read_fd(c);
	c->in_loop = true;
	for (int i = 0; i < ARRAY_SIZE(r); i++)
		on[i] = read_page(c->page, &r[i], true);
	c->in_loop = false;
	after = read_fd(c);

	ok = between("read()", before.count, after.count, before.count + JUMP);
	for (int i = 0; ok && i < ARRAY_SIZE(r); i++) {
		c->on += on[i];
		c->off += !on[i];
		ok = between("count", i ? r[i - 1].count : before.count, r[i].count, after.count);
		if (!on[i] && !c->waits)
			continue;
		ok &= roughly_between("enabled", before.enabled, r[i].enabled, after.enabled);
		ok &= roughly_between("running", before.running, r[i].running, after.running);
	}
	return ok;
}

#endif /* USER_READ_COUNTER_H */
