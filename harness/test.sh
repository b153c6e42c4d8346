#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make test: run the scripts in harness/suites, and add up the TAP that they print.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/lib.sh"

suites=("$top"/harness/suites/*"${ONLY:-}"*.sh)
((${#suites[@]})) || die "ONLY=${ONLY:-} matches nothing in harness/suites"

for suite in "${suites[@]}"; do
	name=$(basename "$suite" .sh)
	log=$build/log/test-$name.tap
	say "Suite $name"
	status=0
	"$suite" | tee "$log" | { grep -a --line-buffered -vE '^# +(RUN|OK) ' || true; } || status=$?
	if ! grep -aq '^not ok ' "$log"; then
		((status == 0)) || echo "not ok - $name exited with status $status" | tee -a "$log"
		grep -aqE '^(not )?ok ' "$log" || echo "not ok - $name ran no test" | tee -a "$log"
	fi
	sed "s/^not ok /&[$name] /" "$log" >>"$scratch/all"
done

awk '
	/^not ok / { failed++; print; next }
	/^ok .*# SKIP/ { skipped++; next }
	/^ok / { passed++ }
	END {
		printf "%d passed, %d failed", passed, failed
		print skipped ? ", " skipped " skipped" : ""
		exit failed || !passed
	}' "$scratch/all"
