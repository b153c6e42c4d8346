#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make tree: check out the series in build/linux, a commit for each patch.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/lib.sh"

sync_tree
tree_git log --reverse --oneline stock..
