#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make verify: the slow checks in harness/verify, for before the series is sent.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/lib.sh"

run_suites verify
