#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make bench: run the scripts in harness/bench. Fails if one misses a target.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/lib.sh"

benches=("$top"/harness/bench/*"${ONLY:-}"*.sh)
((${#benches[@]})) || die "ONLY=${ONLY:-} matches nothing in harness/bench"

failed=()
for bench in "${benches[@]}"; do
	"$bench" || failed+=("$(basename "$bench" .sh)")
done
((${#failed[@]} == 0)) || die "failed, or missed a target: ${failed[*]}"
