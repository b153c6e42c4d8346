#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Symbols of Go programs and JITs whose containers have exited

# shellcheck source=/dev/null
. "$(dirname "$0")/lib/buildid.sh"

# expect_samples COUNT PATTERN [OPTION]...: at least that many match.
expect_samples() {
	count=$1 pattern=$2
	shift 2
	found=$(perf script -F ip,sym "$@" 2>script.log | grep -c -e "$pattern") || true
	[ "$found" -ge "$count" ] || fail "$found samples are $pattern: $(cat script.log)"
}

# build_go FILE FUNCTION [FLAG]...
build_go() {
	file=$1
	cat >main.go <<-EOF
		package main

		var sum int

		//go:noinline
		func $2() {
			for i := 0; i < 300000000; i++ {
				sum += i
			}
		}

		func main() { $2() }
	EOF
	shift 2
	GOCACHE=$HOME/go-cache GOFLAGS='' GOPROXY=off go build "$@" -o "$file" main.go
}

go_program() {
	record_as "$1" container go "$HOME/app"
	expect_samples 30 main.spinInside
	through_archive
	expect_samples 30 main.spinInside
	rm -r .debug
	expect_unnamed
}

test_go() {
	need go
	build_go app spinOnHost
	build_go "$PROGRAMS/go" spinInside
	each_mode go_program
}

test_go_with_gnu_build_id() {
	need go
	# Go's linker can leave this note out of PT_NOTE, where the kernel looks.
	build_go app spinOnHost -ldflags "-B 0x$TWIN_ID"
	build_go "$PROGRAMS/go" spinInside -ldflags "-B 0x$TWIN_ID"
	each_mode go_program
}

two_jits() {
	record_as "$1" sh -c 'container jit /app jit_one first &
		container jit /app jit_two last; wait'
	expect_share 30 70 jit_one
	expect_share 30 70 jit_two
	through_archive
	expect_share 30 70 jit_one
	expect_share 30 70 jit_two
}

test_two_with_one_pid() {
	each_mode two_jits
}

test_one_tmp_for_two() {
	mkdir shared
	export SETUP="mount --bind $HOME/shared tmp"
	record sh -c "container jit /app jit_one first; rm shared/*
		container jit /app jit_two last"
	expect_share 30 70 jit_one
	expect_share 30 70 jit_two
}

# Start a JIT that has written its map, and spins when $RELEASE is run.
start_jit() {
	mkfifo go
	container jit /app jit_code wait <>go >ready &
	WAITING=$!
	RELEASE="trap 'exit 0' TERM; echo >go; eventually test ! -e /proc/$WAITING/exe"
	eventually test -s ready
}

test_attach() {
	start_jit
	record -p "$WAITING" -- sh -c "$RELEASE"
	expect_named jit_code

	rm -r .debug
	echo "20000000 100 on_host" >"/tmp/perf-$WAITING.map"
	trap 'rm /tmp/perf-$WAITING.map' EXIT
	expect_unnamed
	expect_lines 1 "No symbols for /tmp/perf-$WAITING.map" script.log
	expect_failure "perf-$WAITING.map is not in the cache\|none of the" perf archive
}

test_map_is_deleted() {
	start_jit
	record -p "$WAITING" -- sh -c "
		eventually sh -c \"ls -l /proc/\$PPID/fd | grep -q perf-$WAITING.map\"
		rm /proc/$WAITING/root/tmp/*; $RELEASE"
	expect_named jit_code
}

test_damaged_map() {
	printf 'junk\n20000000 zz wrong\n\0\0\0\n' >damaged
	export SETUP="cp $HOME/damaged tmp/perf-1.map"
	record container jit /app jit_code first
	expect_named jit_code
	expect_lines 1 'Skipped 3 damaged lines of /tmp/perf-[0-9]*.map' script.log
}

test_map_is_a_link() {
	echo "20000000 100 on_host" >host.map
	export SETUP="ln -s $HOME/host.map tmp/perf-1.map; mkdir -p .$HOME"
	record container jit /app jit_code first
	expect_share 0 0 on_host
	expect_lines 1 "Couldn't cache /tmp/perf-[0-9]*.map.*not a regular file" record.log
}

test_no_room_for_the_map() {
	mkdir .debug
	mount -t tmpfs -o size=8M cache .debug
	export SETUP='truncate -s 16M tmp/perf-1.map'
	record sh -c 'container jit /app jit_code first; SETUP= container alpha /app 300'
	expect_lines 1 "Couldn't cache /tmp/perf-[0-9]*.map.*No space left" record.log
	expect_share 30 70 spin_alpha
}

# record_contained FILE [OPTION]... -- COMMAND...: as PID 1, with FILE in a /tmp of its own.
record_contained() {
	cat >contain <<-EOF
		mount -t tmpfs container /tmp && cp $1 /tmp && cd /tmp && exec "\$@"
	EOF
	shift
	options=
	while [ "$1" != -- ]; do
		options="$options $1"
		shift
	done
	shift
	# shellcheck disable=SC2086
	record $options unshare -mpf --mount-proc sh contain "$@"
}

write_script() {
	need node
	cat >spin.js <<-'EOF'
		function spinInScript() {
			let sum = 0;
			for (let i = 0; i < 1e6; i++)
				sum = (sum + i) | 0;
			return sum;
		}
		while (process.cpuUsage().user < 5e5)
			spinInScript();
	EOF
}

# A runtime takes too long to pack, so only see that an archive would have this file.
expect_jit_entries() {
	perf buildid-list --with-hits --entries >entries
	expect_lines 1 "^[0-9a-f]* - $1" entries
}

test_node_map() {
	write_script
	record_contained spin.js -- node --perf-basic-prof spin.js
	expect_samples 100 spinInScript
	expect_jit_entries '/tmp/perf-[0-9]*.map'
}

test_node_jitdump() {
	write_script
	has_feature libelf || skip "perf has no libelf"
	record_contained spin.js -k mono --call-graph dwarf,256 -- node --perf-prof spin.js
	expect_lines 0 "Couldn't.*jit-1" record.log
	expect_jit_entries /tmp/jit-1.dump
	perf inject --jit -i perf.data -o jit.data
	expect_samples 100 spinInScript -i jit.data -G
	perf buildid-cache --purge-all
	[ -z "$(find .debug ! -type d)" ] || fail "$(find .debug ! -type d | head)"
}

test_java_map() {
	need java javac
	java -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit -XX:+PrintFlagsFinal \
		-XX:-DumpPerfMapAtExit -version >/dev/null 2>&1 || skip "this JVM writes no map"
	cat >Spin.java <<-'EOF'
		public class Spin {
			static volatile int sum;

			static void spinInJava() {
				for (int i = 0; i < 10000; i++)
					sum += i;
			}

			public static void main(String[] args) {
				for (int i = 0; i < 20000; i++)
					spinInJava();
			}
		}
	EOF
	javac Spin.java
	record_contained Spin.class -- java -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit \
		-XX:-Inline Spin
	expect_samples 30 Spin.spinInJava
	expect_jit_entries '/tmp/perf-[0-9]*.map'
}

run_cases "$(sed -n 's/^\(test_.*\)() {$/\1/p' "$0")" "$@"
