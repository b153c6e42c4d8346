// SPDX-License-Identifier: GPL-2.0
/*
 * Gives each cgroup the name that people know it by.
 *
 * Every runtime and layout has the ID somewhere in the directory's name:
 *
 *   pod<UID>     kubepods-burstable-pod<UID>.slice
 *   <ID>         cri-containerd-<ID>.scope, crio-<ID>, docker-<ID>.scope, libpod-<ID>.scope
 *
 * A cgroup below one of these, such as a pod's sandbox, takes its names. A cgroup
 * whose path says it all has none.
 */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "names.h"
#include "runtimes.h"

const char * const cgtop_name_keys[] = { "namespace", "pod", "container", "name" };

/* Takes the ID of a container or a pod from a directory's name. conmon is no container. */
static bool find_id(const char *name, char id[CGTOP_CONTAINER_ID_LEN + 1])
{
	const char *at;

	if (strlen(name) < CGTOP_POD_ID_LEN)
		return false;

	for (at = name; *at && !strstr(name, "conmon-"); at += strcspn(at, "-:")) {
		at += *at == '-' || *at == ':';
		if (cgtop_hex_span(at) == CGTOP_CONTAINER_ID_LEN) {
			scnprintf(id, CGTOP_CONTAINER_ID_LEN + 1, "%s", at);
			return true;
		}
	}
	for (at = strstr(name, "pod"); at; at = strstr(at + 1, "pod")) {
		if (cgtop_pod_id(at + strlen("pod"), id))
			return true;
	}
	return false;
}

/* Undoes \xHH in the names of systemd's units, which all have a suffix. */
static const char *unescape(const char *name, char text[PATH_MAX])
{
	char *to = text;

	if (!strstr(name, "\\x") || !strchr(name, '.'))
		return name;

	for (const char *from = name; *from && to < text + PATH_MAX - 1; from++) {
		if (strstarts(from, "\\x") && cgtop_hex_span(from + 2) >= 2 &&
		    !strstarts(from, "\\x00")) {
			*to++ = strtoul((char []){ from[2], from[3], '\0' }, NULL, 16);
			from += 3;
		} else {
			*to++ = *from;
		}
	}
	*to = '\0';
	return text;
}

/* If memory is short, the node keeps the names that it had. */
static void set_names(struct cgtop_node *node, const char *text[CGTOP_NR_NAMES], bool identified)
{
	struct cgtop_names *names;
	size_t size = 0;
	char *next;

	for (int i = 0; i < CGTOP_NR_NAMES; i++)
		size += text[i] ? strlen(text[i]) + 1 : 0;
	names = calloc(1, sizeof(*names) + size);
	if (!names)
		return;

	next = names->storage;
	for (int i = 0; i < CGTOP_NR_NAMES; i++) {
		if (text[i]) {
			names->text[i] = next;
			next = stpcpy(next, text[i]) + 1;
		}
	}
	names->identified = identified;
	free(node->names);
	node->names = names;
}

static void name_identified(struct cgtop_node *node, const struct cgtop_identity *identity)
{
	const struct cgtop_names *above = node->parent ? node->parent->names : NULL;
	bool in_pod = identity->container && above && above->text[CGTOP_POD];
	char full[PATH_MAX];
	const char *text[CGTOP_NR_NAMES] = {
		identity->namespace, identity->pod, identity->container, full,
		in_pod ? identity->container : full,
	};

	if (identity->pod)
		scnprintf(full, sizeof(full), "%s/%s%s%s", identity->namespace, identity->pod,
			  identity->container ? "/" : "", identity->container ?: "");
	else
		scnprintf(full, sizeof(full), "%s", identity->container);
	set_names(node, text, /*identified=*/true);
}

static void name_other(struct cgtop_node *node)
{
	const struct cgtop_names *above = node->parent ? node->parent->names : NULL;
	char brief[PATH_MAX], *full;
	const char *text[CGTOP_NR_NAMES] = { [CGTOP_BRIEF_NAME] = unescape(node->name, brief) };
	const char *prefix = node->parent ? cgtop_node__full_name(node->parent) : "";

	if (!above && text[CGTOP_BRIEF_NAME] == node->name)
		return;
	if (asprintf(&full, "%s%s%s", prefix, *prefix && strcmp(prefix, "/") ? "/" : "",
		     text[CGTOP_BRIEF_NAME]) < 0)
		return;

	for (int i = 0; above && i < CGTOP_FULL_NAME; i++)
		text[i] = above->text[i];
	text[CGTOP_FULL_NAME] = full;
	set_names(node, text, /*identified=*/false);
	free(full);
}

/* The top can be anywhere in a pod or a container, so its whole path is searched. */
static const struct cgtop_identity *identify_top(struct cgtop_runtimes *runtimes, const char *path)
{
	char copy[PATH_MAX], id[CGTOP_CONTAINER_ID_LEN + 1], *name;
	const struct cgtop_identity *identity = NULL;

	scnprintf(copy, sizeof(copy), "%s", path);
	while (!identity && (name = strrchr(copy, '/'))) {
		if (find_id(name + 1, id))
			identity = cgtop_runtimes__find(runtimes, id);
		*name = '\0';
	}
	return identity;
}

/* Looks further for a container that has just appeared. *@polled is set once that has been done. */
static const struct cgtop_identity *search(struct cgtop_runtimes *runtimes,
					   const struct cgtop_node *node, const char *id,
					   bool *polled)
{
	const char *user = strstr(node->path, "/user.slice/user-");
	unsigned int uid;

	if (user && strstarts(node->name, "libpod-") &&
	    sscanf(user, "/user.slice/user-%u.slice", &uid) == 1) {
		cgtop_runtimes__ask_user(runtimes, uid, id);
	} else if (!*polled) {
		cgtop_runtimes__poll(runtimes, /*force=*/true);
		*polled = true;
	}
	return cgtop_runtimes__find(runtimes, id);
}

/* Names the new cgroups, and tries the others again if the runtimes have told more. */
void cgtop_names__update(struct cgtop_tree *tree, struct cgtop_runtimes *runtimes)
{
	struct cgtop_node *node;
	bool polled = false;

	list_for_each_entry(node, &tree->nodes, entry) {
		const struct cgtop_identity *identity = NULL;
		char id[CGTOP_CONTAINER_ID_LEN + 1];

		if (node->named_at == runtimes->generation ||
		    (node->names && node->names->identified))
			continue;

		if (!node->parent) {
			identity = identify_top(runtimes, node->path);
		} else if (find_id(node->name, id)) {
			identity = cgtop_runtimes__find(runtimes, id);
			if (!identity && !node->named_at)
				identity = search(runtimes, node, id, &polled);
		}
		if (identity)
			name_identified(node, identity);
		else
			name_other(node);
		node->named_at = runtimes->generation;
	}
}
