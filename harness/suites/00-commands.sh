#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make series, dist, apply, guest and run, as a user calls them.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"

shopt -s extglob

user_make() { make -s -C "$top" "$@" 2>&1 | tee "$scratch/said"; }
refused() { ! user_make "${@:2}" && grep -qF -- "$1" "$scratch/said"; }
prints() { user_make "${@:2}" && grep -qF -- "$1" "$scratch/said"; }

# A user's tree, cut down to the files that matter, under an awkward name.
source=$(linux_source)
mine="$scratch/my linux é \$x"
mkdir "$mine"
{ edited_files; echo Makefile; } | (cd "$source" && xargs cp --parents -t "$mine")
plain_git -C "$mine" init -q
plain_git -C "$mine" add -A
plain_git -C "$mine" commit -qm pristine
plain_git clone -q "$mine" "$scratch/am"

contents() { plain_git -C "$1" add -Af && plain_git -C "$1" write-tree; }

series_takes_git_am() {
	user_make series && grep -q '^Subject: \[PATCH 0*/' "$build/series/0000-cover-letter.patch" &&
		plain_git -C "$scratch/am" am "$build"/series/!(0000-*) &&
		cmp "$scratch/am/kernel/events/Kconfig" "$top/Kconfig" &&
		grep -qxF "$(sed -n 2p "$top/MAINTAINERS")" "$scratch/am/MAINTAINERS"
}

apply_changes_nothing() {
	local before

	before=$(contents "$mine")
	refused "$1" apply "LINUX=$mine" && [[ $(contents "$mine") == "$before" ]]
}

apply_matches_series() {
	user_make apply "LINUX=$(realpath --relative-to="$top" "$mine")" &&
		[[ $(contents "$mine") == $(contents "$scratch/am") ]]
}

tarball_gives_the_series() {
	local dir="$scratch/un packed é"

	mkdir "$dir" && user_make dist && tar -C "$dir" -xf "$top/$(tail -n 1 "$scratch/said")" &&
		XDG_CACHE_HOME=$scratch make -C "$dir"/* series LINUX="$source" &&
		[[ -s $(echo "$dir"/*/build/series/0001-*) ]] && ! make -C "$dir"/* dist
}

group_applies() { commit_queue "$scratch/queue" group_patches "$1"; }

small_queue "$source"
for group in $(series_groups); do
	check "the $group group applies alone" group_applies "$group"
done
if [[ -e $top/.git ]]; then
	check "make dist's tarball gives the series" tarball_gives_the_series
else
	echo "ok - make dist's tarball gives the series # SKIP this is not a git checkout"
fi
check "make torture refuses a bad seed" refused "SEED=x is not a number" torture SEED=x
check "make series gives patches for git am" series_takes_git_am
echo >"$mine/Documentation/admin-guide/index.rst"
check "make apply is all or nothing" apply_changes_nothing "does not apply"
plain_git -C "$mine" reset -q --hard
sed -i 's/^PATCHLEVEL = 12/PATCHLEVEL = 1/' "$mine/Makefile"
check "make apply refuses another version" apply_changes_nothing "is not Linux 6.12"
plain_git -C "$mine" reset -q --hard
check "make apply gives what git am gives" apply_matches_series
check "make apply refuses a patched tree" apply_changes_nothing "already has the series"
check "make apply refuses what is not Linux" refused "not a Linux source tree" apply LINUX=/

# So that the long build shows its progress.
use_arch powerpc
boot true

every_level_is_shared() {
	user_make run ARCH=powerpc &&
		(($(grep -cE '^shop.* [1-9][0-9]* +100.00% +shared 2 swapped 0' "$scratch/said") == 12))
}

guest=(guest ARCH=powerpc)
# shellcheck disable=SC2016 # for the guest's shell
check "CMD arrives as typed" prints '"é" 2 x' "${guest[@]}" 'CMD=a=x; echo "\"é\"" $(nproc) $a'
check "CMD's status is reported" refused "Error 7" "${guest[@]}" "CMD=exit 7"
check "a warning fails the guest" refused "WARNING: made up" "${guest[@]}" \
	"CMD=echo '<2>WARNING: made up' >/dev/kmsg"
check "a hang fails the guest" refused "the guest hung" "${guest[@]}" TIMEOUT=3 "CMD=yes >/dev/null"
check "an unknown ARCH is refused" refused "ARCH=vax is not" guest ARCH=vax
check "make run counts every level, all of the time" every_level_is_shared
