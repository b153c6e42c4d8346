# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Runs checks and suites. Results are printed by kselftest's helpers.

# Those come with Linux, which not every command needs.
use_ktap() {
	local source

	! declare -F ktap_test_pass >/dev/null || return 0
	source=$(linux_source)
	# shellcheck source=/dev/null
	. "$source/tools/testing/selftests/kselftest/ktap_helpers.sh"
}

# check NAME COMMAND...: one result, with the end of the output if it is a failure.
check() {
	use_ktap
	if ("${@:2}") >"$scratch/check" 2>&1; then
		ktap_test_pass "$1"
	else
		tail -n 30 "$scratch/check" | sed 's/^/# /'
		ktap_test_fail "$1"
	fi
}

# skip NAME CAUSE
skip() {
	use_ktap
	ktap_test_skip "$1, as $2"
}

# A filter of results, for a guest that has all that its tests need.
refuse_skips() { sed -uE 's/^ok (.*) # SKIP/not ok \1: skipped:/'; }

# Count results. Repeat each failure with the last remarks before it, which give its cause.
sum_up() {
	awk '
		/^# / { remark[n++] = $0; next }
		/^not ok / {
			for (i = n > 4 ? n - 4 : 0; i < n; i++)
				print remark[i]
			print
			failed++
		}
		{ n = 0 }
		/^ok .*# SKIP/ { skipped++; next }
		/^ok / { passed++ }
		END {
			printf "%d passed, %d failed", passed, failed
			print skipped ? ", " skipped " skipped" : ""
			exit failed || !passed
		}'
}

# run_suites DIRECTORY: run its scripts that match $ONLY, and add up their results.
run_suites() {
	local suite name log status suites=("$top/harness/$1"/*"${ONLY:-}"*.sh)

	((${#suites[@]})) || die "ONLY=${ONLY:-} matches nothing in harness/$1"

	for suite in "${suites[@]}"; do
		name=$(basename "$suite" .sh)
		log=$base_dir/log/$1-$name.tap
		say "Suite $name"
		status=0
		"$suite" | tee "$log" | { grep -a --line-buffered -vE '^# +(RUN|OK) ' || true; } || status=$?
		if ! grep -aq '^not ok ' "$log"; then
			((status == 0)) || echo "not ok - $name exited with status $status" | tee -a "$log"
			grep -aqE '^(not )?ok ' "$log" || echo "not ok - $name ran no test" | tee -a "$log"
		fi
		sed "s/^not ok /&[$name] /" "$log" >>"$scratch/all"
	done
	sum_up <"$scratch/all"
}
