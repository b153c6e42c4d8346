#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make test: run the scripts in harness/suites, and add up the TAP that they print.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/lib.sh"

run_suites suites
