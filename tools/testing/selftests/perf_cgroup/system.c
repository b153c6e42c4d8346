// SPDX-License-Identifier: GPL-2.0
/* Settings of the machine and of this process. */

#include <sys/resource.h>

#include "helpers.h"

#define FAILSLAB	"/sys/kernel/debug/failslab/"

static int fail_nth;
static bool stopped_watchdog;

long get_number(const char *file)
{
	char text[32] = "";

	if (cg_read("", file, text, sizeof(text)) || !text[0])
		err(1, "%s", file);

	return atol(text);
}

void set_number(const char *file, long value)
{
	char text[32];

	sprintf(text, "%ld", value);
	if (cg_write("", file, text))
		err(1, "writing %s to %s", text, file);
}

/* Returns false if the CPU cannot be hotplugged. */
bool set_online(int cpu, bool online)
{
	char path[64];

	sprintf(path, "/sys/devices/system/cpu/cpu%d", cpu);
	return !cg_write(path, "online", online ? "1" : "0");
}

/* An emulator's counters would also see what other CPUs do just afterwards. */
bool bring_back(int cpu)
{
	if (!set_online(cpu, true))
		return false;

	usleep(100000);
	return true;
}

/* Free the counter that the hard-lockup watchdog holds, if there is one. */
void stop_watchdog(void)
{
	stopped_watchdog = !access(WATCHDOG, F_OK) && get_number(WATCHDOG);
	if (stopped_watchdog)
		set_number(WATCHDOG, 0);
}

void restore_watchdog(void)
{
	if (stopped_watchdog)
		set_number(WATCHDOG, 1);
}

void raise_fd_limit(void)
{
	struct rlimit limit = { 1 << 20, 1 << 20 };

	if (setrlimit(RLIMIT_NOFILE, &limit))
		err(1, "raising the limit on descriptors");
}

long kernel_bytes(void)
{
	return 1024 * (cg_read_key_long("/proc", "meminfo", "Slab:") +
		       cg_read_key_long("/proc", "meminfo", "Percpu:"));
}

bool can_fail_allocations(void)
{
	if (access(FAILSLAB, F_OK))
		return false;

	set_number(FAILSLAB "verbose", 0);
	set_number(FAILSLAB "ignore-gfp-wait", 0);

	/* Opened once, because opening allocates. */
	fail_nth = open("/proc/thread-self/fail-nth", O_RDWR);
	return fail_nth >= 0;
}

/* Make this thread's @nth allocation from now fail. */
void fail_allocation(int nth)
{
	char text[16];

	if (pwrite(fail_nth, text, sprintf(text, "%d", nth), 0) < 0)
		err(1, "fail-nth");
}

/* Was that allocation reached? If not, it is called off. */
bool allocation_failed(void)
{
	char left = 0;

	if (pread(fail_nth, &left, 1, 0) != 1)
		err(1, "fail-nth");
	fail_allocation(0);

	return left == '0';
}
