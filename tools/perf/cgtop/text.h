/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CGTOP_TEXT_H
#define __PERF_CGTOP_TEXT_H

#include <stdio.h>
#include <linux/types.h>

enum cgtop_syntax {
	CGTOP_PLAIN,
	CGTOP_JSON,		/* between the quotes of a string */
	CGTOP_PROMETHEUS,	/* between the quotes of a label value */
};

void cgtop_text__print(FILE *out, const char *text, enum cgtop_syntax syntax);
int cgtop_text__width(const char *text);
int cgtop_text__fit(FILE *out, const char *text, int width);
int cgtop_text__fit_among(FILE *out, const char *text, int width, const char * const *others,
			  int nr_others);
void cgtop_text__number(FILE *out, int width, u64 value, int decimals, const char *suffix);

#endif /* __PERF_CGTOP_TEXT_H */
