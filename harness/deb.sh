#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make deb: packages of the kernel and of perf, for this machine.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=harness/lib/deb.sh
. "$top/harness/lib/deb.sh"

use_arch "$(host_arch)"
[[ ${asked_arch:-$arch} == "$arch" ]] ||
	die "packages are built for this machine, which is $arch and not ARCH=$asked_arch"
check_config_name "${CONFIG:=debian}"

build_perf_package
build_kernel_package "$CONFIG"

# Only the last build's, so that "*.deb" names one of each.
rm -rf "$build/deb"
mkdir "$build/deb"
cp "$out"/deb-{kernel,perf}/*.deb "$build/deb/"
(cd "$build" && printf 'build/%s\n' deb/*.deb)
