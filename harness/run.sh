#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make run: count a tree of cgroups in the patched guest.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/lib.sh"

use_arch "$guest_arch"
need_guest_tools
boot demo
