#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make series: write the patches, with their new files, for git am: as one series, and
# as a directory for each posting.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/lib.sh"

# write_mails DIR RANGE LETTER [POSTSCRIPT]
write_mails() {
	plain_git -C "$scratch/queue" format-patch -q --cover-letter --no-signature -o "$1" "$2"
	subject=$(header_of "$3" Subject) blurb=$(sed '1,/^$/d' "$top/$3")${4:-} perl -pi -e '
		s/\*\*\* SUBJECT HERE \*\*\*/$ENV{subject}/;
		s/\*\*\* BLURB HERE \*\*\*/$ENV{blurb}/' "$1/0000-cover-letter.patch"
}

# applies_to POSTING: the last paragraph of its cover letter.
applies_to() {
	local name lead=$', after these postings:\n\n'

	printf '\n\nThis applies to Linux %s' "$(release_in "$source/Makefile")"
	for name in $(needs "$1"); do
		printf '%s  %s' "$lead" "$(header_of "patches/$name/cover-letter" Subject)"
		lead=$'\n'
	done
	[[ $(needs "$1") ]] || echo ', and needs no other posting.'
}

split=$(postings | sort | uniq -d)
[[ -z $split ]] || die "the patches of $split are not together in patches/series"
source=$(linux_source)
small_queue "$source"
write_mails "$scratch/series" stock..series patches/cover-letter

number=0 left=$(exported_patches | wc -l)
for posting in $(postings); do
	printf -v dir '%s/postings/%02d-%s' "$scratch" $((++number)) "$posting"
	base=series~$left
	left=$((left - $(posting_patches "$posting" | wc -l)))
	write_mails "$dir" "$base..series~$left" "patches/$posting/cover-letter" \
		"$(applies_to "$posting")"
done

rm -rf "$build"/{series,postings}
mv "$scratch"/{series,postings} "$build/"
say "Wrote $(exported_patches | wc -l) patches and a cover letter to build/series," \
	"and the same as $number postings to build/postings"
