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
release=$(release_in "$source/Makefile")
mine="$scratch/my linux é \$x"
mkdir "$mine"
{ edited_files; echo Makefile; } | (cd "$source" && xargs cp --parents -t "$mine")
plain_git -C "$mine" init -q
plain_git -C "$mine" add -A
plain_git -C "$mine" commit -qm pristine
for name in am postings raw quilt; do
	plain_git clone -q "$mine" "$scratch/$name"
done
need python3 quilt

contents() { plain_git -C "$1" add -Af && plain_git -C "$1" write-tree; }

series_takes_git_am() {
	user_make series && grep -q '^Subject: \[PATCH 0*/' "$build/series/0000-cover-letter.patch" &&
		plain_git -C "$scratch/am" am "$build"/series/!(0000-*) &&
		cmp {"$scratch/am","$top"}/kernel/events/cgroup/Kconfig &&
		grep -qxF 'PERFORMANCE EVENTS CGROUP COUNTING' "$scratch/am/MAINTAINERS"
}

same_as_am() { [[ $(contents "$scratch/$1") == $(contents "$scratch/am") ]]; }

postings_add_up() {
	local dir

	for dir in "$build"/postings/*; do
		grep -E '^Subject: \[PATCH 0+/([1-9]|1[0-5])\] [^*]' "$dir/0000-cover-letter.patch" &&
			plain_git -C "$scratch/postings" am "$dir"/!(0000-*) || return
	done
	same_as_am postings &&
		grep -x '  perf: Share counters between cgroups' "$build"/postings/*-cgtop/0000-*
}

# With git apply, which changes nothing here and allows no fuzz.
applies_on_its_needs() {
	local name

	for name in $(needs "$1") "$1"; do
		cat "$build"/postings/??-"$name"/!(0000-*)
	done | plain_git -C "$mine" apply --check
}

# The patches as they are kept leave our own files empty.
filled_in() {
	plain_git -C "$scratch/am" diff --name-only --diff-filter=A origin/HEAD |
		(cd "$top" && xargs cp -p --parents -t "$scratch/$1")
	same_as_am "$1"
}

# Each patch as this release takes it. The series file names those of the latest.
for name in $(exported_patches); do
	patch_for "$release" "$name"
done >"$scratch/forms"

git_reads_patches() {
	local name

	while read -r name; do
		plain_git -C "$scratch/raw" am "$top/$name" || return
	done <"$scratch/forms"
	filled_in raw
}

quilt_reads_patches() {
	(cd "$scratch/quilt" && QUILT_PATCHES=$top/patches QUILT_SERIES=$top/patches/$series_file \
		QUILT_PC=$scratch/pc-list quilt --quiltrc=- series) | sed 's,^,patches/,' |
		diff - <(exported_patches) || return
	(cd "$scratch/quilt" && QUILT_PATCHES=$top QUILT_SERIES=$scratch/forms \
		QUILT_PC=$scratch/pc quilt --quiltrc=- push -aq --fuzz=0) && filled_in quilt
}

takes_the_nearest_form() {
	local name=perf-switch-only-the-cgroups-that-differ.patch form

	use_base 6.12
	for form in 9:6.12.95 95:6.12.95 96:6.12.117 117:6.12.117 118:6.12; do
		[[ $(patch_for "6.12.${form%:*}" patches/sharing/6.12/$name) == \
			"patches/sharing/${form#*:}/$name" ]] || return
	done
}

# One that is outside the bases' folders is for all of them.
lists_every_patch() {
	use_base "$1"
	diff <(patch_files | sort) \
		<(cd "$top" && printf '%s\n' {patches/*,testing/patches}/{,"$1"/}*.patch | sort)
}

applies_to_base() {
	user_make series BASE="$1" LINUX= &&
		grep "^This applies to Linux $1\." "$build"/postings/01-*/0000-cover-letter.patch
}

refuses_another_base() {
	local name

	for name in "${bases[@]}"; do
		[[ $name == "$linux_base" ]] ||
			refused "is Linux $release, but BASE=$name" apply BASE="$name" "LINUX=$mine" || return
	done
}

summary_gives_the_cause() {
	! printf '%s\n' '# idle talk' 'ok 1' '# cause' 'not ok 2' 'ok 3 # SKIP' |
		sum_up >"$scratch/said" &&
		printf '%s\n' '# cause' 'not ok 2' '1 passed, 1 failed, 1 skipped' | diff - "$scratch/said"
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

if [[ -e $top/.git ]]; then
	check "make dist's tarball gives the series" tarball_gives_the_series
else
	skip "make dist's tarball gives the series" "this is not a git checkout"
fi
check "make torture refuses a bad seed" refused "SEED=x is not a number" torture SEED=x
check "make series gives patches for git am" series_takes_git_am
check "and the same as postings of at most 15 patches" postings_add_up
for name in $(postings); do
	check "the $name posting applies on what it needs alone" applies_on_its_needs "$name"
done
check "each patch adds code with its first caller" \
	"$top/harness/suites/first-caller.py" "$scratch/am" origin/HEAD..
check "git am reads the patches as they are kept" git_reads_patches
check "so does quilt" quilt_reads_patches
check "an older release takes the nearest form of a patch" takes_the_nearest_form
echo >"$mine/Documentation/admin-guide/index.rst"
check "make apply is all or nothing" apply_changes_nothing "does not apply"
plain_git -C "$mine" reset -q --hard
sed -i 's/^PATCHLEVEL = .*/PATCHLEVEL = 1/' "$mine/Makefile"
check "make apply refuses another version" apply_changes_nothing "is not Linux 6.12 or 7.3"
plain_git -C "$mine" reset -q --hard
check "and a tree that is not of BASE" refuses_another_base
check "make apply gives what git am gives" apply_matches_series
check "make apply refuses a patched tree" apply_changes_nothing "already has the series"
check "make apply refuses what is not Linux" refused "not a Linux source tree" apply LINUX=/
check "an unknown BASE is refused" refused "BASE=7.2 is not 6.12 or 7.3" series BASE=7.2 LINUX=
for name in "${bases[@]}"; do
	check "Linux $name's series lists each of its patches" lists_every_patch "$name"
	[[ $name == "$linux_base" ]] ||
		check "the series applies to Debian's Linux $name" applies_to_base "$name"
done
check "the summary of a run says why a test failed" summary_gives_the_cause

# So that the long build shows its progress.
use_arch powerpc
boot true

every_level_is_shared() {
	user_make run ARCH=powerpc &&
		(($(grep -cE '^shop.* [1-9][0-9]* +100.00% +shared 2 swapped 0' "$scratch/said") == 12))
}

files_arrive() {
	local dir="$scratch/a=b é \$x"

	mkdir "$dir" && printf '#!/bin/sh\necho -n "ran "\n' >"$dir/prog" && chmod +x "$dir/prog" &&
		prints 'ran ran ran 1' "${guest[@]}" \
			"FILES='$dir/prog=/usr/bin/' '$dir=/tmp/my dir' '$dir/prog=../../up' Makefile=m" \
			'CMD=prog; "/tmp/my dir/prog"; /up; grep -c ^help: /m'
}

# shellcheck disable=SC2016 # for the guest's shell
has_container_calls() {
	prints '1 1 served' "${guest[@]}" 'CMD=echo -n served >/tmp/page && httpd -h /tmp &&
		echo "$(grep -c " T .*sys_name_to_handle_at$" /proc/kallsyms)" \
			"$(unshare -pnf sh -c "echo \$\$")" "$(wget -qO- 127.0.0.1/page)"'
}

guest=(guest ARCH=powerpc)
# shellcheck disable=SC2016 # for the guest's shell
check "CMD arrives as typed" prints '"é" 2 x' "${guest[@]}" 'CMD=a=x; echo "\"é\"" $(nproc) $a'
check "FILES arrive where they are asked for" files_arrive
check "FILES refuses a missing source" refused "no such does not exist" "${guest[@]}" \
	'FILES="no such=/x"'
check "and a word with no DEST" refused "'Makefile' is not SOURCE=DEST" "${guest[@]}" FILES=Makefile
check "and an open quote" refused "quote that is not closed" "${guest[@]}" "FILES='Makefile=/x"
check "and a DEST that would be hidden" refused "would hide /proc/x" "${guest[@]}" FILES=Makefile=proc/x
check "the guest has what tools for containers use" has_container_calls
check "CMD's status is reported" refused "Error 7" "${guest[@]}" "CMD=exit 7"
check "a warning fails the guest" refused "WARNING: made up" "${guest[@]}" \
	"CMD=echo '<2>WARNING: made up' >/dev/kmsg"
check "a hang fails the guest" refused "the guest hung" "${guest[@]}" TIMEOUT=3 "CMD=yes >/dev/null"
check "an unknown ARCH is refused" refused "ARCH=vax is not" guest ARCH=vax
check "make run counts every level, all of the time" every_level_is_shared
