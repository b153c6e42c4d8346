// SPDX-License-Identifier: GPL-2.0
/*
 * The steps that take one binary from a task to the cache.
 *
 * It is opened, which is quick, and after which it no longer matters what becomes
 * of its task, its mounts or its path. Later it is read, for its digest, and
 * stored. Nothing here locks: a file belongs to one thread at a time.
 */
#include <elf.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <linux/kernel.h>
#include "build-id-room.h"
#include "build-id-store.h"
#include "captured-file.h"
#include "file-digest.h"

/* @m->path must outlive the file. */
void captured_file__init(struct captured_file *f, const struct mapping *m)
{
	*f = (struct captured_file) {
		.mapping = *m,
		.note = { .id = m->id, .bid = m->bid },
		.elf.fd = -1,
		.debug.fd = -1,
	};
}

static bool has_changed(const struct stat *is, const struct stat *was)
{
	return is->st_dev != was->st_dev || is->st_ino != was->st_ino ||
	       is->st_size != was->st_size ||
	       memcmp(&is->st_mtim, &was->st_mtim, sizeof(is->st_mtim));
}

static bool fd_has_changed(int fd, const struct stat *was)
{
	struct stat st;

	return fstat(fd, &st) || has_changed(&st, was);
}

/* Is @st the same file, untouched? Only the time of change cannot be set at will. */
bool captured_file__is(const struct captured_file *f, const struct stat *st)
{
	return !has_changed(st, &f->st) &&
	       !memcmp(&st->st_ctim, &f->st.st_ctim, sizeof(st->st_ctim));
}

static void part__close(struct captured_part *part)
{
	if (part->fd >= 0)
		close(part->fd);
	part->fd = -1;
}

void captured_file__close(struct captured_file *f)
{
	part__close(&f->elf);
	part__close(&f->debug);
}

/* Open the file. If it has been seen before, it must be the same. */
bool captured_file__open(struct captured_file *f, bool with_debug)
{
	uid_t owner = build_id_store__owner();
	int root, fd = mapping__open(&f->mapping);

	if (fd >= 0 && f->st.st_ino && fd_has_changed(fd, &f->st)) {
		close(fd);
		fd = -ESTALE;
	}
	f->open_err = min(fd, 0);
	if (fd < 0)
		return false;

	f->elf.fd = fd;
	fstat(fd, &f->st);
	if (!f->note.bid.size)
		fd__read_build_id(fd, &f->note.bid);

	root = mapping__open_root(&f->mapping);
	if (f->note.bid.size && with_debug)
		f->debug.fd = mapping__open_debug(&f->mapping, root, fd, &f->note.bid);
	f->elf.for_owner = owner && fd__is_readable_by(fd, root, owner);
	f->debug.for_owner = owner && f->debug.fd >= 0 &&
			     fd__is_readable_by(f->debug.fd, root, owner);
	if (root >= 0)
		close(root);
	return true;
}

static bool is_elf(int fd)
{
	char magic[SELFMAG];

	return pread(fd, magic, SELFMAG, 0) == SELFMAG && !memcmp(magic, ELFMAG, SELFMAG);
}

static int get_digest(struct captured_file *f, const char *name, int fd, struct build_id *digest)
{
	char sbuild_id[SBUILD_ID_SIZE];

	build_id__snprintf(&f->note.bid, sbuild_id, SBUILD_ID_SIZE);
	if (build_id_store__recall(sbuild_id, name, fd, digest))
		return 0;

	return fd__digest(fd, digest, &f->cancel);
}

/* One id for every program would make any debug file seem to fit. */
static void read_debug(struct captured_file *f)
{
	struct elf_text text = {};

	fd__read_text(f->debug.fd, &text);
	if (text.addr != f->note.text.addr || text.size != f->note.text.size ||
	    get_digest(f, "debug", f->debug.fd, &f->note.debug))
		part__close(&f->debug);
}

/* Complete the note of an open file. */
void captured_file__read(struct captured_file *f)
{
	struct build_id digest = {};
	int err = 0;

	if (captured_file__is_read(f))
		return;

	if (is_elf(f->elf.fd)) {
		fd__read_text(f->elf.fd, &f->note.text);
		err = get_digest(f, "elf", f->elf.fd, &digest);
	}
	f->open_err = fd_has_changed(f->elf.fd, &f->st) ? -ESTALE : err;
	if (f->open_err) {
		memset(&f->note.text, 0, sizeof(f->note.text));
		return;
	}

	if (f->debug.fd >= 0)
		read_debug(f);
	f->note.digest = digest;
	f->is_other = !digest.size;
}

static void part__store(struct captured_part *part, struct cache_file *file,
			struct build_id_room *room, bool needed)
{
	file->fd = part->fd;
	file->for_owner = part->for_owner;
	part->err = build_id_room__add(room, file, needed);
	scnprintf(part->entry, sizeof(part->entry), "%s", part->err ? "" : file->entry);
}

/* Put an open file that has been read in the cache. */
void captured_file__store(struct captured_file *f, struct build_id_room *room, bool needed)
{
	char sbuild_id[SBUILD_ID_SIZE];
	struct cache_file file = {
		.id = sbuild_id,
		.origin = f->mapping.path,
		.name = "elf",
		.digest = &f->note.digest,
	};

	if (!f->note.digest.size)
		return;

	build_id__snprintf(&f->note.bid, sbuild_id, SBUILD_ID_SIZE);
	if (fd_has_changed(f->elf.fd, &f->st))
		f->elf.err = -ESTALE;
	else
		part__store(&f->elf, &file, room, needed);

	if (f->elf.err || f->debug.fd < 0 || !f->note.debug.size)
		return;

	file.id = f->elf.entry;
	file.name = "debug";
	file.digest = &f->note.debug;
	part__store(&f->debug, &file, room, needed);
}

bool captured_file__lacks_room(const struct captured_file *f)
{
	int err = f->elf.err ?: f->debug.err;

	return err == -ENOSPC || err == -EDQUOT;
}

static bool part__is_cached(const struct captured_part *part)
{
	return *part->entry && build_id_cache__cached(part->entry);
}

bool captured_file__is_cached(const struct captured_file *f)
{
	return part__is_cached(&f->elf) && (!f->note.debug.size || part__is_cached(&f->debug));
}

/* Returns why the binary is not in the cache, or NULL. */
static const char *find_fault(const struct captured_file *f, bool has_samples)
{
	if (f->is_other || part__is_cached(&f->elf))
		return NULL;
	if (f->elf.err)
		return build_id_store__strerror(f->elf.err);
	if (!has_samples)
		return NULL;
	if (*f->elf.entry)
		return "there was no room for it";
	if (f->open_err == -ENOENT)
		return "it was gone before it could be opened";
	if (f->open_err == -ESTALE)
		return "it was gone before it could be read, and another file is at that path";
	return strerror(-f->open_err);
}

/* Warn if the file is not in the cache. One that may have no samples must have been tried. */
void captured_file__warn(const struct captured_file *f, bool has_samples)
{
	const char *fault = find_fault(f, has_samples);
	char sbuild_id[SBUILD_ID_SIZE], buf[128];

	if (!fault && f->debug.err) {
		scnprintf(buf, sizeof(buf), "its debug file: %s",
			  build_id_store__strerror(f->debug.err));
		fault = buf;
	}

	build_id__snprintf(&f->note.bid, sbuild_id, SBUILD_ID_SIZE);
	if (fault)
		build_id_store__warn(sbuild_id, f->mapping.path, fault);
}
