#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make save: write the commits in build/linux back to patches/ and the new files.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/lib.sh"

[[ -d $tree/.git ]] || die "there is no build/linux; 'make tree' makes it"
[[ -z $(tree_git status --porcelain) ]] || die "build/linux has uncommitted changes"
[[ $(tree_git branch --show-current) ]] || die "build/linux is in the middle of a rebase"
! tree_git log --format=%s stock.. | grep -E '^(fixup|squash|amend)!' ||
	die "fold these first: git -C build/linux rebase -i --autosquash stock"

# Stage the whole result, so that a refusal changes nothing.
new=$scratch/new
mkdir -p "$new/patches"
for commit in $(tree_git rev-list --reverse stock..); do
	name=$(tree_git log -1 --format=%f "$commit" | tr A-Z. a-z- | cut -c-72).patch
	echo "$name" >>"$scratch/order"
	edits=()
	{
		tree_git log -1 --format='Subject: %s%n%n%b---' "$commit"
		while read -r change path; do
			if [[ $path == MAINTAINERS ]]; then
				echo "Merges: $path"
			elif [[ $change == A ]]; then
				echo "Adds: $path"
				install -Dm "$([[ -x $tree/$path ]] && echo 755 || echo 644)" \
					"$tree/$path" "$new/$(home "$path")"
			elif tree_git cat-file -e "stock:$path" 2>/dev/null; then
				edits+=("$path")
			else
				die "$name edits $path; fold that into the patch that adds the file"
			fi
		done < <(tree_git diff --no-renames --name-status "$commit^!")
		if ((${#edits[@]})); then
			echo
			tree_git diff --no-renames "$commit^!" -- "${edits[@]}" | sed '/^index /d'
		fi
	} >"$new/patches/$name"
done

# Each comment in the series file stays above the patch that it was above.
awk 'FILENAME == ARGV[1] {
		if (/^(#|$)/) comment = comment $0 "\n"
		else { above[$0] = comment; comment = "" }
		next
	}
	{ printf "%s%s\n", above[$0], $0 }' "$top/patches/series" "$scratch/order" \
	>"$new/patches/series"

# Our files may have been edited here as well. Git must hold such an edit
# before it is overwritten.
mapfile -t old < <(for path in $(new_files); do home "$path"; done
	patch_files | sed 's|^|patches/|')
if ! current "$tree/.git/queue-digest" "$(queue_digest)"; then
	[[ -z $(git -C "$top" status --porcelain -- patches/series "${old[@]}") ]] ||
		die "the series has changed in this repository too; commit that first"
	say "The series had changed in this repository too: check 'git diff' for what is undone"
fi
(cd "$top" && rm -f -- "${old[@]}")
cp -r "$new/." "$top/"
mark_saved
