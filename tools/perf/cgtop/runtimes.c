// SPDX-License-Identifier: GPL-2.0
/*
 * Learns the names of pods and containers from the files that the kubelet, Docker
 * and Podman keep. No daemon is asked: it is likely to be slow when we are needed.
 *
 * A source is read again when it has changed. What it no longer lists is kept for
 * two more intervals, so that a short job's row still finds its name. Nothing here
 * is an error: what cannot be read, or is past a limit, has no name.
 */
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include "util/hashmap.h"
#include "jsonfile.h"
#include "messages.h"
#include "runtimes.h"

#define MAX_IDENTITIES	100000
#define KEEP_INTERVALS	2

/* The kubelet cuts a long link's name, and with it the ID. This much must be left. */
#define MIN_ID_LEN	12

#define PODMAN_LIST	"containers/storage/overlay-containers/containers.json"
#define PODMAN_RM_LIST	"containers/storage/overlay-containers/volatile-containers.json"

enum { POD_LOGS, CONTAINER_LOGS, DOCKER, PODMAN, PODMAN_RM };

size_t cgtop_hex_span(const char *text)
{
	size_t len = 0;

	while ((text[len] >= '0' && text[len] <= '9') || (text[len] >= 'a' && text[len] <= 'f'))
		len++;
	return len;
}

/* Takes a pod's UID from the start of @text. systemd has '_' for '-', and a static pod neither. */
bool cgtop_pod_id(const char *text, char id[CGTOP_POD_ID_LEN + 1])
{
	size_t len = 0;

	while (len < CGTOP_POD_ID_LEN) {
		size_t span = cgtop_hex_span(text);

		if (!span || len + span > CGTOP_POD_ID_LEN)
			return false;
		memcpy(id + len, text, span);
		len += span;
		text += span;
		text += *text == '-' || *text == '_';
	}
	id[len] = '\0';
	return true;
}

static size_t hash_id(long id, void *ctx __maybe_unused)
{
	size_t hash = 0;

	for (int i = 0; i < MIN_ID_LEN; i++)
		hash = hash * 31 + ((const char *)id)[i];
	return hash;
}

static bool same_id(long left, long right, void *ctx __maybe_unused)
{
	const char *a = (const char *)left, *b = (const char *)right;

	return !strncmp(a, b, min(strlen(a), strlen(b)));
}

const struct cgtop_identity *cgtop_runtimes__find(struct cgtop_runtimes *runtimes, const char *id)
{
	struct cgtop_identity *identity;

	return hashmap__find(runtimes->identities, id, &identity) ? identity : NULL;
}

/* Notes that @source lists @id. Returns false if that is new. */
static bool is_known(struct cgtop_runtimes *runtimes, int source, const char *id)
{
	struct cgtop_identity *identity;

	if (!hashmap__find(runtimes->identities, id, &identity))
		return false;
	if (!identity->listed)
		identity->source = source;
	identity->listed = true;
	return true;
}

static void free_identity(struct cgtop_identity *identity)
{
	free(identity->namespace);
	free(identity->pod);
	free(identity->container);
	free(identity);
}

static void add_identity(struct cgtop_runtimes *runtimes, int source, const char *id,
			 const char *namespace, const char *pod, const char *container)
{
	struct cgtop_identity *identity;

	if (is_known(runtimes, source, id) || hashmap__size(runtimes->identities) >= MAX_IDENTITIES)
		return;
	identity = zalloc(sizeof(*identity));
	if (!identity)
		return;

	scnprintf(identity->id, sizeof(identity->id), "%s", id);
	identity->namespace = namespace ? strdup(namespace) : NULL;
	identity->pod = pod ? strdup(pod) : NULL;
	identity->container = container ? strdup(container) : NULL;
	identity->source = source;
	identity->listed = true;
	if (!identity->namespace != !namespace || !identity->pod != !pod ||
	    !identity->container != !container ||
	    hashmap__add(runtimes->identities, identity->id, identity))
		free_identity(identity);
	else
		runtimes->generation++;
}

/* NAMESPACE_POD_UID, of which no part has an underscore. */
static void add_pod(struct cgtop_runtimes *runtimes, int source, char *name)
{
	char *namespace = strsep(&name, "_"), *pod = strsep(&name, "_");
	char id[CGTOP_POD_ID_LEN + 1];

	if (name && *namespace && *pod && cgtop_pod_id(name, id))
		add_identity(runtimes, source, id, namespace, pod, NULL);
}

/* POD_NAMESPACE_CONTAINER-ID.log, a link to /var/log/pods/NAMESPACE_POD_UID/CONTAINER/N.log */
static void add_link(struct cgtop_runtimes *runtimes, int dirfd, const char *link)
{
	char copy[NAME_MAX + 1], target[PATH_MAX] = "", *name = copy;
	char *pod, *namespace, *id, *dir;
	size_t len;

	scnprintf(copy, sizeof(copy), "%s", link);
	pod = strsep(&name, "_");
	namespace = strsep(&name, "_");
	id = name ? strrchr(name, '-') : NULL;
	if (!id || id == name || !*pod || !*namespace)
		return;
	*id++ = '\0';
	len = cgtop_hex_span(id);
	if (len < MIN_ID_LEN || len > CGTOP_CONTAINER_ID_LEN || strcmp(id + len, ".log"))
		return;
	id[len] = '\0';
	if (is_known(runtimes, CONTAINER_LOGS, id))
		return;
	add_identity(runtimes, CONTAINER_LOGS, id, namespace, pod, name);

	/* In case the pods' directory is out of our sight. */
	if (readlinkat(dirfd, link, target, sizeof(target) - 1) < 0)
		return;
	dir = strstr(target, "/pods/");
	if (dir)
		add_pod(runtimes, CONTAINER_LOGS, dir + strlen("/pods/"));
}

static bool is_container_id(const char *text)
{
	return cgtop_hex_span(text) == CGTOP_CONTAINER_ID_LEN && !text[CGTOP_CONTAINER_ID_LEN];
}

static void add_docker(struct cgtop_runtimes *runtimes, const char *id)
{
	char path[PATH_MAX], name[NAME_MAX + 2], *config;

	if (!is_container_id(id) || is_known(runtimes, DOCKER, id))
		return;
	scnprintf(path, sizeof(path), "%s/%s/config.v2.json", runtimes->sources[DOCKER].path, id);
	config = cgtop_jsonfile__load(path);
	if (cgtop_jsonfile__string(cgtop_jsonfile__member(config, "Name"), name, sizeof(name)) &&
	    strcmp(name, "/"))
		add_identity(runtimes, DOCKER, id, NULL, NULL, name + (*name == '/'));
	free(config);
}

static void read_directory(struct cgtop_runtimes *runtimes, int source)
{
	DIR *dir = opendir(runtimes->sources[source].path);
	struct dirent *entry;

	for (int i = 0; dir && i < MAX_IDENTITIES && (entry = readdir(dir)); i++) {
		char name[NAME_MAX + 1];

		scnprintf(name, sizeof(name), "%s", entry->d_name);
		if (source == POD_LOGS)
			add_pod(runtimes, source, name);
		else if (source == CONTAINER_LOGS)
			add_link(runtimes, dirfd(dir), name);
		else
			add_docker(runtimes, name);
	}
	if (dir)
		closedir(dir);
}

/* [{"id": ID, "names": [NAME, ...]}, ...] Takes only the container @wanted, unless that is NULL. */
static void read_podman(struct cgtop_runtimes *runtimes, int source, const char *path,
			const char *wanted)
{
	char id[CGTOP_CONTAINER_ID_LEN + 1], name[NAME_MAX + 1];
	char *list = cgtop_jsonfile__load(path);

	for (const char *at = cgtop_jsonfile__first(list); at; at = cgtop_jsonfile__next(at)) {
		const char *names = cgtop_jsonfile__member(at, "names");

		if (cgtop_jsonfile__string(cgtop_jsonfile__member(at, "id"), id, sizeof(id)) &&
		    is_container_id(id) && (!wanted || !strcmp(id, wanted)) &&
		    cgtop_jsonfile__string(cgtop_jsonfile__first(names), name, sizeof(name)))
			add_identity(runtimes, source, id, NULL, NULL, name);
	}
	free(list);
}

static void unlist(struct cgtop_runtimes *runtimes, int source)
{
	struct hashmap_entry *slot;
	size_t bucket;

	hashmap__for_each_entry(runtimes->identities, slot, bucket) {
		struct cgtop_identity *identity = slot->pvalue;

		if (identity->source == source && identity->listed) {
			identity->listed = false;
			identity->unlisted_at = runtimes->interval;
			runtimes->any_unlisted = true;
		}
	}
}

/*
 * Reads the sources that have changed, and once more the next time: a timestamp
 * is coarse. Docker writes a container's file some time after making its
 * directory, so with @force that is looked through regardless.
 */
void cgtop_runtimes__poll(struct cgtop_runtimes *runtimes, bool force)
{
	for (int i = 0; i < CGTOP_NR_SOURCES; i++) {
		struct cgtop_source *source = &runtimes->sources[i];
		struct stat st = {};
		bool changed;

		stat(source->path, &st);
		changed = st.st_ino != source->stat.st_ino ||
			  memcmp(&st.st_ctim, &source->stat.st_ctim, sizeof(st.st_ctim));
		if (!changed && !source->again && !(force && i == DOCKER))
			continue;
		source->stat = st;
		source->again = changed;

		unlist(runtimes, i);
		if (i < PODMAN)
			read_directory(runtimes, i);
		else
			read_podman(runtimes, i, source->path, NULL);
	}
}

/* Looks for a rootless Podman container. A user's list gets to name no other. */
void cgtop_runtimes__ask_user(struct cgtop_runtimes *runtimes, uid_t uid, const char *id)
{
	static const char * const lists[] = { PODMAN_LIST, PODMAN_RM_LIST };
	struct passwd *user = NULL;
	char path[PATH_MAX];
	FILE *passwd;

	scnprintf(path, sizeof(path), "%s/etc/passwd", runtimes->root);
	passwd = fopen(path, "r");
	if (!passwd)
		return;
	do {
		user = fgetpwent(passwd);
	} while (user && user->pw_uid != uid);

	for (size_t i = 0; user && i < ARRAY_SIZE(lists); i++) {
		scnprintf(path, sizeof(path), "%s%s/.local/share/%s", runtimes->root, user->pw_dir,
			  lists[i]);
		read_podman(runtimes, CGTOP_NR_SOURCES, path, id);
	}
	fclose(passwd);
	unlist(runtimes, CGTOP_NR_SOURCES);
}

void cgtop_runtimes__end_interval(struct cgtop_runtimes *runtimes)
{
	struct hashmap_entry *slot, *next;
	size_t bucket;

	runtimes->interval++;
	if (!runtimes->any_unlisted)
		return;

	runtimes->any_unlisted = false;
	hashmap__for_each_entry_safe(runtimes->identities, slot, next, bucket) {
		struct cgtop_identity *identity = slot->pvalue;

		if (identity->listed)
			continue;
		if (runtimes->interval <= identity->unlisted_at + KEEP_INTERVALS) {
			runtimes->any_unlisted = true;
			continue;
		}
		hashmap__delete(runtimes->identities, identity->id, NULL, NULL);
		free_identity(identity);
	}
}

/* The host's files are below the directory @root, which is empty for our own. */
int cgtop_runtimes__init(struct cgtop_runtimes *runtimes, const char *root)
{
	char path[PATH_MAX], docker[PATH_MAX], *config;
	const char * const paths[][2] = {
		[POD_LOGS]		= { "/var/log", "pods" },
		[CONTAINER_LOGS]	= { "/var/log", "containers" },
		[DOCKER]		= { docker, "containers" },
		[PODMAN]		= { "/var/lib", PODMAN_LIST },
		[PODMAN_RM]		= { "/var/lib", PODMAN_RM_LIST },
	};

	scnprintf(path, sizeof(path), "%s/etc/docker/daemon.json", root);
	config = cgtop_jsonfile__load(path);
	if (!cgtop_jsonfile__string(cgtop_jsonfile__member(config, "data-root"), docker, PATH_MAX))
		scnprintf(docker, sizeof(docker), "/var/lib/docker");
	free(config);

	runtimes->root = root;
	runtimes->generation = 1;
	for (int i = 0; i < CGTOP_NR_SOURCES; i++) {
		scnprintf(path, sizeof(path), "%s%s/%s", root, paths[i][0], paths[i][1]);
		runtimes->sources[i].path = strdup(path);
		if (!runtimes->sources[i].path)
			return cgtop_fail_nomem();
	}
	runtimes->identities = hashmap__new(hash_id, same_id, NULL);
	return IS_ERR(runtimes->identities) ? cgtop_fail_nomem() : 0;
}

void cgtop_runtimes__exit(struct cgtop_runtimes *runtimes)
{
	struct hashmap_entry *slot;
	size_t bucket;

	for (int i = 0; i < CGTOP_NR_SOURCES; i++)
		zfree(&runtimes->sources[i].path);
	if (IS_ERR_OR_NULL(runtimes->identities))
		return;
	hashmap__for_each_entry(runtimes->identities, slot, bucket)
		free_identity(slot->pvalue);
	hashmap__free(runtimes->identities);
}
