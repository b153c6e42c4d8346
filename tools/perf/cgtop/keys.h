/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CGTOP_KEYS_H
#define __PERF_CGTOP_KEYS_H

struct cgtop_live;

int cgtop_keys__read(struct cgtop_live *live);

#endif /* __PERF_CGTOP_KEYS_H */
