// SPDX-License-Identifier: GPL-2.0
/*
 * Keep the build-id cache in order: limits, clean-up, checks and statistics.
 *
 * Each function here says what went wrong itself, and returns 0 or -1.
 */
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>
#include <unistd.h>
#include <sys/stat.h>
#include <linux/ctype.h>
#include <linux/string.h>
#include <linux/time64.h>
#include "build-id-index.h"
#include "build-id-manage.h"
#include "build-id-store.h"
#include "config.h"
#include "debug.h"
#include "dso.h"
#include "file-digest.h"
#include "mapping.h"
#include "path.h"
#include "symbol.h"

/* Parse a decimal number, with or without a fraction. Returns what follows it. */
static const char *parse_number(const char *str, double *value)
{
	double scale = 1;

	if (!isdigit(*str))
		return NULL;

	/* Not strtod(): that takes "0x1d" and "1e9", and depends on the locale. */
	for (*value = 0; isdigit(*str); str++)
		*value = *value * 10 + (*str - '0');
	if (*str == '.') {
		for (str++; isdigit(*str); str++) {
			scale /= 10;
			*value += (*str - '0') * scale;
		}
	}
	return skip_spaces(str);
}

/* @what names the option or variable that @str is the value of. */
int build_id_cache__parse_size(const char *what, const char *str, u64 *bytes)
{
	static const char units[] = "kmgt";
	double value;
	const char *rest = parse_number(str, &value);
	const char *unit = rest && *rest ? strchr(units, tolower(*rest)) : NULL;

	if (unit) {
		value *= 1ULL << 10 * (unit - units + 1);
		rest += tolower(rest[1]) == 'i' ? 2 : 1;
	}
	if (!rest || (*rest && strcasecmp(rest, "b")) || value >= 0x1p63) {
		pr_err("Invalid %s '%s': expected a size such as 500M or 5G, or 0 for no limit\n",
		       what, str);
		return -1;
	}
	*bytes = value;
	return 0;
}

/* Returns the seconds in @unit, or 0. A month and a year are as long as systemd's. */
static u64 parse_time_unit(const char *unit)
{
	static const struct {
		const char	*names[3];
		u64		seconds;
	} units[] = {
		{ { "s", "sec", "second" }, 1 },
		{ { "m", "min", "minute" }, 60 },
		{ { "h", "hr", "hour" }, 3600 },
		{ { "d", "day" }, 86400 },
		{ { "w", "week" }, 604800 },
		{ { "month" }, 2629800 },
		{ { "y", "year" }, 31557600 },
	};
	size_t len = strlen(unit);

	if (len > 2 && tolower(unit[len - 1]) == 's')
		len--;

	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		for (size_t j = 0; j < ARRAY_SIZE(units[i].names) && units[i].names[j]; j++) {
			const char *name = units[i].names[j];

			if (strlen(name) == len && !strncasecmp(unit, name, len))
				return units[i].seconds;
		}
	}
	return 0;
}

int build_id_cache__parse_age(const char *what, const char *str, u64 *nsecs)
{
	double value;
	const char *unit = parse_number(str, &value);
	u64 seconds = unit ? parse_time_unit(unit) : 0;

	if (!seconds) {
		pr_err("Invalid %s '%s': expected a number and s, min, h, d, w, months or y, such as 30d\n",
		       what, str);
		return -1;
	}
	if (!strcmp(unit, "M")) {
		pr_err("Ambiguous %s '%s': write %.*smin or %.*smonths\n",
		       what, str, (int)(unit - str), str, (int)(unit - str), str);
		return -1;
	}
	value *= seconds * NSEC_PER_SEC;
	*nsecs = value < 0x1p63 ? value : 0x1p63;
	return 0;
}

static int read_config_cb(const char *var, const char *value, void *data __maybe_unused)
{
	if (strcmp(var, "buildid-cache.max-size"))
		return 0;

	return build_id_cache__parse_size(var, value ?: "", &build_id_store__max_size);
}

int build_id_cache__read_config(void)
{
	return perf_config(read_config_cb, NULL) ? -1 : 0;
}

static struct build_id_index *load_index(void)
{
	struct build_id_index *index = build_id_index__new();

	if (!index)
		pr_err("Couldn't read the build-id cache %s: %m\n", buildid_dir);
	return index;
}

/* An entry that is in use stays, and that is no error. */
static int remove_idle(struct build_id_index *index, struct build_id_entry *entry)
{
	int err = build_id_index__remove(index, entry, BUILD_ID_REMOVE__IDLE);

	pr_debug("Removing %s: %s\n", entry->id, err ? strerror(-err) : "Ok");
	if (!err || err == -EBUSY)
		return 0;

	pr_err("Couldn't remove %s from the build-id cache: %s\n", entry->id, strerror(-err));
	return -1;
}

static u64 now(void)
{
	struct timespec ts;

	clock_gettime(CLOCK_REALTIME, &ts);
	return ts.tv_sec * NSEC_PER_SEC + ts.tv_nsec;
}

static int cmp_used(const void *a, const void *b)
{
	u64 used_a = (*(struct build_id_entry * const *)a)->used;
	u64 used_b = (*(struct build_id_entry * const *)b)->used;

	return (used_a > used_b) - (used_a < used_b);
}

/* Returns -1, or whether the rest is above @max_size. */
static int evict(u64 max_size, u64 max_age)
{
	struct build_id_index *index = load_index();
	struct build_id_entry *entry, **order;
	u64 time = now(), oldest = time - min(time, max_age);
	size_t nr = 0;
	int ret = 0;

	if (!index)
		return -1;

	order = calloc(rblist__nr_entries(&index->entries) + 1, sizeof(*order));
	if (!order) {
		pr_err("Not enough memory to clean the build-id cache\n");
		build_id_index__delete(index);
		return -1;
	}

	for (entry = build_id_index__first(index); entry; entry = build_id_entry__next(entry))
		order[nr++] = entry;
	qsort(order, nr, sizeof(*order), cmp_used);

	for (size_t i = 0; i < nr; i++) {
		if (order[i]->used >= oldest && (!max_size || index->size <= max_size))
			break;
		ret |= remove_idle(index, order[i]);
	}

	ret = ret ?: max_size && index->size > max_size;
	free(order);
	build_id_index__delete(index);
	return ret;
}

/**
 * build_id_cache__evict() - Remove entries, the least recently used first.
 * @max_size: The bytes that may remain, or 0 for any number.
 * @max_age: The nanoseconds for which an entry may have been unused.
 *
 * Return: 0 or -1.
 */
int build_id_cache__evict(u64 max_size, u64 max_age)
{
	int ret = evict(max_size, max_age);

	if (ret > 0)
		pr_warning("The build-id cache stays above its limit: the rest is in use\n");
	return min(ret, 0);
}

/* Would @size more bytes be within the limit, if need be after evicting? */
bool build_id_cache__has_room(u64 size, bool may_evict)
{
	struct build_id_index *index;
	bool fits;

	if (!build_id_store__max_size)
		return true;
	if (may_evict)
		return !evict(max_t(u64, build_id_store__max_size - size, 1), ULLONG_MAX);

	index = load_index();
	fits = index && index->size + size <= build_id_store__max_size;
	build_id_index__delete(index);
	return fits;
}

/* Remove what is of no use: spare copies, broken links and temporary files. */
int build_id_cache__cleanup(void)
{
	struct build_id_index *index = load_index();
	struct build_id_entry *entry;
	int ret = 0, lock;

	if (!index)
		return -1;

	for (entry = build_id_index__first(index); entry; entry = build_id_entry__next(entry)) {
		int err = 0;

		if (entry->dir)
			err = build_id_index__remove_duplicates(index, entry);
		else
			ret |= remove_idle(index, entry);

		if (err) {
			pr_err("Couldn't clean %s: %s\n", entry->dir, strerror(-err));
			ret = -1;
		}
	}
	build_id_index__delete(index);

	lock = build_id_store__lock();
	if (lock >= 0) {
		build_id_store__sweep();
		close(lock);
	}
	return ret;
}

/* A compressed module is cached as it is, and only its old name tells. */
static int read_cached_build_id(const char *path, const char *origin, struct build_id *bid)
{
	struct kmod_path m = {};
	char plain[PATH_MAX] = "";
	int fd, err, ret = filename__read_build_id(path, bid);

	if (ret > 0 || !origin || kmod_path__parse(&m, origin) || !m.comp)
		return ret;

	fd = filename__decompress(path, plain, sizeof(plain), m.comp, &err);
	if (fd < 0)
		return -1;

	ret = fd__read_build_id(fd, bid);
	close(fd);
	unlink(plain);
	return ret;
}

static bool is_named_by_digest(const char *path, const char *id)
{
	char found[SBUILD_ID_SIZE] = "";
	int fd = open_regular_file(path);
	struct build_id digest;

	if (fd < 0)
		return false;
	if (!fd__digest(fd, &digest, /*cancel=*/NULL))
		build_id__snprintf(&digest, found, SBUILD_ID_SIZE);
	close(fd);
	return !strcmp(found, id);
}

/* Returns what is wrong with the file, or NULL. */
static const char *check_file(const char *path, const char *id, const char *origin)
{
	const char *name = strrchr(path, '/') + 1;
	char found[SBUILD_ID_SIZE];
	struct build_id bid;
	struct stat st;

	if (lstat(path, &st) || !S_ISREG(st.st_mode))
		return "is not a regular file";
	if (!st.st_size)
		return "is empty";
	/* These have no id. An old-style kallsyms is named after the kernel's. */
	if (!strcmp(name, "kallsyms") || !strcmp(name, "jit") ||
	    (!strcmp(name, id) && origin && !strcmp(origin, DSO__NAME_KALLSYMS)))
		return NULL;
	if (read_cached_build_id(path, origin, &bid) <= 0)
		return "is truncated, or has no build id";

	build_id__snprintf(&bid, found, SBUILD_ID_SIZE);
	/* Old versions padded short ids with zeros. */
	if (!strstarts(id, found) || id[strlen(found) + strspn(id + strlen(found), "0")])
		return "has another build id";
	return NULL;
}

/* In an entry that is named by a digest, a debug file has the build id of the binary. */
static const char *check_member(const char *path, const struct build_id_entry *entry,
				const char *origin)
{
	const char *fault = check_file(path, entry->id, origin);
	char elf[PATH_MAX], id[SBUILD_ID_SIZE];

	path__join(elf, sizeof(elf), entry->dir, "elf");
	if (!fault || !is_named_by_digest(elf, entry->id))
		return fault;
	if (!strcmp(path, elf))
		return NULL;

	if (filename__snprintf_build_id(elf, id, sizeof(id)) < 0)
		return fault;

	return check_file(path, id, origin);
}

/* Returns 0 if the entry is good, 1 if it is damaged, and -1 if that is not known. */
static int check_entry(FILE *fp, const struct build_id_entry *entry, const char *origin)
{
	static const char * const names[] = { "elf", "debug", "vdso", "kallsyms", "jit" };
	const char *fault = NULL;
	char path[PATH_MAX];
	bool empty = true;

	if (!entry->dir) {
		fprintf(fp, "%s: the link leads to no entry\n", entry->id);
		return 1;
	}

	if (is_regular_file(entry->dir)) {
		scnprintf(path, sizeof(path), "%s", entry->dir);
		fault = check_file(path, entry->id, origin);
		empty = false;
	}

	for (size_t i = 0; i < ARRAY_SIZE(names) && !fault; i++) {
		path__join(path, sizeof(path), entry->dir, names[i]);
		if (!access(path, R_OK)) {
			fault = check_member(path, entry, origin);
			empty = false;
		} else if (errno == EACCES) {
			pr_err("Couldn't check %s: %m\n", path);
			return -1;
		}
	}

	/* Evicted while we were looking. */
	if ((fault || empty) && !build_id_cache__cached(entry->id))
		return 0;

	if (fault)
		fprintf(fp, "%s: %s %s\n", entry->id, path, fault);
	else if (empty)
		fprintf(fp, "%s: %s holds no binary\n", entry->id, entry->dir);
	return fault || empty;
}

/* Check each entry against its id. Fails if a damaged one is left. */
int build_id_cache__verify(FILE *fp, bool remove)
{
	struct build_id_index *index = load_index();
	unsigned int nr = 0, damaged = 0, removed = 0;
	struct build_id_entry *entry;
	bool unknown = false;

	if (!index)
		return -1;

	for (entry = build_id_index__first(index); entry; entry = build_id_entry__next(entry)) {
		char *origin;
		int state;

		if (!entry->has_link)
			continue;

		origin = build_id_cache__origname(entry->id);
		state = check_entry(fp, entry, origin);
		free(origin);

		nr++;
		unknown |= state < 0;
		damaged += state > 0;
		if (state > 0 && remove)
			removed += !build_id_index__remove(index, entry, BUILD_ID_REMOVE__IDLE);
	}
	build_id_index__delete(index);

	fprintf(fp, "%u checked, %u damaged", nr, damaged);
	if (remove)
		fprintf(fp, ", %u removed", removed);
	fputc('\n', fp);
	return unknown || damaged > removed ? -1 : 0;
}

static void fprintf_size(FILE *fp, const char *label, u64 bytes)
{
	const char *unit = "KMGT";
	double value = bytes / 1024.0;

	for (; value >= 1024 && unit[1]; unit++)
		value /= 1024;
	fprintf(fp, "%-14s%" PRIu64 " bytes (%.1f %ciB)\n", label, bytes, value, *unit);
}

static void fprintf_time(FILE *fp, const char *label, u64 nsecs)
{
	time_t seconds = nsecs / NSEC_PER_SEC;
	char date[32];
	struct tm tm;

	if (localtime_r(&seconds, &tm) && strftime(date, sizeof(date), "%F %T", &tm))
		fprintf(fp, "%-14s%s\n", label, date);
}

int build_id_cache__fprintf_stats(FILE *fp)
{
	struct build_id_index *index = load_index();
	u64 oldest = ULLONG_MAX, newest = 0;
	struct build_id_entry *entry;
	unsigned int nr = 0;

	if (!index)
		return -1;

	for (entry = build_id_index__first(index); entry; entry = build_id_entry__next(entry)) {
		if (!entry->dir)
			continue;
		nr++;
		oldest = min(oldest, entry->used);
		newest = max(newest, entry->used);
	}

	fprintf(fp, "%-14s%s\n", "Directory:", buildid_dir);
	fprintf(fp, "%-14s%u\n", "Entries:", nr);
	fprintf_size(fp, "Size:", index->size);
	if (build_id_store__max_size)
		fprintf_size(fp, "Max size:", build_id_store__max_size);
	else
		fprintf(fp, "%-14s%s\n", "Max size:", "unlimited");
	if (nr) {
		fprintf_time(fp, "Oldest use:", oldest);
		fprintf_time(fp, "Newest use:", newest);
	}

	build_id_index__delete(index);
	return 0;
}
