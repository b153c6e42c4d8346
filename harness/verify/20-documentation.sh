#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The manual and the man pages build, with no warning about a file of ours.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"

need make gcc perl python3-sphinx python3-yaml graphviz librsvg2-bin asciidoctor
sync_tree

# Not in build/linux, as Sphinx leaves generated pages among the source.
source=$base_dir/each
check_out_stock "$source"
plain_git -C "$source" checkout -q --detach "$(tree_git rev-parse HEAD)"
dir=$base_dir/out/documentation
rm -rf "$dir"
mkdir -p "$dir"
{ new_files; edited_files; } >"$scratch/ours"

# manual DIRECTORY: Linux's other pages have warnings of their own.
manual() {
	local page

	PATH=/usr/bin:$PATH make -C "$source" O="$dir" SPHINXDIRS="$1" htmldocs >"$scratch/log" 2>&1 ||
		die "$(tail -n 20 "$scratch/log")"
	while read -r page; do
		[[ -s $dir/Documentation/output/${page%rst}html ]] || die "$page was not built"
	done < <(sed -n "s|^Documentation/\($1/.*\.rst\)$|\1|p" "$scratch/ours")
	# cgroup-v2.rst refers to a label in a directory that is not built here.
	! grep -Ff "$scratch/ours" "$scratch/log" | grep -v "undefined label: 'psi'"
}

man_page() {
	make -s -C "$source/tools/perf/Documentation" OUTPUT="$dir/" USE_ASCIIDOCTOR=1 "$dir/$1.1" \
		>"$scratch/log" 2>&1 && [[ -s $dir/$1.1 ]] && ! grep -E 'WARNING|ERROR' "$scratch/log"
}

for part in admin-guide arch/powerpc; do
	check "Sphinx: $part" manual $part
done
for page in $(sed -n 's|^tools/perf/Documentation/\(perf-.*\)\.txt$|\1|p' "$scratch/ours" | xargs); do
	check "man page: $page" man_page "$page"
done
