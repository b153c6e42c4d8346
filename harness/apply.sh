#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make apply: put the series into a user's tree, all or nothing.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/lib.sh"

[[ ${LINUX:-} ]] || die "name the tree: make apply LINUX=DIR"
source=$(linux_source)
small_queue "$source"
plain_git -C "$scratch/queue" diff --binary stock series >"$scratch/series.diff"

# Inside a larger repository git would take the paths from that one's top.
GIT_CEILING_DIRECTORIES=$(dirname "$source") plain_git -C "$source" apply "$scratch/series.diff" ||
	die "the series does not apply to $source, which is unchanged"
say "Applied $(exported_patches | wc -l) patches to $source"
