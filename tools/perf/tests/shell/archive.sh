#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# perf archive and --unpack

# shellcheck source=/dev/null
. "$(dirname "$0")/lib/buildid.sh"

profile() {
	record -o "$1" sh -c 'container alpha "/my é/app" 200; container beta "/my é/app" 200'
}

# Go to a machine with an empty home.
elsewhere() {
	mkdir elsewhere
	export HOME="$HOME/elsewhere"
	cd "$HOME" || exit
}

expect_both() {
	expect_share 30 70 spin_alpha "$@"
	expect_share 30 70 spin_beta "$@"
}

expect_nothing_unpacked() {
	find "$HOME" ! -type d ! -name failure.log >../unpacked
	expect_lines 0 . ../unpacked
}

test_name_with_a_space() {
	profile 'my run.data'
	perf archive 'my run.data'
	[ "$(stat -c %a 'my run.data.tar.bz2')" = 600 ]
	elsewhere
	perf archive --unpack '../my run.data.tar.bz2'
	expect_both -i '../my run.data'
}

test_excluded_binary() {
	profile perf.data
	perf buildid-list | grep "^$(perf buildid-list -i "$PROGRAMS/beta") " >excluded
	echo >>excluded
	perf archive --exclude-buildids excluded
	expect_failure 'does not exist' perf archive --exclude-buildids missing
	elsewhere
	perf archive --unpack ../perf.data.tar.bz2
	expect_share 30 70 spin_alpha -i ../perf.data
	perf buildid-cache --list >cached
	expect_lines 0 "$(cut -d ' ' -f 1 ../excluded | head -n 1)" cached
}

test_unpack_into_empty_home() {
	profile perf.data
	perf report --stdio >report.out
	perf archive --all
	elsewhere
	mv ../perf.all-*.tar.bz2 .
	perf archive --unpack
	expect_both
	perf report --stdio | diff ../report.out -
	perf buildid-cache --verify
}

test_chosen_directories() {
	mkdir 'in: é' out
	profile 'in: é/-my run.data'
	perf archive --all -C out "$HOME/in: é/-my run.data"
	mv out/perf.all-*.tar.bz2 'a:b é'
	elsewhere
	perf --buildid-dir 'my cache' archive --unpack -C 'my runs' '../a:b é' >../unpack.log
	[ "$(ls -A)" = "$(printf 'my cache\nmy runs')" ] || fail "$(ls -A)"
	[ "$(ls -A 'my runs')" = '-my run.data' ]
	mv 'my cache' .debug
	expect_both -i 'my runs/-my run.data'
}

test_profile_is_a_directory() {
	record --threads container alpha /app 300
	perf archive --all
	elsewhere
	perf archive --unpack ../perf.all-*.tar.bz2
	echo y | perf archive --unpack ../perf.all-*.tar.bz2
	expect_named spin_alpha
}

test_debug_file_goes_along() {
	export SETUP="cp $PROGRAMS/alpha.debug ."
	record container stripped /app 300
	perf archive
	elsewhere
	perf archive --unpack ../perf.data.tar.bz2
	expect_named spin_alpha -i ../perf.data
}

test_only_binaries_with_hits() {
	perf buildid-cache --add "$PROGRAMS/short_id"
	profile perf.data
	perf archive
	tar tf perf.data.tar.bz2 >members
	expect_lines 0 "$(id_of short_id)" members
}

test_unpack_keeps_one_copy() {
	profile perf.data
	perf archive
	elsewhere
	perf buildid-cache --add "$PROGRAMS/alpha"
	perf archive --unpack ../perf.data.tar.bz2
	expect_copies 1 alpha
	expect_both -i ../perf.data
}

test_unpack_replaces_no_other_file() {
	record -o theirs.data container twin_a /app 300
	perf archive theirs.data
	elsewhere
	record container twin_b /app 300
	perf archive --unpack ../theirs.data.tar.bz2
	expect_named spin_twin_a -i ../theirs.data
	expect_named spin_twin_b
	perf buildid-cache --verify
}

test_missing_binary() {
	profile perf.data
	perf buildid-cache --remove "$PROGRAMS/beta"
	expect_failure "$(id_of beta) is not in the cache" perf archive
	tar tf perf.data.tar.bz2 | grep -q "$(id_of alpha)/elf"
}

test_damaged_binary() {
	profile perf.data
	truncate -s 4096 "$(entry_of beta)/elf"
	expect_failure "$(id_of beta) is damaged" perf archive
}

test_bad_arguments() {
	expect_failure 'No such file' perf archive absent.data
	echo junk >junk.data
	expect_failure 'cannot read junk.data' perf archive junk.data
	expect_failure 'unknown option --al' perf archive --al
	expect_failure '0 files found' perf archive --unpack
}

test_corrupt_archive() {
	profile perf.data
	perf archive
	truncate -s -1000 perf.data.tar.bz2
	echo junk >junk.tar.bz2
	elsewhere
	expect_failure damaged perf archive --unpack ../perf.data.tar.bz2
	expect_failure damaged perf archive --unpack ../junk.tar.bz2
	expect_nothing_unpacked
}

test_existing_profile_is_kept() {
	profile perf.data
	perf archive --all
	echo mine >perf.data
	expect_failure 'nothing unpacked' timeout 60 perf archive --unpack
	[ "$(cat perf.data)" = mine ]
}

test_paths_that_lead_outside() {
	mkdir -p outside tree/.build-id/00
	echo new >tree/file
	ln -s "$HOME/outside" tree/link
	ln -s "$HOME/outside" tree/.build-id/00/11223344556677
	tar cjPf dots.tar.bz2 -C tree --transform 's|^|../../outside/|' file
	tar cjf link.tar.bz2 -C tree --transform 's|^file|link/file|' link file
	tar cjf id.tar.bz2 -C tree .build-id
	elsewhere
	expect_failure 'leads outside' perf archive --unpack ../dots.tar.bz2
	expect_failure 'a link or special file' perf archive --unpack ../link.tar.bz2
	expect_failure 'bad link' perf archive --unpack ../id.tar.bz2
	expect_nothing_unpacked
	rmdir ../outside
}

run_cases "$(sed -n 's/^\(test_.*\)() {$/\1/p' "$0")" "$@"
