/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_FILE_NOTES_H
#define __PERF_FILE_NOTES_H

#include <stdbool.h>
#include <sys/stat.h>
#include <linux/bits.h>
#include <linux/rbtree.h>
#include <linux/types.h>
#include "build-id.h"
#include "dso.h"
#include "symbol.h"
#include "synthetic-events.h"

struct machine;
struct perf_record_header_build_id;
struct perf_tool;
union perf_event;

enum file_note_kind {
	FILE_NOTE__BINARY,
	FILE_NOTE__JIT_MAP,
	FILE_NOTE__JIT_DUMP,
};

/* The file was gone, or had changed, before it could be read. */
#define FILE_NOTE__LOST		BIT(0)
/* It is one of several that the events do not tell apart. */
#define FILE_NOTE__AMBIGUOUS	BIT(1)
/* The process that wrote it had another root or other pids than perf. */
#define FILE_NOTE__CONTAINER	BIT(2)
/* The process did write it. */
#define FILE_NOTE__WRITTEN	BIT(3)

/**
 * struct file_note - What a recording knows of a file, beyond its mmap events.
 * @kind: An enum file_note_kind.
 * @flags: Those above.
 * @pid: The process that it holds for, or 0 for each that has no note of its own.
 * @id: The file, as in its events.
 * @bid: Its build id, if it has one.
 * @digest: Of its contents, if they were read. A JIT's file grows, and has a name
 *          for its entry in the cache here instead.
 * @debug: The digest of its separate debug file, if it had one.
 * @text: Where its code is, if that is known.
 * @start_time: When a JIT's process started, as in /proc/PID/stat.
 * @short_digest: What the first version had in place of @digest.
 */
struct file_note {
	u8		kind;
	u8		flags;
	pid_t		pid;
	struct dso_id	id;
	struct build_id	bid;
	struct build_id	digest;
	struct build_id	debug;
	struct elf_text	text;
	u64		start_time;
	u64		short_digest;
};

/**
 * struct dso_note - The note of a dso, and what has been found by it.
 * @file: The note.
 * @searched: The cache has been searched, and the next three are valid.
 * @elf_entry: The entry that has the file, or "".
 * @debug_entry: The entry that has a file with further symbols, or "".
 * @debug_name: The name of that file in it.
 * @checked: The file that was last found at its path.
 * @is_binary: That is the one that ran.
 */
struct dso_note {
	struct file_note	file;
	bool			searched;
	char			elf_entry[SBUILD_ID_SIZE];
	char			debug_entry[SBUILD_ID_SIZE];
	const char		*debug_name;
	struct stat		checked;
	bool			is_binary;
};

/* Does the note say more of a binary than its build id would? */
static inline bool file_note__identifies(const struct file_note *note)
{
	return note->kind == FILE_NOTE__BINARY &&
	       (note->digest.size || note->short_digest || note->flags);
}

static inline bool dso__is_identified(const struct dso *dso)
{
	return dso__note(dso) && file_note__identifies(&dso__note(dso)->file);
}

typedef int (*file_note_cb_t)(const struct file_note *note, const char *path, void *data);

void dso__apply_note(struct dso *dso, const struct file_note *note);
int dso__cmp_contents(const struct dso *a, const struct dso *b);

int machine__add_note(struct machine *machine, const struct file_note *note, const char *path);
const struct file_note *machine__find_note(struct machine *machine, enum file_note_kind kind,
					   pid_t pid, const char *path, const struct dso_id *id);
int machine__visit_notes(struct machine *machine, file_note_cb_t cb, void *data);
void machine__delete_notes(struct machine *machine);
struct dso *machine__findnew_mapped_dso(struct machine *machine, pid_t pid, const char *path,
					const struct dso_id *id);
bool machine__has_noted_dso(struct machine *machine, const char *path);

int machine__write_notes(struct machine *machine, int fd);
void machine__read_notes(struct machine *machine, int fd, bool needs_swap);
bool perf_event__is_note(const union perf_event *event);
int machine__process_note(struct machine *machine, const union perf_event *event);
int machine__synthesize_notes(struct machine *machine, const struct perf_tool *tool,
			      perf_event__handler_t process);

/* The first version put notes after the paths in HEADER_BUILD_ID, with this flag. */
#define PERF_RECORD_MISC_BUILD_ID_FILE	BIT(14)

int machine__process_old_note(struct machine *machine, struct perf_record_header_build_id *bev,
			      const char *path, bool needs_swap);

#endif /* __PERF_FILE_NOTES_H */
