# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What every script starts from: the directories, messages and the library.

set -euo pipefail
shopt -s inherit_errexit nullglob

# The outer make's options and ARCH are not meant for Linux's makefiles.
asked_arch=${ARCH:-} guest_arch=${ARCH:-powerpc}
unset ARCH MAKEFLAGS MAKELEVEL MFLAGS KBUILD_OUTPUT GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE

say() { printf '==> %s\n' "$*" >&2; }
die() { printf 'error: %s\n' "$*" >&2; exit 1; }

top=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
cache=${XDG_CACHE_HOME:-$HOME/.cache}/perf-cgroup-series

# Kbuild cannot work below a directory with a space or the like in its name.
if [[ ! -e $top/build && $top == *[^[:alnum:]/._+-]* ]]; then
	build=$cache/build-$(sha1sum <<<"$top" | cut -c-12)
	mkdir -p "$build"
	ln -sfn "$build" "$top/build"
fi
mkdir -p "$top/build"
build=$(realpath "$top/build")

# shellcheck source=harness/lib/base.sh
. "$top/harness/lib/base.sh"
linux_base=$(wanted_base)
use_base "$linux_base"

scratch=$(mktemp -d "$build/tmp.XXXXXX")
trap 'rm -rf "$scratch"' EXIT

# shown PATH: something under build/, as a user would name it.
shown() { echo "build${1#"$build"}"; }

# current STAMP VALUE: was STAMP last written with VALUE?
current() { [[ -f $1 && $(<"$1") == "$2" ]]; }

# logged NAME COMMAND...: run a long command with its output in a log. Report
# its progress, and show the end of the log if it fails.
logged() {
	local log=$base_dir/log/$1.log start=$SECONDS line lines=0 shown=$SECONDS
	shift
	"$@" 2>&1 </dev/null | tee "$log" | while IFS= read -r line; do
		lines=$((lines + 1))
		((SECONDS - shown >= 20)) || continue
		shown=$SECONDS
		printf '    %3ds, %4d steps: %.56s\n' $((SECONDS - start)) $lines "$line" >&2
	done && return
	tail -n 40 "$log" >&2
	die "$1 failed; the whole log is $log"
}

# shellcheck source=harness/lib/packages.sh
. "$top/harness/lib/packages.sh"
# shellcheck source=harness/lib/queue.sh
. "$top/harness/lib/queue.sh"
# shellcheck source=harness/lib/postings.sh
. "$top/harness/lib/postings.sh"
# shellcheck source=harness/lib/build.sh
. "$top/harness/lib/build.sh"
# shellcheck source=harness/lib/pmu.sh
. "$top/harness/lib/pmu.sh"
# shellcheck source=harness/lib/boot.sh
. "$top/harness/lib/boot.sh"
# shellcheck source=harness/lib/tap.sh
. "$top/harness/lib/tap.sh"
