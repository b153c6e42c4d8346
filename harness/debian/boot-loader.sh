#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# boot-loader.sh STEP: what a user does between two starts of a machine that has UEFI.
# shellcheck disable=SC2317 # check calls the tests

# shellcheck source=harness/debian/lib.sh
. /tests/lib.sh

menu=/boot/grub/grub.cfg

on_ours() { [[ $(uname -r) == *with-cgperf ]]; }
on_debians() { [[ $(uname -r) == *amd64 ]]; }
secure_boot_is_on() { [[ $(mokutil --sb-state) == 'SecureBoot enabled' ]]; }

# As from "Advanced options", for one start.
choose_debians() { grub-reboot '1>1'; }

# First make it a machine that has GRUB, and has never had our packages.
install_packages() {
	dpkg --purge cgperf "$(dpkg-deb -f /root/debs/linux-image*.deb Package)"
	echo '/dev/vda / ext4 defaults' >/etc/fstab
	mkfs.vfat --mbr=no /dev/vdc
	mount --mkdir /dev/vdc /boot/efi
	grub-install --target=x86_64-efi --uefi-secure-boot --no-nvram --force-extra-removable
	umount /boot/efi
	printf '%s\n' GRUB_TIMEOUT=0 GRUB_DISABLE_RECOVERY=true GRUB_TERMINAL=console \
		'GRUB_CMDLINE_LINUX_DEFAULT="console=ttyS0 panic=-1 oops=panic"' >>/etc/default/grub
	update-grub
	apt-get install -y /root/debs/*.deb prometheus 2>&1 | tee /tmp/installed
	grep -q with-cgperf $menu
	! grep 'Secure Boot' /tmp/installed
}

# serves NAME: with no step but starting that container.
serves() {
	on_ours
	choose_debians
	mkdir -p /programs
	cp /bin/busybox /programs/
	make_image work busybox
	podman_run -d --name "$1" work sh -c 'while :; do busybox sleep 1; done'
	eventually 400 query "count(perf_cgroup_info{container=\"$1\"})"
	podman rm -f -t 0 "$1"
}

sign() {
	on_debians
	secure_boot_is_on
	dpkg-reconfigure cgperf 2>&1 | grep 'Secure Boot is on'
	cd "$(mktemp -d)"
	printf '%s\n' password password >answers
	bash -ex /manual/sign <answers
}

serves_securely() {
	secure_boot_is_on
	serves signed
}

go_back() {
	on_debians
	bash -ex /manual/go-back <<<y
	[[ $(grep -o '/boot/vmlinuz-[^ ]*' $menu | sort -u) == "/boot/vmlinuz-$(uname -r)" ]]
	! dpkg -l | grep cgperf
}

case $1 in
install) check "installing puts our kernel in GRUB's menu" install_packages ;;
reboot) check 'after a reboot, Prometheus names a container' serves first ;;
sign) check "Debian's kernel still starts, and the steps for Secure Boot run" sign ;;
secure) check 'with Secure Boot, the signed kernel starts and serves' serves_securely ;;
go-back) check "going back leaves only Debian's kernel in the menu" go_back ;;
esac

# The guest ends without unmounting, and GRUB does not read the journal.
fsfreeze -f / && fsfreeze -u /
