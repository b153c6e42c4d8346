#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A short random stress, random crowded PMUs, and the same random calls on both paths.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"

use_arch x86
boot -k debug -c 4 'stress 1 20000'
use_arch powerpc
boot -c 4 'stress 1 40000'
boot 'crowds 1 2 3 4 5 6; both-paths 1 2 3 4 5'
