// SPDX-License-Identifier: GPL-2.0
/*
 * Picks strings out of the JSON files of container runtimes.
 *
 * A file can be half written, or made by a user to do harm. It is never checked
 * as a whole: a lookup skips what it does not need, and finds nothing past damage.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/stat.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include "jsonfile.h"

#define MAX_FILE_SIZE	(16 << 20)

/* Returns the text, or NULL. A pipe or a device is not even opened. */
char *cgtop_jsonfile__load(const char *path)
{
	int fd = -1, handle = open(path, O_PATH);
	char name[32], *text = NULL;
	struct stat st;

	if (handle < 0)
		return NULL;
	scnprintf(name, sizeof(name), "/proc/self/fd/%d", handle);
	if (!fstat(handle, &st) && S_ISREG(st.st_mode) && st.st_size <= MAX_FILE_SIZE)
		fd = open(name, O_RDONLY | O_NONBLOCK);
	close(handle);
	if (fd < 0)
		return NULL;

	text = calloc(1, st.st_size + 1);
	if (text)
		readn(fd, text, st.st_size);
	close(fd);
	return text;
}

static const char *skip_space(const char *text)
{
	return text + strspn(text, " \t\r\n");
}

/* Returns what follows the character @c at the start of @text, or NULL. */
static const char *after(const char *text, char c)
{
	if (!text)
		return NULL;
	text = skip_space(text);
	return *text == c ? skip_space(text + 1) : NULL;
}

static const char *skip_string(const char *text)
{
	for (text++; *text != '"'; text++) {
		if (!*text || (*text == '\\' && !*++text))
			return NULL;
	}
	return text + 1;
}

static const char *skip_value(const char *text)
{
	size_t depth = 0;

	while (text && *text) {
		if (!depth && strchr(",:]}", *text))
			return text;
		if (*text == '[' || *text == '{')
			depth++;
		else if (*text == ']' || *text == '}')
			depth--;
		text = *text == '"' ? skip_string(text) : text + 1;
	}
	return NULL;
}

const char *cgtop_jsonfile__first(const char *array)
{
	return after(array, '[');
}

const char *cgtop_jsonfile__next(const char *element)
{
	return after(skip_value(element), ',');
}

const char *cgtop_jsonfile__member(const char *object, const char *key)
{
	const char *value, *name = after(object, '{');
	size_t len = strlen(key);

	for (; name; name = cgtop_jsonfile__next(value)) {
		value = after(skip_value(name), ':');
		if (*name == '"' && !strncmp(name + 1, key, len) && name[len + 1] == '"')
			return value;
	}
	return NULL;
}

/* Takes the escape that follows a backslash. Returns 0 unless it is of an ASCII character. */
static char unescape(const char **text)
{
	static const char letters[] = "\"\\/bfnrt", codes[] = "\"\\/\b\f\n\r\t";
	const char *at = *text, *letter = *at ? strchr(letters, *at) : NULL;

	if (letter)
		return codes[letter - letters];
	if (strncmp(at, "u00", 3) || at[3] < '0' || at[3] > '7' || !at[4])
		return 0;
	*text += 4;
	return strtol((char []){ at[3], at[4], '\0' }, NULL, 16);
}

/* Copies a string that is not empty and that fits. */
bool cgtop_jsonfile__string(const char *value, char *text, size_t size)
{
	size_t len = 0;

	if (!value || *value != '"')
		return false;
	for (value++; *value != '"'; value++) {
		char c = *value;

		if (c == '\\') {
			value++;
			c = unescape(&value);
		}
		if (!c || len + 1 == size)
			return false;
		text[len++] = c;
	}
	text[len] = '\0';
	return len;
}
