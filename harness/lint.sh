#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make lint: static checks of everything that we wrote.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/lib.sh"

failed=()

need git perl shellcheck sparse
sync_tree
cd "$top"

say shellcheck
mapfile -t scripts < <(git grep -lIE --no-index --exclude-standard \
	'^(#!/bin/(ba)?sh|# shellcheck shell=)' -- . :^patches :^build)
shellcheck -x "${scripts[@]}" || failed+=(shellcheck)

# Whoever submits the series signs it, and one patch has all our MAINTAINERS.
say checkpatch
tree_git format-patch -q -o "$scratch/patches" stock..
printf '%s\0' "$scratch"/patches/* | (cd "$tree" && xargs -0 -n 4 -P "$(nproc)" \
	scripts/checkpatch.pl --strict --quiet --terse --show-types --no-signoff \
	--ignore FILE_PATH_CHANGES) | sed "s|^$scratch/patches/||" || failed+=(checkpatch)

say "sparse and W=1"
use_arch powerpc
configure_kernel lint
mapfile -t ours < <(new_files | grep -E '^(kernel|arch|include)/.*\.[ch]$')
mapfile -t objects < <(printf '%s\n' "${ours[@]}" | sed -n 's/\.c$/.o/p')
rm -f "${objects[@]/#/$out/kernel-lint/}"
logged lint kbuild "$tree" "$out/kernel-lint" W=1 C=1 "${objects[@]}"
if grep -E ': (warning|error)' "$build/log/lint.log" | grep -F "${ours[@]/#/-e}"; then
	failed+=("sparse or W=1")
fi

((${#failed[@]} == 0)) || die "${failed[*]} found faults"
say "No findings"
