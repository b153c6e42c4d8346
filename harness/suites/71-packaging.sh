#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What can be checked of the packages without building them. make verify installs them.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=harness/lib/cgtop.sh
. "$top/harness/lib/cgtop.sh"

refused() { ! make -s -C "$top" "${@:2}" 2>"$scratch/said" && grep -F -- "$1" "$scratch/said"; }

check "promtool accepts the rules" promtool check rules "$top/packaging/prometheus/rules.yml"
check "they give a container's IPC, and alert when they should" \
	promtool test rules "$top/packaging/prometheus/rules-test.yml"
check "make deb refuses a missing configuration" refused "CONFIG=no such is not" deb "CONFIG=no such"
check "make guest refuses an unknown system" refused "SYSTEM=bsd is not" guest SYSTEM=bsd
check "and Debian on another architecture" refused "needs ARCH=x86" guest SYSTEM=debian ARCH=arm64
