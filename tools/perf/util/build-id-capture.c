// SPDX-License-Identifier: GPL-2.0
/*
 * Get the binaries of a recording while they are still there.
 *
 * Each binary is opened as soon as it is seen in an mmap event. A second thread
 * then reads it, copies it to the cache and closes it. Neither step is on the way
 * from the ring buffers to perf.data.
 *
 * Some files are parked instead: they stay open, and are copied at the end if
 * they turn out to have samples. Those are the ones that there is no room for so
 * far, and what the idle processes of a system-wide recording have mapped from our
 * root filesystem, which keeps no mount busy that could go.
 *
 * A binary is known as in struct dsos, by its path and struct dso_id. Different
 * files can agree in both, so each event is checked against the files seen so
 * far. The first gives the binary's note. A process that has mapped another gets a
 * note of its own, and so then does one that was gone before it could be checked.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <linux/list.h>
#include <linux/zalloc.h>
#include <perf/event.h>
#include "build-id-capture.h"
#include "build-id-room.h"
#include "build-id-store.h"
#include "captured-file.h"
#include "debug.h"
#include "evlist.h"
#include "jit-capture.h"
#include "machine.h"
#include "mmap.h"
#include "mmap-watch.h"
#include "mutex.h"
#include "namespaces.h"
#include "rblist.h"
#include "rlimit.h"
#include "strbuf.h"
#include "tenants.h"

enum instance_state {
	INSTANCE_PARKED,
	INSTANCE_QUEUED,
	INSTANCE_BUSY,		/* Belongs to one thread, which has dropped the lock. */
	INSTANCE_DONE,
};

/* One of the files behind a binary. */
struct instance {
	struct list_head	node;
	struct list_head	queued;
	struct binary		*binary;
	enum instance_state	state;
	/* Only idle processes have mapped it. */
	bool			idle;
	/* It is yet to be read for the first time. */
	bool			pending;
	/* The pid_t of each process that is known to have mapped it. */
	struct strbuf		pids;
	/* While it is busy, that thread works on a copy of this. */
	struct captured_file	file;
	/* That copy. */
	struct captured_file	*work;
};

struct binary {
	struct rb_node		node;
	/* In the list of those whose notes a pipe has yet to get. */
	struct list_head	changed;
	struct list_head	instances;
	/* The pid_t of each process that may have mapped any of them. */
	struct strbuf		unchecked;
	/* Stands for the binary while there is no instance. */
	struct captured_file	missing;
	bool			hit;
	char			path[];
};

struct build_id_capture {
	struct build_id_capture_opts opts;
	struct stat		root;
	/* NULL unless files are cached. */
	struct build_id_room	*room;
	struct jit_capture	*jits;
	struct tenants		*tenants;
	struct mmap_watch	*watch;
	pthread_t		copier;
	bool			has_copier;

	/* Covers the rest, and the binaries. */
	struct mutex		lock;
	/* The queue has grown, a step is done, or it is time to stop. */
	struct cond		changed;
	struct rblist		binaries;
	struct list_head	queue;
	struct list_head	changed_binaries;
	/* Files beyond this many are not opened until their turn comes. */
	unsigned long		max_open;
	unsigned long		nr_open;
	unsigned long		nr_pending;
	/* How often the watch has looked, and how often it must have for a round to end. */
	u64			looks;
	u64			looks_for_round;
	/* The last thread that this look has found to be gone, or 0. */
	pid_t			gone;
	bool			awaits_look;
	bool			stop;
};

#define for_each_binary(b, capture)								\
	for (b = rb_entry_safe(rb_first_cached(&(capture)->binaries.entries), struct binary,	\
			       node);								\
	     b; b = rb_entry_safe(rb_next(&b->node), struct binary, node))

static int binary__cmp(struct rb_node *node, const void *key)
{
	const struct mapping *a = &rb_entry(node, struct binary, node)->missing.mapping, *b = key;

	return strcmp(a->path, b->path) ?: dso_id__cmp(&a->id, &b->id);
}

static struct rb_node *binary__new(struct rblist *list __maybe_unused, const void *key)
{
	struct mapping m = *(const struct mapping *)key;
	size_t size = strlen(m.path) + 1;
	struct binary *b = zalloc(sizeof(*b) + size);

	if (!b)
		return NULL;

	m.path = memcpy(b->path, m.path, size);
	captured_file__init(&b->missing, &m);
	INIT_LIST_HEAD(&b->changed);
	INIT_LIST_HEAD(&b->instances);
	strbuf_init(&b->unchecked, 0);
	return &b->node;
}

static void binary__delete(struct rblist *list __maybe_unused, struct rb_node *node)
{
	struct binary *b = rb_entry(node, struct binary, node);
	struct instance *inst, *next;

	list_for_each_entry_safe(inst, next, &b->instances, node) {
		captured_file__close(&inst->file);
		strbuf_release(&inst->pids);
		free(inst);
	}
	strbuf_release(&b->unchecked);
	free(b);
}

static struct instance *binary__find(struct binary *b, const struct stat *st)
{
	struct instance *inst;

	list_for_each_entry_reverse(inst, &b->instances, node) {
		if (captured_file__is(&inst->file, st))
			return inst;
	}
	return NULL;
}

static void capture__changed(struct build_id_capture *capture, struct binary *b)
{
	list_move_tail(&b->changed, &capture->changed_binaries);
}

static void capture__enqueue(struct build_id_capture *capture, struct instance *inst)
{
	inst->state = INSTANCE_QUEUED;
	list_add_tail(&inst->queued, &capture->queue);
	cond_broadcast(&capture->changed);
}

/* Let the other threads see what the one that has the instance has found so far. */
static void instance__publish(struct build_id_capture *capture, struct instance *inst)
{
	capture->nr_open += (inst->work->elf.fd >= 0) - (inst->file.elf.fd >= 0);
	capture->nr_pending -= inst->pending;
	inst->pending = false;
	inst->file = *inst->work;
	capture__changed(capture, inst->binary);
	cond_broadcast(&capture->changed);
}

enum step {
	STEP_READ,
	STEP_COPY_ON_TRIAL,
	STEP_COPY_NEEDED,
};

/* The slow part. Do it in this thread, once no other is at it. */
static void capture__take(struct build_id_capture *capture, struct instance *inst, enum step step)
	EXCLUSIVE_LOCKS_REQUIRED(capture->lock)
{
	struct captured_file work;
	bool opened, park;

	while (inst->state == INSTANCE_BUSY)
		cond_wait(&capture->changed, &capture->lock);
	if (inst->file.is_other || captured_file__is_cached(&inst->file))
		return;

	list_del_init(&inst->queued);
	inst->state = INSTANCE_BUSY;
	work = inst->file;
	inst->work = &work;

	mutex_unlock(&capture->lock);
	opened = work.elf.fd >= 0 || captured_file__open(&work, capture->room);
	if (opened)
		captured_file__read(&work);
	mutex_lock(&capture->lock);
	instance__publish(capture, inst);

	mutex_unlock(&capture->lock);
	if (opened && step != STEP_READ && !READ_ONCE(work.cancel))
		captured_file__store(&work, capture->room, step == STEP_COPY_NEEDED);
	mutex_lock(&capture->lock);

	park = capture->room && work.note.digest.size && step != STEP_COPY_NEEDED &&
	       (step == STEP_READ || captured_file__lacks_room(&work));
	if (!park || capture->nr_open > capture->max_open)
		captured_file__close(&work);
	instance__publish(capture, inst);
	inst->work = NULL;
	inst->state = park ? INSTANCE_PARKED : INSTANCE_DONE;

	if (park && step == STEP_READ && !inst->idle)
		capture__enqueue(capture, inst);
}

static void *copier_thread(void *arg)
{
	struct build_id_capture *capture = arg;
	struct instance *inst;

	mutex_lock(&capture->lock);
	while (!capture->stop) {
		inst = list_first_entry_or_null(&capture->queue, struct instance, queued);
		if (!inst) {
			cond_wait(&capture->changed, &capture->lock);
			continue;
		}
		list_del_init(&inst->queued);
		capture__take(capture, inst, inst->idle ? STEP_READ : STEP_COPY_ON_TRIAL);
	}
	mutex_unlock(&capture->lock);
	return NULL;
}

static bool same_inode(const char *path, const struct stat *other)
{
	struct stat st;

	return !stat(path, &st) && st.st_dev == other->st_dev && st.st_ino == other->st_ino;
}

static bool capture__is_on_host(const struct build_id_capture *capture,
				const struct captured_file *f)
{
	char root[32];

	snprintf(root, sizeof(root), "/proc/%d/root", f->mapping.pid);
	return f->elf.fd >= 0 && f->st.st_dev == capture->root.st_dev &&
	       same_inode(f->mapping.path, &f->st) && same_inode(root, &capture->root);
}

static struct binary *capture__findnew(struct build_id_capture *capture, const struct mapping *m)
{
	unsigned int nr = rblist__nr_entries(&capture->binaries);
	struct binary *b = rb_entry_safe(rblist__findnew(&capture->binaries, m),
					 struct binary, node);

	if (rblist__nr_entries(&capture->binaries) > nr)
		capture__changed(capture, b);
	return b;
}

/* Get the instance for a file that may be new. @seen is what the task has mapped, or NULL. */
static struct instance *capture__open(struct build_id_capture *capture, struct binary *b,
				      struct mapping m, const struct stat *seen, bool idle)
{
	struct captured_file file;
	struct instance *inst;

	m.path = b->path;
	captured_file__init(&file, &m);
	if (seen && capture->nr_open >= capture->max_open) {
		file.st = *seen;
	} else if (!captured_file__open(&file, capture->room)) {
		b->missing.mapping = m;
		b->missing.open_err = file.open_err;
		return NULL;
	}

	inst = binary__find(b, &file.st);
	if (inst || capture->nr_open >= capture->max_open)
		captured_file__close(&file);
	if (inst)
		return inst;

	inst = zalloc(sizeof(*inst));
	if (!inst) {
		captured_file__close(&file);
		return NULL;
	}

	inst->binary = b;
	inst->file = file;
	inst->idle = idle && capture__is_on_host(capture, &file);
	strbuf_init(&inst->pids, 0);
	INIT_LIST_HEAD(&inst->queued);
	list_add_tail(&inst->node, &b->instances);
	capture->nr_open += file.elf.fd >= 0;

	/* If nothing will tell which have samples, each needs its note. */
	if (!inst->idle || !capture->opts.marks_hits) {
		inst->pending = true;
		capture->nr_pending++;
		capture__enqueue(capture, inst);
	}
	return inst;
}

/* A short process has several mappings, and most are gone by the time that we look. */
static bool capture__stat(struct build_id_capture *capture, const struct mapping *m,
			  struct stat *st)
{
	int err = m->tid == capture->gone ? -ESRCH : mapping__stat(m, st);

	if (err == -ESRCH)
		capture->gone = m->tid;
	return !err;
}

static void capture__mapped(struct build_id_capture *capture, const struct mapping *m, bool idle)
	EXCLUSIVE_LOCKS_REQUIRED(capture->lock)
{
	struct binary *b = capture__findnew(capture, m);
	struct instance *inst = NULL;
	struct stat st;
	bool seen;

	if (!b)
		return;

	seen = capture__stat(capture, m, &st);
	if (seen || !stat(m->path, &st))
		inst = binary__find(b, &st);
	inst = inst ?: capture__open(capture, b, *m, seen ? &st : NULL, idle);

	seen = seen && inst && captured_file__is(&inst->file, &st);
	strbuf_add(seen ? &inst->pids : &b->unchecked, &m->pid, sizeof(m->pid));
	if (!list_empty(&b->instances) && !list_is_singular(&b->instances))
		capture__changed(capture, b);

	if (inst && inst->idle && !idle) {
		inst->idle = false;
		if (inst->state == INSTANCE_PARKED)
			capture__enqueue(capture, inst);
	}
}

static void capture__event(struct build_id_capture *capture,
			   const struct perf_record_mmap2 *event, bool idle, bool is_tenant)
{
	struct mapping m;
	bool is_jit;

	if ((event->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER ||
	    event->header.misc & PERF_RECORD_MISC_MMAP_DATA)
		return;

	is_jit = jit_capture__wants(event);
	if (!mapping__from_event(&m, event) && !is_jit)
		return;

	is_tenant = is_tenant || tenants__admit(capture->tenants, event);
	if (is_jit) {
		if (is_tenant)
			jit_capture__event(capture->jits, event);
		return;
	}

	mutex_lock(&capture->lock);
	if (is_tenant)
		capture__mapped(capture, &m, idle);
	else
		capture__findnew(capture, &m);
	mutex_unlock(&capture->lock);
}

static void watch_cb(const struct perf_record_mmap2 *event, void *capture)
{
	capture__event(capture, event, /*idle=*/false, /*is_tenant=*/false);
}

static void arrival_cb(const struct perf_record_mmap2 *event, void *capture)
{
	capture__event(capture, event, /*idle=*/false, /*is_tenant=*/true);
}

static void looked_cb(void *data)
{
	struct build_id_capture *capture = data;

	tenants__find_arrivals(capture->tenants, arrival_cb, capture);
	mutex_lock(&capture->lock);
	capture->looks++;
	capture->gone = 0;
	if (capture->awaits_look)
		cond_broadcast(&capture->changed);
	mutex_unlock(&capture->lock);
}

/* perf's own code is sure to run during a recording. */
static bool is_perf_itself(const struct perf_record_mmap2 *event)
{
	return (unsigned long)is_perf_itself - event->start < event->len &&
	       (pid_t)event->pid == getpid();
}

/* Take note of an event that perf has made for a task that was already running. */
void build_id_capture__synthesized(struct build_id_capture *capture, union perf_event *event)
{
	if (capture && capture->has_copier && event->header.type == PERF_RECORD_MMAP2)
		capture__event(capture, &event->mmap2,
			       /*idle=*/capture->opts.system_wide && !is_perf_itself(&event->mmap2),
			       /*is_tenant=*/false);
}

/* Data from the ring buffer @map is being written out. */
void build_id_capture__draining(struct build_id_capture *capture, struct mmap *map)
{
	if (!capture || !capture->room)
		return;

	mmap_watch__draining(capture->watch, map);
	build_id_room__yield(capture->room, mmap__mmap_len(map));
}

static bool same_digest(const struct build_id *a, const struct build_id *b)
{
	return !memcmp(a->data, b->data, BUILD_ID_SIZE);
}

/* Give each process in @pids a note, unless it has one, and empty @pids if @forget. */
static void note_processes(struct machine *machine, struct binary *b, struct file_note note,
			   struct strbuf *pids, bool forget)
{
	struct file_note unknown = { .flags = FILE_NOTE__AMBIGUOUS, .id = note.id };

	for (size_t i = 0; i < pids->len; i += sizeof(note.pid)) {
		const struct file_note *old;

		memcpy(&note.pid, pids->buf + i, sizeof(note.pid));
		unknown.pid = note.pid;
		old = machine__find_note(machine, note.kind, note.pid, b->path, &note.id);
		if (!old)
			machine__add_note(machine, &note, b->path);
		else if (note.digest.size && !same_digest(&old->digest, &note.digest))
			machine__add_note(machine, &unknown, b->path);
	}
	if (forget)
		strbuf_release(pids);
}

/* Add the notes of a binary to @machine. */
static void binary__add_notes(struct binary *b, struct machine *machine, bool forget)
{
	struct file_note first = b->missing.note, unknown = b->missing.note;
	bool differ = false, debug_differs = false, found = false;
	struct instance *inst;

	first.flags = FILE_NOTE__LOST;
	unknown.flags = FILE_NOTE__AMBIGUOUS;

	list_for_each_entry(inst, &b->instances, node) {
		const struct file_note *note = &inst->file.note;

		if (!captured_file__is_read(&inst->file)) {
			/* The same inode with other contents is another binary. */
			differ |= !b->missing.note.bid.size && inst->file.open_err == -ESTALE;
		} else if (found) {
			differ |= !same_digest(&note->digest, &first.digest);
			debug_differs |= !same_digest(&note->debug, &first.debug);
		} else {
			first = *note;
			found = true;
		}
	}
	machine__add_note(machine, &first, b->path);

	if (!found || (!differ && !debug_differs))
		return;

	list_for_each_entry(inst, &b->instances, node) {
		if (captured_file__is_read(&inst->file))
			note_processes(machine, b, inst->file.note, &inst->pids, forget);
		else if (differ && !inst->pending)
			note_processes(machine, b, unknown, &inst->pids, forget);
	}
	if (differ)
		note_processes(machine, b, unknown, &b->unchecked, forget);
}

/**
 * build_id_capture__end_round() - May a pipe have a PERF_RECORD_FINISHED_ROUND now?
 * @capture: The capture.
 * @machine: Gets the notes that must go before it, in place of those that it has.
 *
 * That record lets a reader look up the samples from before the previous one. It
 * is held back until their binaries have been read, while the samples flow on.
 *
 * Return: Whether it may.
 */
bool build_id_capture__end_round(struct build_id_capture *capture, struct machine *machine)
{
	struct binary *b, *next;
	bool ready;

	machine__delete_notes(machine);
	if (!capture || !capture->watch)
		return true;

	mutex_lock(&capture->lock);
	ready = !capture->nr_pending && capture->looks >= capture->looks_for_round;
	if (ready) {
		/* The look that is under way may have started too soon. */
		capture->looks_for_round = capture->looks + 2;
		list_for_each_entry_safe(b, next, &capture->changed_binaries, changed) {
			binary__add_notes(b, machine, /*forget=*/true);
			list_del_init(&b->changed);
		}
		jit_capture__add_notes(capture->jits, machine, /*only_new=*/true);
	}
	mutex_unlock(&capture->lock);
	return ready;
}

static void capture__start(struct build_id_capture *capture, struct evlist *evlist)
{
	int err;

	stat("/", &capture->root);
	capture->tenants = tenants__new(evlist);
	capture->jits = jit_capture__new(capture->room, capture->max_open / 2);

	err = capture->jits ? start_helper_thread(&capture->copier, copier_thread, capture) : errno;
	capture->has_copier = !err;
	if (!err) {
		capture->watch = mmap_watch__new(evlist, watch_cb, looked_cb, capture);
		err = capture->watch ? 0 : errno;
	}
	if (err)
		pr_warning("Couldn't watch for new binaries, so only those that remain at the end are cached: %s\n",
			   strerror(err));
}

/**
 * build_id_capture__new() - Start to capture binaries.
 * @evlist: The events of the recording, open but not yet enabled.
 * @opts: What kind of recording it is.
 *
 * Return: The capture, or NULL if there is no memory.
 */
struct build_id_capture *build_id_capture__new(struct evlist *evlist,
					       const struct build_id_capture_opts *opts)
{
	struct build_id_capture *capture = zalloc(sizeof(*capture));
	enum rlimit_action raise = NO_CHANGE;
	struct rlimit files = {};

	if (!capture)
		return NULL;

	/* The workload has been forked, and keeps the limit that it had. */
	rlimit__increase_nofile(&raise);
	getrlimit(RLIMIT_NOFILE, &files);
	capture->max_open = files.rlim_cur / 8;

	capture->opts = *opts;
	mutex_init(&capture->lock);
	cond_init(&capture->changed);
	INIT_LIST_HEAD(&capture->queue);
	INIT_LIST_HEAD(&capture->changed_binaries);
	rblist__init(&capture->binaries);
	capture->binaries.node_cmp = binary__cmp;
	capture->binaries.node_new = binary__new;
	capture->binaries.node_delete = binary__delete;

	if (opts->cache && !build_id_store__prepare())
		capture->room = build_id_room__new(opts->output, opts->marks_hits);
	if (capture->room)
		capture__start(capture, evlist);
	return capture;
}

/* Stop watching and copying. What is still queued waits to learn if it has samples. */
void build_id_capture__stop(struct build_id_capture *capture)
{
	if (!capture)
		return;

	mmap_watch__delete(capture->watch);
	capture->watch = NULL;
	jit_capture__stop(capture->jits);

	mutex_lock(&capture->lock);
	capture->stop = true;
	cond_broadcast(&capture->changed);
	mutex_unlock(&capture->lock);
}

static bool mapping__from_dso(struct mapping *m, struct dso *dso)
{
	*m = (struct mapping) { .path = dso__long_name(dso), .id = *dso__id(dso) };

	/* A build id that came from a note is not the event's. */
	if (dso__has_build_id(dso) && !dso__note(dso))
		m->bid = *dso__bid(dso);
	if (dso__nsinfo(dso))
		m->pid = nsinfo__pid(dso__nsinfo(dso));
	m->tid = m->pid;

	return dso__hit(dso) && !dso__kernel(dso) && m->path[0] == '/' &&
	       !dso_id__empty(&m->id) && !is_perf_pid_map_name(m->path) &&
	       !is_jitdump_name(m->path);
}

static int mark_hit(struct dso *dso, void *data)
{
	struct build_id_capture *capture = data;
	struct binary *b;
	struct mapping m;

	b = mapping__from_dso(&m, dso) ? capture__findnew(capture, &m) : NULL;
	if (!b)
		return 0;

	b->hit = true;
	/* One more try, which is the first if nothing has been watching. */
	if (list_empty(&b->instances))
		capture__open(capture, b, m, /*seen=*/NULL, /*idle=*/false);
	return 0;
}

static bool is_deleted(int fd)
{
	struct stat st;

	return !fstat(fd, &st) && !st.st_nlink;
}

/* If hits are not known, only the idle files that are still at their paths are left out. */
static bool capture__needs(const struct build_id_capture *capture, const struct instance *inst)
{
	if (capture->opts.marks_hits)
		return inst->binary->hit;

	return !inst->idle || (inst->state != INSTANCE_BUSY && is_deleted(inst->file.elf.fd));
}

/* Have the copies that are needed kept, and at the end make room by dropping the others. */
static void capture__choose(struct build_id_capture *capture)
	EXCLUSIVE_LOCKS_REQUIRED(capture->lock)
{
	struct instance *inst;
	struct binary *b;

	for_each_binary(b, capture) {
		list_for_each_entry(inst, &b->instances, node) {
			if (capture->stop && capture->opts.marks_hits && !b->hit && inst->work)
				WRITE_ONCE(inst->work->cancel, true);
			while (capture->stop && inst->state == INSTANCE_BUSY)
				cond_wait(&capture->changed, &capture->lock);

			if (capture__needs(capture, inst)) {
				build_id_room__need(capture->room, inst->file.elf.entry);
				build_id_room__need(capture->room, inst->file.debug.entry);
			}
		}
	}
	if (capture->stop)
		build_id_room__drop_unneeded(capture->room);
}

static void capture__complete(struct build_id_capture *capture, struct instance *inst)
	EXCLUSIVE_LOCKS_REQUIRED(capture->lock)
{
	if (capture->room && capture__needs(capture, inst)) {
		capture__take(capture, inst, STEP_COPY_NEEDED);
		build_id_room__need(capture->room, inst->file.elf.entry);
		build_id_room__need(capture->room, inst->file.debug.entry);
	} else if (!captured_file__is_read(&inst->file)) {
		capture__take(capture, inst, STEP_READ);
	}
}

static int apply_note(struct dso *dso, void *machine)
{
	const struct file_note *note;

	note = machine__find_note(machine, FILE_NOTE__BINARY, 0, dso__long_name(dso), dso__id(dso));
	if (note && dso__hit(dso) && !dso__kernel(dso) && !dso_id__empty(dso__id(dso)))
		dso__apply_note(dso, note);
	return 0;
}

/* Finish the files that a profile needs, and give @machine their notes in place of its own. */
void build_id_capture__resolve(struct build_id_capture *capture, struct machine *machine)
{
	struct instance *inst;
	struct binary *b;
	bool by_hits;

	if (!capture)
		return;

	by_hits = capture->opts.marks_hits;
	machine__delete_notes(machine);

	mutex_lock(&capture->lock);
	/* The profile has every event so far, and the watch may not have. */
	for (u64 goal = capture->looks + 2; capture->watch && capture->looks < goal;) {
		capture->awaits_look = true;
		mmap_watch__hurry(capture->watch);
		cond_wait(&capture->changed, &capture->lock);
	}
	capture->awaits_look = false;

	jit_capture__mark_needed(capture->jits, by_hits ? machine : NULL);
	if (by_hits)
		dsos__for_each_dso(&machine->dsos, mark_hit, capture);
	if (capture->room)
		capture__choose(capture);

	for_each_binary(b, capture) {
		if (by_hits && !b->hit)
			continue;

		list_for_each_entry(inst, &b->instances, node)
			capture__complete(capture, inst);
		binary__add_notes(b, machine, /*forget=*/false);
	}
	mutex_unlock(&capture->lock);

	dsos__for_each_dso(&machine->dsos, apply_note, machine);
	jit_capture__copy_needed(capture->jits);
	jit_capture__add_notes(capture->jits, machine, /*only_new=*/false);
}

static void capture__join(struct build_id_capture *capture)
{
	build_id_capture__stop(capture);
	if (capture->has_copier)
		pthread_join(capture->copier, NULL);
	capture->has_copier = false;
}

/**
 * build_id_capture__finish() - Apply the size limit, and warn of what is missing.
 * @capture: The capture.
 * @all_hit: Every dso was marked as hit, with or without samples.
 */
void build_id_capture__finish(struct build_id_capture *capture, bool all_hit)
{
	struct instance *inst;
	struct binary *b;

	if (!capture || !capture->room)
		return;

	capture__join(capture);
	build_id_room__close(capture->room);

	for_each_binary(b, capture) {
		if (b->hit && list_empty(&b->instances))
			captured_file__warn(&b->missing, !all_hit);

		list_for_each_entry(inst, &b->instances, node) {
			if (capture__needs(capture, inst))
				captured_file__warn(&inst->file, b->hit && !all_hit);
		}
	}
	jit_capture__warn(capture->jits);
}

void build_id_capture__delete(struct build_id_capture *capture)
{
	if (!capture)
		return;

	capture__join(capture);
	jit_capture__delete(capture->jits);
	tenants__delete(capture->tenants);
	build_id_room__delete(capture->room);
	rblist__exit(&capture->binaries);
	cond_destroy(&capture->changed);
	mutex_destroy(&capture->lock);
	free(capture);
}
