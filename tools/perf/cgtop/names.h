/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CGTOP_NAMES_H
#define __PERF_CGTOP_NAMES_H

#include "tree.h"

struct cgtop_runtimes;

enum cgtop_name {
	CGTOP_NAMESPACE,
	CGTOP_POD,
	CGTOP_CONTAINER,
	CGTOP_FULL_NAME,	/* stands alone */
	CGTOP_BRIEF_NAME,	/* is enough below its parent's */
	CGTOP_NR_NAMES
};

/* The names before the brief one are keys in JSON, and labels in Prometheus. */
extern const char * const cgtop_name_keys[CGTOP_BRIEF_NAME];

struct cgtop_names {
	const char	*text[CGTOP_NR_NAMES];	/* NULL if there is none */
	bool		identified;		/* it is itself a pod or a container */
	char		storage[];
};

void cgtop_names__update(struct cgtop_tree *tree, struct cgtop_runtimes *runtimes);

static inline const char *cgtop_node__full_name(const struct cgtop_node *node)
{
	return node->names ? node->names->text[CGTOP_FULL_NAME] : node->path;
}

static inline const char *cgtop_node__brief_name(const struct cgtop_node *node)
{
	return node->names ? node->names->text[CGTOP_BRIEF_NAME] : node->name;
}

#endif /* __PERF_CGTOP_NAMES_H */
