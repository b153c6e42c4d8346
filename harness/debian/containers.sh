#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# On our packaged kernel: real units and containers, and the packages themselves.
# shellcheck disable=SC2317 # check calls the tests

# shellcheck source=harness/debian/lib.sh
. /tests/lib.sh

# A short job's cpu.stat goes with it, so it prints that last of all.
job='/spin 5; busybox head -n 1 /sys/fs/cgroup/cpu.stat'

run_everything() {
	make_image work alpha
	podman save --format oci-archive localhost/work | ctr images import --base-name localhost/work -
	mkdir /sys/fs/cgroup/jobs
	start_cgtop

	systemd-run --unit=long-unit sh -c '/programs/alpha 1000; exec sleep 1h'
	podman_run -d --name long-podman work sh -c '/spin 1000; exec busybox sleep 1h'
	ctr run -d localhost/work:latest long-ctr sh -c '/spin 1000; exec busybox sleep 1h'

	systemd-run -qP --unit=short-unit --slice=brief.slice /programs/alpha 5
	podman_run --rm --name short-podman work sh -c "$job" >/tmp/short-podman
	ctr run --rm --cgroup /jobs/short-ctr localhost/work:latest short-ctr /spin 5
	sleep 5
	stop_cgtop
}

# agrees KEY VALUE CGROUP [PERCENT]
agrees() { near "$(cgtop_ns "$1" "$2")" "$(cpu_stat "$3")" "${4:-2}" 2e6; }

long_podman_agrees() {
	agrees name long-podman "$(podman inspect -f '{{.State.CgroupPath}}' long-podman)"
}

# It has yet to exit when it prints.
short_podman_agrees() {
	local printed

	printed=$(awk '{ print $2 "000" }' /tmp/short-podman)
	near "$(cgtop_ns name short-podman/container)" "$printed" 10 3e7
}

service_is_confined() {
	local pid

	eventually 30 grep -q '^perf_cgroup_info.*container="long-podman"' $textfile
	curl -sf localhost:9100/metrics >/tmp/metrics
	grep -q '^perf_cgroup_cpu_seconds_total{cgroup="/system.slice"}' /tmp/metrics
	grep -x 'node_textfile_scrape_error 0' /tmp/metrics
	[[ $(systemctl show -P NRestarts perf-cgtop) == 0 ]]
	pid=$(systemctl show -P MainPID perf-cgtop)
	grep -x 'CapEff:.0000004000200004' "/proc/$pid/status"
	grep -x 'Seccomp:.2' "/proc/$pid/status"
}

needs_less_when_less_paranoid() {
	drop_in CapabilityBoundingSet
	eventually 60 sh -c 'journalctl -u perf-cgtop | grep perf_event_paranoid'
	[[ ! -e $textfile ]]
	sysctl kernel.perf_event_paranoid=2
	eventually 60 grep -q '^perf_cgroup_info.*container="long-podman"' $textfile
	grep -x 'CapEff:.0000004000000004' "/proc/$(systemctl show -P MainPID perf-cgtop)/status"
	systemctl revert perf-cgtop
}

perf_is_whole() {
	cd "$(mktemp -d)"
	cgperf record -z -e cpu-clock --call-graph dwarf -F 50 /programs/alpha 500
	cgperf script -F ip,sym >chains
	grep -A 1 spin_alpha chains | grep -w main
	man -w perf-cgtop cgperf
	cgperf help record >page
	grep PERF-RECORD page
}

# The same package again, with a later version.
upgrade_keeps_settings() {
	local pid

	pid=$(systemctl show -P MainPID perf-cgtop)
	echo 'ARGS="--interval=1234"' >/etc/default/perf-cgtop
	dpkg-deb -R /root/debs/cgperf_*.deb /tmp/later
	sed -i 's/^Version: .*/&.1/' /tmp/later/DEBIAN/control
	dpkg-deb -Znone -b /tmp/later /tmp/later.deb
	dpkg -i /tmp/later.deb
	[[ $(systemctl show -P MainPID perf-cgtop) != "$pid" ]]
	grep -a interval=1234 "/proc/$(systemctl show -P MainPID perf-cgtop)/cmdline"
}

removal_leaves_debians() {
	dpkg --purge cgperf "linux-image-$(uname -r)"
	[[ ! $(find /boot /etc /lib/ /usr/{,s}bin /usr/share/{doc,man} /var/lib/prometheus -xdev \
		-name '*cgperf*' -o -name '*perf-cgtop*') && ! $(pidof perf) ]]
	dpkg --verify linux-perf "$(dpkg -S /boot/vmlinuz-* | cut -d: -f1)" >/tmp/changed
	[[ ! -s /tmp/changed && -s $(echo /boot/initrd.img-*) ]]
}

check 'units and containers run' run_everything
for name in long-unit:/system.slice/long-unit.service long-ctr:/default/long-ctr; do
	check "cgtop agrees with cpu.stat for ${name%:*}" agrees cgroup "${name#*:}" "${name#*:}"
done
check 'and for long-podman, by its name' long_podman_agrees
check 'and for a unit of a few milliseconds' agrees cgroup /brief.slice/short-unit.service /brief.slice
# Under emulation, an unpatched kernel's cpu-clock and cpu.stat differ by 3% for this one.
check 'and for such a container of containerd' agrees cgroup /jobs/short-ctr /jobs 5
check 'and for one of Podman, by its name' short_podman_agrees
check 'the service reaches node_exporter with three capabilities' service_is_confined
check 'and with two, but only if perf_event_paranoid is lowered' needs_less_when_less_paranoid
check 'symbols outlast a container and its image' symbols_outlast_the_image
check 'perf compresses, unwinds and has its manual' perf_is_whole
check 'an upgrade restarts the service and keeps its settings' upgrade_keeps_settings
check "removal leaves Debian's kernel and perf, and nothing of ours" removal_leaves_debians
