// SPDX-License-Identifier: GPL-2.0
/*
 * Counts each cgroup of a tree. See libperf-cgroup(7).
 *
 * The kernel reports totals, for each group of events by itself, and names a
 * cgroup only within its parent. This keeps an entry for each cgroup that has
 * been reported, so as to give one change for all the events, under a path.
 *
 * The groups are read one after another, so a removal can reach some of them a
 * read later than the rest. It is passed on once all have reported it. A group
 * that was opened after the removal never will, so the wait ends after one read.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/ioctl.h>
#include <linux/hashtable.h>
#include <linux/list.h>
#include <linux/perf_cgroup.h>
#include <linux/perf_event.h>
#include <linux/zalloc.h>
#include <perf/cgroup.h>
#include <internal/all-cpus.h>

#define HASH_ORDER	12
#define BUFFER_SIZE	(4 * PERF_CGROUP_RECORD_MAX_SIZE)

struct tree_event {
	int	fd;
	int	nr_members;	/* 0 unless it leads a group */
	__u64	id;
};

struct tree_entry {
	struct hlist_node	hash;
	struct list_head	changed;
	struct tree_entry	*parent;
	char			*name;
	__u64			id;
	__u64			folded;
	int			refs;		/* the table's, and one for each child */
	int			nr_removed;	/* events that have reported its removal */
	bool			overdue;
	/* Of each event, and then of each as it was last passed on. */
	struct perf_cgroup_values totals[];
};

struct perf_cgroup_tree {
	struct tree_event		*events;
	int				nr_events;
	struct perf_cgroup_values	*values;	/* of one change; NULL until a read */
	char				*path;
	size_t				path_size;
	struct list_head		changed;
	DECLARE_HASHTABLE(entries, HASH_ORDER);

	/* Records from @next to @end have been read, and not yet taken in. */
	size_t				next, end;
	struct tree_event		*group;
	__u64				buffer[BUFFER_SIZE / sizeof(__u64)];
};

struct perf_cgroup_tree *perf_cgroup_tree__new(void)
{
	struct perf_cgroup_tree *tree = zalloc(sizeof(*tree));

	if (tree)
		INIT_LIST_HEAD(&tree->changed);
	return tree;
}

int perf_cgroup_tree__open(struct perf_cgroup_tree *tree, int cgroup_fd,
			   const struct perf_event_attr *attrs, int nr_attrs)
{
	struct tree_event *group;
	int nr = 0, err;

	if (nr_attrs < 1)
		return -EINVAL;
	if (tree->values)
		return -EBUSY;

	group = realloc(tree->events, ((size_t)tree->nr_events + nr_attrs) * sizeof(*group));
	if (!group)
		return -ENOMEM;
	tree->events = group;
	group += tree->nr_events;

	while (nr < nr_attrs) {
		struct perf_event_attr attr = attrs[nr];
		int fd;

		attr.disabled = !nr;
		attr.read_format = PERF_FORMAT_GROUP;
		fd = perf_all_cpus__open(&attr, cgroup_fd, nr ? group->fd : -1,
					 PERF_FLAG_CGROUP_TREE);
		if (fd < 0)
			goto out_close;
		group[nr] = (struct tree_event){ .fd = fd };
		if (ioctl(fd, PERF_EVENT_IOC_ID, &group[nr++].id))
			goto out_close;
	}
	if (ioctl(group->fd, PERF_EVENT_IOC_ENABLE, 0))
		goto out_close;

	group->nr_members = nr;
	tree->nr_events += nr;
	return group - tree->events;

out_close:
	err = -errno;
	while (nr--)
		close(group[nr].fd);
	return err;
}

static struct tree_entry *find_entry(struct perf_cgroup_tree *tree, __u64 id)
{
	struct tree_entry *entry;

	hash_for_each_possible(tree->entries, entry, hash, id) {
		if (entry->id == id)
			return entry;
	}
	return NULL;
}

static struct tree_entry *new_entry(struct perf_cgroup_tree *tree,
				    const struct perf_cgroup_record *record)
{
	struct tree_entry *entry;

	entry = zalloc(sizeof(*entry) + 2 * tree->nr_events * sizeof(entry->totals[0]));
	if (!entry)
		return NULL;
	entry->id = record->id;
	entry->refs = 1;
	entry->parent = find_entry(tree, record->parent);
	if (entry->parent)
		entry->parent->refs++;
	INIT_LIST_HEAD(&entry->changed);
	hash_add(tree->entries, &entry->hash, entry->id);
	return entry;
}

/* Its name stays for as long as a path leads through it. */
static void forget_entry(struct tree_entry *entry)
{
	hash_del(&entry->hash);
	while (entry && !--entry->refs) {
		struct tree_entry *parent = entry->parent;

		free(entry->name);
		free(entry);
		entry = parent;
	}
}

static int take_record(struct perf_cgroup_tree *tree, const struct perf_cgroup_record *record)
{
	const char *name = (const char *)record + record->name_offset;
	struct tree_event *event = tree->group;
	struct tree_entry *entry;

	if (record->flags & PERF_CGROUP_RECORD_TOTAL)
		return 0;
	while (event->id != record->event_id) {
		if (++event == tree->group + tree->group->nr_members)
			return -EPROTO;
	}

	entry = find_entry(tree, record->id) ?: new_entry(tree, record);
	if (!entry)
		return -ENOMEM;
	if (!entry->name || strcmp(entry->name, name)) {
		char *copy = strdup(name);

		if (!copy)
			return -ENOMEM;
		free(entry->name);
		entry->name = copy;
	}

	entry->totals[event - tree->events] = (struct perf_cgroup_values){
		record->count, record->estimate, record->time_enabled, record->time_running
	};
	if (record->folded > entry->folded)
		entry->folded = record->folded;
	if (record->flags & PERF_CGROUP_RECORD_REMOVED)
		entry->nr_removed++;
	if (list_empty(&entry->changed))
		list_add_tail(&entry->changed, &tree->changed);
	return 0;
}

/* Takes in the rest of a report. After an error, the next call goes on where this one stopped. */
static int read_report(struct perf_cgroup_tree *tree)
{
	const struct perf_cgroup_record *record;
	int err;

	do {
		if (tree->next == tree->end) {
			ssize_t len = read(tree->group->fd, tree->buffer, sizeof(tree->buffer));

			if (len <= 0)
				return len ? -errno : -EPROTO;
			tree->next = 0;
			tree->end = len;
		}
		record = (void *)tree->buffer + tree->next;
		err = take_record(tree, record);
		if (err)
			return err;
		tree->next += record->size;
	} while (!(record->flags & PERF_CGROUP_RECORD_LAST));
	return 0;
}

static const char *build_path(struct perf_cgroup_tree *tree, const struct tree_entry *leaf)
{
	const struct tree_entry *entry;
	size_t size = 1;
	char *start;

	if (!leaf->parent)
		return "/";

	for (entry = leaf; entry->parent; entry = entry->parent)
		size += strlen(entry->name) + 1;
	if (size > tree->path_size) {
		start = realloc(tree->path, size);
		if (!start)
			return NULL;
		tree->path = start;
		tree->path_size = size;
	}

	start = tree->path + size - 1;
	*start = '\0';
	for (entry = leaf; entry->parent; entry = entry->parent) {
		size_t len = strlen(entry->name);

		start -= len;
		memcpy(start, entry->name, len);
		*--start = '/';
	}
	return start;
}

static int pass_on(struct perf_cgroup_tree *tree, struct tree_entry *entry,
		   perf_cgroup_change_fn_t fn, void *arg)
{
	struct perf_cgroup_change change = {
		.id		= entry->id,
		.path		= build_path(tree, entry),
		.values		= tree->values,
		.totals		= entry->totals,
		.folded		= entry->folded,
		.removed	= entry->nr_removed == tree->nr_events || entry->overdue,
	};
	int err;

	if (!change.path)
		return -ENOMEM;

	for (int i = 0; i < tree->nr_events; i++) {
		const struct perf_cgroup_values *now = &entry->totals[i];
		const struct perf_cgroup_values *before = now + tree->nr_events;

		tree->values[i] = (struct perf_cgroup_values){
			now->val - before->val, now->estimate - before->estimate,
			now->ena - before->ena, now->run - before->run,
		};
	}
	err = fn(&change, arg);
	if (err)
		return err;

	for (int i = 0; i < tree->nr_events; i++)
		entry->totals[tree->nr_events + i] = entry->totals[i];
	entry->overdue = entry->nr_removed;
	if (change.removed || !entry->overdue)
		list_del_init(&entry->changed);
	if (change.removed)
		forget_entry(entry);
	return 0;
}

int perf_cgroup_tree__read(struct perf_cgroup_tree *tree, perf_cgroup_change_fn_t fn, void *arg)
{
	struct tree_entry *entry, *next;
	int err;

	if (!tree->nr_events)
		return -EINVAL;
	if (!tree->values)
		tree->values = calloc(tree->nr_events, sizeof(*tree->values));
	if (!tree->values)
		return -ENOMEM;

	if (!tree->group)
		tree->group = tree->events;
	while (tree->group < tree->events + tree->nr_events) {
		err = read_report(tree);
		if (err)
			return err;
		tree->group += tree->group->nr_members;
	}
	tree->group = NULL;

	list_for_each_entry_safe(entry, next, &tree->changed, changed) {
		err = pass_on(tree, entry, fn, arg);
		if (err)
			return err;
	}
	return 0;
}

void perf_cgroup_tree__delete(struct perf_cgroup_tree *tree)
{
	struct tree_entry *entry;
	struct hlist_node *next;
	size_t bucket;

	if (!tree)
		return;
	hash_for_each_safe(tree->entries, bucket, next, entry, hash)
		forget_entry(entry);
	while (tree->nr_events)
		close(tree->events[--tree->nr_events].fd);
	free(tree->events);
	free(tree->values);
	free(tree->path);
	free(tree);
}
