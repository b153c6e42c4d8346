# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Turns patches/ and the new files into git commits.
#
# A file in patches/ is a subject, a message, a "---" line, an "Adds: PATH"
# line for each new file, and a diff of the files that Linux already has.
# "Merges: MAINTAINERS" stands for our entry in that file.

# git, with none of the user's settings to change what it writes.
plain_git() {
	GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 git -c gc.auto=0 \
		-c core.compression=0 -c core.quotePath=false \
		-c user.name="$(git -C "$top" config user.name || echo Submitter)" \
		-c user.email="$(git -C "$top" config user.email || echo submitter@example.invalid)" \
		"$@"
}

tree_git() { plain_git -C "$tree" "$@"; }

patch_files() { sed -e '/^\(#\|$\)/d' "$top/patches/series"; }

# A patch whose subject starts with "TEST ONLY:" is for our guests, and no other tree.
exported_patches() { patch_files | sed '/^test-only-/d'; }

series_groups() { sed -n 's/^# Group \([a-z-]*\).*/\1/p' "$top/patches/series"; }

# group_patches GROUP: its patches, after those of the groups that it needs.
group_patches() {
	local needed group

	needed=$(sed -n "s/^# Group $1, after \([a-z -]*\):.*/\1/p" "$top/patches/series")
	for group in ${needed// and / }; do
		group_patches "$group"
	done
	sed -n "/^# Group $1[:,]/,/^# \(Group\|Last\)/{/^[^#]/p}" "$top/patches/series"
}

# home PATH: where this repository keeps the new file that Linux gets at PATH.
home() { [[ $1 == kernel/events/Kconfig ]] && echo Kconfig || echo "$1"; }

new_files() { (cd "$top/patches" && patch_files | xargs -r sed -n 's/^Adds: //p'); }

edited_files() {
	(cd "$top/patches" && exported_patches | xargs -r sed -n \
		-e 's|^diff --git a/\([^ ]*\) .*|\1|p' -e 's/^Merges: //p') | sort -u
}

# Copy Linux's MAINTAINERS, with our entry in its alphabetical place.
merge_maintainers() {
	entry=$(grep -v '^#' "$top/MAINTAINERS") LC_ALL=C awk '
		/^3C59X/ { listing = 1 }
		listing && !done && previous == "" && toupper($0) > ENVIRON["entry"] {
			print ENVIRON["entry"] "\n"
			done = 1
		}
		{ print; previous = $0 }'
}

# stage REPO PATH MODE: put standard input in the index.
stage() {
	local blob

	blob=$(plain_git -C "$1" hash-object -w --stdin)
	plain_git -C "$1" update-index --add --cacheinfo "$3,$blob,$2"
}

# commit_queue REPO LIST...: commit each patch that the command LIST names on top
# of the tag "stock", and print the last commit. No checkout changes.
commit_queue() {
	local -x GIT_INDEX_FILE=$scratch/queue-index
	local repo=$1 head=stock name patch path file

	plain_git -C "$repo" read-tree stock
	for name in $("${@:2}"); do
		patch=$top/patches/$name
		if grep -q '^diff --git' "$patch"; then
			plain_git -C "$repo" apply --cached "$patch" ||
				die "patches/$name does not apply to this Linux"
		fi
		while read -r path; do
			file=$top/$(home "$path")
			[[ -f $file ]] || die "patches/$name adds $path, which is missing"
			stage "$repo" "$path" "$([[ -x $file ]] && echo 100755 || echo 100644)" <"$file"
		done < <(sed -n 's/^Adds: //p' "$patch")
		if grep -qx 'Merges: MAINTAINERS' "$patch"; then
			plain_git -C "$repo" show :MAINTAINERS | merge_maintainers |
				stage "$repo" MAINTAINERS 100644
		fi
		head=$(sed -e '1s/^Subject: //' -e '/^---$/,$d' "$patch" |
			plain_git -C "$repo" commit-tree -p "$head" \
				"$(plain_git -C "$repo" write-tree)")
	done
	plain_git -C "$repo" rev-parse "$head"
}

# small_queue SOURCE: make $scratch/queue, a repository of only the files that
# the series touches, with the series between the tags "stock" and "series".
small_queue() {
	local repo=$scratch/queue head

	need git
	plain_git init -q -b main "$repo"
	edited_files | (cd "$1" && xargs cp --parents -t "$repo") ||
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
	local path

	{
		tree_git rev-parse stock
		patch_files | (cd "$top/patches" && xargs -r sha1sum)
		for path in $(new_files) MAINTAINERS; do
			home "$path"
		done | (cd "$top" && xargs sh -c 'sha1sum "$@"; stat -c %a "$@"' -)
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
