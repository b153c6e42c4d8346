/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CGTOP_JSON_H
#define __PERF_CGTOP_JSON_H

#include <stdio.h>

struct cgtop_rows;
struct cgtop_tree;

int cgtop_json__check(const struct cgtop_tree *tree);
int cgtop_json__print(struct cgtop_rows *rows, FILE *out);

#endif /* __PERF_CGTOP_JSON_H */
