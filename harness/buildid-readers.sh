#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# What Hotspot and Debian 12's perf make of our profiles, caches and archives.
# verify/45-buildid.sh runs this, with each perf in $PERFS.

# shellcheck source=/dev/null
. "$SHELL_TESTS/lib/buildid.sh"

use() { PATH=$PERFS/$1:$PATH; }

# hotspot_names FUNCTION...
hotspot_names() {
	"$PERFPARSER" --input perf.data --output parsed --debug "$HOME/.debug" 2>parser.log ||
		fail "$(cat parser.log)"
	for function; do
		grep -aq "$function" parsed || fail "no $function: $(cat parser.log)"
	done
}

test_hotspot_reads_the_cache() {
	record container alpha /app 300
	hotspot_names spin_alpha
	record --call-graph dwarf container alpha /second/app 300
	hotspot_names spin_alpha
	rm -r .debug
	! (hotspot_names spin_alpha) || fail "the names did not come from the cache"
}

test_hotspot_reads_an_archive() {
	record container alpha /app 100
	record container alpha /second/app 300
	through_archive
	hotspot_names spin_alpha
	rm -r .debug/*
	tar xf perf.data.tar.bz2 -C .debug
	hotspot_names spin_alpha
}

test_hotspot_keeps_one_id_at_two_paths_apart() {
	record sh -c 'container twin_a /a/app 200; container twin_b /b/app 200'
	hotspot_names spin_twin_a spin_twin_b
}

test_hotspot_reads_a_pipe() {
	record_as pipe "$PROGRAMS/alpha" 300
	hotspot_names spin_alpha
}

use_6_1() {
	use debian
	perf version | grep -q ' 6\.1\.' || skip "this Debian's perf is not 6.1"
}

test_6_1_refuses_any_6_12() {
	for writer in stock patched; do
		use $writer
		record "$PROGRAMS/alpha" 100
		use_6_1
		expect_failure 'incompatible file format\|unsupported ABI' perf script
	done
}

test_6_1_uses_our_cache_and_archive() {
	use_6_1
	# It takes any path that starts with /tmp/perf-, as ours do, for a JIT's map.
	dir=$(mktemp -d /tmp/buildid.XXXXXX)
	cp "$PROGRAMS/alpha" "$dir/app"
	record -N -o old.data "$dir/app" 300
	rm -r "$dir"
	use patched
	record container alpha /app 100
	perf archive
	use_6_1
	expect_named spin_alpha -i old.data
	rm -r .debug/* .debug/.build-id
	expect_unnamed -i old.data
	tar xf perf.data.tar.bz2 -C .debug
	expect_named spin_alpha -i old.data
}

test_we_read_6_1() {
	use_6_1
	cp "$PROGRAMS/alpha" app
	record ./app 300
	rm app
	perf buildid-list --with-hits | grep -q " $HOME/app"
	use patched
	expect_named spin_alpha
	through_archive
	expect_named spin_alpha
}

run_cases "$(sed -n 's/^\(test_.*\)() {$/\1/p' "$0")" "$@"
