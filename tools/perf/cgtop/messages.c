// SPDX-License-Identifier: GPL-2.0
/*
 * Errors and notes, held back until there is a good place for them.
 *
 * An error ends the run, and is printed once the terminal is restored. A note
 * describes the present state: it is made anew in each interval, and printed
 * when it first appears.
 */
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include "util/debug.h"
#include "util/strlist.h"
#include "messages.h"
#include "text.h"

static char *failure;
static struct strlist *standing, *pending, *published;

static __printf(1, 0) char *format(const char *fmt, va_list args)
{
	char *text;

	return vasprintf(&text, fmt, args) < 0 ? NULL : text;
}

static void print_line(const char *text)
{
	fputs("perf cgtop: ", stderr);
	cgtop_text__print(stderr, text, CGTOP_PLAIN);
	fputc('\n', stderr);
}

/* Records why the run ends, unless that is already known. Returns -1. */
int cgtop_fail(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	if (!failure)
		failure = format(fmt, args);
	va_end(args);
	return -1;
}

/* The same, with errno as the cause. Any call can be the one to run out of descriptors. */
int cgtop_fail_errno(const char *fmt, ...)
{
	char sbuf[STRERR_BUFSIZE], *what;
	struct rlimit limit;
	int err = errno;
	va_list args;

	if (err == EMFILE && !getrlimit(RLIMIT_NOFILE, &limit))
		return cgtop_fail("the limit of %llu file descriptors is too low; %s",
				  (unsigned long long)limit.rlim_cur,
				  "raise it with 'ulimit -n', or name a CGROUP or a --depth");

	va_start(args, fmt);
	what = format(fmt, args);
	va_end(args);
	cgtop_fail("%s: %s", what ?: "error", str_error_r(err, sbuf, sizeof(sbuf)));
	free(what);
	return -1;
}

int cgtop_fail_nomem(void)
{
	return cgtop_fail("out of memory");
}

static void add_note(struct strlist **list, const char *text)
{
	if (!*list)
		*list = strlist__new(NULL, NULL);
	if (*list && text)
		strlist__add(*list, text);
}

static void __printf(2, 0) format_note(struct strlist **list, const char *fmt, va_list args)
{
	char *text = format(fmt, args);

	add_note(list, text);
	free(text);
}

/* Notes something that is true of this interval. */
void cgtop_note(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	format_note(&pending, fmt, args);
	va_end(args);
}

/* Notes something that is true of the rest of the run. */
void cgtop_note_always(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	format_note(&standing, fmt, args);
	va_end(args);
}

/* Ends the interval, and returns its notes or NULL. With @print, the new ones go to stderr. */
struct strlist *cgtop_messages__publish(bool print)
{
	struct str_node *note;

	if (standing) {
		strlist__for_each_entry(note, standing)
			add_note(&pending, note->s);
	}
	if (pending && print) {
		strlist__for_each_entry(note, pending) {
			if (!published || !strlist__has_entry(published, note->s))
				print_line(note->s);
		}
	}
	strlist__delete(published);
	published = pending;
	pending = NULL;
	return published;
}

/* Prints the error, if there was one. */
void cgtop_messages__exit(void)
{
	if (failure)
		print_line(failure);
	zfree(&failure);
	strlist__delete(standing);
	strlist__delete(pending);
	strlist__delete(published);
}
