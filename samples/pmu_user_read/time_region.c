// SPDX-License-Identifier: GPL-2.0
/*
 * Count the cycles of a short region of code, once from the
 * mmap page and once with read(), to show what each adds to the result.
 */
#include <err.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "read_page.h"

#define REGION_LENGTH	100
#define TRIES		100

struct counter {
	int fd;
	struct perf_event_mmap_page *page;
};

static struct counter open_counter(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.config2 = ASK_FOR_USER_READ,
		.read_format = READING_FORMAT,
		/* An unprivileged user may not be allowed to count the kernel. */
		.exclude_kernel = geteuid() != 0,
	};
	struct counter c;

	c.fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	if (c.fd < 0)
		err(1, "perf_event_open");

	c.page = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, c.fd, 0);
	if (c.page == MAP_FAILED)
		err(1, "mmap");
	if (!c.page->cap_user_rdpmc)
		warnx("the kernel offers no user-space reads: both results are from read()");
	return c;
}

static inline __u64 read_counter(struct counter c, bool use_page)
{
	struct reading r;

	if (use_page && read_page(c.page, &r, false))
		return r.count;
	if (read(c.fd, &r, sizeof(r)) != sizeof(r))
		err(1, "read");
	return r.count;
}

/* The least of several tries is the one that no interrupt disturbed. */
static unsigned long long measure(struct counter c, bool use_page)
{
	__u64 least = -1;

	for (int i = 0; i < TRIES; i++) {
		__u64 start, count;

		start = read_counter(c, use_page);
		asm volatile(".rept %0; nop; .endr" : : "i" (REGION_LENGTH));
		count = read_counter(c, use_page) - start;
		if (count < least)
			least = count;
	}
	return least;
}

int main(int argc, char **argv)
{
	struct counter c;

	if (argc > 1)
		errx(2, "takes no arguments");

	c = open_counter();
	printf("Cycles in a region of %d instructions, measured with\n", REGION_LENGTH);
	printf("  mmap page: %5llu\n", measure(c, true));
	printf("  read():    %5llu\n", measure(c, false));
	return 0;
}
