/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CGTOP_MESSAGES_H
#define __PERF_CGTOP_MESSAGES_H

#include <stdbool.h>
#include <linux/compiler.h>

struct strlist;

int cgtop_fail(const char *fmt, ...) __printf(1, 2);
int cgtop_fail_errno(const char *fmt, ...) __printf(1, 2);
int cgtop_fail_nomem(void);

void cgtop_note(const char *fmt, ...) __printf(1, 2);
void cgtop_note_always(const char *fmt, ...) __printf(1, 2);
struct strlist *cgtop_messages__publish(bool print);
void cgtop_messages__exit(void);

#endif /* __PERF_CGTOP_MESSAGES_H */
