#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make clean: remove what was compiled. Downloads and build/linux stay.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/lib.sh"

rm -rf "$build"/{series,postings,deb}
for name in "${bases[@]}"; do
	use_base "$name"
	rm -rf "$base_dir"/{out,log}
done
