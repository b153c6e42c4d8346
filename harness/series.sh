#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make series: write the patches, with their new files, for git am.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/lib.sh"

source=$(linux_source)
small_queue "$source"
plain_git -C "$scratch/queue" format-patch -q --cover-letter --no-signature \
	-o "$scratch/series" stock..series

subject=$(sed -n '1s/^Subject: //p' "$top/patches/cover-letter") \
	blurb=$(sed 1,2d "$top/patches/cover-letter") perl -pi -e '
	s/\*\*\* SUBJECT HERE \*\*\*/$ENV{subject}/;
	s/\*\*\* BLURB HERE \*\*\*/$ENV{blurb}/' "$scratch/series/0000-cover-letter.patch"

rm -rf "$build/series"
mv "$scratch/series" "$build/"
say "Wrote $(exported_patches | wc -l) patches and a cover letter to build/series"
