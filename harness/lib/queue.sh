# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Turns the patches and our own files into git commits.
#
# A patch creates each file of ours empty, and the copy in this repository fills it.
# That copy is the last version. If later patches add to the file, each has a .diff
# beside it that says what, and those are undone to find the first.

# git, with none of the user's settings to change what it writes.
plain_git() {
	GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 git -c gc.auto=0 \
		-c core.compression=0 -c core.quotePath=false \
		-c user.name="$(git -C "$top" config user.name || echo Submitter)" \
		-c user.email="$(git -C "$top" config user.email || echo submitter@example.invalid)" \
		"$@"
}

tree_git() { plain_git -C "$tree" "$@"; }

# listed_in DIR: its quilt series for the base. Like all here, by their paths from the top.
listed_in() { sed -e '/^\(#\|$\)/d' -e "s|^|$1/|" "$top/$1/$series_file"; }

exported_patches() { listed_in patches; }

# With those that are for our guests, and no other tree.
patch_files() { exported_patches; listed_in testing/patches; }

# home_of PATCH: the folder of its posting, even if the patch is for one base or release.
home_of() { local dir=${1%/*}; echo "${dir%/"$linux_base"*}"; }

# patch_for RELEASE PATCH: a folder such as 6.12.107 in the patch's posting has the form
# that it takes on that release and on earlier ones of the base.
patch_for() {
	local file folder found=$2 nearest=''

	for file in "$top/$(home_of "$2")/${1%.*}".*/"${2##*/}"; do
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

# On any release of the base.
edited_files() {
	local listed

	mapfile -t listed < <(exported_patches)
	files_of M "${listed[@]}" "$top"/patches/*/"$linux_base".*/*.patch | sort -u
}

# diffs_of PATCH: where its changes to our own files are, if it has any. The second
# is for files that only this base has.
diffs_of() {
	local name=${1##*/}

	printf '%s\n' "$(home_of "$1")"/{,"$linux_base"/}"${name%.patch}.diff"
}

# Put in $scratch/first the first version of each file of ours that has several.
first_versions() {
	local dir=$scratch/first name diff path

	[[ ! -d $dir ]] || return 0
	plain_git init -q "$dir"
	for diff in $(patch_files | tac | while read -r name; do diffs_of "$name"; done); do
		[[ -e $top/$diff ]] || continue
		for path in $(files_of M "$diff"); do
			[[ -e $dir/$path ]] || install -Dm 644 "$top/$path" "$dir/$path"
		done
		plain_git -C "$dir" apply -R "$top/$diff" ||
			die "a file has changed too near what $diff adds to it;" \
				"make that change in $(shown "$tree") instead, and then 'make save'"
	done
}

# fill_files REPO PATCH: stage the contents of the files that it has created, and its
# changes to those that were there.
fill_files() {
	local path file

	for path in $(files_of A "$2"); do
		[[ -f $top/$path ]] || die "$2 adds $path, which is missing"
		file=$scratch/first/$path
		[[ -e $file ]] || file=$top/$path
		printf '100%s %s\t%s\n' "$([[ -x $top/$path ]] && echo 755 || echo 644)" \
			"$(plain_git -C "$1" hash-object -w --stdin <"$file")" "$path"
	done >"$scratch/filled"
	[[ ! -s $scratch/filled ]] || plain_git -C "$1" update-index --index-info <"$scratch/filled"
	for file in $(diffs_of "$2"); do
		[[ ! -e $top/$file ]] || plain_git -C "$1" apply --cached "$top/$file"
	done
}

# commit_on REPO COMMIT LIST...: commit each patch that the command LIST names on top
# of COMMIT, and print the last commit. No checkout changes.
commit_on() {
	local repo=$1 head=$2 release name subject

	first_versions
	local -x GIT_INDEX_FILE=$scratch/queue-index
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
	plain_git -C "$repo" commit -qm "Linux $linux_base"
	plain_git -C "$repo" tag stock
	head=$(commit_queue "$repo" exported_patches)
	plain_git -C "$repo" tag series "$head"
}

# Point the tag "stock" at the contents of SOURCE, less what a build left there.
import_linux() {
	local -x GIT_INDEX_FILE=$tree/.git/stock-index
	local source=(-C "$1" --git-dir="$tree/.git" --work-tree=.) contents

	[[ -e $GIT_INDEX_FILE ]] || say "Importing $1 into $(shown "$tree")"
	# Debian's .gitignore hides the whole top level.
	plain_git "${source[@]}" ls-files -zmo --exclude-per-directory=.gitignore \
		-x '!/[A-Za-z]*/' -x '!/[A-Z]*[A-Z]' -x '!/Makefile' -x '!/Kconfig' -x '!/Kbuild' \
		-x /debian/ |
		plain_git "${source[@]}" -c core.bigFileThreshold=1 update-index -z --add --remove --stdin
	contents=$(tree_git write-tree)
	[[ $(tree_git rev-parse -q --verify 'stock^{tree}') == "$contents" ]] ||
		tree_git tag -f stock "$(tree_git commit-tree -m "Linux $linux_base" "$contents")" >/dev/null
}

# A digest of all that build/linux is made from.
queue_digest() {
	{
		tree_git rev-parse stock
		(cd "$top" && find patches testing/patches -name "$series_file" -o -name '*.patch' -o \
			-name '*.diff' | sort | xargs sha1sum)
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
	exec {lock}>"$tree.lock"
	flock "$lock"
	need git
	source=$(linux_source)
	[[ -d $tree/.git ]] || plain_git init -q -b series "$tree"
	import_linux "$source"
	if ! current "$tree/.git/queue-digest" "$(queue_digest)"; then
		if tree_git rev-parse -q --verify saved >/dev/null &&
			[[ $(tree_git rev-parse HEAD) != $(tree_git rev-parse saved) ||
			$(tree_git status --porcelain) ]]; then
			die "both $(shown "$tree") and this repository have changed; keep the former" \
				"with 'make save', or drop it with 'git -C $(shown "$tree") reset --hard saved'"
		fi
		say "Applying the series to $(shown "$tree")"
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
