/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CGTOP_RUNTIMES_H
#define __PERF_CGTOP_RUNTIMES_H

#include <stdbool.h>
#include <sys/stat.h>
#include <linux/types.h>

#define CGTOP_CONTAINER_ID_LEN	64
#define CGTOP_POD_ID_LEN	32	/* without its dashes */
#define CGTOP_NR_SOURCES	5

struct hashmap;

/* A pod or a container. A name that it does not have is NULL. */
struct cgtop_identity {
	char	*namespace;
	char	*pod;
	char	*container;

	char	id[CGTOP_CONTAINER_ID_LEN + 1];
	int	source;
	bool	listed;
	u64	unlisted_at;	/* an interval's number */
};

struct cgtop_runtimes {
	const char	*root;		/* of the host's files */
	struct hashmap	*identities;
	unsigned int	generation;	/* grows when an identity is added */
	u64		interval;
	bool		any_unlisted;
	struct cgtop_source {
		char		*path;
		struct stat	stat;	/* when it was last read */
		bool		again;
	} sources[CGTOP_NR_SOURCES];
};

int cgtop_runtimes__init(struct cgtop_runtimes *runtimes, const char *root);
void cgtop_runtimes__poll(struct cgtop_runtimes *runtimes, bool force);
void cgtop_runtimes__ask_user(struct cgtop_runtimes *runtimes, uid_t uid, const char *id);
void cgtop_runtimes__end_interval(struct cgtop_runtimes *runtimes);
const struct cgtop_identity *cgtop_runtimes__find(struct cgtop_runtimes *runtimes, const char *id);
void cgtop_runtimes__exit(struct cgtop_runtimes *runtimes);

size_t cgtop_hex_span(const char *text);
bool cgtop_pod_id(const char *text, char id[CGTOP_POD_ID_LEN + 1]);

#endif /* __PERF_CGTOP_RUNTIMES_H */
