# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Results, in the Test Anything Protocol.

# check NAME COMMAND...: one result, with the end of the output if it is a failure.
check() {
	if ("${@:2}") >"$scratch/check" 2>&1; then
		echo "ok - $1"
	else
		tail -n 30 "$scratch/check" | sed 's/^/# /'
		echo "not ok - $1"
	fi
}

# run_suites DIRECTORY: run its scripts that match $ONLY, and add up their results.
run_suites() {
	local suite name log status suites=("$top/harness/$1"/*"${ONLY:-}"*.sh)

	((${#suites[@]})) || die "ONLY=${ONLY:-} matches nothing in harness/$1"

	for suite in "${suites[@]}"; do
		name=$(basename "$suite" .sh)
		log=$build/log/$1-$name.tap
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
}
