#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make dist: a tarball of the last commit.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/lib.sh"

need git
[[ -e $top/.git ]] || die "$top is not a git checkout, so it has no commit to release"
[[ -z $(git -C "$top" status --porcelain) ]] ||
	say "Changes that are not committed are left out"

name=perf-cgroup-series-$(git -C "$top" describe --tags --always | tr / -)
git -C "$top" archive --prefix="$name/" -o "$scratch/$name.tar.gz" HEAD
mkdir -p "$build/dist"
mv "$scratch/$name.tar.gz" "$build/dist/"
echo "build/dist/$name.tar.gz"
