// SPDX-License-Identifier: GPL-2.0
/* Runs libperf's tests of trees, without those that have nothing to do with cgroups. */
#include <internal/tests.h>
#include "tests.h"

int tests_failed;
int tests_verbose;

int main(int argc, char **argv)
{
	return !!test_cgroup(argc, argv);
}
