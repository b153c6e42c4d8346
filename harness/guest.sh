#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make guest: a shell, or one command, in the patched guest.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=harness/lib/debian.sh
. "$top/harness/lib/debian.sh"

[[ ${TIMEOUT:=600} =~ ^[1-9][0-9]*$ ]] || die "TIMEOUT=$TIMEOUT is not a number of seconds"

# Words may be quoted, as in a shell.
files=()
xargs -r printf '%s\0' <<<"${FILES:-}" >"$scratch/files" 2>/dev/null ||
	die "FILES has a quote that is not closed"
while IFS= read -rd '' word; do
	[[ $word == ?*=?* ]] || die "FILES: '$word' is not SOURCE=DEST"
	source=$(expand_home "${word%=*}") dest=/${word##*=}
	[[ -e $source ]] || die "FILES: $source does not exist"
	[[ -r $source ]] || die "FILES: $source cannot be read"
	[[ $dest != */ ]] || dest+=$(basename -- "$source")
	dest=$(realpath -ms "$dest")
	[[ ! $dest =~ ^/(dev|proc|sys)(/|$) ]] || die "FILES: a mount in the guest would hide $dest"
	[[ $dest != /init && $dest != /command ]] || die "FILES: the guest needs its own $dest"
	files+=(-f "$(realpath -s -- "$source")=$dest")
done <"$scratch/files"

[[ ${SYSTEM:=busybox} =~ ^(busybox|debian)$ ]] || die "SYSTEM=$SYSTEM is not busybox or debian"
use_arch "$guest_arch"
if [[ ${PMU:-} ]]; then
	[[ $arch == x86 ]] || die "PMU=$PMU needs ARCH=x86"
	use_pmu "$PMU"
fi
need_guest_tools
if [[ $SYSTEM == debian ]]; then
	[[ ${DEBUG:-0} == 0 ]] || die "SYSTEM=debian does not take DEBUG"
	boot_debian ours -t "$TIMEOUT" "${files[@]}" -- "${CMD:-}"
	exit
fi
kernel=patched-containers
[[ $arch != powerpc ]] || kernel=patched
[[ ${DEBUG:-0} == 0 ]] || kernel=debug-containers
boot -k $kernel -t "$TIMEOUT" "${files[@]}" -- "${CMD:-}"
