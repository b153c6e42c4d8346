// SPDX-License-Identifier: GPL-2.0
/* A kernel that was booted with pmu_user_access=off. */
#include <setjmp.h>

#include "counter.h"

TEST(says_use_read)
{
	struct counter c;
	struct reading r;

	require_pmu(_metadata, false);
	c = open_counter(CYCLES);
	burn(100000);
	EXPECT_FALSE(!!c.page->cap_user_rdpmc);
	EXPECT_EQ(0, c.page->index);
	EXPECT_FALSE(read_page(c.page, &r, true));
	EXPECT_GT(read_fd(&c).count, 0);
}

static sigjmp_buf trapped;

static void on_sigill(int sig)
{
	siglongjmp(trapped, 1);
}

static bool can_read_pmc(int index)
{
	signal(SIGILL, on_sigill);
	if (sigsetjmp(trapped, 1))
		return false;
	read_pmc(index);
	return true;
}

TEST(pmcs_are_unavailable)
{
	require_pmu(_metadata, false);

	/* Overflows and context switches both rewrite MMCR0. */
	open_counter(CYCLES, .sample_period = 100000);
	for (int index = 1; index <= 6; index++) {
		burn(1000000);
		EXPECT_FALSE(can_read_pmc(index));
		usleep(1000);
		EXPECT_FALSE(can_read_pmc(index));
	}
}

TEST(idle_pmu_reads_as_zero)
{
	struct counter c;

	require_pmu(_metadata, false);

	/* PMC6 runs whenever PMC5 does. */
	c = open_counter(RAW(0x500fa));
	burn(1000000);
	close_counter(&c);
	ASSERT_TRUE(can_read_pmc(6));
	EXPECT_EQ(0, read_pmc(6));
}

TEST(ebb_keeps_its_access)
{
	require_pmu(_metadata, false);
	open_counter(EBB_IN_PMC1);
	for (int index = 1; index <= 6; index++)
		EXPECT_TRUE(can_read_pmc(index));
}

TEST_HARNESS_MAIN
