#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# For the tests of build ids: programs that spin in a known function,
# containers to run them in, and a runner.
#
# A case is a function. It runs with "set -e" in a directory of its own, which
# is also $HOME. Give the names of cases as arguments to run only those.

# Where the programs are, or are to be built. May be set for a machine without cc.
PROGRAMS=${PERF_TEST_PROGRAMS:-}
# The build id of two programs that differ only in their names.
TWIN_ID=00112233445566778899aabbccddeeff00112233

fail() {
	echo "$*"
	exit 1
}

skip() {
	echo "$*" >"$HOME/.skipped"
	exit 2
}

# build_program NAME FUNCTION [FLAG]...
#
# The program spins for as many milliseconds of CPU time as its first argument
# says. With a second one it first prints a line, and waits for input.
build_program() {
	name=$1 function=$2
	shift 2
	${CC:-cc} -O1 -fno-inline -static -Wl,--build-id -DSPIN="$function" "$@" \
		-o "$PROGRAMS/$name" -x c - <<-'EOF'
		#include <stdlib.h>
		#include <time.h>
		#include <unistd.h>

		void SPIN(long ms)
		{
			clock_t end = clock() + ms * (CLOCKS_PER_SEC / 1000);

			while (clock() < end)
				for (volatile int i = 0; i < 500000; i++)
					;
		}

		int main(int argc, char **argv)
		{
			char c;

			if (argc > 2 && (write(1, "\n", 1) < 0 || read(0, &c, 1) < 0))
				return 1;
			SPIN(atol(argv[1]));
			return 0;
		}
	EOF
}

# jit NAME WHEN: spin in a copy of a loop that its map calls NAME. WHEN is "first"
# or "last", for when the map is written. "wait" is "first", and then waits for input.
build_jit() {
	${CC:-cc} -O1 -static -Wl,--build-id -o "$PROGRAMS/jit" -x c - <<-'EOF'
		#include <stdio.h>
		#include <string.h>
		#include <time.h>
		#include <unistd.h>
		#include <sys/mman.h>

		extern char __start_code[], __stop_code[];

		__attribute__((section("code"), used)) static void loop(long n)
		{
			while (n--)
				__asm__ volatile("");
		}

		static void write_map(char *code, const char *name)
		{
			char path[32];
			FILE *map;

			sprintf(path, "/tmp/perf-%d.map", getpid());
			map = fopen(path, "a");
			fprintf(map, "%lx 100 %s\n", (long)code, name);
			fclose(map);
		}

		int main(int argc, char **argv)
		{
			char *code = mmap((void *)0x20000000, 4096,
					  PROT_READ | PROT_WRITE | PROT_EXEC,
					  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

			memcpy(code, __start_code, __stop_code - __start_code);
			__builtin___clear_cache(code, code + 4096);
			if (*argv[2] != 'l')
				write_map(code, argv[1]);
			if (*argv[2] == 'w' && (write(1, "\n", 1) < 0 || getchar() < 0))
				return 1;
			while (clock() < CLOCKS_PER_SEC * 3 / 10)
				((void (*)(long))code)(1000000);
			if (*argv[2] == 'l')
				write_map(code, argv[1]);
			return 0;
		}
	EOF
}

build_programs() {
	build_program alpha spin_alpha &&
	build_program beta spin_beta &&
	build_program short_id spin_short -Wl,--build-id=0x0123456789 &&
	build_program no_id spin_no_id -Wl,--build-id=none &&
	build_program no_id_too spin_other -Wl,--build-id=none &&
	build_program twin_a spin_twin_a -Wl,--build-id=0x$TWIN_ID &&
	build_program twin_b spin_twin_b -Wl,--build-id=0x$TWIN_ID &&
	build_jit &&
	${OBJCOPY:-objcopy} --only-keep-debug "$PROGRAMS/alpha" "$PROGRAMS/alpha.debug" &&
	${OBJCOPY:-objcopy} --strip-all --add-gnu-debuglink="$PROGRAMS/alpha.debug" \
		"$PROGRAMS/alpha" "$PROGRAMS/stripped" || return

	# container PROGRAM PATH ARG...: run PROGRAM as PATH in a root that goes
	# when it exits. $SETUP may add to that root, which is its directory.
	cat >"$PROGRAMS/container" <<-'EOF'
		#!/bin/sh
		set -e
		if [ "$1" != --inside ]; then
			# Keep the pid of one that waits.
			[ "${4:-}" = wait ] || [ ! -e /proc/self/ns/pid ] || pids=-pf
			exec unshare -m ${pids:-} "$0" --inside "$@"
		fi
		program=${0%/*}/$2 path=$3 root=$(mktemp -d "$HOME/root.XXXXXX")
		shift 3
		mount -t tmpfs container "$root"
		cd "$root"
		mkdir -p old tmp ".${path%/*}"
		cp "$program" ".$path"
		eval "${SETUP:-}"
		pivot_root . old
		exec "$path" "$@"
	EOF

	# eventually COMMAND...: wait for up to a minute for COMMAND to succeed.
	cat >"$PROGRAMS/eventually" <<-'EOF'
		#!/bin/sh
		for _ in $(seq 1200); do
			"$@" 2>/dev/null && exit
			sleep 0.05
		done
		echo "timed out: $*"
		exit 1
	EOF
	chmod +x "$PROGRAMS/container" "$PROGRAMS/eventually"
}

record() {
	perf record -e cpu-clock:u -F 1000 --no-bpf-event "$@" 2>record.log ||
		fail "perf record $* failed: $(cat record.log)"
}

# start_waiting PROGRAM PATH: start a container, with the pid $WAITING, that
# spins when the command in $RELEASE is run. That command returns when it is gone.
start_waiting() {
	mkfifo go
	container "$1" "$2" 300 wait <>go >ready &
	WAITING=$!
	# shellcheck disable=SC2034
	RELEASE="trap 'exit 0' TERM; echo >go; eventually test ! -e /proc/$WAITING/exe"
	eventually test -s ready
}

# record_as MODE COMMAND...: record to perf.data in one of the ways that differ in
# how they say which files ran.
MODES='plain compressed pipe switched'
record_as() {
	mode=$1
	shift
	rm -rf .debug perf.data*
	echo "mode: $mode"
	case $mode in
	plain) record "$@" ;;
	compressed) record -z "$@" ;;
	pipe) record -o - "$@" >perf.data ;;
	switched) record --switch-output=1G "$@" && mv perf.data.2* perf.data ;;
	esac
}

# each_mode COMMAND...: run it with each mode that this perf has as a further argument.
each_mode() {
	for each in $MODES; do
		[ "$each" != compressed ] || has_feature zstd || continue
		"$@" "$each"
	done
}

has_feature() {
	perf version --build-options | grep -q " $1:.* on "
}

need() {
	for tool; do
		command -v "$tool" >/dev/null || skip "no $tool"
	done
}

# Pack the binaries of perf.data, and unpack them into an empty cache.
through_archive() {
	perf archive >/dev/null
	rm -rf .debug
	perf archive --unpack perf.data.tar.bz2 >/dev/null
	perf buildid-cache --verify
}

digest_of() {
	b2sum -l 160 <"$1" | cut -d ' ' -f 1
}

id_of() {
	perf buildid-list -i "$PROGRAMS/$1"
}

# entry_of PROGRAM: its directory in the cache.
entry_of() {
	echo "$HOME/.debug/.build-id/$(id_of "$1" | sed 's|..|&/|')"
}

# share PATTERN [OPTION]...: the percentage of the samples of "app" that match.
share() {
	pattern=$1
	shift
	perf script -F comm,ip,sym,dso "$@" 2>script.log | awk -v pattern="$pattern" '
		$1 == "app" && $NF != "([vdso])" { all++; named += $3 ~ pattern }
		END { print (all < 20 ? -1 : int(named * 100 / all)) }'
}

# expect_share MIN MAX PATTERN [OPTION]...
expect_share() {
	min=$1 max=$2
	shift 2
	found=$(share "$@")
	[ "$found" -ge 0 ] || fail "too few samples: $(cat script.log)"
	if [ "$found" -lt "$min" ] || [ "$found" -gt "$max" ]; then
		fail "$found% of the samples are $1, not $min% to $max%: $(cat script.log)"
	fi
}

expect_named() {
	expect_share 90 100 "$@"
}

expect_unnamed() {
	expect_share 100 100 unknown "$@"
}

# expect_lines COUNT PATTERN FILE
expect_lines() {
	[ "$(grep -c -e "$2" "$3")" -eq "$1" ] || fail "not $1 of '$2' in: $(cat "$3")"
}

# expect_failure PATTERN COMMAND...: it must fail, and say why.
expect_failure() {
	pattern=$1
	shift
	! "$@" >failure.log 2>&1 </dev/null || fail "$* did not fail: $(cat failure.log)"
	grep -q -e "$pattern" failure.log || fail "no '$pattern' in: $(cat failure.log)"
}

# expect_copies COUNT PROGRAM
expect_copies() {
	find "$HOME/.debug" -type f -path "*/$(id_of "$2")/elf" >copies 2>/dev/null || true
	expect_lines "$1" . copies
}

need_system_wide() {
	perf record -a -e cpu-clock:u -B -o probe.data true >/dev/null 2>&1 ||
		skip "no permission to record system-wide"
}

# run_cases "CASE..." [WANTED]...
run_cases() {
	cases=$1
	shift

	# Mounts are made in a namespace of our own.
	if [ -z "${PERF_TEST_UNSHARED:-}" ]; then
		flags=-m
		[ "$(id -u)" -eq 0 ] || flags=-Urm
		if ! unshare $flags true; then
			echo "all [Skipped: cannot make a mount namespace]"
			exit 2
		fi
		PERF_TEST_UNSHARED=1 exec unshare $flags "$0" "$@"
	fi

	top=$(mktemp -d /tmp/perf-test-buildid.XXXXXX)
	trap 'rm -rf "$top"' EXIT
	trap 'exit 1' INT TERM
	chmod 755 "$top"
	umask 022
	unset PERF_BUILDID_DIR PERF_CONFIG DEBUGINFOD_URLS

	if ! HOME=$top perf record -e cpu-clock:u -B -o "$top/probe" true >/dev/null 2>&1; then
		echo "all [Skipped: no permission to record]"
		exit 2
	fi
	if [ -z "$PROGRAMS" ]; then
		PROGRAMS=$top/built
		mkdir "$PROGRAMS"
		if ! build_programs; then
			echo "all [Skipped: cannot build static programs]"
			exit 2
		fi
	fi
	built=$PROGRAMS
	PROGRAMS=$top/programs
	PATH=$PROGRAMS:$PATH

	status=2
	# shellcheck disable=SC2048
	for case in ${*:-$cases}; do
		export HOME="$top/$case"
		mkdir "$HOME"
		# A perf that hard-links them would let one case damage them for the next.
		cp -R "$built" "$PROGRAMS"
		(
			set -e
			cd "$HOME"
			"$case"
		) >"$top/log" 2>&1
		result=$?

		if [ -e "$top/$case/.skipped" ]; then
			echo "$case [Skipped: $(cat "$top/$case/.skipped")]"
		elif [ $result -eq 0 ]; then
			echo "$case [Success]"
			[ $status -eq 1 ] || status=0
		else
			sed 's/^/  /' "$top/log"
			echo "$case [Failed]"
			status=1
		fi
		grep -o " $top/${case}/[^ ]*" /proc/self/mounts | sort -r | xargs -r -n 1 umount -l
		rm -rf "${top:?}/$case" "$PROGRAMS"
	done
	exit $status
}
