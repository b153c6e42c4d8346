/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The self-monitoring loop of <linux/perf_event.h>, for PowerPC.
 * See Documentation/arch/powerpc/pmu-user-read.rst.
 */
#ifndef READ_PAGE_H
#define READ_PAGE_H

#include <stdbool.h>
#include <linux/perf_event.h>

/* What read() returns when read_format is READING_FORMAT */
struct reading {
	__u64 count;
	__u64 enabled;
	__u64 running;
};

#define READING_FORMAT	(PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

/* In config2. Set it always: a kernel with pmu_user_access=ask needs it. */
#define ASK_FOR_USER_READ	1

/* The kernel writes the page on this CPU, so only the compiler needs ordering. */
static inline void compiler_barrier(void)
{
	asm volatile("" : : : "memory");
}

#define mfpmc(index) ({							\
	unsigned long __pmc;						\
	asm volatile("mfspr %0, %1" : "=r" (__pmc) : "i" (770 + (index)));\
	__pmc;								\
})

/* The SPR number is part of the instruction. Only the PPC970 has PMCs 7 and 8. */
static inline unsigned long read_pmc(__u32 index)
{
	if (index <= 2)
		return index == 1 ? mfpmc(1) : mfpmc(2);
	if (index <= 4)
		return index == 3 ? mfpmc(3) : mfpmc(4);
	if (index <= 6)
		return index == 5 ? mfpmc(5) : mfpmc(6);
	return index == 7 ? mfpmc(7) : mfpmc(8);
}

/* Nanoseconds since the kernel wrote the page */
static inline __u64 page_age(const struct perf_event_mmap_page *page)
{
	__u64 ticks = __builtin_ppc_get_timebase();
	__u64 quot = ticks >> page->time_shift;
	__u64 rem = ticks - (quot << page->time_shift);

	return page->time_offset + quot * page->time_mult +
	       (rem * page->time_mult >> page->time_shift);
}

/*
 * Read an event of the calling thread. Returns false if the event has no
 * counter that the thread may read; the caller should then use read().
 *
 * Equal times need no update to scale the count. They get one if @need_times.
 */
static __always_inline bool
read_page(const struct perf_event_mmap_page *page, struct reading *r, bool need_times)
{
	__u64 count, enabled, running;
	__u32 seq, index;

	do {
		seq = page->lock;
		compiler_barrier();

		enabled = page->time_enabled;
		running = page->time_running;
		index = page->cap_user_rdpmc ? page->index : 0;

		if ((need_times || enabled != running) && page->cap_user_time) {
			__u64 age = page_age(page);

			enabled += age;
			if (index)
				running += age;
		}

		count = page->offset;
		if (index) {
			int unused = 64 - page->pmc_width;

			count += (__s64)((__u64)read_pmc(index) << unused) >> unused;
		}

		compiler_barrier();
	} while (page->lock != seq);

	*r = (struct reading){ count, enabled, running };
	return index;
}

#endif /* READ_PAGE_H */
