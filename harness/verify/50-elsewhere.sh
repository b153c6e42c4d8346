#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make run works from the tarball and from a clone, starting with nothing.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"

need ccache git
elsewhere=$(mktemp -d)
trap 'rm -rf "$scratch" "$elsewhere"' EXIT

runs() {
	CCACHE_DIR=$(ccache -k cache_dir) XDG_CACHE_HOME=$elsewhere/cache LINUX='' \
		make -C "$1" run ARCH=powerpc | tee "$scratch/run" &&
		grep -q '100.00% .*shared 2 swapped 0' "$scratch/run"
}

mkdir "$elsewhere/my files é"
tar -C "$elsewhere/my files é" -xf "$top/$(make -s -C "$top" dist)"
check "make run from the tarball" runs "$elsewhere/my files é"/*
rm -rf "${elsewhere:?}"/*

git clone -q "file://$top" "$elsewhere/clone"
check "make run from a clone" runs "$elsewhere/clone"
