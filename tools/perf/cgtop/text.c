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
#include <linux/unaligned.h>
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

#define EACH_BYTE(byte)	(0x0101010101010101ULL * (byte))

/*
 * Is each of these bytes printable ASCII, and no quote or backslash? The lowest that
 * is not sets the top bit of its place in one of the terms.
 */
static bool are_plain(u64 bytes)
{
	return !((bytes | (bytes + EACH_BYTE(1)) | (bytes - EACH_BYTE(' ')) |
		  ((bytes ^ EACH_BYTE('"')) - EACH_BYTE(1)) |
		  ((bytes ^ EACH_BYTE('\\')) - EACH_BYTE(1))) & EACH_BYTE(0x80));
}

/* How many bytes at the start of @text are printed as they are, in any syntax. */
size_t cgtop_text__plain(const char *text)
{
	size_t len = 0, whole = strlen(text) / sizeof(u64) * sizeof(u64);

	while (len < whole && are_plain(get_unaligned_le64(text + len)))
		len += sizeof(u64);
	while (text[len] >= ' ' && text[len] <= '~' && text[len] != '\\' && text[len] != '"')
		len++;
	return len;
}

void cgtop_text__print(FILE *out, const char *text, enum cgtop_syntax syntax)
{
	struct glyph glyph;

	while (*text) {
		const char *end = text + cgtop_text__plain(text);

		fwrite_unlocked(text, 1, end - text, out);
		if (!*end)
			break;
		text = next_glyph(end, syntax, &glyph);
		fputs(glyph.text, out);
	}
}

/* The number of terminal cells that @text takes. */
int cgtop_text__width(const char *text)
{
	int width = cgtop_text__plain(text);
	struct glyph glyph;

	for (text += width; *text; width += glyph.width)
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

/* A glyph of a text that is too long, and how much it would be missed. */
struct piece {
	const char	*start;
	int		width;
	int		rank;		/* the lowest are kept */
	bool		kept;
};

/* Ranks each piece by its distance from the start, or from where another text parts from ours. */
static void rank_pieces(struct piece *pieces, int nr, const char * const *others, int nr_others)
{
	const char *text = pieces->start;

	for (int i = 0; i < nr; i++)
		pieces[i].rank = i;

	for (int n = 0; n < nr_others; n++) {
		size_t same = 0;
		int fork = nr - 1;

		while (text[same] && text[same] == others[n][same])
			same++;
		if (text[same] == others[n][same])
			continue;
		while (pieces[fork].start > text + same)
			fork--;
		for (int i = 0; i < nr; i++)
			pieces[i].rank = min(pieces[i].rank, i < fork ? 2 * (fork - i) : i - fork);
	}
}

/* Each run of pieces that is left out takes a cell for its mark. Later pieces win a tie. */
static void keep_pieces(struct piece *pieces, int nr, int width)
{
	int used = 1;

	for (int rank = 0; rank <= width; rank++) {
		for (int i = nr - 1; i >= 0; i--) {
			if (pieces[i].rank != rank)
				continue;
			used += pieces[i].width - 1;
			used += (i && !pieces[i - 1].kept) + (i + 1 < nr && !pieces[i + 1].kept);
			if (used > width)
				return;
			pieces[i].kept = true;
		}
	}
}

/* As cgtop_text__fit(), but keeps what tells @text from the @others, with "~" for a gap. */
int cgtop_text__fit_among(FILE *out, const char *text, int width, const char * const *others,
			  int nr_others)
{
	struct piece *pieces = NULL;
	struct glyph glyph;
	int nr = 0, used = 0;

	if (width > 0 && cgtop_text__width(text) > width)
		pieces = calloc(strlen(text), sizeof(*pieces));
	if (!pieces)
		return cgtop_text__fit(out, text, width);

	for (; *text; pieces[nr++].width = glyph.width) {
		pieces[nr].start = text;
		text = next_glyph(text, CGTOP_PLAIN, &glyph);
	}
	rank_pieces(pieces, nr, others, nr_others);
	keep_pieces(pieces, nr, width);

	for (int i = 0; i < nr; i++) {
		if (pieces[i].kept) {
			next_glyph(pieces[i].start, CGTOP_PLAIN, &glyph);
			fputs(glyph.text, out);
			used += glyph.width;
		} else if (i + 1 == nr || pieces[i + 1].kept) {
			fputc(i + 1 == nr ? '>' : '~', out);
			used++;
		}
	}
	free(pieces);
	return used;
}

/*
 * Prints @value, whose last digits are @decimals, flush right in @width cells, and
 * a @suffix of a few bytes. With fprintf(), this would be most of a refresh.
 */
void cgtop_text__number(FILE *out, int width, u64 value, int decimals, const char *suffix)
{
	char text[96], *digits_end = text + sizeof(text) - 16, *end = digits_end;
	char *start = cgtop_text__digits(digits_end, value, decimals);

	while (digits_end - start < width && start > text)
		*--start = ' ';
	for (int more = width - (digits_end - start); more > 0; more--)
		fputc(' ', out);
	while (*suffix)
		*end++ = *suffix++;
	fwrite_unlocked(start, 1, end - start, out);
}
