// SPDX-License-Identifier: GPL-2.0
/* Keeps the running totals in a file for node_exporter's textfile collector. */
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/stat.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include "util/debug.h"
#include "buffer.h"
#include "health.h"
#include "messages.h"
#include "prometheus.h"
#include "tree.h"

enum family {
	CPU_SECONDS,
	EVENTS,
	OCCUPANCY,
	TOTAL_TRAFFIC,
	LOCAL_TRAFFIC,
	SCALED,
	PARTIAL,
	OWN_CPU_SECONDS,
	OWN_EVENTS,
	NAMESPACE_CPU_SECONDS,
	NAMESPACE_EVENTS,
	INFO,
	FORMULA,
	PERIODS,
	THROTTLED,
	PRESSURE,
	MEMORY,
	NR_FAMILIES
};

static const struct {
	char		name[48];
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
	[OWN_CPU_SECONDS] = { "perf_cgroup_own_cpu_seconds_total", "counter",
		"CPU time of the cgroup's own tasks, and of the short jobs below it." },
	[OWN_EVENTS] = { "perf_cgroup_own_events_total", "counter",
		"Events counted for the cgroup's own tasks, and for the short jobs below it." },
	[NAMESPACE_CPU_SECONDS] = { "perf_cgroup_namespace_cpu_seconds_total", "counter",
		"CPU time of the pods of a Kubernetes namespace, however short." },
	[NAMESPACE_EVENTS] = { "perf_cgroup_namespace_events_total", "counter",
		"Events counted for the pods of a Kubernetes namespace, however short." },
	[INFO] = { "perf_cgroup_info", "gauge",
		"The names of the cgroup." },
	[FORMULA] = { "perf_cgroup_metric", "gauge",
		"One of perf's metrics, for the last interval." },
	[PERIODS] = { "perf_cgroup_cpu_periods_total", "counter",
		"Periods in which the cgroup's CPU limit was in force." },
	[THROTTLED] = { "perf_cgroup_cpu_throttled_periods_total", "counter",
		"Periods in which the cgroup reached its CPU limit." },
	[PRESSURE] = { "perf_cgroup_pressure_seconds_total", "counter",
		"Time in which some task of the cgroup or its descendants waited for a resource." },
	[MEMORY] = { "perf_cgroup_memory_bytes", "gauge",
		"Memory in use by the cgroup and its descendants." },
};

struct writer {
	struct cgtop_buffer	*out;
	const struct cgtop_tree	*tree;
	enum family		family;
	size_t			name_len;
	bool			announced;
};

/* Starts a sample. */
static void begin(struct writer *writer, const struct cgtop_series *series)
{
	const char *name = families[writer->family].name;
	struct cgtop_buffer *out = writer->out;

	if (!writer->announced)
		fprintf(cgtop_buffer__flush(out), "# HELP %s %s\n# TYPE %s %s\n", name,
			families[writer->family].help, name, families[writer->family].type);
	writer->announced = true;

	cgtop_buffer__add_part(out, name, writer->name_len, sizeof(families->name));
	cgtop_buffer__add(out, series->label, series->label_len);
}

static __always_inline void label(struct writer *writer, const char *key, const char *value)
{
	cgtop_buffer__puts(writer->out, ",");
	cgtop_buffer__puts(writer->out, key);
	cgtop_buffer__puts(writer->out, "=\"");
	cgtop_buffer__name(writer->out, value, CGTOP_PROMETHEUS);
	cgtop_buffer__puts(writer->out, "\"");
}

static void end(struct writer *writer, u64 value, int decimals)
{
	cgtop_buffer__puts(writer->out, "} ");
	cgtop_buffer__number(writer->out, value, decimals);
	cgtop_buffer__puts(writer->out, "\n");
}

static enum family family_of(const struct cgtop_tree *tree, int metric)
{
	static const enum family by_kind[] = {
		[CGTOP_EVENT]		= EVENTS,
		[CGTOP_OPERAND]		= NR_FAMILIES,
		[CGTOP_OCCUPANCY]	= OCCUPANCY,
		[CGTOP_TOTAL_TRAFFIC]	= TOTAL_TRAFFIC,
		[CGTOP_LOCAL_TRAFFIC]	= LOCAL_TRAFFIC,
	};

	return metric == CGTOP_CPU_TIME ? CPU_SECONDS : by_kind[tree->metrics[metric].kind];
}

/* A total that stood still would read as a rate of zero, so an unavailable one is left out. */
static bool has_sample(enum family family, enum family own, const struct cgtop_stat *stat)
{
	if (own == NR_FAMILIES)
		return false;
	if (family == SCALED)
		return stat->total.scaled;
	if (family == PARTIAL)
		return stat->last.missed || !stat->last.measured;
	return family == own && stat->last.measured;
}

static void print_metrics(struct writer *writer, const struct cgtop_node *node)
{
	enum family family = writer->family;
	bool flag = family == SCALED || family == PARTIAL;

	for (int i = 0; i < writer->tree->nr_metrics; i++) {
		const struct cgtop_metric *metric = &writer->tree->metrics[i];
		const struct cgtop_stat *stat = &node->stats[i];

		if (!has_sample(family, family_of(writer->tree, i), stat))
			continue;
		begin(writer, node->series);
		if (family == EVENTS || flag)
			label(writer, "event", metric->name);
		if (metric->kind != CGTOP_EVENT) {
			cgtop_buffer__puts(writer->out, ",domain=\"");
			cgtop_buffer__number(writer->out, metric->domain, 0);
			cgtop_buffer__puts(writer->out, "\"");
		}
		end(writer, flag ? 1 : family == OCCUPANCY ? stat->last.count : stat->total.count,
		    family == CPU_SECONDS ? 9 : 0);
	}
}

static void print_formulas(struct writer *writer, const struct cgtop_node *node)
{
	char text[32];

	for (int i = 0; i < writer->tree->nr_formulas; i++) {
		double value = node->results[i].value;

		if (isnan(value))
			continue;
		begin(writer, node->series);
		label(writer, "metric", writer->tree->formulas[i]);
		cgtop_buffer__add(writer->out, text,
				  scnprintf(text, sizeof(text), "} %.6g\n", value));
	}
}

/* These are the kernel's own totals, since the cgroup was made. */
static void print_health(struct writer *writer, const struct cgtop_node *node)
{
	static const struct {
		enum family	family;
		enum cgtop_sign	sign;
		const char	*resource;
	} samples[] = {
		{ PERIODS, CGTOP_THROTTLING, NULL },
		{ THROTTLED, CGTOP_THROTTLING, NULL },
		{ PRESSURE, CGTOP_CPU_PRESSURE, "cpu" },
		{ PRESSURE, CGTOP_MEMORY_PRESSURE, "memory" },
		{ PRESSURE, CGTOP_IO_PRESSURE, "io" },
		{ MEMORY, CGTOP_MEMORY, NULL },
	};
	enum family family = writer->family;

	for (size_t i = 0; i < ARRAY_SIZE(samples); i++) {
		u64 value = node->health->raw[samples[i].sign];

		if (samples[i].family != family || value == CGTOP_NO_READING)
			continue;
		begin(writer, node->series);
		if (family == PRESSURE)
			label(writer, "resource", samples[i].resource);
		end(writer, family == PERIODS ? node->health->periods : value,
		    family == PRESSURE ? 6 : 0);
	}
}

static void print_series(struct writer *writer, const struct cgtop_series *series)
{
	const struct cgtop_tree *tree = writer->tree;

	if (writer->family == (series->of_namespace ? NAMESPACE_CPU_SECONDS : OWN_CPU_SECONDS)) {
		begin(writer, series);
		end(writer, series->own[CGTOP_CPU_TIME].total, 9);
	} else if (writer->family == (series->of_namespace ? NAMESPACE_EVENTS : OWN_EVENTS)) {
		for (int i = 1; i < tree->nr_metrics && tree->metrics[i].kind == CGTOP_EVENT; i++) {
			if (!tree->metrics[i].measured)
				continue;
			begin(writer, series);
			label(writer, "event", tree->metrics[i].name);
			end(writer, series->own[i].total, 0);
		}
	} else if (writer->family == INFO && series->info) {
		begin(writer, series);
		cgtop_buffer__puts(writer->out, series->info);
		end(writer, 1, 0);
	}
}

static bool is_empty(const struct cgtop_tree *tree, enum family family)
{
	if (family == FORMULA)
		return !tree->nr_formulas;
	if (family >= SCALED)
		return false;

	for (int i = 0; i < tree->nr_metrics; i++) {
		if (family_of(tree, i) == family)
			return false;
	}
	return true;
}

static void print_family(const struct cgtop_prometheus *file, const struct cgtop_tree *tree,
			 enum family family, struct cgtop_buffer *out)
{
	struct writer writer = {
		.out = out, .tree = tree, .family = family,
		.name_len = strlen(families[family].name),
	};
	const struct cgtop_series *series;
	const struct cgtop_node *node;

	if (is_empty(tree, family))
		return;
	if (family >= OWN_CPU_SECONDS && family <= INFO) {
		list_for_each_entry(series, &file->series.list, entry)
			print_series(&writer, series);
		return;
	}
	list_for_each_entry(node, &tree->nodes, entry) {
		if (!node->series)
			continue;
		if (family <= PARTIAL)
			print_metrics(&writer, node);
		else if (family == FORMULA)
			print_formulas(&writer, node);
		else if (node->health)
			print_health(&writer, node);
	}
}

/* The name does not end in .prom, so the collector passes the unfinished file by. */
static int create_temporary(const struct cgtop_prometheus *file, char *temp, size_t size)
{
	int len = strrchr(file->path, '/') - file->path;

	scnprintf(temp, size, "%.*s/.perf-cgtop.XXXXXX", len, file->path);
	return mkstemp(temp);
}

/* A reader sees the old file or the new one. Returns an errno, and then the old one stays. */
static int replace_file(struct cgtop_prometheus *file, const struct cgtop_tree *tree)
{
	char temp[PATH_MAX];
	int err = 0, fd = create_temporary(file, temp, sizeof(temp));
	struct cgtop_buffer buf;
	FILE *out;

	if (fd < 0)
		return errno;

	out = fdopen(fd, "w");
	if (out) {
		setvbuf(out, NULL, _IONBF, 0);
		cgtop_buffer__init(&buf, out);
		for (enum family family = 0; family < NR_FAMILIES; family++)
			print_family(file, tree, family, &buf);
		if (ferror(cgtop_buffer__flush(&buf)) || fchmod(fd, file->mode))
			err = errno ?: EIO;
		if (fclose(out))
			err = errno;
	} else {
		err = errno;
		close(fd);
	}
	if (!err && rename(temp, file->path))
		err = errno;
	if (err)
		unlink(temp);
	return err;
}

/* The totals go on while the file cannot be written. Only for the @last time is that an error. */
int cgtop_prometheus__write(struct cgtop_prometheus *file, struct cgtop_tree *tree, bool last)
{
	char sbuf[STRERR_BUFSIZE];
	int err;

	if (cgtop_series__update(&file->series, tree, last))
		return -1;

	err = replace_file(file, tree);
	file->error = err ? file->error ?: err : 0;
	if (!err)
		return 0;
	if (last) {
		errno = err;
		return cgtop_fail_errno("cannot write %s", file->path);
	}
	cgtop_series__unseen(&file->series, tree);
	cgtop_note("cannot write %s: %s; counting goes on", file->path,
		   str_error_r(file->error, sbuf, sizeof(sbuf)));
	return 0;
}

/* A relative path would go on leading to a directory that has been removed and made again. */
static char *absolute_path(const char *path)
{
	char cwd[PATH_MAX], *result;

	if (*path == '/')
		return strdup(path);
	if (!getcwd(cwd, sizeof(cwd)) || asprintf(&result, "%s/%s", cwd, path) < 0)
		return NULL;
	return result;
}

/* Finds out now, not after the first interval, whether @path is wrong. A full disk is not that. */
int cgtop_prometheus__init(struct cgtop_prometheus *file, const char *path, u64 scrape_interval)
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
		file->path = absolute_path(path);
	} else if (S_ISREG(st.st_mode)) {
		file->mode = st.st_mode & 0777;
		file->path = realpath(path, NULL);
	} else {
		return cgtop_fail("%s is not a regular file; name one that can be replaced", path);
	}
	if (!file->path)
		return cgtop_fail_errno("cannot write '%s'", path);

	fd = create_temporary(file, temp, sizeof(temp));
	if (fd >= 0) {
		close(fd);
		unlink(temp);
	} else if (errno != ENOSPC && errno != EDQUOT) {
		return cgtop_fail_errno("cannot write to the directory of %s", path);
	}
	return cgtop_series__init(&file->series, scrape_interval);
}

void cgtop_prometheus__exit(struct cgtop_prometheus *file)
{
	cgtop_series__exit(&file->series);
	zfree(&file->path);
}
