#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# perf cgtop finds and names containers
# shellcheck disable=SC2317 # check calls the cases

# shellcheck source=tools/perf/tests/shell/lib/cgtop.sh
. "$(dirname "$0")/lib/cgtop.sh"

id() { echo "$1" | sha256sum | cut -c-64; }
uid() { id "$1" | sed -E 's/(.{8})(.{4})(.{4})(.{4})(.{12}).*/\1-\2-\3-\4-\5/'; }
names() { echo "$(last "$p/$1" namespace) $(last "$p/$1" pod) $(last "$p/$1" container)"; }
look() { perf cgtop -I 1 -n 1 --host-root "$tmp" "$@" >"$out"; }

# kubelet NAMESPACE POD UID CONTAINER: what it keeps of a container whose ID is "id CONTAINER".
kubelet() {
	mkdir -p "$tmp/var/log/pods/$1_$2_$3/$4" "$tmp/var/log/containers"
	ln -s "/var/log/pods/$1_$2_$3/$4/0.log" "$tmp/var/log/containers/$2_$1_$4-$(id "$4").log"
}

# docker ID JSON
docker() {
	mkdir -p "$tmp/var/lib/docker/containers/$1" "$t/docker-$1.scope"
	printf '%s' "$2" >"$tmp/var/lib/docker/containers/$1/config.v2.json"
}

# podman DIRECTORY JSON
podman() {
	mkdir -p "$tmp/$1/containers/storage/overlay-containers"
	printf '%s' "$2" >"$tmp/$1/containers/storage/overlay-containers/containers.json"
}

kubernetes() {
	kubelet shop web-0 "$(uid a)" nginx-proxy
	kubelet kube-system etcd "$(id b | cut -c-32)" etcd
	slice=kubepods.slice/kubepods-burstable-pod$(uid a | tr - _).slice
	scope=$slice/cri-containerd-$(id nginx-proxy).scope
	plain=kubepods/pod$(id b | cut -c-32)
	mkdir -p "$t/$scope/init" "$t/$slice/cri-containerd-$(id sandbox).scope" \
		"$t/$plain/$(id etcd)" "$t/$plain/crio-conmon-$(id etcd)"
	look --json --prometheus "$tmp/a.prom" "$p"
	same "$(names "$slice")" 'shop web-0 none'
	same "$(names "$scope") $(last "$p/$scope" name)" \
		'shop web-0 nginx-proxy shop/web-0/nginx-proxy'
	same "$(names "$scope/init")" 'shop web-0 nginx-proxy'
	same "$(names "$slice/cri-containerd-$(id sandbox).scope")" 'shop web-0 none'
	same "$(names "$plain/$(id etcd)")" 'kube-system etcd etcd'
	same "$(names "$plain/crio-conmon-$(id etcd)")" 'kube-system etcd none'
	same "$(names kubepods)" 'none none none'
	labels='namespace="shop",pod="web-0",container="nginx-proxy",'
	has "perf_cgroup_info{cgroup=\"$p/$scope\",$labels" "$tmp/a.prom"

	look --json "$p/$scope/init"
	same "$(names "$scope/init")" 'shop web-0 nginx-proxy'
	look --json -e page-faults/name=pod/ "$p/$scope"
	same "$(names "$scope") $(grep -c '"pod".*"pod"' "$out")" 'shop 0 nginx-proxy 0'
	look --json --no-names "$p"
	lacks shop
	rm -r "$tmp/var/log/pods"
	look --json "$p"
	same "$(names "$slice")" 'shop web-0 none'
}

other_runtimes() {
	docker "$(id a)" '{"Mounts": {"x": {"Name": "volume"}},
		"Args": ["\"Name\":", "}"], "Name": "/db"}'
	podman var/lib "[{\"id\":\"$(id x)\",\"names\":[\"x\"]},
		{\"names\":[\"cache\"],\"id\":\"$(id b)\"}]"
	podman home/u/.local/share "[{\"id\":\"$(id c)\",\"names\":[\"mine\"]},
		{\"id\":\"$(id d)\",\"names\":[\"forged\"]}]"
	mkdir "$tmp/etc"
	echo 'u:x:1000:1000::/home/u:/bin/sh' >"$tmp/etc/passwd"
	user=user.slice/user-1000.slice/libpod-$(id c).scope
	mkdir -p "$t/libpod-$(id b).scope" "$t/$user" "$t/z/libpod-$(id d).scope" \
		"$t/system-serial\\x2dgetty.slice/a.service"
	look --json "$p"
	same "$(names "docker-$(id a).scope")" 'none none db'
	same "$(names "libpod-$(id b).scope")" 'none none cache'
	same "$(names "$user")" 'none none mine'
	lacks forged
	same "$(last "$p/system-serial\\\\x2dgetty.slice/a.service" name)" \
		"$p/system-serial-getty.slice/a.service"

	mkdir "$tmp/etc/docker"
	mv "$tmp/var/lib/docker" "$tmp/big disk"
	printf '{\r\n\t"data-root" : "/big disk"\r\n}\r\n' >"$tmp/etc/docker/daemon.json"
	look --json "$p"
	same "$(names "docker-$(id a).scope")" 'none none db'
}

bad_files() {
	containers=$tmp/var/lib/docker/containers
	n=0
	# shellcheck disable=SC1003 # it ends in a backslash
	for json in '' '{' '{"Name":' '{"Name": "/cut' '{"Name": "\' '{"Name": "\u00' \
		'{"Name": 5}' '{"a": [[[[' '[]' '{"Name": ""}' \
		"{\"Name\": \"$(seq 200 | xargs)\"}" pipe device huge; do
		n=$((n + 1))
		docker "$(id "$n")" "$json"
		file=$containers/$(id "$n")/config.v2.json
		case $json in
		pipe) rm "$file"; mkfifo "$file" ;;
		device) ln -sf /dev/zero "$file" ;;
		huge) echo '{"Name": "/huge"}' >"$file"; truncate -s 1G "$file" ;;
		esac
	done
	podman var/lib '[{"id": "short", "names": ["x"]}, {"names": []}, 7, {"id": '
	mkdir -p "$tmp/var/log/containers" "$tmp/var/log/pods/__" "$tmp/var/log/pods/a_b_c"
	(cd "$tmp/var/log/containers" && touch _ __-.log a_b_c-d.log "a_b_-$(id 1).log")
	look --json "$p"
	same "$(wc -l <"$out")" $((n + 1))
	lacks '"name"'
}

names_are_text() {
	docker "$(id a)" '{"Name": "/a\"b\u001b[2J\n\\"}'
	look --json --prometheus "$tmp/a.prom" "$p"
	has '"container": "a\"b\u001b[2J\u000a\\"'
	has 'container="a\"b\\x1b[2J\\x0a\\"' "$tmp/a.prom"
	look --flat "$p"
	has ' a"b\x1b[2J\x0a\ '
}

# The files go first, and the cgroup comes and goes between two scans.
short_job() {
	need_trees
	start "$p" 100 --host-root "$tmp"
	kubelet ci build-7 "$(uid a)" make
	tick 2
	kill -STOP "$cgtop"
	rm -r "${tmp:?}/var"
	job "pod$(uid a)/$(id make)"
	kill -CONT "$cgtop"
	tick 2
	same "$(names "pod$(uid a)/$(id make)")" 'ci build-7 make'
}

# The cgroup is there first.
late_files() {
	mkdir "$t/$(id make)"
	start "$p" 50 --host-root "$tmp"
	kubelet ci build-7 "$(uid a)" make
	tick 2
	rm -r "${tmp:?}/var"
	tick 5
	same "$(names "$(id make)")" 'ci build-7 make'
}

paths() { look -I 200 "$@" "$p"; awk '/^ *[0-9]/ { print $NF }' "$out" | sed "s|^$p|.|" | xargs; }

ranks() {
	kubelet shop web "$(uid a)" busy
	busy=z/pod$(uid a)/$(id busy)
	mkdir -p "$t/a/idle" "$t/a[1]"
	spin "$busy" 0
	spawn a sh -c 'while sleep 0.05; do :; done'
	same "$(paths --flat --top 2)" "./$busy ./a"
	grep -E "[0-9]  +shop/web/busy +$p/z" "$out"
	same "$(paths --top 2)" '. ./z'
	same "$(paths --filter SHOP/web/b)" "./$busy"
	same "$(paths --filter 'a[1]') $(paths --filter '*/a/*')" './a[1] ./a/idle'
	same "$(paths --flat --depth 1 --top 1)" ./z
	same "$(paths --filter nothing)" ''

	look -I 200 --json --flat "$p"
	head -n 1 "$out" | grep '"own": true.*"container": "busy"'
	between 0 "$(last "$p/z" cpu-clock)" $(($(last "$p/$busy" cpu-clock) / 50))
	look --json --filter web "$p"
	same "$(wc -l <"$out")" 2
}

check 'pods and containers have their names, in either layout' kubernetes
check "so have Docker's, Podman's and systemd's" other_runtimes
check 'a bad file costs a name, and no row' bad_files
check 'names are text in every output' names_are_text
check 'a short job keeps its name after its files have gone' short_job
check 'a name can come late, and stays' late_files
check '--flat, --top and --filter find the busy container' ranks
check 'refusal: no such host root' refuses 'not a directory' perf cgtop -n 1 --host-root /no/such
exit $result
