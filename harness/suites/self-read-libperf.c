// SPDX-License-Identifier: GPL-2.0
/* Run libperf's evsel tests alone: its evlist tests need a kernel with tracepoints. */
#include <internal/tests.h>
#include "tests.h"

int tests_failed;
int tests_verbose;

int main(int argc, char **argv)
{
	return !!test_evsel(argc, argv);
}
