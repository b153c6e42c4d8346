// SPDX-License-Identifier: GPL-2.0
/* A scratch tree of cgroups, on either version. */

#include <ftw.h>
#include <limits.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "helpers.h"

static char root[256];
static bool mounted, added_memory;
static int first_hierarchy, first_alive;

static void controller_state(int *hierarchy, int *alive)
{
	char text[4096] = "", *line;

	cg_read("/proc", "cgroups", text, sizeof(text));
	line = strstr(text, "perf_event");
	if (!line || sscanf(line, "perf_event %d %d", hierarchy, alive) != 2)
		errx(1, "/proc/cgroups has no perf_event controller");
}

static int controller_hierarchy(void)
{
	int hierarchy, alive;

	controller_state(&hierarchy, &alive);
	return hierarchy;
}

/* Including those that have been removed but not yet freed. */
int cgroups_alive(void)
{
	int hierarchy, alive;

	controller_state(&hierarchy, &alive);
	return alive;
}

static bool wait_for(int (*value)(void), int at_most)
{
	for (int i = 0; i < 1000 && value() > at_most; i++)
		usleep(10000);

	return value() <= at_most;
}

bool wait_for_cgroups(int alive)
{
	return wait_for(cgroups_alive, alive);
}

/* Returns why that version cannot be had, or NULL. */
const char *cgroups_setup(int version)
{
	if (geteuid())
		return "needs root";

	first_hierarchy = controller_hierarchy();
	if (version == 2) {
		if (first_hierarchy || cg_find_unified_root(root, sizeof(root), NULL))
			return "the perf_event controller is not on a cgroup2 mount";
	} else {
		snprintf(root, sizeof(root), "/tmp/perf_cgroup.XXXXXX");
		if (!mkdtemp(root) || mount("none", root, "cgroup", 0, "perf_event"))
			err(1, "mounting perf_event on cgroup v1");
		mounted = true;
	}
	first_alive = cgroups_alive();
	close(cgroup(""));

	return NULL;
}

static bool control_subtree(const char *name, char *change)
{
	return !cg_write(cgroup_path(name, ""), "cgroup.subtree_control", change);
}

/* For the first level of the scratch tree, until the teardown. */
bool enable_memory_controller(void)
{
	if (cg_read_strstr(cgroup_path("/", ""), "cgroup.subtree_control", "memory"))
		added_memory = control_subtree("/", "+memory");

	return control_subtree("", "+memory");
}

static int remove_dir(const char *path, const struct stat *st, int type, struct FTW *ftw)
{
	return type == FTW_DP ? rmdir(path) : 0;
}

/* Closes every descriptor. Returns whether the kernel then freed every cgroup. */
bool cgroups_teardown(void)
{
	bool freed;

	stop_workers();
	leave();
	closefrom(STDERR_FILENO + 1);
	if (added_memory && !(control_subtree("", "-memory") && control_subtree("/", "-memory")))
		err(1, "disabling the memory controller");
	added_memory = false;
	if (nftw(cgroup_path("", ""), remove_dir, 16, FTW_DEPTH))
		err(1, "removing %s", cgroup_path("", ""));

	freed = wait_for_cgroups(first_alive);
	if (mounted) {
		if (umount(root) || rmdir(root))
			err(1, "unmounting %s", root);
		freed &= wait_for(controller_hierarchy, first_hierarchy);
		mounted = false;
	}

	return freed;
}

/* Valid until the next call. */
const char *cgroup_path(const char *name, const char *file)
{
	static __thread char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s/%s/%s", root, *name == '/' ? "" : SCRATCH, name, file);
	return path;
}

/* Make a cgroup and its ancestors, and return a new descriptor for it. */
int cgroup(const char *name)
{
	char *path = strdupa(cgroup_path(name, ""));
	int fd = open(path, O_RDONLY);

	for (char *end = path; fd < 0 && (end = strchr(end + 1, '/'));) {
		*end = '\0';
		if (mkdir(path, 0755) && errno != EEXIST)
			err(1, "mkdir %s", path);
		*end = '/';
		fd = open(path, O_RDONLY);
	}
	if (fd < 0)
		err(1, "%s", path);

	return fd;
}

void move_task(pid_t pid, const char *name)
{
	close(cgroup(name));
	if (cg_enter(cgroup_path(name, ""), pid))
		err(1, "moving %d to %s", pid, name);
}

void enter(const char *name)
{
	move_task(getpid(), name);
}

void leave(void)
{
	enter("/");
}

/* @path is "shared" or "swapped". */
long on_path(const char *name, const char *path)
{
	return cg_read_key_long(cgroup_path(name, ""), "perf_event.perf", path);
}
