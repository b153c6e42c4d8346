// SPDX-License-Identifier: GPL-2.0
/*
 * Say in a profile exactly which files ran.
 *
 * An mmap event has a path and either a build id or an inode, and different
 * files can agree in all of those. A note adds a digest of the contents.
 *
 * Notes go where other readers do not look. In a file that is after everything
 * else: a new feature bit would not do, as "perf inject" takes every bit that is
 * set for an index into its own table. In a pipe they have the record type
 * PERF_RECORD_HEADER_EVENT_TYPE, which has long been skipped, while an unknown
 * type is an error. perf.data-file-format.txt has the layout.
 */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/stat.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <linux/unaligned.h>
#include <linux/zalloc.h>
#include <perf/event.h>
#include "debug.h"
#include "event.h"
#include "file-notes.h"
#include "machine.h"
#include "map.h"
#include "maps.h"
#include "memswap.h"
#include "namespaces.h"
#include "session.h"
#include "thread.h"

/* "NOTEETON": the same in either byte order. */
#define NOTE_MAGIC	0x4e4f544545544f4eULL

struct note_record {
	struct perf_event_header header;
	u64	magic;
	__le32	pid;
	u8	kind;
	u8	flags;
	u8	bid_size;
	u8	reserved;
	__le32	maj;
	__le32	min;
	__le64	ino;
	__le64	ino_generation;
	__le64	text_addr;
	__le64	text_size;
	__le64	text_offset;
	__le64	start_time;
	__le64	short_digest;
	u8	bid[BUILD_ID_SIZE];
	u8	digest[BUILD_ID_SIZE];
	u8	debug[BUILD_ID_SIZE];
	u8	padding[4];
	char	path[PATH_MAX];
};

#define FIXED_SIZE	offsetof(struct note_record, path)

struct notes_footer {
	__le64	size;
	u64	magic;
};

struct note_node {
	struct rb_node		node;
	struct file_note	note;
	char			path[];
};

void dso__apply_note(struct dso *dso, const struct file_note *note)
{
	struct dso_note *new = zalloc(sizeof(*new));

	if (!new)
		return;

	new->file = *note;
	free(dso__note(dso));
	dso__set_note(dso, new);
	if (note->bid.size)
		dso__set_build_id(dso, &new->file.bid);
}

/* Order two dsos so that they are equal unless they are known to be different files. */
int dso__cmp_contents(const struct dso *a, const struct dso *b)
{
	static const struct file_note none;
	const struct file_note *note_a = dso__is_identified(a) ? &dso__note(a)->file : &none;
	const struct file_note *note_b = dso__is_identified(b) ? &dso__note(b)->file : &none;

	if (note_a->short_digest != note_b->short_digest)
		return note_a->short_digest < note_b->short_digest ? -1 : 1;

	return memcmp(note_a->digest.data, note_b->digest.data, BUILD_ID_SIZE) ?:
	       memcmp(dso__bid(a)->data, dso__bid(b)->data, BUILD_ID_SIZE);
}

/* Returns the link at which the note is, or belongs. */
static struct rb_node **find_link(struct machine *machine, const struct file_note *key,
				  const char *path, struct rb_node **parent)
{
	struct rb_node **link = &machine->notes.rb_node;

	*parent = NULL;
	while (*link) {
		struct note_node *pos = rb_entry(*link, struct note_node, node);
		long cmp = (long)key->pid - pos->note.pid;

		cmp = cmp ?: key->kind - pos->note.kind;
		cmp = cmp ?: strcmp(path, pos->path);
		cmp = cmp ?: dso_id__cmp(&key->id, &pos->note.id);
		if (!cmp)
			break;
		*parent = *link;
		link = cmp < 0 ? &(*link)->rb_left : &(*link)->rb_right;
	}
	return link;
}

/* @id may be NULL, for any. */
const struct file_note *machine__find_note(struct machine *machine, enum file_note_kind kind,
					   pid_t pid, const char *path, const struct dso_id *id)
{
	struct file_note key = { .kind = kind, .pid = pid };
	struct rb_node *parent, *node;

	if (id)
		key.id = *id;
	node = *find_link(machine, &key, path, &parent);
	return node ? &rb_entry(node, struct note_node, node)->note : NULL;
}

/* Keep a note, in place of any for the same file and process. No dso learns of it. */
int machine__add_note(struct machine *machine, const struct file_note *note, const char *path)
{
	struct rb_node *parent, **link = find_link(machine, note, path, &parent);
	struct note_node *new;
	size_t size = strlen(path) + 1;

	if (*link) {
		rb_entry(*link, struct note_node, node)->note = *note;
		return 0;
	}
	if (size > PATH_MAX)
		return -ENAMETOOLONG;

	new = malloc(sizeof(*new) + size);
	if (!new)
		return -ENOMEM;

	new->note = *note;
	memcpy(new->path, path, size);
	rb_link_node(&new->node, parent, link);
	rb_insert_color(&new->node, &machine->notes);
	return 0;
}

int machine__visit_notes(struct machine *machine, file_note_cb_t cb, void *data)
{
	int err = 0;

	for (struct rb_node *node = rb_first(&machine->notes); node && !err; node = rb_next(node)) {
		struct note_node *pos = rb_entry(node, struct note_node, node);

		err = cb(&pos->note, pos->path, data);
	}
	return err;
}

void machine__delete_notes(struct machine *machine)
{
	struct note_node *pos, *next;

	rbtree_postorder_for_each_entry_safe(pos, next, &machine->notes, node)
		free(pos);
	machine->notes = RB_ROOT;
}

/* A process with a note of its own needs a dso, and so an id, that no event has. */
static struct dso *findnew_own_dso(struct machine *machine, const struct file_note *note,
				   const char *path)
{
	struct packed_dso_id event, own = {
		.maj = UINT_MAX,
		.min = get_unaligned_le32(note->debug.data),
	};
	struct dso_id id;
	struct dso *dso;

	dso_id__pack(&note->id, &event);
	own.ino = get_unaligned_le64(note->digest.data) ^ event.ino;
	dso_id__unpack(&id, &own, &note->bid);

	dso = machine__findnew_dso_id(machine, path, &id);
	if (dso && !dso__note(dso))
		dso__apply_note(dso, note);
	return dso;
}

/* Get the dso for what the process @pid has mapped. */
struct dso *machine__findnew_mapped_dso(struct machine *machine, pid_t pid, const char *path,
					const struct dso_id *id)
{
	const struct file_note *note = NULL;
	struct dso *dso;

	if (pid > 0)
		note = machine__find_note(machine, FILE_NOTE__BINARY, pid, path, id);
	if (note)
		return findnew_own_dso(machine, note, path);

	dso = machine__findnew_dso_id(machine, path, id);
	note = machine__find_note(machine, FILE_NOTE__JIT_MAP, 0, path, NULL);
	if (dso && note && !dso__note(dso))
		dso__apply_note(dso, note);
	return dso;
}

/* A build id that is given for a path alone must not override a note. */
bool machine__has_noted_dso(struct machine *machine, const char *path)
{
	return machine__find_note(machine, FILE_NOTE__BINARY, 0, path, NULL);
}

struct late_note {
	struct machine		*machine;
	const struct file_note	*note;
	const char		*path;
};

static int move_to_own_dso(struct map *map, void *data)
{
	struct late_note *late = data;
	struct dso *old = map__dso(map), *own;

	if (strcmp(dso__long_name(old), late->path) || dso_id__cmp(dso__id(old), &late->note->id))
		return 0;

	own = findnew_own_dso(late->machine, late->note, late->path);
	if (own) {
		dso__set_nsinfo(own, nsinfo__get(dso__nsinfo(old)));
		map__set_dso(map, own);
		dso__put(old);
	}
	return 0;
}

static int apply_to_jit_map(struct dso *dso, void *data)
{
	struct late_note *late = data;

	if (!strcmp(dso__long_name(dso), late->path))
		dso__apply_note(dso, late->note);
	return 0;
}

/* Keep a note that was read, and apply it. In a pipe its mmap events may have come first. */
static int machine__take_note(struct machine *machine, const struct file_note *note,
			      const char *path)
{
	struct late_note late = { .machine = machine, .note = note, .path = path };
	struct thread *thread;
	struct dso *dso;

	if (note->kind == FILE_NOTE__JIT_MAP) {
		dsos__for_each_dso(&machine->dsos, apply_to_jit_map, &late);
	} else if (note->kind == FILE_NOTE__BINARY && note->pid) {
		thread = machine__find_thread(machine, note->pid, note->pid);
		if (thread)
			maps__for_each_map(thread__maps(thread), move_to_own_dso, &late);
		thread__put(thread);
	} else if (note->kind == FILE_NOTE__BINARY) {
		dso = machine__findnew_dso_id(machine, path, &note->id);
		if (!dso)
			return -ENOMEM;
		dso__apply_note(dso, note);
		dso__put(dso);
	}
	return machine__add_note(machine, note, path);
}

static void note__pack(const struct file_note *note, const char *path, struct note_record *r)
{
	size_t size = strlen(path) + 1;
	struct packed_dso_id id;

	dso_id__pack(&note->id, &id);
	*r = (struct note_record) {
		.header.type = PERF_RECORD_HEADER_EVENT_TYPE,
		.header.size = FIXED_SIZE + PERF_ALIGN(size, sizeof(u64)),
		.magic = NOTE_MAGIC,
		.pid = cpu_to_le32(note->pid),
		.kind = note->kind,
		.flags = note->flags,
		.bid_size = note->bid.size,
		.maj = cpu_to_le32(id.maj),
		.min = cpu_to_le32(id.min),
		.ino = cpu_to_le64(id.ino),
		.ino_generation = cpu_to_le64(id.ino_generation),
		.text_addr = cpu_to_le64(note->text.addr),
		.text_size = cpu_to_le64(note->text.size),
		.text_offset = cpu_to_le64(note->text.offset),
		.start_time = cpu_to_le64(note->start_time),
		.short_digest = cpu_to_le64(note->short_digest),
	};
	memcpy(r->bid, note->bid.data, note->bid.size);
	memcpy(r->digest, note->digest.data, note->digest.size);
	memcpy(r->debug, note->debug.data, note->debug.size);
	memcpy(r->path, path, size);
}

static void digest__unpack(struct build_id *digest, const u8 *data)
{
	build_id__init(digest, data, BUILD_ID_SIZE);
	if (!build_id__is_defined(digest))
		digest->size = 0;
}

bool perf_event__is_note(const union perf_event *event)
{
	const struct note_record *r = (const void *)event;

	return r->header.type == PERF_RECORD_HEADER_EVENT_TYPE && r->header.size > FIXED_SIZE &&
	       r->magic == NOTE_MAGIC;
}

int machine__process_note(struct machine *machine, const union perf_event *event)
{
	const struct note_record *r = (const void *)event;
	struct file_note note = {};
	struct packed_dso_id id;

	if (!perf_event__is_note(event) || r->bid_size > BUILD_ID_SIZE ||
	    !memchr(r->path, '\0', min_t(size_t, r->header.size - FIXED_SIZE, PATH_MAX)))
		return -EINVAL;

	note.kind = r->kind;
	note.flags = r->flags;
	note.pid = le32_to_cpu(r->pid);
	id.maj = le32_to_cpu(r->maj);
	id.min = le32_to_cpu(r->min);
	id.ino = le64_to_cpu(r->ino);
	id.ino_generation = le64_to_cpu(r->ino_generation);
	note.text.addr = le64_to_cpu(r->text_addr);
	note.text.size = le64_to_cpu(r->text_size);
	note.text.offset = le64_to_cpu(r->text_offset);
	note.start_time = le64_to_cpu(r->start_time);
	note.short_digest = le64_to_cpu(r->short_digest);
	build_id__init(&note.bid, r->bid, r->bid_size);
	dso_id__unpack(&note.id, &id, &note.bid);
	digest__unpack(&note.digest, r->digest);
	digest__unpack(&note.debug, r->debug);
	return machine__take_note(machine, &note, r->path);
}

int machine__process_old_note(struct machine *machine, struct perf_record_header_build_id *bev,
			      const char *path, bool needs_swap)
{
	struct file_note note = {};
	struct {
		struct packed_dso_id	id;
		u64			digest;
	} old;

	if (bev->header.size <= sizeof(*bev) + sizeof(old) || bev->size > BUILD_ID_SIZE)
		return -1;

	memcpy(&old, path + bev->header.size - sizeof(*bev) - sizeof(old), sizeof(old));
	if (needs_swap) {
		mem_bswap_32(&old.id.maj, 2 * sizeof(u32));
		mem_bswap_64(&old.id.ino, 3 * sizeof(u64));
	}

	build_id__init(&note.bid, bev->data, bev->size);
	dso_id__unpack(&note.id, &old.id, &note.bid);
	if (old.digest == 1)
		note.flags = FILE_NOTE__LOST;
	else
		note.short_digest = old.digest;
	return machine__take_note(machine, &note, path);
}

struct note_output {
	const struct perf_tool	*tool;
	perf_event__handler_t	process;
	struct machine		*machine;
	int			fd;
	u64			size;
};

static int output_note(const struct file_note *note, const char *path, void *data)
{
	struct note_output *out = data;
	struct note_record r;

	note__pack(note, path, &r);
	out->size += r.header.size;
	if (out->process)
		return out->process(out->tool, (union perf_event *)&r, NULL, out->machine);

	return writen(out->fd, &r, r.header.size) < 0 ? -errno : 0;
}

/* Pass each note to @process as a record for a pipe. */
int machine__synthesize_notes(struct machine *machine, const struct perf_tool *tool,
			      perf_event__handler_t process)
{
	struct note_output out = { .tool = tool, .process = process, .machine = machine };

	return machine__visit_notes(machine, output_note, &out);
}

/* HEADER_BUILD_ID has only paths, so even a build id needs a note to say whose it is. */
static int note_build_id(struct dso *dso, void *machine)
{
	struct file_note note = { .id = *dso__id(dso), .bid = *dso__bid(dso) };

	if (!dso__hit(dso) || !dso__has_build_id(dso) || dso__kernel(dso) ||
	    dso_id__empty(&note.id) ||
	    (dso__note(dso) && dso__build_id_equal(dso, &dso__note(dso)->file.bid)))
		return 0;

	return machine__add_note(machine, &note, dso__long_name(dso));
}

/* Append the notes to a profile that is otherwise complete. */
int machine__write_notes(struct machine *machine, int fd)
{
	struct notes_footer footer = { .magic = NOTE_MAGIC };
	struct note_output out = { .fd = fd };
	int err = dsos__for_each_dso(&machine->dsos, note_build_id, machine);

	lseek(fd, 0, SEEK_END);
	err = err ?: machine__visit_notes(machine, output_note, &out);

	footer.size = cpu_to_le64(out.size);
	if (!err && out.size && writen(fd, &footer, sizeof(footer)) < 0)
		err = -errno;
	if (err)
		pr_err("Couldn't write the list of files that ran: %s\n", strerror(-err));
	return err;
}

/* Read the notes at the end of a profile, if it has any. */
void machine__read_notes(struct machine *machine, int fd, bool needs_swap)
{
	struct notes_footer footer;
	struct note_record r;
	struct stat st;
	u64 pos, end;

	if (fstat(fd, &st) || st.st_size < (off_t)sizeof(footer))
		return;

	end = st.st_size - sizeof(footer);
	if (preadn(fd, &footer, sizeof(footer), end) != sizeof(footer) ||
	    footer.magic != NOTE_MAGIC)
		return;

	for (pos = end - le64_to_cpu(footer.size); pos < end; pos += r.header.size) {
		ssize_t len = min_t(u64, sizeof(r), end - pos);

		if (len <= (ssize_t)FIXED_SIZE || preadn(fd, &r, len, pos) != len)
			break;
		if (needs_swap)
			perf_event_header__bswap(&r.header);
		if (r.header.size > len || machine__process_note(machine, (union perf_event *)&r))
			break;
	}
	if (pos != end)
		pr_warning("The profile's list of files that ran is damaged: names may be wrong\n");
}
