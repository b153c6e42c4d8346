// SPDX-License-Identifier: GPL-2.0
/*
 * Find what a JIT wrote about its code, when its process may be gone.
 *
 * A recording keeps /tmp/perf-PID.map and jit-PID.dump in the build-id cache,
 * and notes the name of each entry in the profile. While the process lives, its
 * own files are newer, and are used instead.
 */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <api/fs/fs.h>
#include <linux/ctype.h>
#include "build-id-store.h"
#include "debug.h"
#include "file-notes.h"
#include "jit-files.h"

/* Returns what tells a process from others that have had its pid, or 0 if it has exited. */
u64 pid__start_time(pid_t pid)
{
	unsigned long long ticks = 0;
	char name[32], *stat, *field;
	bool running = true;
	size_t len;

	snprintf(name, sizeof(name), "/proc/%d/stat", pid);
	if (filename__read_str(name, &stat, &len))
		return 0;

	/* The command is the second field, and may hold anything. */
	field = strrchr(stat, ')');
	for (int nr = 3; field && nr <= 22; nr++) {
		field = strchr(field + 1, ' ');
		if (field && nr == 3)
			running = field[1] != 'Z';
	}
	if (field && running)
		ticks = strtoull(field, NULL, 10);
	free(stat);
	return ticks;
}

static bool find_copy(const struct file_note *note, char *path)
{
	char entry[SBUILD_ID_SIZE];

	build_id__snprintf(&note->digest, entry, SBUILD_ID_SIZE);
	if (!build_id_store__path(entry, "jit", path) || access(path, R_OK))
		return false;

	build_id_store__touch(entry);
	return true;
}

/**
 * dso__find_kept_map() - Decide where the names of a JIT's code come from.
 * @dso: A /tmp/perf-PID.map.
 * @path: PATH_MAX bytes.
 *
 * Return: 1 for the copy at @path, 0 for the process's own file, and -1 for nowhere.
 */
int dso__find_kept_map(struct dso *dso, char *path)
{
	const struct file_note *note = dso__note(dso) ? &dso__note(dso)->file : NULL;
	const char *name = dso__long_name(dso);
	int pid;

	if (!note || !perf_pid_map_tid(name, &pid))
		return 0;
	if (note->flags & FILE_NOTE__AMBIGUOUS) {
		pr_warning("No symbols for %s: several processes had that pid\n", name);
		return -1;
	}
	if (pid__start_time(pid) == note->start_time)
		return 0;
	if (find_copy(note, path))
		return 1;
	if (!(note->flags & FILE_NOTE__CONTAINER))
		return 0;

	if (note->flags & FILE_NOTE__WRITTEN)
		pr_warning("No symbols for %s: its container is gone, and the build-id cache has no readable copy\n",
			   name);
	return -1;
}

/* Is it "START SIZE NAME", and whole? */
bool perf_map__is_line(const char *line, size_t len)
{
	if (!len || line[len - 1] != '\n' || strlen(line) != len)
		return false;

	for (int i = 0; i < 2; i++) {
		char *end;

		strtoull(line, &end, 16);
		if (end == line || !isspace(*end) || *end == '\n')
			return false;
		line = end + 1;
	}
	return true;
}

/* Should the jitdump file that @pid mapped as @name be read from the copy at @path? */
bool machine__find_kept_dump(struct machine *machine, pid_t pid, const char *name, char *path)
{
	const struct file_note *note;

	note = machine__find_note(machine, FILE_NOTE__JIT_DUMP, pid, name, NULL);
	if (!note || pid__start_time(pid) == note->start_time ||
	    (!(note->flags & FILE_NOTE__CONTAINER) && !access(name, R_OK)))
		return false;

	if (!find_copy(note, path))
		pr_warning("No symbols from %s of process %d: it is gone, and the build-id cache has no readable copy\n",
			   name, pid);
	return true;
}
