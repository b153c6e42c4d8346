#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# perf cgtop among many mounts of cgroups
# shellcheck disable=SC2317 # check calls the cases

# shellcheck source=tools/perf/tests/shell/lib/cgtop.sh
. "$(dirname "$0")/lib/cgtop.sh"

# Not the one that a shell may have built in.
unshare=$(which unshare)

# shown MOUNTS [CGROUP]: the paths that perf cgtop shows after those commands have
# run in a mount namespace, in which $tmp/m is an empty directory.
shown() {
	"$unshare" -m true || skip 'cannot make a mount namespace'
	mkdir -p "$t/a/x" "$t/b" "$tmp/m"
	m=$tmp/m t=$t mount=$mount "$unshare" "${flags:--m}" sh -ec "$1"'
		perf cgtop --json -I 1 -n 1 "$@"' - ${2:+"$2"} >"$out"
	cut -d'"' -f4 "$out" | sed "s|^$p|.|" | xargs
}

# shellcheck disable=SC2016 # for the inner shell
second_mount() {
	for cgroup in "$t/a" "$tmp/m$p/a" "$p/a"; do
		same "$(shown 'mount -t cgroup2 none "$m"' "$cgroup")" './a ./a/x'
	done
	same "$(shown 'mkdir "$m/a b"; mount -t cgroup2 none "$m/a b"' "$tmp/m/a b$p/b")" ./b
}

# shellcheck disable=SC2016
bound_subtree() {
	same "$(shown 'mount --bind "$t/a" "$m"' "$p")" '. ./a ./a/x ./b'
	same "$(shown 'mount --bind "$t/a" "$m"' "$tmp/m/x")" ./a/x
	! shown 'mount --bind "$t/a" "$m"' /x | grep . || fail 'it took /x to be in the subtree'
}

# shellcheck disable=SC2016
only_a_subtree() {
	for cgroup in '' "$p/a" "$mount"; do
		same "$(shown 'mount --bind "$t/a" "$mount"' "$cgroup")" './a ./a/x'
	done
}

# It has a cgroup namespace, whose root is mounted in the usual place.
# shellcheck disable=SC2016
in_a_container() {
	"$unshare" -Cm true || skip 'cannot make a cgroup namespace'
	mkdir "$t/b"
	flags=-Cm
	mounts='mount --bind "$mount" "$m"; umount -l "$mount"; mount -t cgroup2 none "$mount"'
	for cgroup in "$p" "$tmp/m$p"; do
		same "$(echo 0 >"$t/b/cgroup.procs"; shown "$mounts" "$cgroup")" '. ./a ./a/x ./b'
	done
}

check 'either of two mounts will do' second_mount
check 'a bind mount of a subtree is no root' bound_subtree
check 'a subtree that hides the root shows its true paths' only_a_subtree
check "a container sees the host's hierarchy if that is mounted" in_a_container
exit $result
