// SPDX-License-Identifier: GPL-2.0
/* PERF_FLAG_CGROUP_TREE. Every read also has the checks of tree.h. */

#include <sys/mount.h>
#include <sys/stat.h>

#define ONLY_SHARED
#include "fixture.h"
#include "tree.h"

static struct tree watch(const char *name)
{
	return tree_of(open_cgroup_tree(work_attr(), name, -1));
}

static void remove_cgroup(const char *name)
{
	if (rmdir(cgroup_path(name, "")))
		err(1, "removing %s", name);
}

TEST_F(cg, each_cgroup_has_its_own_work)
{
	struct tree tree;
	struct stat st;

	fstat(cgroup("a/old"), &st);
	tree = watch("a");
	EXPECT_PATHS("a", 1, 0);
	work_in("a", 1);
	work_in("a/old", 2);
	work_in("a/old/new/deep", 3);
	work_in("b", 1);
	tree_read(&tree);

	EXPECT_EQ(4, tree.nr);
	EXPECT_STREQ("", tree.entries[0].name);
	EXPECT_WORK(1, tree_find(&tree, "").count);
	EXPECT_WORK(2, tree_find(&tree, "old").count);
	EXPECT_EQ(st.st_ino, tree_find(&tree, "old").id);
	EXPECT_EQ(0, tree_find(&tree, "old/new").time_enabled);
	EXPECT_WORK(3, tree_find(&tree, "old/new/deep").count);
	EXPECT_EQ(tree.total.count, tree.total.estimate);
	EXPECT_EQ(tree.total.time_enabled, tree.total.time_running);
}

TEST_F(cg, only_those_that_ran_are_reported)
{
	struct tree tree = watch("a");

	work_in("a/x", 1);
	work_in("a/y/z", 1);
	tree_read(&tree);
	tree_read(&tree);
	EXPECT_EQ(0, tree.reported);

	/* It need not have left. */
	enter("a/y/z");
	work(1);
	tree_read(&tree);
	EXPECT_EQ(1, tree.reported);
	EXPECT_WORK(2, tree_find(&tree, "y/z").count);
}

TEST_F(cg, a_cgroup_that_came_and_went_between_reads)
{
	struct tree tree = watch("a");
	int alive = cgroups_alive();

	for (int units = 1; units <= 2; units++) {
		work_in("a/pod/a job, \xc3\xa9", units);
		remove_cgroup("a/pod/a job, \xc3\xa9");
		remove_cgroup("a/pod");
	}

	/* A tree that is not read keeps no cgroup alive. */
	EXPECT_TRUE(wait_for_cgroups(alive));
	ASSERT_TRUE(tree_wait_for_removals(&tree, 4));
	ASSERT_EQ(5, tree.nr);
	EXPECT_WORK(1, tree_find(&tree, "pod/a job, \xc3\xa9").count);
	EXPECT_STREQ("a job, \xc3\xa9", tree.entries[4].name);
	EXPECT_WORK(2, tree.entries[4].record.count);

	tree_read(&tree);
	EXPECT_EQ(0, tree.reported);
}

TEST_F(cg, the_root_is_removed)
{
	struct tree tree = watch("a");

	work_in("a", 1);
	remove_cgroup("a");
	EXPECT_TRUE(tree_wait_for_removals(&tree, 1));
	work_in("a", 1);
	tree_read(&tree);
	EXPECT_WORK(1, tree.total.count);
}

/* That ends the tree, although the directory of its root stays. */
TEST_F(cg, the_controller_moves_to_v1_and_back)
{
	char dir[] = "/tmp/perf_cgroup.XXXXXX";
	struct tree tree = watch("a");

	work_in("a/x", 1);
	if (variant->version == 2) {
		ASSERT_NE(NULL, mkdtemp(dir));
		ASSERT_EQ(0, mount("none", dir, "cgroup", 0, "perf_event"));
		EXPECT_TRUE(tree_wait_for_removals(&tree, 2));
		ASSERT_EQ(0, umount(dir) || rmdir(dir));
		while (access(cgroup_path("a/x", "perf_event.perf"), F_OK))
			usleep(10000);
	}
	work_in("a/y", 1);
	tree_read(&tree);
	EXPECT_WORK(variant->version == 2 ? 1 : 2, tree.total.count);
}

/* Exactly, against an event that takes another way to the same counter. */
TEST_F_TIMEOUT(cg, nothing_is_lost, 120)
{
	int sum = open_all_cpus(work_attr(), "a", -1);
	struct tree tree = watch("a");
	struct reading reading;
	char name[16];

	for (int i = 0; i < 12; i++) {
		pid_t pid = start_worker("a/x", 1);

		sprintf(name, "a/x/%d", i);
		move_task(pid, name);
		trees_read_part(&tree, 1, 100);
		if (i % 4 == 0 && set_online(1, false))
			set_online(1, true);
		usleep(1000);
		stop_workers();
		while (rmdir(cgroup_path(name, "")))
			usleep(1000);
	}

	EXPECT_TRUE(tree_wait_for_removals(&tree, 12));
	tree_read(&tree);
	reading = read_event(sum);
	EXPECT_GT(reading.count, 0);
	EXPECT_EQ(reading.count, tree.total.count);
	EXPECT_EQ(reading.enabled, tree.total.time_enabled);
}

TEST_F(cg, a_cpu_that_was_offline_at_open)
{
	struct tree tree;

	if (!set_online(1, false))
		SKIP(return, "needs CPU hotplug");
	tree = watch("a");
	bring_back(1);
	pin(1);
	work_in("a/x", 1);
	tree_read(&tree);
	EXPECT_WORK(1, tree_find(&tree, "x").count);
}

TEST_F(cg, a_short_or_bad_buffer_loses_nothing)
{
	struct tree tree = watch("a");
	char name[300], small[sizeof(struct perf_cgroup_record)];

	for (int i = 0; i < 100; i++) {
		sprintf(name, "a/%0255d", i);
		close(cgroup(name));
	}
	work_in(name, 1);

	EXPECT_EQ(-1, read(tree.fd, small, sizeof(small)));
	EXPECT_EQ(ENOSPC, errno);
	EXPECT_EQ(-1, read(tree.fd, mmap(NULL, TREE_BUFFER, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS,
					 -1, 0), TREE_BUFFER));
	EXPECT_EQ(EFAULT, errno);

	trees_read(&tree, 1, sizeof(small) + 256);
	EXPECT_EQ(101, tree.reported);
	EXPECT_WORK(1, tree_find(&tree, name + 2).count);
}

TEST_F(cg, a_rename_above)
{
	char *before = strdupa(cgroup_path("a/before", ""));
	struct tree tree = watch("a");

	if (variant->version != 1)
		SKIP(return, "cgroup v2 has no renames");

	work_in("a/before/x/y", 1);
	tree_read(&tree);
	ASSERT_EQ(0, rename(before, cgroup_path("a/after", "")));
	work_in("a/after/x/y", 1);
	tree_read(&tree);
	EXPECT_EQ(2, tree.reported);
	EXPECT_WORK(2, tree_find(&tree, "after/x/y").count);
}

TEST_F(cg, groups_and_ioctls)
{
	struct perf_event_attr attr = work_attr();
	struct tree trees[2];

	attr.read_format = PERF_FORMAT_GROUP;
	attr.disabled = 1;
	trees[0] = tree_of(open_cgroup_tree(attr, "a", -1));
	trees[1] = tree_of(open_cgroup_tree(distinct_attr(0), "a", trees[0].fd));
	work_in("a/x", 1);
	control(trees[0].fd, PERF_EVENT_IOC_ENABLE, 0);
	work_in("a/x", 1);
	control(trees[1].fd, PERF_EVENT_IOC_DISABLE, 0);
	work_in("a/x", 1);
	trees_read(trees, 2, TREE_BUFFER);
	EXPECT_WORK(2, tree_find(&trees[0], "x").count);
	EXPECT_WORK(1, tree_find(&trees[1], "x").count);

	/* The reader forgets its counts too. */
	control(trees[1].fd, PERF_EVENT_IOC_ENABLE, 0);
	control(trees[0].fd, PERF_EVENT_IOC_RESET, PERF_IOC_FLAG_GROUP);
	for (int i = 0; i < 2; i++) {
		trees[i].entries[1].record.count = 0;
		trees[i].entries[1].record.estimate = 0;
	}
	work_in("a/x", 1);
	trees_read(trees, 2, TREE_BUFFER);
	EXPECT_WORK(1, trees[0].total.count);
	EXPECT_WORK(1, trees[1].total.count);

	close(trees[0].fd);
	work_in("a/x", 1);
	tree_read(&trees[1]);
	EXPECT_WORK(2, tree_find(&trees[1], "x").count);
}

TEST_F(cg, nested_trees_share_one_counter)
{
	struct tree trees[12];
	char name[32] = "a";

	for (int i = 0; i < ARRAY_SIZE(trees); i++)
		trees[i] = watch(strcat(name, "/x"));
	work_in(name, 1);

	for (int i = 0; i < ARRAY_SIZE(trees); i++) {
		tree_read(&trees[i]);
		EXPECT_EQ(ARRAY_SIZE(trees) - i, trees[i].nr);
		EXPECT_EQ(trees[0].total.count, trees[i].total.count);
		EXPECT_EQ(trees[i].total.time_enabled, trees[i].total.time_running);
	}
	EXPECT_WORK(1, trees[0].total.count);
}

TEST_F(cg, clocks_and_software_events)
{
	struct tree clock, switches;

	clock = tree_of(open_cgroup_tree(event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK),
					 "a", -1));
	switches = tree_of(open_cgroup_tree(event_attr(PERF_TYPE_SOFTWARE,
						       PERF_COUNT_SW_CONTEXT_SWITCHES), "a", -1));
	switch_between("a/x", "a/y", 100);
	tree_read(&clock);
	tree_read(&switches);

	EXPECT_GT(clock.total.count, 0);
	EXPECT_EQ(clock.total.time_enabled, clock.total.count);
	EXPECT_GE(tree_find(&switches, "y").count, 100);
	EXPECT_LE(tree_find(&switches, "y").count, 220);
}

TEST_F(cg, the_reader_needs_no_privilege)
{
	struct tree tree = watch("a");
	int dir = cgroup("a"), status;

	work_in("a/x", 1);
	if (!fork()) {
		if (setuid(NOBODY) || try_open_tree(work_attr(), dir, -1) != -EACCES)
			_exit(1);
		control(tree.fd, PERF_EVENT_IOC_DISABLE, 0);
		tree_read(&tree);
		_exit(tree_find(&tree, "x").count ? 0 : 2);
	}
	wait(&status);
	EXPECT_EQ(0, status);
}

TEST_F(cg, errors)
{
	int dir = cgroup("a"), tree = watch("a").fd, sum = open_all_cpus(work_attr(), "a", -1);
	const unsigned long both = PERF_FLAG_ATTR_CGROUP | PERF_FLAG_CGROUP_TREE;
	struct perf_event_attr attr = work_attr();

	attr.cgroup_fd = dir;
	EXPECT_EQ(-EINVAL, try_open(attr, -1, 0, -1, both));
	EXPECT_EQ(-EINVAL, try_open(attr, 0, -1, -1, both));
	EXPECT_EQ(-EINVAL, try_open(attr, dir, 0, -1,
				    PERF_FLAG_PID_CGROUP | PERF_FLAG_CGROUP_TREE));
	EXPECT_EQ(-EBADF, try_open_tree(attr, -1, -1));
	EXPECT_EQ(-EINVAL, try_open_tree(attr, dir, sum));
	EXPECT_EQ(-EINVAL, try_open_attr(attr, dir, -1, tree));
	EXPECT_EQ(-EINVAL, try_open_tree(attr, cgroup("a/x"), tree));

	EXPECT_EQ(MAP_FAILED, mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, tree, 0));
	EXPECT_EQ(EOPNOTSUPP, errno);
	EXPECT_EQ(-EOPNOTSUPP, try_give_to_bpf(tree));
	attr.sample_period = 1 << 30;
	EXPECT_EQ(-EOPNOTSUPP, try_open_tree(attr, dir, -1));

	dir = cgroup("gone");
	remove_cgroup("gone");
	usleep(200000);
	EXPECT_EQ(-ENOENT, try_open_tree(work_attr(), dir, -1));
}

TEST_F_TIMEOUT(cg, mkdir_survives_the_tree_s_failed_allocations, 600)
{
	struct tree tree = watch("a");
	int folded = 0, tries = 0;
	bool injected = true;

	if (!can_fail_allocations())
		SKIP(return, "needs CONFIG_FAILSLAB and debugfs");

	/* Each several times: what one mkdir leaves in a cache, the next need not allocate. */
	while (injected) {
		char name[16], *path;
		bool made;

		sprintf(name, "a/%d", tries);
		path = strdupa(cgroup_path(name, ""));
		fail_allocation(1 + tries++ / 4);
		made = !mkdir(path, 0755);
		injected = allocation_failed();
		tree_read(&tree);
		if (!made || tree_find(&tree, name + 2).id)
			continue;

		/* Its child is folded too. */
		work_in(strcat(name, "/x"), 1);
		tree_read(&tree);
		folded++;
		EXPECT_EQ(folded, (tree_find(&tree, "").count + work_unit() / 2) / work_unit());
		EXPECT_GE(tree_find(&tree, "").folded, 2 * folded);
	}
	EXPECT_GT(folded, 0);
}

TEST_F_TIMEOUT(cg, opening_survives_failed_allocations, 600)
{
	int dir = cgroup("a"), refused = 0, fd;

	if (!can_fail_allocations())
		SKIP(return, "needs CONFIG_FAILSLAB and debugfs");

	close(cgroup("a/x/y"));
	for (int nth = 1; ; nth++) {
		fail_allocation(nth);
		fd = try_open_tree(work_attr(), dir, -1);
		if (!allocation_failed())
			break;
		if (close(fd))
			EXPECT_EQ(-ENOMEM, fd);
		refused += fd < 0;
	}
	EXPECT_GE(fd, 0);
	EXPECT_GT(refused, 6);
	EXPECT_PATHS("a", 1, 0);
}

TEST_HARNESS_MAIN
