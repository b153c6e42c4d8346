// SPDX-License-Identifier: GPL-2.0
/* What cannot share, or stops sharing, swaps and loses no count. */

#include <pthread.h>

#include "fixture.h"

TEST_F(cg, ineligible_events_swap)
{
	struct perf_event_attr attrs[] = { work_attr(), work_attr(), work_attr() };

	attrs[0].sample_period = 1 << 30;
	attrs[1].pinned = 1;
	attrs[2].exclusive = 1;
	for (int i = 0; i < ARRAY_SIZE(attrs); i++) {
		int fd = open_cgroup(attrs[i], "a", 0, -1);

		EXPECT_PATHS("a", 0, 1);
		work_in("a", 1);
		work_in("b", 1);
		EXPECT_COUNTED(1, fd);
		close(fd);
	}
}

TEST_F(cg, samples_come_from_the_cgroup_only)
{
	struct perf_event_attr attr = work_attr();
	struct perf_event_mmap_page *page;
	size_t size = 2 * getpagesize();
	int fd;

	open_cgroup(attr, "a", 0, -1);
	attr.sample_period = work_unit() / 10;
	fd = open_cgroup(attr, "a", 0, -1);
	page = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);
	ASSERT_NE(MAP_FAILED, page);

	work_in("b", 1);
	EXPECT_EQ(0, page->data_head);
	work_in("a", 2);
	work_in("b", 1);
	EXPECT_GE(page->data_head / sizeof(struct perf_event_header), 19);
	EXPECT_LE(page->data_head / sizeof(struct perf_event_header), 21);
	munmap(page, size);
}

TEST_F(cg, sysctl_concerns_new_events_only)
{
	int old = open_cgroup(work_attr(), "a", 0, -1), new;

	set_number(SHARE_SYSCTL, !variant->shared);
	new = open_cgroup(work_attr(), "a", 0, -1);
	control(old, PERF_EVENT_IOC_DISABLE, 0);
	control(old, PERF_EVENT_IOC_ENABLE, 0);
	EXPECT_PATHS("a", 1, 1);

	work_in("a", 1);
	EXPECT_COUNTED(1, old);
	EXPECT_COUNTED(1, new);
}

TEST_F(cg, mmap_demotes)
{
	int leader = open_cgroup(work_attr(), "a", 0, -1);
	int sibling = open_cgroup(work_attr(), "a", 0, leader);
	struct perf_event_mmap_page *page;

	enter("a");
	work(2);
	EXPECT_EVENTS("a", 2);
	page = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, sibling, 0);
	ASSERT_NE(MAP_FAILED, page);
	control(leader, PERF_EVENT_IOC_ENABLE, 0);
	EXPECT_PATHS("a", 0, 2);
	work(1);
	leave();

	EXPECT_WORK(3, page->offset);
	EXPECT_COUNTED(3, leader);
	munmap(page, getpagesize());
}

TEST_F(cg, bpf_demotes)
{
	int fd = open_cgroup(work_attr(), "a", 0, -1);

	work_in("a", 1);
	EXPECT_EVENTS("a", 1);
	ASSERT_EQ(0, try_give_to_bpf(fd));
	EXPECT_PATHS("a", 0, 1);
	work_in("a", 1);
	EXPECT_COUNTED(2, fd);
}

static void *map_event(void *fd)
{
	pin(1);
	munmap(mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, *(int *)fd, 0), getpagesize());
	return NULL;
}

/*
 * mmap() holds mmap_lock. A read into a fresh page takes that inside
 * ctx->mutex, and so does the driver's check of a new sibling.
 */
TEST_F(cg, mmap_races_with_promotion)
{
	char *fresh = NULL;

	enter("a");
	for (int i = 0; i < 30; i++) {
		int leader = open_cgroup(work_attr(), "a", 0, -1), sibling;
		pthread_t thread;

		ASSERT_EQ(0, pthread_create(&thread, NULL, map_event, &leader));
		sibling = open_cgroup(work_attr(), "a", 0, leader);
		fresh = fresh_pages(fresh, 1);
		EXPECT_EQ(sizeof(struct reading), read(leader, fresh, sizeof(struct reading)));
		pthread_join(thread, NULL);

		EXPECT_PATHS("a", 0, 2);
		close(leader);
		close(sibling);
	}
}

TEST_F(cg, group_too_large_for_a_source)
{
	struct perf_event_attr attr = event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
	int leader = open_cgroup(attr, "a", 0, -1);

	for (int i = 1; i < MAX_MEMBERS; i++)
		open_cgroup(attr, "a", 0, leader);
	EXPECT_EVENTS("a", MAX_MEMBERS);
	work_in("a", 1);

	open_cgroup(attr, "a", 0, leader);
	EXPECT_PATHS("a", 0, MAX_MEMBERS + 1);
	work_in("a", 1);
	EXPECT_NEAR(read_event(leader).enabled, read_event(leader).count);
}

TEST_F_TIMEOUT(cg, too_many_sources, 300)
{
	struct perf_event_attr attr = event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
	int fd, last = -1;

	raise_fd_limit();
	for (attr.config2 = 0; attr.config2 < MAX_SOURCES; attr.config2++)
		last = open_cgroup(attr, "full", 0, -1);
	EXPECT_EVENTS("full", MAX_SOURCES);

	fd = open_cgroup(work_attr(), "a", 0, -1);
	EXPECT_PATHS("a", 0, 1);
	work_in("a", 1);

	close(last);
	control(fd, PERF_EVENT_IOC_ENABLE, 0);
	EXPECT_EVENTS("a", 1);
	work_in("a", 1);
	EXPECT_COUNTED(2, fd);

	/* Or an emulator would count the freeing of the sources in the next test. */
	closefrom(STDERR_FILENO + 1);
	sleep(2);
}

TEST_HARNESS_MAIN
