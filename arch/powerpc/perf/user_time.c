// SPDX-License-Identifier: GPL-2.0
/*
 * Let user space advance the times in the mmap page from the timebase.
 */
#include <linux/clocksource.h>
#include <linux/init.h>
#include <linux/math64.h>
#include <linux/perf_event.h>
#include <linux/sched/clock.h>
#include <asm/time.h>

#include "internal.h"

static u32 tb_mult __ro_after_init;
static u32 tb_shift __ro_after_init;

/* @now is the sched_clock() at which the page's times were taken. */
void power_pmu_update_user_time(struct perf_event_mmap_page *userpg, u64 now)
{
	u64 elapsed = sched_clock() - now;

	/*
	 * sched_clock() has a 64-bit multiplier and the page a 32-bit one, so
	 * they drift apart. Measure the offset anew, so that the error grows
	 * from this update and not from boot.
	 */
	userpg->time_offset = elapsed - mul_u64_u32_shr(get_tb(), tb_mult, tb_shift);
	userpg->time_mult = tb_mult;
	userpg->time_shift = tb_shift;
	userpg->cap_user_time = 1;
}

static int __init user_time_init(void)
{
	/* No limit on the range: the conversion does not multiply in 64 bits. */
	clocks_calc_mult_shift(&tb_mult, &tb_shift, tb_ticks_per_sec, NSEC_PER_SEC, 0);
	return 0;
}
early_initcall(user_time_init);
