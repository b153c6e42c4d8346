# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A base is a version of Linux that the series is carried on. The first is the default.

bases=(6.12 7.3)

# release_in MAKEFILE: the version of that Linux, as in 6.12.95.
release_in() { sed -n 's/^\(VERSION\|PATCHLEVEL\|SUBLEVEL\) = //p' "$1" | paste -sd.; }

is_base() { printf '%s\n' "${bases[@]}" | grep -xF -- "$1" >/dev/null; }

# use_base BASE: choose it for all that follows. Each has its own trees, objects and logs.
use_base() {
	linux_base=$1 base_dir=$build/$1 series_file=series-$1
	[[ $1 != "${bases[0]}" ]] || base_dir=$build series_file=series
	tree=$base_dir/linux
	mkdir -p "$base_dir/log"
}

# No shell has expanded the ~ in a variable of make's.
expand_home() { printf '%s\n' "${1/#\~\//"$HOME"/}"; }
user_tree() { expand_home "$LINUX"; }

# Print the base that the user has asked for, with LINUX= or BASE=.
wanted_base() {
	local dir release known=${bases[*]}

	if [[ -z ${LINUX:-} ]]; then
		is_base "${BASE:-${bases[0]}}" || die "BASE=$BASE is not ${known// / or }"
		echo "${BASE:-${bases[0]}}"
		return
	fi

	dir=$(user_tree)
	[[ -d $dir ]] || die "LINUX=$dir is not a directory"
	[[ -f $dir/kernel/events/core.c && -f $dir/Makefile ]] ||
		die "LINUX=$dir is not a Linux source tree"
	release=$(release_in "$dir/Makefile")
	is_base "${release%.*}" || die "LINUX=$dir is not Linux ${known// / or }, but $release"
	[[ ${BASE:-${release%.*}} == "${release%.*}" ]] ||
		die "LINUX=$dir is Linux $release, but BASE=$BASE"
	echo "${release%.*}"
}
