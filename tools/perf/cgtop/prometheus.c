// SPDX-License-Identifier: GPL-2.0
/* Keeps the running totals in a file for node_exporter's textfile collector. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/stat.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include "messages.h"
#include "prometheus.h"
#include "text.h"
#include "tree.h"

enum family {
	CPU_SECONDS,
	EVENTS,
	OCCUPANCY,
	TOTAL_TRAFFIC,
	LOCAL_TRAFFIC,
	SCALED,
	PARTIAL,
	NR_FAMILIES
};

static const struct {
	const char	*name;
	const char	*type;
	const char	*help;
} families[] = {
	[CPU_SECONDS] = { "perf_cgroup_cpu_seconds_total", "counter",
		"CPU time of the cgroup and its descendants. The root's includes idle time." },
	[EVENTS] = { "perf_cgroup_events_total", "counter",
		"Events counted for the cgroup and its descendants." },
	[OCCUPANCY] = { "perf_cgroup_llc_occupancy_bytes", "gauge",
		"Last-level cache held by the cgroup and its descendants." },
	[TOTAL_TRAFFIC] = { "perf_cgroup_memory_traffic_bytes_total", "counter",
		"Traffic between the cache and all memory." },
	[LOCAL_TRAFFIC] = { "perf_cgroup_local_memory_traffic_bytes_total", "counter",
		"Traffic between the cache and its local memory." },
	[SCALED] = { "perf_cgroup_scaled", "gauge",
		"Present if the total includes estimates, because the event was multiplexed." },
	[PARTIAL] = { "perf_cgroup_partial", "gauge",
		"Present if all or part of the last interval's value is missing." },
};

static enum family family_of(const struct cgtop_tree *tree, int metric)
{
	static const enum family by_kind[] = {
		[CGTOP_EVENT]		= EVENTS,
		[CGTOP_OCCUPANCY]	= OCCUPANCY,
		[CGTOP_TOTAL_TRAFFIC]	= TOTAL_TRAFFIC,
		[CGTOP_LOCAL_TRAFFIC]	= LOCAL_TRAFFIC,
	};

	return metric == CGTOP_CPU_TIME ? CPU_SECONDS : by_kind[tree->metrics[metric].kind];
}

/* A total that stood still would read as a rate of zero, so an unavailable one is left out. */
static bool has_sample(enum family family, enum family own, const struct cgtop_stat *stat)
{
	if (family == SCALED)
		return stat->total.scaled;
	if (family == PARTIAL)
		return stat->last.missed || !stat->last.measured;
	return family == own && stat->last.measured;
}

static void print_sample(FILE *out, enum family family, const struct cgtop_node *node,
			 const struct cgtop_metric *metric, const struct cgtop_stat *stat)
{
	unsigned long long count = family == OCCUPANCY ? stat->last.count : stat->total.count;
	bool flag = family == SCALED || family == PARTIAL;

	fputs(families[family].name, out);
	fputs("{cgroup=\"", out);
	cgtop_text__print(out, node->path, CGTOP_PROMETHEUS);
	if (family == EVENTS || flag) {
		fputs("\",event=\"", out);
		cgtop_text__print(out, metric->name, CGTOP_PROMETHEUS);
	}
	if (metric->kind != CGTOP_EVENT)
		fprintf(out, "\",domain=\"%d", metric->domain);

	if (family == CPU_SECONDS)
		fprintf(out, "\"} %llu.%09llu\n", count / NSEC_PER_SEC, count % NSEC_PER_SEC);
	else
		fprintf(out, "\"} %llu\n", flag ? 1 : count);
}

static void print_family(FILE *out, const struct cgtop_tree *tree, enum family family)
{
	const char *name = families[family].name;
	const struct cgtop_node *node;
	bool announced = false;

	list_for_each_entry(node, &tree->nodes, entry) {
		for (int i = 0; i < tree->nr_metrics; i++) {
			if (!has_sample(family, family_of(tree, i), &node->stats[i]))
				continue;
			if (!announced)
				fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", name,
					families[family].help, name, families[family].type);
			announced = true;
			print_sample(out, family, node, &tree->metrics[i], &node->stats[i]);
		}
	}
}

/* The name does not end in .prom, so the collector passes the unfinished file by. */
static int create_temporary(const struct cgtop_prometheus *file, char *temp, size_t size)
{
	const char *name = strrchr(file->path, '/');
	int fd;

	scnprintf(temp, size, "%.*s.perf-cgtop.XXXXXX", name ? (int)(name + 1 - file->path) : 0,
		  file->path);
	fd = mkstemp(temp);
	return fd < 0 ? cgtop_fail_errno("cannot write to the directory of %s", file->path) : fd;
}

/* A reader sees the old file or the new one. If this fails, the old one stays. */
int cgtop_prometheus__write(struct cgtop_prometheus *file, const struct cgtop_tree *tree)
{
	char temp[PATH_MAX];
	int fd = create_temporary(file, temp, sizeof(temp));
	bool failed = true;
	FILE *out;

	if (fd < 0)
		return -1;

	out = fdopen(fd, "w");
	if (out) {
		for (enum family family = 0; family < NR_FAMILIES; family++)
			print_family(out, tree, family);
		failed = ferror(out) || fchmod(fd, file->mode);
		failed |= fclose(out) != 0;
	} else {
		close(fd);
	}
	if (!failed && !rename(temp, file->path))
		return 0;

	cgtop_fail_errno("cannot write %s", file->path);
	unlink(temp);
	return -1;
}

/* Finds out now, not after the first interval, whether @path can be written. */
int cgtop_prometheus__init(struct cgtop_prometheus *file, const char *path)
{
	mode_t mask = umask(0);
	char temp[PATH_MAX];
	struct stat st;
	int fd;

	umask(mask);
	if (stat(path, &st)) {
		if (errno != ENOENT || !*path)
			return cgtop_fail_errno("cannot write '%s'", path);
		file->mode = 0666 & ~mask;
		file->path = strdup(path);
	} else if (S_ISREG(st.st_mode)) {
		file->mode = st.st_mode & 0777;
		file->path = realpath(path, NULL);
	} else {
		return cgtop_fail("%s is not a regular file; name one that can be replaced", path);
	}
	if (!file->path)
		return cgtop_fail_errno("cannot write '%s'", path);

	fd = create_temporary(file, temp, sizeof(temp));
	if (fd < 0)
		return -1;
	close(fd);
	unlink(temp);
	return 0;
}

void cgtop_prometheus__exit(struct cgtop_prometheus *file)
{
	zfree(&file->path);
}
