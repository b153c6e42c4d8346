#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# build id cache storage and management

# shellcheck source=/dev/null
. "$(dirname "$0")/lib/buildid.sh"

# padded PROGRAM FILE SIZE: a copy of that size, with the same build id.
padded() {
	cp "$PROGRAMS/$1" "$2"
	truncate -s "$3" "$2"
}

# add_aged PROGRAM DAYS: add 2 MiB that were last used that long ago.
add_aged() {
	padded "$1" "$1" 2M
	perf buildid-cache --add "$1"
	touch -d "$2 days ago" "$(entry_of "$1")/."
}

expect_no_files() {
	find .debug ! -type d >left
	expect_lines 0 . left
}

expect_mode() {
	[ "$(stat -c %a "$(entry_of "$2")/elf")" = "$1" ] || fail "$(ls -l "$(entry_of "$2")/")"
}

test_cp_over_recorded_binary() {
	cp "$PROGRAMS/alpha" app
	record ./app 300
	cp "$PROGRAMS/beta" app
	expect_named spin_alpha
}

test_hard_link_is_replaced() {
	cp "$PROGRAMS/alpha" app
	perf buildid-cache --add app
	ln -f app "$(entry_of alpha)/elf"
	record ./app 300
	cp "$PROGRAMS/beta" app
	expect_named spin_alpha
}

test_damaged_copy_is_replaced() {
	perf buildid-cache --add "$PROGRAMS/alpha"
	truncate -s 4096 "$(entry_of alpha)/elf"
	record container alpha /app 300
	expect_named spin_alpha
}

test_five_paths() {
	record sh -c "for i in 1 2 3 4 5; do container alpha /\$i/app 100; done"
	expect_named spin_alpha
	expect_copies 1 alpha
	for i in 1 2 3 4 5; do cmp ".debug/$i/app/$(id_of alpha)/elf" "$PROGRAMS/alpha"; done
	perf buildid-cache --list >list
	expect_lines 1 "^$(id_of alpha) /./app" list

	through_archive
	perf buildid-cache --cleanup
	expect_copies 1 alpha
	for i in 1 2 3 4 5; do cmp ".debug/$i/app/$(id_of alpha)/elf" "$PROGRAMS/alpha"; done
	perf buildid-cache --purge-all
	expect_no_files
}

test_purge_by_second_path() {
	cp "$PROGRAMS/alpha" one
	cp "$PROGRAMS/alpha" two
	perf buildid-cache --add one,two
	expect_copies 1 alpha
	perf buildid-cache --purge two
	expect_no_files
}

test_odd_paths() {
	record sh -c "container alpha '/my dir/é/app' 200; container beta /.build-id/ab/app 200"
	expect_share 30 70 spin_alpha
	expect_share 30 70 spin_beta
	perf buildid-cache --list | grep -q ' /my dir/é/app$'
	perf buildid-cache --verify
}

test_disk_too_small_for_one() {
	mkdir .debug a z
	mount -t tmpfs -o size=16M cache .debug
	padded beta a/large 32M
	cp "$PROGRAMS/alpha" z/app
	record sh -c 'a/large 100; z/app 300'
	rm z/app
	expect_named spin_alpha
	expect_copies 0 beta
	expect_lines 1 "Couldn't cache $HOME/a/large.*No space left" record.log
}

# A launcher that gets no samples, and is mapped for long enough to be copied.
build_launcher() {
	cc -static -nostdlib -Wl,--build-id -o launcher -x assembler /dev/null 2>/dev/null
	truncate -s "$1" launcher
	cc -o hold -x c - <<-'EOF'
		#include <fcntl.h>
		#include <stdlib.h>
		#include <sys/mman.h>
		int main(int argc, char **argv)
		{
			int fd = open("launcher", O_RDONLY);

			mmap(0, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);
			return !!system(argv[1]);
		}
	EOF
	LAUNCHER_ID=$(perf buildid-list -i launcher)
	LAUNCHER_COPY=$HOME/launcher/$LAUNCHER_ID/elf
}

test_unsampled_copy_is_dropped() {
	build_launcher 1M
	record ./hold "eventually test -e .debug$LAUNCHER_COPY && container alpha /app 300"
	expect_named spin_alpha
	[ ! -e ".debug$HOME/launcher" ] || fail "the copy was kept"

	# One that was there before is not the recording's to drop.
	perf buildid-cache --add launcher
	record ./hold 'container alpha /app 100'
	[ -e ".debug$LAUNCHER_COPY" ]
}

test_samples_come_first() {
	mkdir .debug
	mount -t tmpfs -o size=64M cache .debug
	build_launcher 24M
	export SETUP='truncate -s 44M app'
	record ./hold "eventually test -e .debug$LAUNCHER_COPY && container alpha /app 300"
	expect_named spin_alpha
}

test_limit_holds_while_recording() {
	build_launcher 20M
	add_aged beta 2
	perf config buildid-cache.max-size=40M
	export SETUP='truncate -s 25M app'
	record ./hold "eventually test -e .debug$LAUNCHER_COPY && container alpha /app 500 &&
		perf buildid-cache --stats >stats"
	[ "$(awk '/^Size/ { print $2 }' stats)" -le $((40 << 20)) ] || fail "$(cat stats)"
	expect_named spin_alpha
	# Nor has it made way for what had no samples.
	expect_copies 1 beta
}

test_profile_comes_before_copies() {
	mkdir disk
	mount -t tmpfs -o size=64M none disk
	build_launcher 12M
	cp "$PROGRAMS/alpha" app
	perf --buildid-dir disk/cache record -e cpu-clock:u -F 1000 --call-graph dwarf,16384 \
		-o disk/perf.data ./hold "eventually test -e disk/cache$LAUNCHER_COPY &&
		until [ \$(wc -c <disk/perf.data) -gt 56000000 ]; do
			./app 100 && [ \$(df --output=avail disk | tail -n 1) -gt 0 ] || exit
		done"
	expect_named spin_alpha -i disk/perf.data -G
}

test_reflink() {
	need mkfs.xfs filefrag
	truncate -s 320M image
	mkfs.xfs -q -m reflink=1 image
	mkdir disk
	mount -o loop image disk || skip "cannot mount an XFS image"
	cp "$PROGRAMS/alpha" disk/app
	perf --buildid-dir disk/cache record -e cpu-clock:u -F 1000 disk/app 300
	filefrag -v "disk/cache$HOME/disk/app/$(id_of alpha)/elf" | grep -q shared
	cp "$PROGRAMS/beta" disk/app
	ln -s disk/cache .debug
	expect_named spin_alpha
}

as_user() {
	setpriv --reuid "$1" --regid "$1" --clear-groups env PATH="$HOME:$PATH" sh -ec "$2"
}

test_root_records_into_a_home() {
	need setpriv
	chown 12345 . || skip "cannot act as another user"
	cp "$(command -v perf)" .
	record sh -c "container alpha /bin/app 200
		SETUP='chmod 700 bin/app' container beta /bin/app 200
		SETUP='chmod 700 bin' container short_id /bin/app 200
		container no_id /bin/app 200; container jit /app jit_code first"
	chmod 644 perf.data

	as_user 12345 'perf script -F ip,sym >names; perf buildid-cache --add perf'
	for name in spin_alpha spin_no_id jit_code; do
		grep -q $name names || fail "the user does not see $name"
	done
	expect_lines 0 'spin_beta\|spin_short' names
	as_user 12346 "find .debug/bin '.debug/[jit]' -type f -readable" >readable
	expect_lines 0 . readable
	as_user 12345 'perf buildid-cache --purge-all'
	expect_no_files
}

test_relative_directory() {
	cp "$PROGRAMS/alpha" app
	perf --buildid-dir 'my cache/é' record -e cpu-clock:u -F 1000 ./app 300
	rm app
	mv 'my cache/é' .debug
	expect_named spin_alpha
}

test_read_only_home() {
	mkdir home
	mount -t tmpfs -o ro none home
	cp "$PROGRAMS/alpha" app
	HOME=$HOME/home perf record -e cpu-clock:u -F 1000 ./app 300 2>record.log
	expect_lines 1 "Couldn't" record.log
	expect_lines 1 "$HOME/home/.debug: Read-only" record.log
	expect_named spin_alpha
	expect_failure Read-only perf --buildid-dir home/cache buildid-cache --add app
}

test_dev_null_is_silent() {
	perf config buildid.dir=/dev/null
	record "$PROGRAMS/alpha" 50
	expect_lines 0 "Couldn't" record.log
}

test_modes() {
	export SETUP='chmod 700 app'
	record container alpha /app 100
	expect_mode 700 alpha

	mkdir -m 700 private
	cp "$PROGRAMS/beta" private/
	cp "$PROGRAMS/short_id" .
	perf buildid-cache --add private/beta,short_id
	expect_mode 700 beta
	expect_mode 755 short_id
}

test_library_only_in_call_chains() {
	# A sample in the library itself is all but impossible: it only makes one call.
	echo 'int through(void (*f)(void)) { f(); return 1; }' |
		cc -O0 -shared -fPIC -Wl,--build-id -o libthrough.so -x c -
	cc -O0 -o app -x c - -L. -lthrough -Wl,-rpath,"$HOME" <<-'EOF'
		#include <time.h>
		int through(void (*f)(void));
		void spin(void)
		{
			while (clock() < CLOCKS_PER_SEC / 5)
				for (volatile int i = 0; i < 500000; i++)
					;
		}
		int main(void) { return !through(spin); }
	EOF
	record -g ./app
	rm libthrough.so
	perf buildid-list | grep -q libthrough.so
	perf script -F ip,sym | grep -qw through
}

test_recordings_at_once() {
	for i in 1 2 3 4; do
		mkdir $i
		(cd $i && record container alpha /app 200) &
	done
	wait
	for i in 1 2 3 4; do
		expect_lines 0 "Couldn't" $i/record.log
		expect_named spin_alpha -i $i/perf.data
	done
	expect_copies 1 alpha
}

test_killed_while_copying() {
	mkdir .debug
	mount -t tmpfs cache .debug
	export SETUP='truncate -s 256M app'
	start_waiting alpha /app
	perf record -e cpu-clock:u --buildid-all -p "$WAITING" true &
	while [ -e "/proc/$!/exe" ] && [ "$(df --output=used .debug | tail -n 1)" -lt 4096 ]; do
		:
	done
	kill -KILL $! "$WAITING" || true
	wait

	find .debug -type f ! -name elf ! -name vdso ! -name kallsyms ! -name probes >left
	find .debug -type f -path '*/app/*' -name elf ! -size 256M >>left
	expect_lines 0 . left
}

test_stats() {
	perf buildid-cache --stats >stats
	expect_lines 1 '^Entries: *0$' stats
	add_aged alpha 1
	add_aged beta 2
	perf buildid-cache --stats >stats
	expect_lines 1 '^Entries: *2$' stats
	expect_lines 1 '^Size: *4194304 bytes' stats
	expect_lines 1 '^Max size: *unlimited' stats
}

test_sizes() {
	for size in 5g 5G 5GB 5GiB 5120m 5368709120; do
		perf buildid-cache --max-size $size --stats >stats
		expect_lines 1 '^Max size: *5368709120 ' stats
	done
	perf buildid-cache --max-size 1.5k --stats | grep -q ' 1536 bytes'

	add_aged alpha 9
	for size in '' -1 5x G 5GG 99999999999T; do
		expect_failure "Invalid --max-size" perf buildid-cache --max-size="$size"
	done
	for age in '' 3 -1d 3ms 3mo; do
		expect_failure "Invalid --evict" perf buildid-cache --evict-older-than="$age"
	done
	perf config buildid-cache.max-size=lots
	expect_failure "max-size 'lots'" perf buildid-cache --cleanup
	expect_failure "max-size 'lots'" perf record -e cpu-clock:u true
	expect_copies 1 alpha
}

test_verify() {
	perf buildid-cache --add "$PROGRAMS/alpha,$PROGRAMS/beta,$PROGRAMS/short_id"
	perf buildid-cache --verify >verify
	expect_lines 1 '^3 checked, 0 damaged' verify

	cp "$PROGRAMS/short_id" "$(entry_of alpha)/elf"
	truncate -s 4096 "$(entry_of beta)/elf"
	expect_failure "^$(id_of alpha): .*another build id" perf buildid-cache --verify
	expect_lines 1 "^$(id_of beta): .*truncated" failure.log

	perf buildid-cache --verify --cleanup
	perf buildid-cache --list >list
	expect_lines 1 . list
	expect_copies 1 short_id
}

test_evict_by_age() {
	add_aged alpha 40
	add_aged beta 20
	perf buildid-cache --evict-older-than 30d
	expect_copies 0 alpha
	expect_copies 1 beta
}

test_units_of_age() {
	add_aged alpha 40
	expect_failure "'2M': write 2min or 2months" perf buildid-cache --evict-older-than 2M
	for age in 2months '1.4 month' 1y 6W 41days 961h 57700m 57700min 3460000s; do
		perf buildid-cache --evict-older-than "$age"
		expect_copies 1 alpha
	done
	for age in 1month 0.1y 5weeks 39D 959hours 57500m 57500minutes 3450000sec; do
		add_aged alpha 40
		perf buildid-cache --evict-older-than "$age"
		expect_copies 0 alpha
	done
}

test_evict_least_recently_used() {
	add_aged alpha 3
	record ./alpha 100
	add_aged alpha 3
	add_aged beta 2
	add_aged short_id 1
	# Reading the profile is a use.
	rm alpha
	perf report --stdio >/dev/null
	size=$(perf buildid-cache --stats | awk '/^Size/ { print $2 }')
	perf buildid-cache --max-size $((size - 1))
	expect_copies 1 alpha
	expect_copies 0 beta
	expect_copies 1 short_id
}

test_recording_applies_the_limit() {
	add_aged beta 2
	padded alpha app 2M
	padded short_id large 4M
	perf config buildid-cache.max-size=3m
	record sh -c './large 100; ./app 300'
	expect_lines 1 "Couldn't cache $HOME/large.*max-size" record.log
	expect_copies 0 beta
	expect_copies 1 alpha
}

test_safe_beside_a_recording() {
	add_aged beta 2
	record sh -c "container alpha /app 300 && eventually test -e $(entry_of alpha)/elf &&
		perf buildid-cache --cleanup --max-size 1 --evict-older-than 0s &&
		! perf buildid-cache --purge-all"
	expect_named spin_alpha
	expect_copies 0 beta
	perf buildid-cache --purge-all
	expect_no_files
}

test_removes_only_its_own_files() {
	mkdir -p .debug/.build-id/00 outside/0011223344556677 .debug/notes
	touch outside/0011223344556677/elf .debug/notes/elf
	ln -s ../../../outside/0011223344556677 .debug/.build-id/00/11223344556677
	perf buildid-cache --purge-all
	[ -e outside/0011223344556677/elf ]
	[ -e .debug/notes/elf ]
	[ ! -L .debug/.build-id/00/11223344556677 ]
}

run_cases "$(sed -n 's/^\(test_.*\)() {$/\1/p' "$0")" "$@"
