# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A guest that is a real Debian, of this machine's release, with our packages installed.
# Source it after lib.sh.

# shellcheck source=harness/lib/deb.sh
. "$top/harness/lib/deb.sh"

debian_packages=(systemd-sysv udev dbus procps iproute2 initramfs-tools zstd cpio busybox-static
	curl jq man-db sudo linux-image-cloud-amd64 linux-perf podman crun containerd
	prometheus prometheus-node-exporter
	grub-efi-amd64 grub-efi-amd64-signed shim-signed dosfstools mokutil sbsigntool openssl)

# Make $out/debian: the image "disk", and "boot", a copy of its kernels.
build_debian() {
	local dir=$out/debian digest debs

	[[ $arch == x86 && $(host_arch) == x86 ]] || die "SYSTEM=debian needs ARCH=x86, on an x86 machine"
	check_config_name "${CONFIG:=small}"
	build_perf_package
	build_kernel_package "$CONFIG"
	debs=("$out"/deb-kernel/linux-image*.deb "$out"/deb-perf/*.deb)
	digest=$(cat "${debs[@]}" "$top"/harness/debian/guest-command* | sha1sum
		echo "${debian_packages[*]}")
	current "$dir/.stamp" "$digest" && return
	need mmdebstrap uidmap fakeroot e2fsprogs
	update_private_apt

	say "Installing Debian and our packages in a disk image"
	rm -rf "$dir"
	mkdir -p "$dir" "$scratch/tree/"{root/debs,usr/local/sbin,etc/systemd/system}
	cp "${debs[@]}" "$scratch/tree/root/debs/"
	cp "$top/harness/debian/guest-command" "$scratch/tree/usr/local/sbin/"
	cp "$top/harness/debian/guest-command.service" "$scratch/tree/etc/systemd/system/"
	tar -C "$scratch/tree" -cf "$scratch/tree.tar" --owner=0 --group=0 --mode=go-w \
		root/debs usr/local/sbin/guest-command etc/systemd/system/guest-command.service
	# shellcheck disable=SC2016 # for the hooks' shell
	logged debian mmdebstrap --variant=apt --include="${debian_packages[*]}" \
		--customize-hook="tar-in $scratch/tree.tar /" \
		--customize-hook='chroot "$1" sh -ec "apt-get install -y /root/debs/*.deb
			systemctl enable guest-command
			systemctl mask getty.target
			echo guest >/etc/hostname
			echo 127.0.0.1 localhost guest >/etc/hosts
			: >/etc/resolv.conf"' \
		"$(debian_release)" "$scratch/debian.tar" "$(grep -v -e -backports "$apt/sources.list")"
	# shellcheck disable=SC2016 # for the inner shell
	logged debian-disk fakeroot sh -ec 'mkdir "$1" && tar -C "$1" -xf "$1.tar" --numeric-owner
		/sbin/mkfs.ext4 -d "$1" "$2/disk" 8G
		cp -r "$1/boot" "$2/"' - "$scratch/debian" "$dir"
	rm -rf "$scratch"/{debian,tree}{,.tar}
	echo "$digest" >"$dir/.stamp"
}

# boot_debian ours|debian OPTION... COMMAND: as boot, with that kernel. What it writes to
# its disk is lost. Our packages have no simulator, so with a PMU the kernel is not theirs.
boot_debian() {
	local image_file options

	build_debian
	options=(-d "$out/debian/disk" -a 'root=/dev/vda rw sysctl.kernel.perf_event_paranoid=3')
	if [[ $1 == ours && $pmu ]]; then
		options+=(-k patched-containers-systemd)
	else
		image_file=$(find "$out/debian/boot" -name "vmlinuz-*$([[ $1 == ours ]] &&
			echo "$kernel_suffix" || echo amd64)")
		options+=(-i "$image_file" -q -initrd -q "${image_file/vmlinuz-/initrd.img-}")
	fi
	boot "${options[@]}" "${@:2}"
}
