// SPDX-License-Identifier: GPL-2.0
/* Run libperf's evsel tests alone: its evlist tests need a kernel with tracepoints. */
#include <internal/tests.h>
#include "kselftest.h"
#include "tests.h"

int tests_failed;
int tests_verbose;

int main(int argc, char **argv)
{
	ksft_set_plan(1);
	ksft_test_result(!test_evsel(argc, argv), "libperf's evsel tests\n");
	ksft_finished();
}
