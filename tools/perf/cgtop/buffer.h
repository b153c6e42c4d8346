/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Gathers the many short pieces of JSON and of the textfile on their way to a
 * stream. A call of stdio for each would be most of a refresh.
 */
#ifndef __PERF_CGTOP_BUFFER_H
#define __PERF_CGTOP_BUFFER_H

#include <string.h>
#include <linux/compiler.h>
#include "text.h"

struct cgtop_buffer {
	FILE	*out;
	size_t	len;
	char	text[1 << 16];
};

static inline void cgtop_buffer__init(struct cgtop_buffer *buf, FILE *out)
{
	buf->out = out;
	buf->len = 0;
}

/* Returns the stream, which may then be written directly. */
static inline FILE *cgtop_buffer__flush(struct cgtop_buffer *buf)
{
	fwrite(buf->text, 1, buf->len, buf->out);
	buf->len = 0;
	return buf->out;
}

/* Adds the first @len of the @size bytes at @text. A constant @size saves a call. */
static __always_inline void cgtop_buffer__add_part(struct cgtop_buffer *buf, const char *text,
						   size_t len, size_t size)
{
	if (unlikely(size > sizeof(buf->text) - buf->len)) {
		fwrite(text, 1, len, cgtop_buffer__flush(buf));
		return;
	}
	memcpy(buf->text + buf->len, text, size);
	buf->len += len;
}

static __always_inline void cgtop_buffer__add(struct cgtop_buffer *buf, const char *text,
					      size_t len)
{
	cgtop_buffer__add_part(buf, text, len, len);
}

static __always_inline void cgtop_buffer__puts(struct cgtop_buffer *buf, const char *text)
{
	cgtop_buffer__add(buf, text, strlen(text));
}

/* As cgtop_text__print(). */
static inline void cgtop_buffer__name(struct cgtop_buffer *buf, const char *text,
				      enum cgtop_syntax syntax)
{
	size_t plain = cgtop_text__plain(text);

	cgtop_buffer__add(buf, text, plain);
	if (text[plain])
		cgtop_text__print(cgtop_buffer__flush(buf), text + plain, syntax);
}

/* The last digits of @value are @decimals. */
static inline void cgtop_buffer__number(struct cgtop_buffer *buf, u64 value, int decimals)
{
	char text[2 * CGTOP_MAX_DIGITS], *end = text + CGTOP_MAX_DIGITS;
	char *start = cgtop_text__digits(end, value, decimals);

	cgtop_buffer__add_part(buf, start, end - start, CGTOP_MAX_DIGITS);
}

#endif /* __PERF_CGTOP_BUFFER_H */
