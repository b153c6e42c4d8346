#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The manual's steps, through UEFI and GRUB: install, reboot, sign, and go back.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=harness/lib/debian.sh
. "$top/harness/lib/debian.sh"

ovmf=$build/ovmf/usr/share/OVMF

# commands_in SECTION: those that the manual gives there.
commands_in() {
	awk -v title="$1" '/^=+$/ { inside = last == title } inside && /^  /; { last = $0 }' \
		"$top/packaging/installing.rst"
}

# uefi off|on OPTION... STEP: start the machine, with Secure Boot off or on.
uefi() {
	boot -F -d "$scratch/disk" "${machine[@]}" -q -M -q q35,smm=on \
		-q -global -q cfi.pflash01.secure=on \
		-q -drive -q "if=pflash,format=raw,readonly=on,file=$ovmf/OVMF_CODE_4M.secboot.fd" \
		-q -drive -q "if=pflash,format=raw,file=$scratch/variables-$1" \
		"${@:2:$#-2}" "/tests/boot-loader.sh ${!#}" >"$scratch/screen"
}

# step off|on STEP: print its results, without the firmware's screens.
step() {
	uefi "$@"
	grep -aoE '((not )?ok [0-9]|# ).*' "$scratch/screen"
}

# answer TEXT KEYS
answer() {
	until grep -aq "$1" "$scratch/screen"; do sleep 1; done
	sleep 1
	printf '%b' "$2"
}

confirm_key() {
	local down='\e[B'

	answer 'Press any key' ' '
	answer 'Enroll MOK' "$down\r"
	answer 'View key' "$down\r"
	answer 'Enroll the key' "$down\r"
	answer Password 'password\r'
	answer Reboot '\r'
}

use_arch x86
sync_tree
build_debian
[[ -d $ovmf ]] || unpack "$build/ovmf" ovmf
cp --sparse=always "$out/debian/disk" "$scratch/disk"
cp "$ovmf/OVMF_VARS_4M.fd" "$scratch/variables-off"
cp "$ovmf/OVMF_VARS_4M.ms.fd" "$scratch/variables-on"
truncate -s 64M "$scratch/esp"
mkdir "$scratch/manual"
commands_in 'Secure Boot' >"$scratch/manual/sign"
commands_in 'Going back' >"$scratch/manual/go-back"
machine=(-w -t 1500 -f "$top/harness/debian=/tests" -f "$scratch/manual=/manual"
	-f "$tree/tools/testing/selftests/kselftest/ktap_helpers.sh=/tests/"
	-q -drive -q "if=none,id=esp,format=raw,file=$scratch/esp"
	-q -device -q 'virtio-blk-pci,drive=esp,addr=0x10')

boot_debian debian -d "$scratch/disk" "${machine[@]}" '/tests/boot-loader.sh install'
step off reboot
step on sign

# The dialogue ends the guest before it has a kernel. The next step shows what it did.
: >"$scratch/screen"
exec {keys}< <(confirm_key)
typist=$!
(uefi on -t 300 -I "/dev/fd/$keys" nothing) 2>/dev/null || true
kill "$typist" 2>/dev/null || true

step on secure
step on go-back
