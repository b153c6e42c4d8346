#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make save: write the commits in build/linux back to the patches and the new files.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/lib.sh"

checkout=$(shown "$tree")
[[ -d $tree/.git ]] || die "there is no $checkout; 'make tree' makes it"
[[ -z $(tree_git status --porcelain) ]] || die "$checkout has uncommitted changes"
[[ $(tree_git branch --show-current) ]] || die "$checkout is in the middle of a rebase"
! tree_git log --format=%s stock.. | grep -E '^(fixup|squash|amend)!' ||
	die "fold these first: git -C $checkout rebase -i --autosquash stock"

# print_diff COMMIT PATH...
print_diff() { tree_git diff --no-renames "$1^!" -- "${@:2}" | sed '/^index /d'; }

# print_patch COMMIT DIFF BASE_DIFF. Copy the files that it adds to $new, and write its
# changes to earlier files of ours there: see diffs_of.
print_patch() {
	local change path edits=() ours=() ours_here=()

	tree_git log -1 --format='From: %an <%ae>%nSubject: %s%n%n%b---' "$1"
	while read -r change path; do
		if [[ $change == A ]]; then
			printf 'diff --git a/%s b/%s\nnew file mode 100644\nindex 0000000..e69de29\n' \
				"$path" "$path"
			install -Dm "$([[ -x $tree/$path ]] && echo 755 || echo 644)" \
				"$tree/$path" "$new/$path"
		elif tree_git cat-file -e "stock:$path" 2>/dev/null; then
			edits+=("$path")
		elif grep -qxF "$path" "$scratch/others-add"; then
			ours+=("$path")
		else
			ours_here+=("$path")
		fi
	done < <(tree_git diff --no-renames --name-status "$1^!")
	((${#edits[@]} == 0)) || print_diff "$1" "${edits[@]}"
	((${#ours[@]} == 0)) || print_diff "$1" "${ours[@]}" >"$new/$2"
	((${#ours_here[@]} == 0)) || print_diff "$1" "${ours_here[@]}" >"$new/$3"
}

# A patch without what depends on who saves it, and from which release.
essence() { sed -e '1{/^From: /d}' -e '/^@@ /d' "$1"; }

keep_if_same() {
	if [[ -e $top/$1 && -e $new/$1 && $(essence "$top/$1") == "$(essence "$new/$1")" ]]; then
		cp "$top/$1" "$new/$1"
	fi
}

# print_series DIR: the new order. Each comment stays above the patch that it was above.
print_series() {
	sed -n "s|^$1/||p" "$scratch/order" | awk 'FILENAME == ARGV[1] {
			if (/^(#|$)/) comment = comment $0 "\n"
			else { above[$0] = comment; comment = "" }
			next
		}
		{ printf "%s%s\n", above[$0], $0 }' "$top/$1/$series_file" -
}

other_bases_patches() (
	for name in "${bases[@]}"; do
		[[ $name == "$linux_base" ]] || (use_base "$name" && patch_files)
	done
)

# Stage the whole result, so that a refusal changes nothing.
new=$scratch/new
release=$(release_in "$tree/Makefile")
patch_files >"$scratch/listed"
other_bases_patches >"$scratch/others"
mapfile -t others <"$scratch/others"
files_of A "${others[@]}" >"$scratch/others-add"
folder=patches/$(postings | sed -n 1p)
for commit in $(tree_git rev-list --reverse stock..); do
	name=$(tree_git log -1 --format=%f "$commit" | tr A-Z. a-z- | cut -c-72).patch

	# A new patch joins the posting of the one before it, for this base alone.
	if ! patch=$(grep -F "/$name" "$scratch/listed"); then
		patch=$folder/$linux_base/$name
		[[ $name != test-only-* ]] || patch=testing/patches/$linux_base/$name
	fi
	[[ $patch == testing/* ]] || folder=$(home_of "$patch")
	echo "$patch" >>"$scratch/order"

	file=$(patch_for "$release" "$patch")
	mapfile -t diffs < <(diffs_of "$patch")
	mkdir -p "$new/${file%/*}" "$new/${diffs[1]%/*}"
	print_patch "$commit" "${diffs[@]}" >"$new/$file"
	for file in "$file" "${diffs[@]}"; do
		keep_if_same "$file"
	done
done

old=()
while read -r patch; do
	file=$(patch_for "$release" "$patch")
	if grep -qxF "$patch" "$scratch/order"; then
		mapfile -t -O ${#old[@]} old < <(echo "$file"; diffs_of "$patch"; files_of A "$file")
		continue
	fi

	# It has been dropped. What another base needs of it stays.
	name=${patch##*/}
	old+=("$top/$(home_of "$patch")/$linux_base"*/"${name%.patch}".{patch,diff})
	grep -qF "/${patch##*/}" "$scratch/others" ||
		mapfile -t -O ${#old[@]} old < <(echo "$patch"; diffs_of "$patch"; files_of A "$file")
done <"$scratch/listed"
for dir in patches testing/patches; do
	mkdir -p "$new/$dir"
	print_series $dir >"$new/$dir/$series_file"
done

# Our files may have been edited here as well. Git must hold such an edit
# before it is overwritten.
if ! current "$tree/.git/queue-digest" "$(queue_digest)"; then
	[[ -z $(git -C "$top" status --porcelain -- {testing/,}patches/"$series_file" "${old[@]}") ]] ||
		die "the series has changed in this repository too; commit that first"
	say "The series had changed in this repository too: check 'git diff' for what is undone"
fi
(cd "$top" && rm -f -- "${old[@]}")
find "$new" -type d -empty -delete
cp -r "$new/." "$top/"
mark_saved
