/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CAPTURED_FILE_H
#define __PERF_CAPTURED_FILE_H

#include <stdbool.h>
#include <sys/stat.h>
#include "file-notes.h"
#include "mapping.h"

struct build_id_room;

/* A binary, or its separate debug file. */
struct captured_part {
	int		fd;
	/* The cache's owner can read it. */
	bool		for_owner;
	/* The entry of the cache that has it, or "". */
	char		entry[SBUILD_ID_SIZE];
	int		err;
};

/**
 * struct captured_file - A file on its way from a task to the cache.
 * @mapping: The last chance to find it.
 * @st: As it was when first seen. st_ino is 0 until then.
 * @note: All that is known of it.
 * @is_other: It has been read, and is not ELF.
 * @cancel: Set by any thread to stop its being read.
 * @open_err: Why it could not be opened or read.
 * @elf: The binary.
 * @debug: Its debug file.
 */
struct captured_file {
	struct mapping		mapping;
	struct stat		st;
	struct file_note	note;
	bool			is_other;
	bool			cancel;
	int			open_err;
	struct captured_part	elf;
	struct captured_part	debug;
};

static inline bool captured_file__is_read(const struct captured_file *f)
{
	return f->note.digest.size || f->is_other;
}

void captured_file__init(struct captured_file *f, const struct mapping *m);
bool captured_file__is(const struct captured_file *f, const struct stat *st);
bool captured_file__open(struct captured_file *f, bool with_debug);
void captured_file__read(struct captured_file *f);
void captured_file__store(struct captured_file *f, struct build_id_room *room, bool needed);
bool captured_file__lacks_room(const struct captured_file *f);
bool captured_file__is_cached(const struct captured_file *f);
void captured_file__close(struct captured_file *f);
void captured_file__warn(const struct captured_file *f, bool has_samples);

#endif /* __PERF_CAPTURED_FILE_H */
