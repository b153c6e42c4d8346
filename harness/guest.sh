#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make guest: a shell, or one command, in the patched guest.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/lib.sh"

[[ ${TIMEOUT:=600} =~ ^[1-9][0-9]*$ ]] || die "TIMEOUT=$TIMEOUT is not a number of seconds"
use_arch "$guest_arch"
if [[ ${PMU:-} ]]; then
	[[ $arch == x86 ]] || die "PMU=$PMU needs ARCH=x86"
	use_pmu "$PMU"
fi
boot -k "$([[ ${DEBUG:-0} == 0 ]] && echo patched || echo debug)" -t "$TIMEOUT" -- "${CMD:-}"
