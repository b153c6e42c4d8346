#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Profiles, caches and archives, both ways between the patched and stock perf.
# suites/50-buildid.sh runs this, with both in $PERFS.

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
