// SPDX-License-Identifier: GPL-2.0
/*
 * Everything that can be done to cgroup events, at random and in parallel.
 *
 *	mix_stress SEED OPERATIONS [1|2]
 *
 * One thread for each CPU works on a common table of events, on that version of
 * cgroups. A seed fixes each thread's operations, but not how they interleave.
 * Counts and times must never go backwards, running must never exceed enabled,
 * both paths must be taken, and no cgroup may be left over. Meanwhile a tree of
 * all the cgroups must add up in each report. The kernel's own checks do the rest.
 */

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "../kselftest.h"
#include "tree.h"

#define MAX_THREADS	64

/* A shorter run may miss a path by chance. */
#define BOTH_PATHS_OPS	10000

static const char * const names[] = { "/", "", "a", "a/x", "a/y", "a/x/z", "b", "b/x" };

/* Threads share events through duplicates, so that any call can race with any. */
static struct slot {
	pthread_mutex_t lock;
	int fd, cpu, name;
	bool tree;
	char kind[64];
	unsigned long serial;
	struct reading last;
} slots[48];

static unsigned long seed, operations;
static atomic_ulong opened, counted, multiplexed, unplugged, shared, swapped;
static bool have_cycles;
static int nr_cpus;
static __thread unsigned int state;

static int pick(int n)
{
	return rand_r(&state) % n;
}

/* A copy of the slot, with a descriptor of its own. */
static struct slot borrow(struct slot *slot)
{
	struct slot copy;

	pthread_mutex_lock(&slot->lock);
	copy = *slot;
	copy.fd = dup(slot->fd);
	pthread_mutex_unlock(&slot->lock);

	return copy;
}

static void replace(struct slot *slot, int fd, const struct slot *new)
{
	int old;

	pthread_mutex_lock(&slot->lock);
	old = slot->fd;
	slot->fd = fd;
	slot->cpu = new->cpu;
	slot->name = new->name;
	slot->tree = new->tree;
	memcpy(slot->kind, new->kind, sizeof(slot->kind));
	slot->serial++;
	slot->last = (struct reading) { };
	pthread_mutex_unlock(&slot->lock);
	close(old);
}

/* An emulator whose CPUs run in parallel may count nothing else. */
static struct perf_event_attr cycles_attr(int n)
{
	struct perf_event_attr attr = event_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);

	attr.config2 = n;
	return attr;
}

static struct perf_event_attr random_attr(void)
{
	static const __u64 software[] = {
		PERF_COUNT_SW_CONTEXT_SWITCHES, PERF_COUNT_SW_PAGE_FAULTS, PERF_COUNT_SW_CPU_CLOCK,
	};
	int n = pick(pick(2) ? 3 : 16);
	struct perf_event_attr attr = have_cycles ? cycles_attr(n) : distinct_attr(n);

	if (!pick(3))
		attr = event_attr(PERF_TYPE_SOFTWARE, software[pick(ARRAY_SIZE(software))]);
	attr.disabled = !pick(3);
	attr.pinned = !pick(20);
	attr.exclusive = !pick(40);
	attr.context_switch = !pick(12);
	attr.sample_period = pick(12) ? 0 : 50 * NSEC_PER_MSEC;

	return attr;
}

/* Every way to open, alone or into another slot's group. Refusals are welcome. */
static void op_open(struct slot *slot)
{
	struct slot group = { .fd = -1, .cpu = pick(nr_cpus + 1) - 1 };
	struct perf_event_attr attr = random_attr();
	int how = pick(8), dir, fd;

	group.name = pick(ARRAY_SIZE(names));
	group.tree = group.cpu < 0 && pick(2);
	if (pick(2)) {
		struct slot other = borrow(&slots[pick(ARRAY_SIZE(slots))]);

		if (other.fd >= 0)
			group = other;
	}

	dir = open(cgroup_path(names[group.name], ""), O_RDONLY);
	if (group.cpu < 0 && how && pick(2))
		attr.read_format |= PERF_FORMAT_ESTIMATE;
	if (group.tree && pick(2))
		attr.read_format |= PERF_FORMAT_GROUP;

	if (group.tree)
		fd = try_open_tree(attr, dir, group.fd);
	else if (how == 0)
		fd = try_open(attr, group.cpu < 0 ? 0 : -1, group.cpu, group.fd, 0);
	else if (how < 4 && group.cpu >= 0)
		fd = try_open(attr, dir, group.cpu, group.fd, PERF_FLAG_PID_CGROUP);
	else
		fd = try_open_attr(attr, dir, group.cpu, group.fd);
	close(dir);
	close(group.fd);

	snprintf(group.kind, sizeof(group.kind), "%s %u:%u in %s%s%s",
		 group.fd < 0 ? "leader" : "sibling", attr.type, (unsigned int)attr.config,
		 how ? names[group.name] : "no cgroup", attr.pinned ? ", pinned" : "",
		 attr.sample_period ? ", sampling" : "");
	opened += fd >= 0;
	if (fd >= 0)
		replace(slot, fd, &group);
}

static void op_close(struct slot *slot)
{
	replace(slot, -1, &(struct slot) { });
}

static void op_toggle(struct slot *slot)
{
	int fd = borrow(slot).fd;

	ioctl(fd, pick(3) ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, pick(2));
	close(fd);
}

static void op_reset(struct slot *slot)
{
	pthread_mutex_lock(&slot->lock);
	ioctl(slot->fd, PERF_EVENT_IOC_RESET, 0);
	slot->serial++;
	slot->last.count = 0;
	pthread_mutex_unlock(&slot->lock);
}

static void op_read(struct slot *slot)
{
	struct slot before = borrow(slot);
	struct reading buffer[16], now, last = before.last;
	bool valid = read(before.fd, buffer, sizeof(buffer)) > 0 && !before.tree;

	now = buffer[0];
	close(before.fd);
	pthread_mutex_lock(&slot->lock);
	if (valid && slot->serial == before.serial) {
		if (now.count < last.count || now.enabled < last.enabled ||
		    now.running < last.running || now.running > now.enabled ||
		    (now.count | now.enabled) >> 60)
			errx(1, "seed %lu: %s on CPU %d read %.0f %.0f %.0f after %.0f %.0f %.0f",
			     seed, slot->kind, slot->cpu,
			     1.0 * now.count, 1.0 * now.enabled, 1.0 * now.running,
			     1.0 * last.count, 1.0 * last.enabled, 1.0 * last.running);
		counted += now.count > last.count;
		multiplexed += now.enabled - now.running > last.enabled - last.running;
		slot->last = now;
	}
	pthread_mutex_unlock(&slot->lock);
}

static pthread_mutex_t whole_lock = PTHREAD_MUTEX_INITIALIZER;
static struct tree whole;

static void op_report(struct slot *slot)
{
	pthread_mutex_lock(&whole_lock);
	trees_read_part(&whole, 1, 128 << pick(5));
	pthread_mutex_unlock(&whole_lock);
}

static void op_mmap(struct slot *slot)
{
	int fd = borrow(slot).fd;

	munmap(mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, fd, 0), getpagesize());
	close(fd);
}

static void op_bpf(struct slot *slot)
{
	int fd = borrow(slot).fd;

	try_give_to_bpf(fd);
	close(fd);
}

static void op_prctl(struct slot *slot)
{
	prctl(pick(3) ? PR_TASK_PERF_EVENTS_ENABLE : PR_TASK_PERF_EVENTS_DISABLE);
}

static const char *random_name(void)
{
	return names[pick(ARRAY_SIZE(names))];
}

static void op_show(struct slot *slot)
{
	const char *name = random_name();

	shared += on_path(name, "shared") > 0;
	swapped += on_path(name, "swapped") > 0;
}

static pid_t sleepers[4];
static int alarm_pipe[2];

/* Not by a timer, which would leave a slow machine no time for anything else. */
static void op_wake(struct slot *slot)
{
	if (write(alarm_pipe[1], "", 1) != 1)
		err(1, "waking a sleeper");
}

static void op_move(struct slot *slot)
{
	pid_t pid = pick(4) ? sleepers[pick(ARRAY_SIZE(sleepers))] : getpid();

	cg_enter(cgroup_path(random_name(), ""), pid);
}

static void op_mkdir(struct slot *slot)
{
	mkdir(cgroup_path(random_name(), ""), 0755);
}

static void op_rmdir(struct slot *slot)
{
	rmdir(cgroup_path(names[2 + pick(ARRAY_SIZE(names) - 2)], ""));
}

static void op_sysctl(struct slot *slot)
{
	set_number(SHARE_SYSCTL, !!pick(5));
}

static void op_hotplug(struct slot *slot)
{
	int cpu = 1 + pick(nr_cpus - 1);
	bool online = pick(3);

	unplugged += set_online(cpu, online) && !online;
}

static void op_yield(struct slot *slot)
{
	usleep(1);
}

static const struct {
	void (*run)(struct slot *slot);
	int weight;
} ops[] = {
	{ op_read, 3500 }, { op_toggle, 2000 }, { op_open, 1200 }, { op_close, 400 },
	{ op_reset, 400 }, { op_wake, 1500 }, { op_yield, 500 }, { op_mmap, 100 },
	{ op_bpf, 20 }, { op_prctl, 20 }, { op_show, 150 }, { op_mkdir, 160 },
	{ op_rmdir, 120 }, { op_move, 60 }, { op_sysctl, 25 }, { op_hotplug, 5 },
	{ op_report, 300 },
};

static void *run(void *number)
{
	int total = 0;

	state = seed * MAX_THREADS + (long)number;
	for (int i = 0; i < ARRAY_SIZE(ops); i++)
		total += ops[i].weight;

	for (unsigned long n = (long)number; n < operations; n += nr_cpus) {
		int i = 0;

		for (int ticket = pick(total); ticket >= ops[i].weight; i++)
			ticket -= ops[i].weight;
		ops[i].run(&slots[pick(ARRAY_SIZE(slots))]);
	}

	return NULL;
}

int main(int argc, char **argv)
{
	int version = argc == 4 ? atoi(argv[3]) : 2;
	pthread_t threads[MAX_THREADS];
	const char *problem;
	long sysctl;
	int fd;

	if (argc == 3 || argc == 4) {
		seed = strtoul(argv[1], NULL, 0);
		operations = strtoul(argv[2], NULL, 0);
	}
	if (!operations || version < 1 || version > 2)
		errx(2, "usage: mix_stress SEED OPERATIONS [1|2]");

	nr_cpus = sysconf(_SC_NPROCESSORS_ONLN);
	if (nr_cpus > MAX_THREADS)
		nr_cpus = MAX_THREADS;
	problem = nr_cpus < 2 ? "needs two CPUs" : cgroups_setup(version);
	if (problem)
		errx(1, "%s", problem);
	sysctl = get_number(SHARE_SYSCTL);
	have_pmu();
	fd = try_open(cycles_attr(0), -1, 0, -1, 0);
	have_cycles = !close(fd);
	whole = tree_of(open_cgroup_tree(have_cycles ? cycles_attr(0) : work_attr(), "", -1));

	for (int i = 0; i < ARRAY_SIZE(slots); i++)
		slots[i] = (struct slot) { .lock = PTHREAD_MUTEX_INITIALIZER, .fd = -1 };
	if (pipe(alarm_pipe))
		err(1, "pipe");
	for (int i = 0; i < ARRAY_SIZE(sleepers); i++) {
		sleepers[i] = fork_worker(alarm_pipe[0]);
		while (!sleepers[i]) {
			char c;

			if (read(STDIN_FILENO, &c, 1) != 1)
				_exit(1);
		}
	}

	for (long i = 0; i < nr_cpus; i++) {
		if (pthread_create(&threads[i], NULL, run, (void *)i))
			errx(1, "cannot start a thread");
	}
	for (int i = 0; i < nr_cpus; i++)
		pthread_join(threads[i], NULL);

	for (int cpu = 1; cpu < nr_cpus; cpu++)
		set_online(cpu, true);
	set_number(SHARE_SYSCTL, sysctl);
	if (!cgroups_teardown())
		errx(1, "seed %lu: a cgroup was never freed", seed);

	printf("# %s events: %lu opened, %lu reads grew, %lu had waited; %lu CPUs unplugged\n",
	       have_cycles ? "hardware and software" : "software", opened, counted, multiplexed,
	       unplugged);
	printf("# a cgroup was seen %lu times with shared events, and %lu with swapped ones\n",
	       shared, swapped);
	printf("# a tree reported %d cgroups\n", whole.nr);
	if (operations >= BOTH_PATHS_OPS && !(shared && swapped))
		errx(1, "seed %lu: no event was %s", seed, shared ? "swapped" : "shared");

	return 0;
}
