// SPDX-License-Identifier: GPL-2.0
/*
 * Prints names that someone else chose.
 *
 * A cgroup's name is any string of bytes, and a container picks its own. Bytes
 * that are not UTF-8, or that would steer a terminal, are written as \xHH. Two
 * names must never print alike, so a backslash that could be taken for the
 * start of such an escape becomes \x5c. Other backslashes stay, which keeps
 * systemd's "\x2d" as it is on disk.
 */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <linux/kernel.h>
#include "text.h"

/* One character, as it is printed. */
struct glyph {
	char	text[24];
	int	width;
};

/* Returns the length of the UTF-8 character at @s, or 0 if there is none. */
static int utf8_decode(const unsigned char *s, unsigned int *code)
{
	static const unsigned int shortest[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	int len;

	*code = *s;
	if (*s < 0x80)
		return 1;
	if (*s < 0xc0 || *s >= 0xf8)
		return 0;

	len = *s >= 0xf0 ? 4 : *s >= 0xe0 ? 3 : 2;
	*code &= 0x7f >> len;
	for (int i = 1; i < len; i++) {
		if ((s[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (s[i] & 0x3f);
	}
	if (*code < shortest[len] || *code > 0x10ffff || (*code >= 0xd800 && *code <= 0xdfff))
		return 0;
	return len;
}

/* C0 and C1 codes, line separators, and what reverses the direction of text. */
static bool is_control(unsigned int code)
{
	return code < 0x20 || (code >= 0x7f && code <= 0x9f) ||
	       (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

static bool looks_escaped(const char *s, enum cgtop_syntax syntax)
{
	unsigned int byte;

	if (s[0] != '\\' || s[1] != 'x' || strspn(s + 2, "0123456789abcdef") < 2)
		return false;

	byte = strtoul((char []){ s[2], s[3], '\0' }, NULL, 16);
	return byte == '\\' || byte >= 0x80 || (syntax != CGTOP_JSON && is_control(byte));
}

/* Converts the character at @s, and returns where the next one starts. */
static const char *next_glyph(const char *s, enum cgtop_syntax syntax, struct glyph *glyph)
{
	const char *quote = syntax == CGTOP_PLAIN ? "" : "\\";
	const unsigned char *bytes = (const unsigned char *)s;
	size_t size = sizeof(glyph->text);
	unsigned int code;
	int len = utf8_decode(bytes, &code);

	if (len && is_control(code) && syntax == CGTOP_JSON) {
		glyph->width = scnprintf(glyph->text, size, "\\u%04x", code);
	} else if (!len || is_control(code) || looks_escaped(s, syntax)) {
		/* What follows this byte in the character is no longer UTF-8. */
		len = 1;
		glyph->width = scnprintf(glyph->text, size, "%s\\x%02x", quote, *bytes);
	} else if (code == '\\' || code == '"') {
		glyph->width = scnprintf(glyph->text, size, "%s%c", quote, code);
	} else {
		memcpy(glyph->text, s, len);
		glyph->text[len] = '\0';
		glyph->width = len == 1 ? 1 : wcwidth(code);
		/* The locale does not know it: assume the worst. */
		if (glyph->width < 0)
			glyph->width = 2;
	}
	return s + len;
}

void cgtop_text__print(FILE *out, const char *text, enum cgtop_syntax syntax)
{
	struct glyph glyph;

	while (*text) {
		const char *end = text;

		while (*end >= ' ' && *end <= '~' && *end != '\\' && *end != '"')
			end++;
		fwrite(text, 1, end - text, out);
		if (!*end)
			break;
		text = next_glyph(end, syntax, &glyph);
		fputs(glyph.text, out);
	}
}

/* The number of terminal cells that @text takes. */
int cgtop_text__width(const char *text)
{
	struct glyph glyph;
	int width = 0;

	for (; *text; width += glyph.width)
		text = next_glyph(text, CGTOP_PLAIN, &glyph);
	return width;
}

/* Prints @text in at most @width cells, with ">" if it is cut. Returns the cells used. */
int cgtop_text__fit(FILE *out, const char *text, int width)
{
	bool cut = cgtop_text__width(text) > width;
	struct glyph glyph;
	int used = 0;

	if (width <= 0)
		return 0;

	for (; *text; used += glyph.width) {
		text = next_glyph(text, CGTOP_PLAIN, &glyph);
		if (used + glyph.width > width - cut)
			break;
		fputs(glyph.text, out);
	}
	if (cut)
		fputc('>', out);
	return used + cut;
}
