// SPDX-License-Identifier: GPL-2.0
/* A PMU that is unregistered, or lent to a guest, while it is shared. */

#include <pthread.h>
#include <sys/param.h>

#include "fixture.h"
#include "tree.h"

#define SIM		"/sys/module/removable_sim/parameters/"
#define SIM_TYPE	"/sys/bus/event_source/devices/removable_sim/type"
#define GUEST_MS	100
#define GUEST_NS	(GUEST_MS * NSEC_PER_MSEC)

#define NO_SIM		"needs removable_sim"
#define NO_REVOKE	"this kernel cannot revoke events"
#define NO_GUESTS	"this kernel lends no counters to guests"

/* Returns 0 or -errno. */
static int sim_write(const char *name, int value)
{
	char path[sizeof(SIM) + 16];
	int fd, ret;

	snprintf(path, sizeof(path), SIM "%s", name);
	fd = open(path, O_WRONLY);
	if (fd < 0)
		return -errno;

	ret = dprintf(fd, "%d", value) < 0 ? -errno : 0;
	close(fd);

	return ret;
}

static bool sim_revokes(void)
{
	return !cg_read_strstr(SIM, "revokes", "Y");
}

static bool sim_has_guests(void)
{
	return !access(SIM "vm", F_OK);
}

/*
 * A CPU shares one hardware PMU at a time, so let the sources of the real one go.
 * The watchdog counts in guests too, so no VM can have the PMU beside it.
 */
static bool sim_plug(void)
{
	if (sim_write("present", 1))
		return false;

	stop_watchdog();
	sleep(2);

	return true;
}

static struct perf_event_attr sim_attr(int config, bool exclude_guest)
{
	struct perf_event_attr attr = event_attr(get_number(SIM_TYPE), config);

	attr.exclude_guest = exclude_guest;

	return attr;
}

/* One event of each kind on the cgroup "a". */
struct kinds {
	int one_cpu, all_cpus;
	struct tree tree;
};

#define NR_KINDS	3

static struct kinds open_kinds(struct perf_event_attr attr)
{
	return (struct kinds) {
		.one_cpu	= open_cgroup(attr, "a", 0, -1),
		.all_cpus	= open_all_cpus(attr, "a", -1),
		.tree		= tree_of(open_cgroup_tree(attr, "a", -1)),
	};
}

static void read_kinds(struct kinds *kinds, struct reading *readings)
{
	tree_read(&kinds->tree);
	readings[0] = read_event(kinds->one_cpu);
	readings[1] = read_event(kinds->all_cpus);
	readings[2] = (struct reading) {
		.count		= kinds->tree.total.count,
		.enabled	= kinds->tree.total.time_enabled,
		.running	= kinds->tree.total.time_running,
	};
}

static void close_kinds(struct kinds *kinds)
{
	close(kinds->one_cpu);
	close(kinds->all_cpus);
	close(kinds->tree.fd);
}

/* The simulator warns if any event is left on it. */
TEST_F(cg, unregistered_just_after_its_last_user)
{
	struct reading readings[NR_KINDS];
	struct kinds kinds;

	if (!sim_plug())
		SKIP(return, NO_SIM);

	kinds = open_kinds(sim_attr(0, false));
	work_in("a", 1);
	EXPECT_PATHS("a", variant->shared ? 3 : 2, variant->shared ? 0 : 1);
	read_kinds(&kinds, readings);
	for (int i = 0; i < NR_KINDS; i++)
		EXPECT_GT(readings[i].count, 0);

	close_kinds(&kinds);
	EXPECT_EQ(0, sim_write("present", 0));
	work_in("a", 1);
}

static bool is_revoked(int fd)
{
	return ioctl(fd, PERF_EVENT_IOC_ENABLE, 0) && errno == ENODEV;
}

TEST_F(cg, unregistered_while_counting)
{
	struct reading before[NR_KINDS], last[NR_KINDS], after[NR_KINDS];
	int leader, sibling, other;
	struct kinds kinds;

	if (!sim_revokes())
		SKIP(return, NO_REVOKE);
	ASSERT_TRUE(sim_plug());

	kinds = open_kinds(sim_attr(0, false));
	leader = open_all_cpus(sim_attr(0, false), "a", -1);
	sibling = open_all_cpus(sim_attr(1, false), "a", leader);
	other = open_cgroup(event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK), "a", 0, -1);

	start_worker("a", 1);
	enter("a");
	work(1);
	EXPECT_PATHS("a", variant->shared ? 6 : 4, variant->shared ? 0 : 2);
	read_kinds(&kinds, before);
	EXPECT_EQ(0, sim_write("present", 0));
	read_kinds(&kinds, last);
	work(1);
	leave();

	/* They keep what they had counted, and take no more orders. */
	read_kinds(&kinds, after);
	for (int i = 0; i < NR_KINDS; i++) {
		EXPECT_GT(last[i].enabled, before[i].enabled);

		/* A swapped event needs a third counter, so some may have had no turn. */
		if (variant->shared || last[i].running > before[i].running)
			EXPECT_GT(last[i].count, before[i].count);
		EXPECT_EQ(0, memcmp(&last[i], &after[i], sizeof(*last)));
	}
	EXPECT_GT(read_event(sibling).count, 0);
	EXPECT_TRUE(is_revoked(kinds.one_cpu) && is_revoked(kinds.all_cpus));
	EXPECT_TRUE(is_revoked(kinds.tree.fd) && is_revoked(leader) && is_revoked(sibling));
	EXPECT_EVENTS("a", 1);
	close(other);

	/* It comes back with sources of its own, although the old ones are still held. */
	ASSERT_EQ(0, sim_write("present", 1));
	other = open_all_cpus(sim_attr(0, false), "a", -1);
	work_in("a", 1);
	EXPECT_GT(read_event(other).count, 0);
	EXPECT_EQ(0, sim_write("present", 0));
}

static bool stop;

/* Any call may fail, as the PMU may have gone. */
static void *use_the_pmu(void *arg)
{
	static const unsigned long requests[] = {
		PERF_EVENT_IOC_DISABLE, PERF_EVENT_IOC_ENABLE, PERF_EVENT_IOC_RESET,
	};
	int dir = cgroup("a"), fds[8], cpu = (long)arg;
	char buffer[TREE_BUFFER], type[16];
	unsigned int seed = cpu;
	long opened = 0;

	pin(cpu);
	memset(fds, -1, sizeof(fds));
	while (!__atomic_load_n(&stop, __ATOMIC_RELAXED)) {
		int i = rand_r(&seed) % 8, n = rand_r(&seed), leader = n & 8 ? fds[i ^ 1] : -1;
		struct perf_event_attr attr = event_attr(0, n % 3);

		if (fds[i] >= 0 && n % 4) {
			ioctl(fds[i], requests[n / 4 % 3], n & 16 ? PERF_IOC_FLAG_GROUP : 0);
			if (read(fds[i], buffer, sizeof(buffer)) < 0)
				err(1, "reading an event");
			continue;
		}

		close(fds[i]);
		fds[i] = -1;
		if (cg_read("", SIM_TYPE, type, sizeof(type)))
			continue;

		attr.type = atoi(type);
		attr.exclude_guest = 1;
		if (i < 6)
			fds[i] = try_open_attr(attr, dir, i < 4 ? i / 2 : -1, MAX(leader, -1));
		else
			fds[i] = try_open_tree(attr, dir, MAX(leader, -1));
		opened += fds[i] >= 0;
	}

	return (void *)opened;
}

TEST_F_TIMEOUT(cg, unregistered_and_lent_while_events_come_and_go, 300)
{
	pthread_t threads[2];

	if (!sim_revokes())
		SKIP(return, NO_REVOKE);
	ASSERT_TRUE(sim_plug());

	if (sim_has_guests())
		ASSERT_EQ(0, sim_write("vm", 1));
	enter("a");
	for (long cpu = 0; cpu < 2; cpu++)
		ASSERT_EQ(0, pthread_create(&threads[cpu], NULL, use_the_pmu, (void *)cpu));

	for (int round = 0; round < 20; round++) {
		EXPECT_EQ(0, sim_write("present", 1));
		for (int i = 0; i < 3; i++) {
			usleep(3000);
			sim_write("guest_ms", 1);
		}
		EXPECT_EQ(0, sim_write("present", 0));
	}

	__atomic_store_n(&stop, true, __ATOMIC_RELAXED);
	for (int cpu = 0; cpu < 2; cpu++) {
		void *opened;

		ASSERT_EQ(0, pthread_join(threads[cpu], &opened));
		EXPECT_GT((long)opened, 0);
	}
	leave();
	sim_write("vm", 0);
	EXPECT_PATHS("a", 0, 0);
}

TEST_F(cg, only_users_keep_a_vm_away)
{
	struct kinds kinds;
	int dir;

	if (!sim_has_guests())
		SKIP(return, NO_GUESTS);
	ASSERT_TRUE(sim_plug());

	kinds = open_kinds(sim_attr(0, false));
	work_in("a", 1);
	EXPECT_EQ(-EBUSY, sim_write("vm", 1));

	/* Their source is still there, and on the PMU. */
	close_kinds(&kinds);
	EXPECT_EQ(0, sim_write("vm", 1));
	EXPECT_EQ(0, sim_write("guest_ms", 1));

	dir = cgroup("a");
	EXPECT_EQ(-EOPNOTSUPP, try_open_attr(sim_attr(0, false), dir, 0, -1));
	EXPECT_EQ(-EOPNOTSUPP, try_open_attr(sim_attr(0, false), dir, -1, -1));
	EXPECT_EQ(-EOPNOTSUPP, try_open_tree(sim_attr(0, false), dir, -1));

	sim_write("vm", 0);
	sim_write("present", 0);
}

TEST_F(cg, the_time_of_a_guest_is_left_out)
{
	struct perf_event_attr attr = event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
	struct reading host[NR_KINDS], host_clock[NR_KINDS], clock[NR_KINDS];
	struct kinds hardware, excluding, including;
	__u64 in_guest;

	if (!sim_has_guests())
		SKIP(return, NO_GUESTS);
	ASSERT_TRUE(sim_plug());
	ASSERT_EQ(0, sim_write("vm", 1));

	hardware = open_kinds(sim_attr(0, true));
	including = open_kinds(attr);
	attr.exclude_guest = 1;
	excluding = open_kinds(attr);

	enter("a");
	work(1);
	in_guest = now_ns();
	EXPECT_EQ(0, sim_write("guest_ms", GUEST_MS));
	in_guest = now_ns() - in_guest;
	work(1);
	leave();

	/* Another cgroup's guest changes nothing. */
	enter("b");
	EXPECT_EQ(0, sim_write("guest_ms", GUEST_MS));
	leave();

	read_kinds(&hardware, host);
	read_kinds(&excluding, host_clock);
	read_kinds(&including, clock);
	for (int i = 0; i < NR_KINDS; i++) {
		EXPECT_EQ(clock[i].enabled, clock[i].running);
		EXPECT_EQ(host_clock[i].enabled, host_clock[i].running);
		EXPECT_GE(clock[i].enabled - host_clock[i].enabled, GUEST_NS);
		EXPECT_LE(clock[i].enabled - host_clock[i].enabled, in_guest);

		/* A clock is not stopped for a guest. */
		EXPECT_GT(host_clock[i].count, host_clock[i].enabled + GUEST_NS / 2);

		EXPECT_GT(host[i].count, 0);
		EXPECT_EQ(host[i].enabled, host[i].running);
		EXPECT_LT(llabs((__s64)(host[i].enabled - host_clock[i].enabled)), GUEST_NS / 2);
		EXPECT_LT(llabs((__s64)(host[i].count - host[i].enabled)), GUEST_NS / 2);
	}

	close_kinds(&hardware);
	sim_write("vm", 0);
	sim_write("present", 0);
}

/* Returns the longest time_enabled that it has seen. */
static void *read_from_afar(void *fd)
{
	unsigned long most = 0;

	pin(1);
	while (!__atomic_load_n(&stop, __ATOMIC_RELAXED)) {
		__u64 enabled = read_event((long)fd).enabled;

		most = MAX(most, enabled);
		usleep(1000);
	}

	return (void *)most;
}

TEST_F(cg, also_for_a_reader_on_another_cpu)
{
	pthread_t reader;
	void *most;
	long fd;

	if (!sim_has_guests())
		SKIP(return, NO_GUESTS);
	ASSERT_TRUE(sim_plug());
	ASSERT_EQ(0, sim_write("vm", 1));

	fd = open_cgroup(sim_attr(0, true), "a", 0, -1);
	enter("a");
	ASSERT_EQ(0, pthread_create(&reader, NULL, read_from_afar, (void *)fd));
	usleep(10000);
	EXPECT_EQ(0, sim_write("guest_ms", GUEST_MS));
	__atomic_store_n(&stop, true, __ATOMIC_RELAXED);
	ASSERT_EQ(0, pthread_join(reader, &most));
	leave();

	EXPECT_GT((unsigned long)most, 0);
	EXPECT_LE((unsigned long)most, read_event(fd).enabled);

	sim_write("vm", 0);
	sim_write("present", 0);
}

TEST_HARNESS_MAIN
