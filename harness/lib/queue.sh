# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Turns the patches and our own files into git commits.
#
# A patch creates each file of ours empty, and the copy in this repository fills it.

# git, with none of the user's settings to change what it writes.
plain_git() {
	GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 git -c gc.auto=0 \
		-c core.compression=0 -c core.quotePath=false \
		-c user.name="$(git -C "$top" config user.name || echo Submitter)" \
		-c user.email="$(git -C "$top" config user.email || echo submitter@example.invalid)" \
		"$@"
}

tree_git() { plain_git -C "$tree" "$@"; }

# listed_in DIR: the patches of its quilt series. Like all here, by their paths from the top.
listed_in() { sed -e '/^\(#\|$\)/d' -e "s|^|$1/|" "$top/$1/series"; }

exported_patches() { listed_in patches; }

# With those that are for our guests, and no other tree.
patch_files() { exported_patches; listed_in testing/patches; }

# release_in MAKEFILE: the version of that Linux, as in 6.12.95.
release_in() { sed -n 's/^\(VERSION\|PATCHLEVEL\|SUBLEVEL\) = //p' "$1" | paste -sd.; }

# patch_for RELEASE PATCH: a folder such as 6.12.107 beside the patch has the form
# that it takes on that release and on earlier ones.
patch_for() {
	local file folder found=$2 nearest=''

	for file in "$top/${2%/*}/${1%.*}".*/"${2##*/}"; do
		folder=${file%/*}
		if ((${1##*.} <= ${folder##*.} && ${folder##*.} <= ${nearest:-${folder##*.}})); then
			found=${file#"$top"/} nearest=${folder##*.}
		fi
	done
	echo "$found"
}

# files_of A|M PATCH...: the files that those add, or that they modify.
files_of() {
	(cd "$top" && awk -v wanted="$1" '
		/^diff --git / {
			path = substr($3, 3)
			getline
			if ((/^new file/ ? "A" : "M") == wanted)
				print path
		}' "${@:2}" </dev/null)
}

# On any release.
new_files() { files_of A "$top"/patches/*/{,*/}*.patch "$top"/testing/patches/{,*/}*.patch | sort -u; }

edited_files() { files_of M "$top"/patches/*/{,*/}*.patch | sort -u; }

# fill_files REPO PATCH: stage the contents of the files that it has created.
fill_files() {
	local path

	for path in $(files_of A "$2"); do
		[[ -f $top/$path ]] || die "$2 adds $path, which is missing"
		printf '100%s %s\t%s\n' "$([[ -x $top/$path ]] && echo 755 || echo 644)" \
			"$(plain_git -C "$1" hash-object -w --stdin <"$top/$path")" "$path"
	done >"$scratch/filled"
	[[ ! -s $scratch/filled ]] || plain_git -C "$1" update-index --index-info <"$scratch/filled"
}

# commit_on REPO COMMIT LIST...: commit each patch that the command LIST names on top
# of COMMIT, and print the last commit. No checkout changes.
commit_on() {
	local -x GIT_INDEX_FILE=$scratch/queue-index
	local repo=$1 head=$2 release name subject

	release=$(release_in <(plain_git -C "$repo" show stock:Makefile))
	plain_git -C "$repo" read-tree "$head"
	for name in $("${@:3}"); do
		name=$(patch_for "$release" "$name")
		plain_git -C "$repo" apply --cached "$top/$name" ||
			die "$name does not apply to Linux $release"
		fill_files "$repo" "$name"
		subject=$(plain_git mailinfo "$scratch/message" /dev/null <"$top/$name" |
			sed -n 's/^Subject: //p')
		head=$(printf '%s\n\n%s\n' "$subject" "$(<"$scratch/message")" |
			plain_git -C "$repo" commit-tree -p "$head" \
				"$(plain_git -C "$repo" write-tree)")
	done
	plain_git -C "$repo" rev-parse "$head"
}

# commit_queue REPO LIST...: the same on top of the tag "stock".
commit_queue() { commit_on "$1" stock "${@:2}"; }

# small_queue SOURCE: make $scratch/queue, a repository of only the files that
# the series touches, with the series between the tags "stock" and "series".
small_queue() {
	local repo=$scratch/queue head

	need git
	plain_git init -q -b main "$repo"
	{ edited_files; echo Makefile; } | (cd "$1" && xargs cp --parents -t "$repo") ||
		die "$1 lacks a file that the series edits"
	plain_git -C "$repo" add -Af
	plain_git -C "$repo" commit -qm 'Linux 6.12'
	plain_git -C "$repo" tag stock
	head=$(commit_queue "$repo" exported_patches)
	plain_git -C "$repo" tag series "$head"
}

# Point the tag "stock" at the contents of SOURCE, less what a build left there.
import_linux() {
	local -x GIT_INDEX_FILE=$tree/.git/stock-index
	local source=(-C "$1" --git-dir="$tree/.git" --work-tree=.) contents

	[[ -e $GIT_INDEX_FILE ]] || say "Importing $1 into build/linux"
	# Debian's .gitignore hides the whole top level.
	plain_git "${source[@]}" ls-files -zmo --exclude-per-directory=.gitignore \
		-x '!/[A-Za-z]*/' -x '!/[A-Z]*[A-Z]' -x '!/Makefile' -x '!/Kconfig' -x '!/Kbuild' \
		-x /debian/ |
		plain_git "${source[@]}" -c core.bigFileThreshold=1 update-index -z --add --remove --stdin
	contents=$(tree_git write-tree)
	[[ $(tree_git rev-parse -q --verify 'stock^{tree}') == "$contents" ]] ||
		tree_git tag -f stock "$(tree_git commit-tree -m 'Linux 6.12' "$contents")" >/dev/null
}

# A digest of all that build/linux is made from.
queue_digest() {
	{
		tree_git rev-parse stock
		(cd "$top" && find patches testing/patches -name series -o -name '*.patch' |
			sort | xargs sha1sum)
		new_files | (cd "$top" && xargs sh -c 'sha1sum "$@"; stat -c %a "$@"' -)
	} | sha1sum
}

# Note that build/linux and this repository now hold the same series.
mark_saved() {
	tree_git tag -f saved >/dev/null
	queue_digest >"$tree/.git/queue-digest"
}

# Bring build/linux up to date. Only files that differ are rewritten, and
# edits made there stay for as long as this repository does not change.
sync_tree() {
	local source head lock

	[[ ! -e $scratch/synced ]] || return 0
	exec {lock}>"$build/linux.lock"
	flock "$lock"
	need git
	source=$(linux_source)
	[[ -d $tree/.git ]] || plain_git init -q -b series "$tree"
	import_linux "$source"
	if ! current "$tree/.git/queue-digest" "$(queue_digest)"; then
		if tree_git rev-parse -q --verify saved >/dev/null &&
			[[ $(tree_git rev-parse HEAD) != $(tree_git rev-parse saved) ||
			$(tree_git status --porcelain) ]]; then
			die "both build/linux and this repository have changed; keep the former" \
				"with 'make save', or drop it with 'git -C build/linux reset --hard saved'"
		fi
		say "Applying the series to build/linux"
		head=$(commit_queue "$tree" patch_files)
		tree_git reset -q --hard "$head"
		mark_saved
	fi
	touch "$scratch/synced"
	exec {lock}>&-
}

# check_out_stock DIR [COMMIT]: the unpatched source, or that commit on top of it.
check_out_stock() {
	[[ -d $1 ]] || tree_git worktree add -qf --detach "$1" stock
	plain_git -C "$1" checkout -q --detach "${2:-stock}"
}

# source_digest DIR PATHSPEC...: changes when one of those files does.
source_digest() {
	{
		plain_git -C "$1" ls-files -s -- "${@:2}"
		plain_git -C "$1" diff -- "${@:2}"
		plain_git -C "$1" ls-files -zo -- "${@:2}" | (cd "$1" && xargs -0r sha1sum)
	} | sha1sum
}
