# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A posting is a folder in patches/: what is sent to one maintainer as one thread.
#
# Its cover-letter has a "Subject:" line, perhaps a "Depends-on:" line with the names of
# other postings, an empty line and the text.

postings() { exported_patches | cut -d/ -f2 | uniq; }
posting_patches() { exported_patches | grep "^patches/$1/"; }

# header_of LETTER NAME
header_of() { sed -n "/^$/q;s/^$2: //p" "$top/$1"; }

all_needs() {
	local name

	for name in $(header_of "patches/$1/cover-letter" Depends-on); do
		[[ -d $top/patches/$name ]] || die "the $1 posting depends on $name, which is none"
		echo "$name"
		all_needs "$name"
	done
}

# needs POSTING: those that it depends on, directly or not, in the order of the series.
needs() {
	all_needs "$1" >"$scratch/needs"
	postings | grep -xFf "$scratch/needs" || true
}

needed_patches() {
	local name

	for name in $(needs "$1"); do
		posting_patches "$name"
	done
}
