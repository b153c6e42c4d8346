#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Profiles, caches and archives, both ways between the patched and stock perf, and
# from our first release. suites/50-buildid.sh runs this, with both perfs in $PERFS.

# shellcheck source=/dev/null
. "$SHELL_TESTS/lib/buildid.sh"

use() { PATH=$PERFS/$1:$PATH; }

# Record a program that is then deleted, so that only the cache has it.
record_deleted() {
	cp "$PROGRAMS/alpha" app
	record "$@" ./app 300
	rm app
}

# profile_and_cache WRITER READER [OPTION]...
profile_and_cache() {
	use "$1"
	reader=$2
	shift 2
	record_deleted "$@"
	use "$reader"
	expect_named spin_alpha
	perf buildid-list | grep -q "^$(id_of alpha) $HOME/app$"
	perf report --stdio | grep -q spin_alpha
}

# archive WRITER READER [--all]
archive() {
	use "$1"
	record_deleted
	perf archive ${3:+"$3"}
	# Stock perf needs the directory to exist.
	mkdir -p elsewhere/.debug
	mv perf*.tar.bz2 elsewhere
	[ -n "${3:-}" ] || mv perf.data elsewhere
	export HOME="$HOME/elsewhere"
	cd "$HOME" || exit
	use "$2"
	perf archive --unpack
	expect_named spin_alpha
}

test_stock_reads_ours() { profile_and_cache patched stock; }
test_stock_reads_our_buildid_mmap() { profile_and_cache patched stock --buildid-mmap; }
test_stock_reads_our_inode_events() { profile_and_cache patched stock --no-buildid-mmap; }
test_we_read_stock() { profile_and_cache stock patched; }
test_stock_unpacks_ours() { archive patched stock; }
test_stock_unpacks_our_all() { archive patched stock --all; }
test_we_unpack_stock() { archive stock patched; }
test_we_unpack_stock_all() { archive stock patched --all; }

test_stock_reads_our_two_containers() {
	use patched
	record sh -c 'container alpha /app 300; container beta /app 300'
	use stock
	expect_share 30 70 spin_alpha
	expect_share 30 70 spin_beta
}

test_stock_reads_our_binary_without_id() {
	use patched
	cp "$PROGRAMS/no_id" app
	record ./app 300
	use stock
	expect_named spin_no_id
}

test_stock_reads_our_pipe() {
	use patched
	record -o - sh -c 'container alpha /app 300; container jit /jit name first' >perf.data
	use stock
	expect_named spin_alpha
	expect_lines 0 . script.log
}

test_stock_injects_into_ours() {
	use patched
	record_deleted
	use stock
	perf inject -i perf.data -o injected.data
	expect_named spin_alpha -i injected.data
}

test_stock_reads_the_first_with_an_id() {
	use stock
	cp "$PROGRAMS/twin_a" app
	record -o stock.data ./app 300
	rm app
	use patched
	record container twin_b "$HOME/app" 300
	expect_named spin_twin_a -i stock.data
	expect_named spin_twin_b
}

# released/README says what is in this file.
unpack_release() {
	tar xjf "$TOP/harness/released/buildid.tar.bz2" --no-same-owner
	use patched
}

expect_release() {
	expect_share 30 70 spin_one -i "$1"
	expect_share 30 70 spin_two -i "$1"
	expect_lines 0 . script.log
}

test_released_profiles() {
	unpack_release
	for data in ids.data inodes.data; do
		expect_release $data
		perf buildid-list -i $data >ids
		expect_lines 2 ' /app$' ids
		perf inject -b -i $data -o injected.data
		expect_release injected.data
	done
	perf buildid-cache --verify --cleanup
	expect_release ids.data
}

test_released_profile_without_id() {
	unpack_release
	mkdir root
	mount -t tmpfs none root
	cp "$(command -v perf)" root/
	mv no-id.data root/
	mkdir root/proc
	mount --rbind /proc root/proc
	cp no-id root/app
	chroot root /perf script -i no-id.data -F ip,sym >names
	[ "$(grep -c spin_no_id names)" -ge 20 ] || fail "$(head names)"
	echo >>root/app
	chroot root /perf script -i no-id.data -F ip,sym >names
	expect_lines 0 spin_no_id names
}

test_released_archive() {
	unpack_release
	rm -r .debug ./*.data
	perf archive --unpack all.tar.bz2
	expect_release ids.data
}

# The one with -G needs a cgroup, and runs in a guest.
test_examples_of_the_manual() {
	use patched
	printf '#!/bin/sh\ncontainer alpha /app 300\n' >start-container
	chmod +x start-container
	grep -v -e ' -G ' "$PERFS/examples" >examples
	expect_lines 1 'perf record' examples
	sh -ex examples >out </dev/null
	grep -q spin_alpha out
}

test_stock_manages_our_cache() {
	use patched
	cp "$PROGRAMS/alpha" app
	perf buildid-cache --add app
	use stock
	perf buildid-cache --list | grep -q "^$(id_of alpha) $HOME/app$"
	perf buildid-cache --purge-all
	expect_copies 0 alpha
}

test_we_manage_a_stock_cache() {
	for i in 1 2 3 4 5; do cp "$PROGRAMS/alpha" $i; done
	use stock
	perf buildid-cache --add 1,2,3,4,5
	expect_copies 5 alpha
	use patched
	perf buildid-cache --verify --cleanup
	expect_copies 1 alpha
	use stock
	perf buildid-cache --add 1,2,3,4,5
	use patched
	perf buildid-cache --purge-all
	expect_copies 0 alpha
}

run_cases "$(sed -n 's/^\(test_.*\)() {.*/\1/p' "$0")" "$@"
