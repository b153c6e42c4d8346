// SPDX-License-Identifier: GPL-2.0
/* unshare -m|-Cm COMMAND...: busybox's has no cgroup namespaces. */
#define _GNU_SOURCE
#include <err.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	if (argc < 3)
		errx(2, "usage: unshare -m|-Cm COMMAND...");
	if (!unshare(CLONE_NEWNS | (strchr(argv[1], 'C') ? CLONE_NEWCGROUP : 0)))
		execvp(argv[2], argv + 2);
	err(1, "%s", argv[2]);
}
