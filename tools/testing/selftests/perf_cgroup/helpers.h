/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the tests and benchmarks are written in. A helper exits with a message
 * if it fails, unless it is said to return the error.
 */
#ifndef PERF_CGROUP_HELPERS_H
#define PERF_CGROUP_HELPERS_H

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <linux/perf_event.h>

#include "cgroup_util.h"

#define NSEC_PER_MSEC	1000000ULL
#define NOBODY		65534
#define SHARE_SYSCTL	"/proc/sys/kernel/perf_event_cgroup_share"
#define WATCHDOG	"/proc/sys/kernel/nmi_watchdog"

/* The documented limits. */
#define MAX_SOURCES	1024	/* for each user */
#define MAX_MEMBERS	32

/* cgroups.c: names are relative to a scratch cgroup; "/" is the root. */
#define SCRATCH	"perf_cgroup_test"

const char *cgroups_setup(int version);
bool cgroups_teardown(void);
bool enable_memory_controller(void);
int cgroups_alive(void);
bool wait_for_cgroups(int alive);
const char *cgroup_path(const char *name, const char *file);
int cgroup(const char *name);
void move_task(pid_t pid, const char *name);
void enter(const char *name);
void leave(void);
long on_path(const char *name, const char *path);

/* system.c */
long get_number(const char *file);
void set_number(const char *file, long value);
bool set_online(int cpu, bool online);
bool bring_back(int cpu);
void stop_watchdog(void);
void restore_watchdog(void);
void raise_fd_limit(void);
long kernel_bytes(void);
bool can_fail_allocations(void);
void fail_allocation(int nth);
bool allocation_failed(void);

/* events.c */
struct reading {
	__u64 count, enabled, running;
};

#define TIMES	(PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

struct perf_event_attr event_attr(__u32 type, __u64 config);
bool have_pmu(void);
int try_open(struct perf_event_attr attr, int pid, int cpu, int group, unsigned long flags);
int must(int fd);
int open_cgroup(struct perf_event_attr attr, const char *name, int cpu, int group);
struct reading read_event(int fd);
double running_share(struct reading reading);
double scaled_count(struct reading reading);
void control(int fd, unsigned long request, unsigned long arg);
int try_give_to_bpf(int fd);

/* work.c: a unit is a loop of known length, or without a PMU some page faults. */
struct perf_event_attr work_attr(void);
struct perf_event_attr distinct_attr(int n);
char *fresh_pages(char *area, int pages);
__u64 work_unit(void);
void work(int units);
void work_in(const char *name, int units);
void pin(int cpu);
pid_t fork_worker(int keep);
pid_t start_worker(const char *name, int cpu);
pid_t start_job(const char *name, int units, __u64 burst, __u64 period);
void wait_for_jobs(void);
void stop_workers(void);
void switch_between(const char *a, const char *b, int times);
__u64 now_ns(void);

#endif /* PERF_CGROUP_HELPERS_H */
