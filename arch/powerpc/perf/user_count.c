// SPDX-License-Identifier: GPL-2.0
/*
 * Let a thread compute its own count from the mmap page and a PMC.
 *
 * The page holds offset = count - prev_count, and the thread adds the PMC.
 * Reading the event advances count and prev_count alike, so the offset lasts
 * until the driver writes the PMC, which it follows with an update of the page.
 * That happens on the thread's own CPU, between two of its instructions, and
 * the change in the page's lock makes the thread try again.
 *
 * See Documentation/arch/powerpc/pmu-user-read.rst.
 */
#include <linux/perf_event.h>
#include <linux/sched.h>
#include <asm/hw_irq.h>

#include "internal.h"

/* Offer user-space reads of a new event, if they would be right. */
void power_pmu_offer_user_count(struct perf_event *event)
{
	if (event->hw.target != current)
		return;

	/* It counts children too, and a context switch may hand it to one. */
	if (event->attr.inherit)
		return;

	/* A limited PMC cannot be reloaded, and wraps without an interrupt. */
	if (event->hw.event_base & PPMU_LIMITED_PMC_OK)
		return;

	event->hw.flags |= PERF_EVENT_FLAG_USER_READ_CNT;
}

/* Complete the page of an event that has been offered user-space reads. */
void power_pmu_update_user_count(struct perf_event *event,
				 struct perf_event_mmap_page *userpg)
{
	struct hw_perf_event *hwc = &event->hw;
	unsigned long flags;
	u64 offset;
	int index;

	/*
	 * A PMC has 32 bits, but it overflows at 2^31 and prev_count is
	 * zero-extended. If the thread sign-extended it from 32 bits, it would
	 * be out by 2^32 between the overflow and the interrupt.
	 */
	userpg->pmc_width = 64;

	/*
	 * For mmap() and PERF_EVENT_IOC_RESET the core has written these two
	 * with interrupts enabled. If an overflow or a rotation came in the
	 * middle, it has overwritten the newer values with a mixture, which
	 * would stay until the next update.
	 */
	powerpc_local_irq_pmu_save(flags);
	index = hwc->state & PERF_HES_STOPPED ? 0 : hwc->idx;
	offset = local64_read(&event->count);
	if (index)
		offset -= local64_read(&hwc->prev_count);
	userpg->index = index;
	userpg->offset = offset;
	powerpc_local_irq_pmu_restore(flags);
}
