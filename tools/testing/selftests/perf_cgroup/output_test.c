// SPDX-License-Identifier: GPL-2.0
/* Side-band records and AUX data of cgroup events. */

#include <sys/prctl.h>

#include "aux_area.h"
#include "fixture.h"

static struct perf_event_attr dummy_attr(void)
{
	return event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
}

/* An event for task names, on CPU 0. With no @name it is for the whole CPU. */
static struct perf_event_mmap_page *watch_names(const char *name)
{
	struct perf_event_attr attr = dummy_attr();
	void *page;
	int fd;

	attr.comm = 1;
	fd = name ? open_cgroup(attr, name, 0, -1) : must(try_open(attr, -1, 0, -1, 0));
	page = mmap(NULL, 2 * getpagesize(), PROT_READ, MAP_SHARED, fd, 0);
	if (page == MAP_FAILED)
		err(1, "mmap");
	close(fd);

	return page;
}

static void rename_in(const char *name, int times)
{
	enter(name);
	while (times--)
		prctl(PR_SET_NAME, "renamed");
	leave();
}

/* Closes the event, and returns how many records it had for this process. */
static int own_records(struct perf_event_mmap_page *page)
{
	int found = 0;

	for (__u64 at = 0; at < page->data_head;) {
		struct {
			struct perf_event_header header;
			__u32 pid;
		} *record = (void *)page + page->data_offset + at;

		found += record->header.type == PERF_RECORD_COMM && record->pid == getpid();
		at += record->header.size;
	}
	munmap(page, 2 * getpagesize());

	return found;
}

TEST_F(cg, records_reach_the_cgroup_and_its_ancestors)
{
	struct perf_event_mmap_page *cpu = watch_names(NULL), *root = watch_names("/");
	struct perf_event_mmap_page *a = watch_names("a"), *x = watch_names("a/x");
	struct perf_event_mmap_page *twin = watch_names("a/x"), *b = watch_names("b");

	rename_in("a/x/unwatched", 1);
	rename_in("a", 2);
	rename_in("b", 4);
	EXPECT_EQ(1, own_records(twin));
	rename_in("a/x", 8);
	rename_in("/", 16);

	EXPECT_EQ(1 + 8, own_records(x));
	EXPECT_EQ(1 + 2 + 8, own_records(a));
	EXPECT_EQ(4, own_records(b));
	EXPECT_EQ(31, own_records(root));
	EXPECT_EQ(31, own_records(cpu));
}

TEST_F(cg, unmapping_the_aux_area_stops_its_writer)
{
	enum { FLEXIBLE, PINNED, SIBLING };
	struct perf_event_attr attr;

	if (!find_aux_attr(&attr))
		SKIP(return, "needs a PMU with an AUX area");

	enter("a/x");
	for (int role = FLEXIBLE; role <= SIBLING; role++) {
		int leader = role == SIBLING ? open_cgroup(dummy_attr(), "a", 0, -1) : -1;
		struct aux_event event;
		__u64 head;

		attr.pinned = role == PINNED;
		ASSERT_TRUE(map_aux(&event, open_cgroup(attr, "a", 0, leader)));
		control(event.fd, PERF_EVENT_IOC_ENABLE, 0);
		work(1);

		/* A writer publishes its data when it stops. */
		head = event.page->aux_head;
		unmap_aux(&event);
		EXPECT_NE(head, event.page->aux_head);
		close_aux(&event);
		close(leader);
	}
}

/* Some of these PMUs move their events off a CPU that goes offline. */
TEST_F(cg, aux_sibling_does_not_move_without_its_leader)
{
	int leader = must(try_open(dummy_attr(), -1, 1, -1, 0));
	struct perf_event_attr attr;

	if (!find_aux_attr(&attr))
		SKIP(return, "needs a PMU with an AUX area");
	attr.disabled = 0;

	/* The leader is first of another PMU, then one that hotplug has ended. */
	for (int round = 0; round < 2; round++) {
		int sibling = must(try_open(attr, -1, 1, leader, 0));
		__u64 enabled;

		if (!set_online(1, false))
			SKIP(return, "CPU 1 cannot go offline");
		ASSERT_TRUE(bring_back(1));
		close(leader);

		enabled = read_event(sibling).enabled;
		work(1);
		EXPECT_EQ(enabled, read_event(sibling).enabled);
		leader = sibling;
	}
}

TEST_HARNESS_MAIN
