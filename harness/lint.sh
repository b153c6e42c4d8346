#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make lint: static checks of everything that we wrote.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/lib.sh"

failed=()

need git perl python3-git python3-ply shellcheck sparse
sync_tree
cd "$top"

say shellcheck
starting_with() { git grep -lzIE --no-index --exclude-standard "^$1" -- . :^patches :^build; }
starting_with '#!/bin/(ba)?sh' | xargs -0 shellcheck -x || failed+=(shellcheck)
# The parts of the library set variables for each other.
starting_with '# shellcheck shell=' | xargs -0 shellcheck -e SC1091,SC2034,SC2154 ||
	failed+=(shellcheck)

# Whoever submits the series signs it, so these copies are. The licence check needs
# Debian's Python.
say checkpatch
tree_git format-patch -q --signoff -o "$scratch/patches" stock..
for file in $(new_files) packaging/*.c harness/*/*.[ch]; do
	[[ -e $tree/$file ]] || plain_git diff --no-index /dev/null "$file" \
		>"$scratch/patches/${file##*/}.diff" || (($? == 1))
done
# Findings are judged below. To fail with none is a fault of checkpatch itself.
# shellcheck disable=SC2016 # for the inner shell
printf '%s\0' "$scratch"/patches/* | (cd "$tree" && PATH=/usr/bin:$PATH xargs -0 -n 1 -P "$(nproc)" \
	sh -c 'found=$(scripts/checkpatch.pl --strict --quiet --terse --show-types --no-summary "$0") ||
		printf "%s\n" "$found" | grep .') >"$scratch/findings" || failed+=(checkpatch)
rm -f "$tree"/.checkpatch-camelcase.*
while IFS=: read -r patch number level type text; do
	line=$(sed -n "${number}p" "$patch" | sed 's/^+//;s/\\$//' | tr -s ' \t' ' ' | sed 's/^ //;s/ $//')
	if ! grep -qxF -- "$type $line" harness/checkpatch-exceptions; then
		printf '%s:%s:%s:%s:%s\n\t%s\n' "${patch##*/}" "$number" "$level" "$type" "$text" "$line"
		failed+=("checkpatch (${patch##*/})")
	fi
done <"$scratch/findings"

say get_maintainer
tree_git diff stock -- MAINTAINERS | sed -n 's/^+\([A-Z]\)/\1/p' >"$scratch/entry"
entry=$(sed -n 1p "$scratch/entry")
for pattern in $(sed -n 's/^F:\t//p' "$scratch/entry" | tr -d '*'); do
	file=$(new_files | grep -F "$pattern" | sed -n 1p) || file=$pattern
	[[ $(cd "$tree" && scripts/get_maintainer.pl --no-git-fallback --sections -f "$file") == \
		*"$entry"* ]] || failed+=("get_maintainer ($pattern)")
done

# check_source ARCH FILE...
check_source() {
	local objects

	use_arch "$1"
	shift
	configure_kernel lint
	mapfile -t objects < <(printf '%s\n' "$@" | sed -n 's/\.c$/.o/p')
	rm -f "${objects[@]/#/$out/kernel-lint/}"
	logged lint kbuild "$tree" "$out/kernel-lint" W=1 C=1 "${objects[@]}"
	if grep -E ': (warning|error)' "$base_dir/log/lint.log" | grep -F "${ours[@]/#/-e}"; then
		failed+=("sparse or W=1")
	fi
}

say "sparse and W=1"
mapfile -t ours < <(new_files | grep -E '^(kernel|arch/powerpc|include)/.*\.[ch]$')
# Only x86 has mediated vPMUs, and only after 6.12.
guest=kernel/events/cgroup/guest.c
check_source powerpc "${ours[@]/$guest/}"
[[ ! -e $tree/$guest ]] || check_source x86 $guest

((${#failed[@]} == 0)) || die "${failed[*]} found faults"
say "No findings"
