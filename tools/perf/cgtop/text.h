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

size_t cgtop_text__plain(const char *text);
void cgtop_text__print(FILE *out, const char *text, enum cgtop_syntax syntax);
int cgtop_text__width(const char *text);
int cgtop_text__fit(FILE *out, const char *text, int width);
int cgtop_text__fit_among(FILE *out, const char *text, int width, const char * const *others,
			  int nr_others);
void cgtop_text__number(FILE *out, int width, u64 value, int decimals, const char *suffix);

/* Room for any u64 with a point. */
#define CGTOP_MAX_DIGITS	24

/* Writes @value, whose last digits are @decimals, up to @end. Returns where it starts. */
static inline char *cgtop_text__digits(char *end, u64 value, int decimals)
{
	do {
		*--end = '0' + value % 10;
		value /= 10;
		if (!--decimals)
			*--end = '.';
	} while (value || decimals >= 0);
	return end;
}

#endif /* __PERF_CGTOP_TEXT_H */
