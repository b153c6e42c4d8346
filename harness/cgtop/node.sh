# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Lays a guest out as a kubelet would with systemd: a container in each pod.

burstable=/sys/fs/cgroup/kubepods.slice/kubepods-burstable.slice

# places FORMAT FIRST LAST: for each pod, FORMAT with its directory as POD, its
# container's as SCOPE, and its NAME, UID and container's ID.
places() {
	seq "$2" "$3" | awk -v format="$1" -v slice=$burstable '{
		hex = sprintf("%08x", $1 * 40503 % 1000003)
		unit = uid = hex "-0000-4000-8000-0000" hex
		gsub("-", "_", unit)
		line = format
		gsub("SCOPE", "POD/cri-containerd-ID.scope", line)
		gsub("POD", slice "/kubepods-burstable-pod" unit ".slice", line)
		gsub("NAME", "checkout-frontend-canary-deployment-" $1, line)
		gsub("UID", uid, line)
		gsub("ID", hex hex hex hex hex hex hex hex, line)
		print line
	}'
}

# lay_out_node PODS
lay_out_node() {
	mkdir -p $burstable /var/log/containers
	places 'SCOPE /var/log/pods/shop_NAME_UID' 1 "$1" | xargs mkdir -p
	# Only the links' names matter.
	places /var/log/containers/NAME_shop_app-ID.log 1 "$1" | xargs touch
	# shellcheck disable=SC2016 # for the inner shell
	{ echo /sys/fs/cgroup ${burstable%/*} $burstable; places POD 1 "$1"; } | xargs -n 200 sh -c '
		for dir; do echo +cpu +memory >"$dir/cgroup.subtree_control"; done' -
}

# in_container N COMMAND...: become COMMAND, in that pod's container.
in_container() {
	echo 0 >"$(places SCOPE "$1" "$1")/cgroup.procs"
	shift
	exec "$@"
}

throttle_one() {
	echo 20000 >"$(places SCOPE 77 77)/cpu.max"
	(in_container 77 sha512sum /dev/zero &)
}
