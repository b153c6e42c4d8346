#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make save: write the commits in build/linux back to the patches and the new files.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/lib.sh"

[[ -d $tree/.git ]] || die "there is no build/linux; 'make tree' makes it"
[[ -z $(tree_git status --porcelain) ]] || die "build/linux has uncommitted changes"
[[ $(tree_git branch --show-current) ]] || die "build/linux is in the middle of a rebase"
! tree_git log --format=%s stock.. | grep -E '^(fixup|squash|amend)!' ||
	die "fold these first: git -C build/linux rebase -i --autosquash stock"

# print_patch COMMIT NAME, and copy the files that it adds to $new.
print_patch() {
	local change path edits=()

	tree_git log -1 --format='From: %an <%ae>%nSubject: %s%n%n%b---' "$1"
	while read -r change path; do
		if [[ $change == A ]]; then
			printf 'diff --git a/%s b/%s\nnew file mode 100644\nindex 0000000..e69de29\n' \
				"$path" "$path"
			install -Dm "$([[ -x $tree/$path ]] && echo 755 || echo 644)" \
				"$tree/$path" "$new/$path"
		elif tree_git cat-file -e "stock:$path" 2>/dev/null; then
			edits+=("$path")
		else
			die "$2 edits $path; fold that into the patch that adds the file"
		fi
	done < <(tree_git diff --no-renames --name-status "$1^!")
	((${#edits[@]} == 0)) || tree_git diff --no-renames "$1^!" -- "${edits[@]}" | sed '/^index /d'
}

# A patch without what depends on who saves it, and from which release.
essence() { sed -e 1d -e '/^@@ /d' "$1"; }

# print_series DIR: the new order. Each comment stays above the patch that it was above.
print_series() {
	sed -n "s|^$1/||p" "$scratch/order" | awk 'FILENAME == ARGV[1] {
			if (/^(#|$)/) comment = comment $0 "\n"
			else { above[$0] = comment; comment = "" }
			next
		}
		{ printf "%s%s\n", above[$0], $0 }' "$top/$1/series" -
}

# Stage the whole result, so that a refusal changes nothing.
new=$scratch/new
release=$(release_in "$tree/Makefile")
patch_files >"$scratch/listed"
folder=patches/$(postings | sed -n 1p)
for commit in $(tree_git rev-list --reverse stock..); do
	name=$(tree_git log -1 --format=%f "$commit" | tr A-Z. a-z- | cut -c-72).patch

	# A new patch joins the posting of the one before it.
	patch=$(grep -F "/$name" "$scratch/listed") || patch=$folder/$name
	[[ $name != test-only-* ]] || patch=testing/patches/$name
	[[ $patch == testing/* ]] || folder=${patch%/*}
	echo "$patch" >>"$scratch/order"

	file=$(patch_for "$release" "$patch")
	mkdir -p "$new/${file%/*}"
	print_patch "$commit" "$name" >"$new/$file"
	if [[ -e $top/$file && $(essence "$top/$file") == "$(essence "$new/$file")" ]]; then
		cp "$top/$file" "$new/$file"
	fi
done

old=()
while read -r patch; do
	file=$(patch_for "$release" "$patch")
	mapfile -t -O ${#old[@]} old < <(echo "$file"; files_of A "$file")
	if ! grep -qxF "$patch" "$scratch/order"; then
		old+=("$patch" "$top/${patch%/*}"/*/"${patch##*/}")
	fi
done <"$scratch/listed"
for dir in patches testing/patches; do
	mkdir -p "$new/$dir"
	print_series $dir >"$new/$dir/series"
done

# Our files may have been edited here as well. Git must hold such an edit
# before it is overwritten.
if ! current "$tree/.git/queue-digest" "$(queue_digest)"; then
	[[ -z $(git -C "$top" status --porcelain -- {testing/,}patches/series "${old[@]}") ]] ||
		die "the series has changed in this repository too; commit that first"
	say "The series had changed in this repository too: check 'git diff' for what is undone"
fi
(cd "$top" && rm -f -- "${old[@]}")
cp -r "$new/." "$top/"
mark_saved
