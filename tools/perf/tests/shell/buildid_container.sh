#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Symbols of binaries that are gone or share a path

# shellcheck source=/dev/null
. "$(dirname "$0")/lib/buildid.sh"

# The containers run their program at $HOME/app, where the host can have one too.
decoy() {
	cp "$PROGRAMS/$1" app
}

exited() {
	decoy beta
	record "$@" container alpha "$HOME/app" 300
	expect_named spin_alpha
	expect_share 0 0 spin_beta
	expect_lines 0 "Couldn't cache $HOME/app" record.log
}

test_container_exits() {
	record container alpha /app 300
	expect_named spin_alpha
}

test_host_has_another_binary() {
	exited
}

test_buildid_mmap() {
	exited --buildid-mmap
}

test_inode_events() {
	exited --no-buildid-mmap
	perf script --show-mmap-events | grep -q "MMAP2.* [0-9a-f]*:[0-9a-f]* .*$HOME/app"
}

test_threads() {
	exited --threads
}

test_overwrite() {
	# An overwritten buffer is only read at the end.
	exited --overwrite
}

test_aio() {
	has_feature aio || skip "perf has no AIO"
	exited --aio -m 2
}

test_per_thread() {
	record --per-thread container alpha /app 300 wait </dev/null >/dev/null
	expect_named spin_alpha
}

test_no_event_is_added_to_each_fork() {
	count="ls -l /proc/\$PPID/fd | grep -c 'perf_event]'"
	record --no-buildid-cache sh -c "$count >without"
	record sh -c "$count >with"
	cmp with without
}

test_idle_machine_is_left_asleep() {
	need_system_wide
	cat >count <<-'EOF'
		forks() { sed -n 's/^processes //p' /proc/stat; }
		before=$(forks)
		sleep 2
		awk '/^voluntary/ { n += $2 } END { print n }' /proc/$PPID/task/*/status >woken
		[ $(($(forks) - before)) -gt 20 ] || : >idle
	EOF
	record -a -F 10 sh count
	[ -e idle ] || skip "the machine is not idle"
	# To look for new mappings every 2 ms would be 1,000.
	[ "$(cat woken)" -lt 400 ] || fail "perf slept $(cat woken) times"
}

test_system_wide() {
	need_system_wide
	exited -a
}

# Each starts once perf has slowed its timer down, and ends before that is likely to fire.
test_system_wide_after_quiet_spells() {
	need_system_wide
	record -a sh -c "for n in 1 2 3 4 5 6 7 8; do
		sleep 0.3\$n; container alpha /\$n/app 30; done"
	[ "$(grep -c "Couldn't cache /./app" record.log)" -le 2 ] || fail "$(cat record.log)"
	expect_share 60 100 spin_alpha
}

test_pipe() {
	decoy beta
	record -o - container alpha "$HOME/app" 300 >pipe.data
	expect_named spin_alpha -i pipe.data
}

test_compressed() {
	has_feature zstd || skip "perf has no zstd, so no test covers -z"
	exited -z
}

test_unwinding() {
	has_feature libdw-dwarf-unwind || has_feature libunwind || skip "perf cannot unwind"
	# Its tables are for other addresses.
	cc -O2 -static-pie -o app -x c - <<-'EOF'
		int main(void) { return 0; }
	EOF
	for program in alpha no_id; do
		record --call-graph dwarf container $program "$HOME/app" 300
		perf script -F ip,sym >stacks
		unwound=$(grep -A 1 "spin_$program" stacks | grep -cw main) || true
		[ "$unwound" -ge 20 ] || fail "$(head stacks)"
	done
}

test_short_build_id() {
	record container short_id /app 300
	expect_named spin_short
	perf buildid-cache --list | grep -q '^0123456789.* /app$'
}

test_attach() {
	decoy beta
	start_waiting alpha "$HOME/app"
	record -p "$WAITING" -- sh -c "$RELEASE"
	expect_named spin_alpha
}

test_running_before_system_wide() {
	need_system_wide
	decoy beta
	start_waiting alpha "$HOME/app"
	record -a -- sh -c "$RELEASE"
	expect_named spin_alpha
}

test_replaced_before_attach() {
	start_waiting alpha /app
	cp "$PROGRAMS/beta" "/proc/$WAITING/root/new"
	mv "/proc/$WAITING/root/new" "/proc/$WAITING/root/app"
	record -p "$WAITING" -- sh -c "$RELEASE"
	expect_named spin_alpha
}

test_host_binary_deleted_during_system_wide() {
	need_system_wide
	decoy alpha
	mkfifo go
	./app 300 wait <>go >ready &
	eventually test -s ready
	record -a -- sh -c "echo >go; eventually test ! -e /proc/$!/exe; rm app"
	expect_named spin_alpha
}

two_containers() {
	record "$@" sh -c 'container alpha /app 400 & container beta /app 400; wait'
	expect_share 30 70 spin_alpha
	expect_share 30 70 spin_beta
	perf report --stdio --sort dso >report.out
	expect_lines 2 '% *app' report.out
	perf report --stdio >report.out
	expect_lines 1 ' spin_alpha' report.out
	expect_lines 1 ' spin_beta' report.out
	perf buildid-list >ids
	expect_lines 1 "^$(id_of alpha) /app" ids
	expect_lines 1 "^$(id_of beta) /app" ids
}

test_two_containers() {
	two_containers
}

test_two_containers_inode_events() {
	two_containers --no-buildid-mmap
}

test_inject_keeps_both() {
	two_containers
	perf inject -b -i perf.data -o injected.data
	expect_share 30 70 spin_alpha -i injected.data
	expect_share 30 70 spin_beta -i injected.data
}

test_one_binary_is_one_row() {
	record sh -c 'container alpha /app 150; container alpha /app 150'
	perf report --stdio --sort dso >report.out
	expect_lines 1 '% *app' report.out
}

test_short_containers_share_a_binary() {
	# The first ones are gone before perf looks.
	record sh -c "kill -STOP \$PPID
		for i in 1 2 3 4 5; do container alpha /app 30; done
		kill -CONT \$PPID; container alpha /app 200"
	expect_named spin_alpha
}

test_overwritten_during_recording() {
	record sh -c "cp $PROGRAMS/alpha app; ./app 300; eventually test -e $(entry_of alpha)/elf
		cp $PROGRAMS/beta app; ./app 300"
	expect_share 30 70 spin_alpha
	expect_share 30 70 spin_beta
}

test_overwritten_with_inode_events() {
	record --no-buildid-mmap sh -c "cp $PROGRAMS/alpha app; ./app 300
		eventually test -e $(entry_of alpha)/elf; cp $PROGRAMS/beta app; ./app 300"
	expect_share 30 70 spin_alpha
	expect_share 30 70 spin_beta
}

missed() {
	record "$@" sh -c "kill -STOP \$PPID; container alpha $HOME/app 300; kill -CONT \$PPID"
	expect_unnamed
	expect_lines 1 "Couldn't cache $HOME/app.*gone before" record.log
	expect_lines 1 "No symbols for $HOME/app" script.log
}

test_missed_binary_has_no_names() {
	decoy beta
	missed
	expect_lines 1 'before it was identified, and the file at that path is another' script.log
}

test_missed_binary_inode_events() {
	decoy beta
	missed --no-buildid-mmap
}

test_fifo_at_the_path() {
	mkfifo app
	missed
}

no_build_id() {
	decoy no_id_too
	record_as "$1" container no_id "$HOME/app" 300
	expect_named spin_no_id
	through_archive
	expect_named spin_no_id

	rm -r .debug
	expect_unnamed
	expect_lines 1 "No symbols for $HOME/app.*another one" script.log
	decoy beta
	expect_unnamed
	decoy no_id
	expect_named spin_no_id
}

test_no_build_id_in_container() {
	each_mode no_build_id
}

missed_without_id() {
	decoy no_id_too
	record_as "$1" sh -c "kill -STOP \$PPID; container no_id $HOME/app 300; kill -CONT \$PPID"
	expect_unnamed
}

test_missed_binary_without_id() {
	each_mode missed_without_id
}

test_pipe_is_read_while_it_is_written() {
	decoy no_id_too
	# With so small a buffer, there are many rounds while the file is read.
	export SETUP="truncate -s 200M .$HOME/app"
	record -m 1 -o - container no_id "$HOME/app" 600 | tee pipe.data |
		perf script -i - -F ip,sym >script.out 2>&1
	expect_lines 0 spin_other script.out
	expect_named spin_no_id -i pipe.data
}

test_inject_passes_notes_on() {
	decoy no_id_too
	record_as pipe container no_id "$HOME/app" 300
	perf inject -b -i - <perf.data >pipe.data
	expect_named spin_no_id -i pipe.data
	perf inject -b -i pipe.data -o file.data
	expect_named spin_no_id -i file.data
	perf inject -i file.data >pipe.data
	expect_named spin_no_id -i pipe.data
}

test_each_switched_file_is_complete() {
	decoy no_id_too
	record --switch-output sh -c "container no_id $HOME/app 300; kill -USR2 \$PPID
		eventually sh -c 'test -e perf.data.2*' && cp -r .debug early
		container alpha $HOME/app 300"
	set -- perf.data.2*
	expect_named spin_alpha -i "$2"
	rm -r .debug
	mv early .debug
	expect_named spin_no_id -i "$1"
}

# top_row PID: the first row of perf top for that process.
top_row() {
	: >top.out
	# shellcheck disable=SC2094 # the first command waits for the second's output
	{ eventually grep -q '%.*\[\.\]' top.out >&2; echo q; } |
		perf top --stdio -e cpu-clock:u -d 1 -p "$1" >top.out 2>&1
	grep -m 1 '%.*\[\.\]' top.out
}

test_top() {
	decoy beta
	mkfifo go
	container alpha "$HOME/app" 100000 wait <>go >ready &
	trap 'kill $!' EXIT
	eventually test -s ready
	echo >go
	top_row $! | grep -q spin_alpha || fail "$(cat top.out)"
}

test_no_build_id_on_host() {
	decoy no_id
	record ./app 300
	expect_lines 0 "Couldn't cache $HOME/app" record.log
	decoy no_id_too
	expect_named spin_no_id
}

test_no_build_id_on_overlay() {
	# With layers on two filesystems, stat() and the events disagree.
	mkdir lower rw merged
	mount -t tmpfs none lower
	mount -t tmpfs none rw
	mkdir rw/upper rw/work
	cp "$PROGRAMS/no_id" lower/app
	mount -t overlay -o lowerdir=lower,upperdir=rw/upper,workdir=rw/work,xino=off \
		overlay merged || skip "no overlayfs"
	record merged/app 300
	expect_named spin_no_id
}

test_no_buildid_cache() {
	decoy beta
	record --no-buildid-cache container alpha "$HOME/app" 300
	[ ! -e .debug ] || fail "the cache was written to"
	expect_unnamed
}

test_running_container_needs_no_cache() {
	decoy beta
	mkfifo go
	container no_id "$HOME/app" 100000 wait <>go >ready &
	trap 'kill $!' EXIT
	eventually test -s ready
	echo >go
	record --no-buildid-cache -p $! -- alpha 300
	expect_named spin_no_id
}

test_debug_link() {
	export SETUP="mkdir .debug; cp $PROGRAMS/alpha.debug .debug"
	record container stripped /app 300
	expect_named spin_alpha
}

# debug_symlink TARGET: make the container's debug file for alpha a link.
debug_symlink() {
	link=usr/lib/debug/.build-id/$(id_of alpha | sed 's|..|&/|').debug
	export SETUP="mkdir -p ${link%/*}; ln -s $1 $link; ${2:-}"
	record container stripped /app 300
}

test_symlink_resolves_in_container() {
	debug_symlink /symbols "cp $PROGRAMS/alpha.debug symbols"
	expect_named spin_alpha
}

test_symlink_does_not_reach_host() {
	debug_symlink "$PROGRAMS/alpha.debug"
	expect_copies 1 alpha
	[ ! -e "$(entry_of alpha)/debug" ] || fail "the host's file was cached"
}

test_debug_file_is_a_fifo() {
	debug_symlink /fifo "mkfifo fifo"
	expect_copies 1 alpha
}

test_mount_is_not_kept_busy() {
	mkdir root
	mount -t tmpfs none root
	cp "$PROGRAMS/alpha" root/app
	record sh -c 'chroot root /app 300 && eventually umount root'
	expect_named spin_alpha
}

test_copying_does_not_hold_up_draining() {
	command -v flock >/dev/null || skip "no flock"
	mkdir .debug
	# With the cache locked no copy can finish, but samples must still be written.
	record -m 1 flock .debug timeout 120 sh -c "
		until [ \$(wc -c <perf.data) -gt 20000 ]; do container alpha /app 200; done"
	expect_named spin_alpha
}

test_buffer_turns_over_between_peeks() {
	# Samples this large and frequent fill a page well within a millisecond.
	record -m 1 -F 20000 --call-graph dwarf,1024 sh -c \
		"for program in alpha beta short_id; do container \$program /app 200; done"
	# So small a buffer may lose an mmap event, but hardly all three.
	perf buildid-list | grep -q ' /app$' || fail "no mmap event was recorded"
	expect_lines 0 "Couldn't cache /app" record.log
}

test_diff_of_two_builds() {
	record -o old.data container alpha /app 300
	record -o new.data container beta /app 300
	perf diff old.data new.data >diff.out
	expect_lines 1 '^ *[0-9.]*% *app .*spin_alpha' diff.out
	expect_lines 1 '+[0-9.]*% *app .*spin_beta' diff.out
	perf diff --sort dso old.data new.data >diff.out
	expect_lines 1 '^ *[0-9.]*% .*app' diff.out
	expect_lines 1 ' app' diff.out
}

run_cases "$(sed -n 's/^\(test_.*\)() {$/\1/p' "$0")" "$@"
