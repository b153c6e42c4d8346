// SPDX-License-Identifier: GPL-2.0
/*
 * Reads cache occupancy and memory traffic from our monitoring groups, and sums
 * them up the tree.
 *
 * A value that is not known is marked as missed and adds nothing, so it shows as
 * unavailable for its cgroup and as partial in every sum that it belongs to.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <api/fs/fs.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include "util/time-utils.h"
#include "messages.h"
#include "resctrl.h"
#include "values.h"

#define DOMAIN_PREFIX	"mon_L3_"
#define NO_READING	((u64)-1)

/* By default a quarter of the monitoring IDs stay free, and at most this many. */
#define MAX_RESERVE	32

/*
 * When the hardware restarts a counter, the kernel takes it for a wrap and adds
 * most of the counter's range. No cache domain moves 4 TB a second.
 */
#define MAX_BYTES_PER_NS	4000

static const char * const file_names[] = {
	[CGTOP_OCCUPANCY]	= "llc_occupancy",
	[CGTOP_TOTAL_TRAFFIC]	= "mbm_total_bytes",
	[CGTOP_LOCAL_TRAFFIC]	= "mbm_local_bytes",
};

static int open_root(void)
{
	FILE *mounts = setmntent("/proc/mounts", "r");
	char path[PATH_MAX];
	struct mntent *mount;
	int fd;

	if (!mounts)
		return cgtop_fail_errno("cannot read /proc/mounts");
	do {
		mount = getmntent(mounts);
	} while (mount && strcmp(mount->mnt_type, "resctrl"));

	/* The kernel makes this directory if it finds the hardware. */
	scnprintf(path, sizeof(path), "%s/fs/resctrl", sysfs__mountpoint());
	if (mount) {
		fd = open(mount->mnt_dir, O_RDONLY | O_DIRECTORY);
		if (fd < 0)
			cgtop_fail_errno("cannot open %s", mount->mnt_dir);
	} else if (!access(path, F_OK)) {
		fd = cgtop_fail("resctrl is not mounted; run 'mount -t resctrl none %s'", path);
	} else {
		fd = cgtop_fail("this CPU or kernel has no resctrl; leave out --resctrl");
	}
	endmntent(mounts);
	return fd;
}

/* *@value is NO_READING for "Unavailable", "Unassigned" and "Error", and if the file is gone. */
static int read_number(int dirfd, const char *path, u64 *value)
{
	char *text, *end;

	*value = NO_READING;
	if (cgtop_read_file(dirfd, path, &text))
		return -1;
	if (text) {
		u64 number = strtoull(text, &end, 10);

		if (end != text)
			*value = number;
		else if (strstarts(text, "Unassigned"))
			cgtop_note("resctrl has assigned no bandwidth counter to some groups");
	}
	free(text);
	return 0;
}

/* There can be other directories, such as mon_PERF_PKG_00 for energy. */
static int is_domain(const struct dirent *entry)
{
	return strstarts(entry->d_name, DOMAIN_PREFIX);
}

static int domain_id(const struct dirent *entry)
{
	return atoi(entry->d_name + strlen(DOMAIN_PREFIX));
}

static int compare_domains(const struct dirent **a, const struct dirent **b)
{
	return domain_id(*a) - domain_id(*b);
}

static void free_domains(struct dirent **domains, int nr)
{
	while (nr--)
		free(domains[nr]);
	free(domains);
}

/* Adds a metric for each file that the hardware has, and each cache domain. */
static int add_metrics(struct cgtop_resctrl *resctrl)
{
	struct cgtop_tree *tree = resctrl->tree;
	struct dirent **domains;
	char path[PATH_MAX];
	int nr, ret = 0;

	nr = scandirat(resctrl->root_fd, "mon_data", &domains, is_domain, compare_domains);
	if (nr < 0 && errno != ENOENT)
		return cgtop_fail_errno("cannot read resctrl's mon_data");
	if (!nr)
		free(domains);
	if (nr <= 0)
		return cgtop_fail("this CPU's resctrl cannot monitor caches; leave out --resctrl");

	resctrl->first_metric = tree->nr_metrics;
	resctrl->nr_domains = nr;
	for (int kind = CGTOP_OCCUPANCY; kind <= CGTOP_LOCAL_TRAFFIC; kind++) {
		const char *name = file_names[kind];

		scnprintf(path, sizeof(path), "mon_data/%s/%s", domains[0]->d_name, name);
		if (faccessat(resctrl->root_fd, path, F_OK, 0)) {
			cgtop_note_always("this CPU's resctrl has no %s", name);
			continue;
		}
		for (int i = 0; i < nr && ret >= 0; i++) {
			ret = cgtop_tree__add_metric(tree, kind, name, domain_id(domains[i]));
			if (ret >= 0)
				tree->metrics[ret].has_own = true;
		}
	}
	free_domains(domains, nr);
	return min(ret, 0);
}

static int set_reserve(struct cgtop_resctrl *resctrl, int reserve)
{
	struct cgtop_ids *ids = &resctrl->ids;
	u64 total;

	if (read_number(resctrl->root_fd, "info/L3_MON/num_rmids", &total))
		return -1;
	ids->total = min_t(u64, total, INT_MAX);
	ids->reserve = reserve < 0 ? min(ids->total / 4, MAX_RESERVE) : reserve;
	/* The default group has one. */
	if (ids->reserve >= ids->total - 1)
		return cgtop_fail("resctrl has only %d monitoring IDs to give; %s", ids->total - 1,
				  "give a smaller --keep-ids");
	return 0;
}

static int setup(struct cgtop_resctrl *resctrl, int reserve)
{
	resctrl->root_fd = open_root();
	if (resctrl->root_fd < 0 || add_metrics(resctrl) || set_reserve(resctrl, reserve))
		return -1;

	if (faccessat(resctrl->root_fd, "mon_groups", W_OK, AT_EACCESS))
		return cgtop_fail("no permission to make resctrl groups; %s",
				  errno == EROFS ? "mount it read-write" :
				  "run as root, with CAP_DAC_OVERRIDE");
	if (read_number(resctrl->root_fd, "info/L3_MON/max_threshold_occupancy",
			&resctrl->drained_bytes))
		return -1;
	return cgtop_mongroups__init(&resctrl->groups, resctrl->root_fd,
				     resctrl->tree->nr_metrics - resctrl->first_metric,
				     resctrl->tree->where.v2);
}

/* Adds our metrics to @tree, after all its others. A negative @reserve is the default. */
struct cgtop_resctrl *cgtop_resctrl__new(struct cgtop_tree *tree, int reserve)
{
	struct cgtop_resctrl *resctrl = zalloc(sizeof(*resctrl));

	if (!resctrl) {
		cgtop_fail_nomem();
		return NULL;
	}
	resctrl->tree = tree;
	if (setup(resctrl, reserve)) {
		cgtop_resctrl__delete(resctrl);
		return NULL;
	}
	return resctrl;
}

void cgtop_resctrl__delete(struct cgtop_resctrl *resctrl)
{
	if (!resctrl)
		return;
	cgtop_mongroups__exit(&resctrl->groups);
	if (resctrl->root_fd >= 0)
		close(resctrl->root_fd);
	free(resctrl);
}

/* The traffic between two readings, or NO_READING if the counter did not count throughout. */
static u64 traffic(u64 before, u64 after, u64 elapsed)
{
	if (before == NO_READING || after == NO_READING || after < before ||
	    (after - before) / MAX_BYTES_PER_NS > elapsed)
		return NO_READING;
	return after - before;
}

/* A group's first reading is only a baseline: it has seen nothing of the interval. */
static int read_group(struct cgtop_resctrl *resctrl, struct cgtop_mongroup *group)
{
	struct cgtop_tree *tree = resctrl->tree;
	u64 now = rdclock();
	char path[PATH_MAX];

	group->drained = group->read_at;
	for (int i = resctrl->first_metric; i < tree->nr_metrics; i++) {
		struct cgtop_value *sum = &group->node->stats[i].pending;
		u64 *previous = &group->previous[i - resctrl->first_metric];
		struct cgtop_metric *metric = &tree->metrics[i];
		u64 reading, value;

		scnprintf(path, sizeof(path), "mon_data/" DOMAIN_PREFIX "%02d/%s",
			  metric->domain, metric->name);
		if (read_number(group->fd, path, &reading))
			return -1;

		value = reading;
		if (metric->kind != CGTOP_OCCUPANCY)
			value = traffic(*previous, reading, rdclock() - group->read_at);
		else if (reading > resctrl->drained_bytes)
			group->drained = false;
		*previous = reading;

		if (value == NO_READING || !group->read_at) {
			sum->missed = true;
		} else {
			sum->measured = true;
			sum->count += value;
		}
	}
	group->read_at = now;
	return 0;
}

/* Adds each group's readings to the pending values of its own cgroup. */
int cgtop_resctrl__read(struct cgtop_resctrl *resctrl)
{
	struct cgtop_mongroup *group;
	struct dirent **domains;
	int nr = scandirat(resctrl->root_fd, "mon_data", &domains, is_domain, NULL);

	if (nr > resctrl->nr_domains)
		cgtop_note("a cache domain has come online; start again to include it");
	if (nr >= 0)
		free_domains(domains, nr);

	list_for_each_entry(group, &resctrl->groups.groups, entry) {
		if (read_group(resctrl, group))
			return -1;
	}
	return 0;
}

static void mark_uncovered(struct cgtop_resctrl *resctrl, struct cgtop_node *node)
{
	for (int i = resctrl->first_metric; node->uncovered && i < resctrl->tree->nr_metrics; i++)
		node->stats[i].pending.missed = true;
}

/* Scans the tree, whose visit operation must call cgtop_mongroups__place(). */
int cgtop_resctrl__scan(struct cgtop_resctrl *resctrl)
{
	struct cgtop_tree *tree = resctrl->tree;
	struct cgtop_mongroups *set = &resctrl->groups;
	struct cgtop_mongroup *group;
	struct cgtop_node *node;

	/* What the last scan left uncovered has been so until now. */
	list_for_each_entry(node, &tree->nodes, entry) {
		mark_uncovered(resctrl, node);
		node->uncovered = NULL;
	}

	if (cgtop_mongroups__survey(set))
		return -1;
	if (set->locked &&
	    (cgtop_ids__share_out(&resctrl->ids, set, tree) || cgtop_mongroups__begin(set)))
		return -1;
	if (cgtop_tree__scan(tree) || cgtop_mongroups__end(set))
		return -1;
	if (set->out_of_ids && resctrl->ids.reserve)
		cgtop_note("%d of resctrl's %d monitoring IDs are kept free for other programs",
			   resctrl->ids.reserve, resctrl->ids.total);

	list_for_each_entry(group, &resctrl->groups.groups, entry) {
		if (!group->read_at && read_group(resctrl, group))
			return -1;
	}
	list_for_each_entry(node, &tree->nodes, entry) {
		mark_uncovered(resctrl, node);
		if (node->uncovered)
			cgtop_note("%s is not covered: %s", node->path, node->uncovered);
	}
	return 0;
}

/* Completes the interval: each cgroup's pending values take in its descendants'. */
void cgtop_resctrl__sum(struct cgtop_resctrl *resctrl)
{
	struct cgtop_tree *tree = resctrl->tree;
	struct cgtop_node *node;

	list_for_each_entry(node, &tree->nodes, entry) {
		for (int i = resctrl->first_metric; i < tree->nr_metrics; i++) {
			node->stats[i].own = node->stats[i].pending;
			node->stats[i].own.measured |= !node->stats[i].own.missed;
		}
	}
	list_for_each_entry_reverse(node, &tree->nodes, entry) {
		for (int i = resctrl->first_metric; i < tree->nr_metrics; i++) {
			struct cgtop_value *value = &node->stats[i].pending;

			if (node->parent)
				cgtop_value__add(&node->parent->stats[i].pending, value);
			/* With no threads there was nothing to miss, and zero is true. */
			value->measured |= !value->missed;
		}
	}
	cgtop_mongroups__prune(&resctrl->groups);
}

/* Between two intervals, moves monitoring IDs to cgroups that turned out to be busier. */
int cgtop_resctrl__rebalance(struct cgtop_resctrl *resctrl)
{
	if (!cgtop_ids__weigh(&resctrl->ids, &resctrl->groups, resctrl->tree))
		return 0;
	return cgtop_resctrl__scan(resctrl);
}
