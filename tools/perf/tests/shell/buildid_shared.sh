#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Symbols of different files that have one build id

# shellcheck source=/dev/null
. "$(dirname "$0")/lib/buildid.sh"

expect_twins() {
	expect_share 30 70 spin_twin_a
	expect_share 30 70 spin_twin_b
}

later_recording() {
	record_as "$1" container twin_a /app 300
	mv perf.data first.data
	mv .debug first
	record_as "$1" sh -c 'container twin_b /app 300'
	mv perf.data second.data
	mv .debug second

	# Neither takes the other's copy.
	mv first .debug
	expect_unnamed -i second.data
	expect_lines 1 'cache has another file with that id' script.log

	record container twin_b /app 300
	expect_named spin_twin_a -i first.data
	expect_named spin_twin_b -i second.data
	perf buildid-cache --verify
	rm -r second
}

test_later_recording() {
	each_mode later_recording
}

test_patchelf() {
	need patchelf
	cc -O1 -fno-inline -fno-toplevel-reorder -no-pie -Wl,--build-id -o app -x c - <<-'EOF'
		#include <time.h>
		void before(void) { __asm__(".fill 16384"); }
		void spin(void) { for (volatile int i = 0; i < 500000; i++); }
		void after(void) { __asm__(".fill 16384"); }
		int main(void) { while (clock() < CLOCKS_PER_SEC / 4) spin(); }
	EOF
	record -o first.data ./app
	patchelf --set-rpath /some/prefix/lib app
	record ./app
	expect_named spin -i first.data
	expect_named spin

	# A sample in the C library still has its name.
	rm -r .debug
	expect_unnamed -i first.data --dsos app
	perf buildid-cache --add app
	expect_unnamed -i first.data --dsos app
}

# A file that is untouched is not read again. This one only seems to be.
test_overwritten_in_place() {
	cp "$PROGRAMS/twin_a" app
	touch -r app "$PROGRAMS/twin_b"
	sleep 3
	record -o first.data ./app 300
	record -o second.data ./app 300
	cp -p "$PROGRAMS/twin_b" app
	record ./app 300
	rm app
	expect_named spin_twin_a -i second.data
	expect_named spin_twin_b
}

test_stripped_and_whole() {
	record -o stripped.data container stripped /app 300
	record container alpha /app 300
	expect_unnamed -i stripped.data
	expect_named spin_alpha
}

test_added_by_hand() {
	record container stripped /app 300
	for option in --add --update; do
		cp -R .debug kept
		perf buildid-cache "$option" "$PROGRAMS/alpha"
		expect_named spin_alpha
		through_archive
		expect_named spin_alpha
		rm -r .debug
		mv kept .debug
	done

	rm -r .debug
	perf buildid-cache --add "$PROGRAMS/alpha"
	expect_named spin_alpha
}

test_update_keeps_old_profiles() {
	record container twin_a /app 300
	perf buildid-cache --update "$PROGRAMS/twin_b"
	cmp "$(entry_of twin_b)/elf" "$PROGRAMS/twin_b"
	expect_named spin_twin_a
}

test_remove_takes_the_right_one() {
	record container twin_a /app 300
	record -o second.data container twin_b /app 300
	perf buildid-cache --remove "$PROGRAMS/twin_b"
	expect_named spin_twin_a
	expect_unnamed -i second.data
}

one_path() {
	record_as "$1" sh -c 'container twin_a /app 400 & container twin_b /app 400; wait'
	expect_twins
	perf report --stdio --sort dso >report.out
	expect_lines 2 '% *app' report.out
	through_archive
	expect_twins
}

test_one_path() {
	each_mode one_path
}

running_before() {
	rm -f go go_too ready ready_too
	mkfifo go_too
	container twin_b /app 300 wait <>go_too >ready_too &
	other=$!
	eventually test -s ready_too
	start_waiting twin_a /app
	record_as "$1" -p "$WAITING,$other" -- \
		sh -c "echo >go_too; eventually test ! -e /proc/$other/exe; $RELEASE"
	expect_twins
}

test_running_before() {
	each_mode running_before
}

test_missed_process_gets_neither() {
	record sh -c "container twin_a /app 200; container twin_b /app 200
		kill -STOP \$PPID; container twin_b /app 200; kill -CONT \$PPID"
	expect_share 20 45 spin_twin_a
	expect_share 20 45 spin_twin_b
	expect_share 20 45 unknown
}

test_missed_binary_gets_no_other() {
	perf buildid-cache --add "$PROGRAMS/alpha"
	record -o first.data container twin_a /app 100
	record sh -c "kill -STOP \$PPID; container twin_b /app 300; kill -CONT \$PPID"
	expect_unnamed
}

test_debug_files_differ() {
	objcopy --redefine-sym spin_alpha=spin_wrong "$PROGRAMS/alpha.debug" wrong.debug
	export SETUP="cp $HOME/wrong.debug alpha.debug"
	record -o first.data container stripped /app 300
	SETUP="cp $PROGRAMS/alpha.debug ."
	record container stripped /app 300
	expect_named spin_wrong -i first.data
	expect_named spin_alpha
	through_archive
	expect_named spin_alpha
}

test_id_that_is_a_digest() {
	need b2sum
	build_program copycat spin_copycat "-Wl,--build-id=0x$(digest_of "$PROGRAMS/no_id")"
	record -o first.data container copycat /app 300
	record container no_id /app 300
	record -o third.data container copycat /app 300
	expect_named spin_no_id
	expect_named spin_copycat -i third.data
	expect_share 0 0 spin_no_id -i first.data
}

test_digest_is_b2sum() {
	need b2sum
	# At and around the ends of a block, and of what is read at once.
	for extra in 0 1 127 128 129; do
		cp "$PROGRAMS/no_id" app
		truncate -s $((4 * 1048576 + extra)) app
		record ./app 50
		perf buildid-list --entries | grep "^$(digest_of app) - $HOME/app"
	done
}

test_damaged_notes() {
	record container alpha /app 300
	# The highest byte of their size.
	printf '\001' | dd of=perf.data bs=1 seek=$(($(wc -c <perf.data) - 9)) conv=notrunc
	expect_named spin_alpha
	expect_lines 1 'list of files that ran is damaged' script.log
}

run_cases "$(sed -n 's/^\(test_.*\)() {$/\1/p' "$0")" "$@"
