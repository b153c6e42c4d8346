#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf cgtop's live view, with tmux as the terminal of the x86 guest.
#
# A serial line carries neither window sizes nor signals, so a second one leads
# to a shell that sets the former and sends the latter.
# shellcheck disable=SC2016,SC2317 # the guest expands; expect calls the conditions

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"

use_arch x86

# In the tmux pane.
if (($#)); then
	boot -k debug -a psi=1 -f "$top/harness/cgtop=cgtop" \
		-q -chardev -q "pipe,id=control,path=$1/control" \
		-q -device -q isa-serial,index=2,chardev=control ''
	touch "$1/clean-exit"
	exit
fi

need tmux
use_ktap
build_kernel debug
build_perf patched
build_selftests
fetch_qemu

# The path of a socket has to be short.
socket=$(mktemp -u)
trap 'term kill-server 2>/dev/null || true; rm -rf "$scratch" "$socket"' EXIT

term() { tmux -u -S "$socket" -f /dev/null "$@"; }
screen() { term capture-pane -p; }
type_line() { term send-keys -l -- "$1" \; send-keys Enter; }
control() { echo "$1" >&"$control"; }

resize() {
	term resize-window -x "$1" -y "$2"
	control "stty -F /dev/ttyS1 cols $1 rows $2"
}

shows() { grep -qE -- "$1" <(screen); }
modes() { [[ $(term display -p '#{alternate_on} #{cursor_flag} #{wrap_flag}') == "$1" ]]; }
is_live() { modes '1 0 0' && shows '^perf cgtop: '; }
is_restored() { modes '0 1 1' && shows "^ended $1 restored"; }
rows_are() { [[ $(screen | awk '/^ *[-0-9]/ { print $NF }' | paste -sd' ') == "$1" ]]; }

# await CONDITION...: the time limit is reached only by a failure.
await() {
	local deadline=$((SECONDS + 120))

	until "$@"; do
		((SECONDS < deadline)) || return 1
		sleep 0.1
	done
}

# expect DESCRIPTION CONDITION...: each step builds on the last, so a failure ends the run.
expect() {
	if ! await "${@:2}"; then
		ktap_test_fail "cgtop terminal: $1"
		screen | sed 's/^/# /'
		exit 1
	fi
	ktap_test_pass "cgtop terminal: $1"
}

# launch LABEL OPTIONS
launch() {
	type_line "clear; perf cgtop $2 /t; ended $1"
	await is_live
}

refreshes_in_place() { shows '^perf cgtop: 6 cgroups, [1-9]' && (($(screen | grep -c CGROUP) == 1)); }
fits_narrow() { shows '2 of 4 col' && shows '^ *CPU% +CPU-MS +CGROUP$' && shows ' long-x+>$'; }
fits_wide() { ! shows 'hidden' && shows ' long-x{50}$'; }

mkfifo "$scratch"/control.{in,out}
exec {control}<>"$scratch/control.in"
term new-session -d -x 80 -y 24 "$(realpath "$0")" "$scratch" \; set status off
await shows '# *$'
type_line 'export TERM=tmux; cd /sys/fs/cgroup; exec 3</dev/ttyS2'
type_line "setsid sh -c 'while read -r line; do eval \"\$line\"; done' <&3 &"
type_line "mkdir -p t/a t/b/spin t/long-$(printf 'x%.0s' {1..50}) \"t/\$(printf 'e\\033[2J')\""
type_line 'sh -c "echo 0 >t/b/spin/cgroup.procs; while usleep 100000; do :; done" &'
type_line 'ended() { echo "ended $1 $([ $? = 0 ] && [ $(stty -g) = $modes ] && echo restored)"; }'
type_line 'modes=$(stty -g); echo "set"up'
await shows '^setup'
resize 120 24
control 'echo resized >/dev/ttyS1'
expect 'the guest takes the size of the window' shows resized
long=long-$(printf 'x%.0s' {1..50})

launch q '-I 500'
expect 'it refreshes in place' refreshes_in_place
expect 'the busiest cgroup is first, and names are text' rows_are "/t b spin a e\\x1b[2J $long"
expect 'it says that there is no PMU' shows '^no hardware PMU'
term send-keys Left
expect 'a cursor key sorts by another column' rows_are "/t a b spin e\\x1b[2J $long"
term send-keys r
expect 'r reverses the order' rows_are "/t $long e\\x1b[2J b spin a"
term send-keys r '>' -
expect '- limits the depth' rows_are "/t b a e\\x1b[2J $long"
term send-keys +
expect '+ brings the level back' rows_are "/t b spin a e\\x1b[2J $long"
term send-keys q
expect 'q quits and restores the terminal' is_restored q

# No interval ends here, so only the signal can cause a redraw.
launch INT '-I 3600000'
resize 44 24
expect 'it fits a narrower window at once' fits_narrow
term send-keys '>' '>' '>'
expect 'the sort column comes into view' shows 'page-faults +CGROUP$'
resize 120 7
expect 'it fits a shorter window' rows_are '/t a b'
term send-keys End
expect 'End scrolls to the last row' rows_are "spin e\\x1b[2J $long"
resize 120 24
expect 'it fills a larger window' fits_wide
term send-keys C-c
expect 'Ctrl-C restores the terminal' is_restored INT

for signal in TERM HUP QUIT; do
	launch $signal ''
	control "killall -$signal perf"
	expect "SIG$signal restores the terminal" is_restored $signal
done

type_line 'clear; perf cgtop /t; true; ended TSTP'
await is_live
term send-keys C-z
expect 'Ctrl-Z restores the terminal' is_restored TSTP
type_line 'fg; ended fg'
expect 'fg brings the view back' is_live
term send-keys q
expect 'and q restores the terminal again' is_restored fg

type_line 'clear; perf cgtop -I 100 -n 2 /t; ended count'
await is_restored count
expect '-n leaves the last table on the screen' shows '[0-9] +/t/b/spin$'

# A node like a kubelet's, on which one of 120 containers is busy and throttled.
type_line 'clear; . /cgtop/node.sh; lay_out_node 120; throttle_one; echo "laid"out'
await shows '^laidout'
first_row_is() { grep -qE -- "$1" <(screen | sed -n 4p); }
rows_differ() { [[ $(screen | awk '/^ *[-0-9]/ { print $NF }' | sort -u | wc -l) == "$1" ]]; }
stands_still() {
	local before

	shows ', paused' && before=$(screen) && sleep 2.5 && [[ $(screen) == "$before" ]]
}

for width in 80 200; do
	at="at $width columns,"
	resize $width 24
	type_line "clear; perf cgtop kubepods.slice; ended $width"
	await is_live
	term send-keys f
	expect "$at f puts the busy container first, by name" first_row_is ' shop/.*77/app$'
	term send-keys w
	expect "$at w shows that it is throttled" first_row_is '^ *[0-9.]+ +([5-9].|100)\.[0-9] .*77/app$'
	term send-keys Enter
	expect "$at Enter shows its history" shows '^THROT% +([0-9.]+ +){3}'
	expect "$at and its pod and limit" eval "shows '^pod .*-77$' && shows '^cpu.max +20000 100000'"
	term send-keys d / 'T-11' Enter
	expect "$at / filters" shows "^perf cgtop: 22 cgroups.*filter 'T-11'"
	term send-keys / '11*/app' C-u '*-11?/app' Enter
	expect "$at long names can be told apart" eval "shows ': 10 cgroups' && rows_differ 10"
	term send-keys t 3 Enter
	expect "$at t keeps the first rows" rows_differ 3
	term send-keys t Enter / Enter f Down Enter
	expect "$at Enter goes into a subtree" shows ': 241 cgroups.*, in /kubepods.slice/k'
	term send-keys Down Enter
	expect "$at and into a pod" eval "shows ': 2 cgroups' && shows '  app$'"
	term send-keys u BSpace
	expect "$at u and Backspace go out" shows ': 242 cgroups'
	term send-keys p
	expect "$at p pauses" stands_still
	term send-keys p '?'
	expect "$at ? shows the keys" shows '^p +Pause'
	term send-keys q
	await is_restored $width
done

type_line exit
expect 'the guest ends with no fault' test -e "$scratch/clean-exit"
