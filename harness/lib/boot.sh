# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Boots a guest in QEMU. Its first serial port carries the kernel's log to a
# file, and its second is the terminal of the shell or command.

# add_files ROOT COMMAND SOURCE=DEST...
add_files() {
	local extra

	[[ -z $2 ]] || printf '%s\n' "$2" >"$1/command"
	for extra in "${@:3}"; do
		mkdir -p "$(dirname "$1/${extra##*=}")"
		cp -rL --remove-destination "${extra%=*}" "$1/${extra##*=}"
	done
}

# make_tar FILE COMMAND SOURCE=DEST...: for a guest that has a disk of its own.
make_tar() {
	local root

	root=$(mktemp -d "$scratch/root.XXXXXX")
	add_files "$root" "$2" "$top/harness/guest/run-command=/usr/local/bin/run-command" "${@:3}"
	tar -C "$root" -cf "$1" --owner=0 --group=0 .
	rm -rf "$root"
}

# make_initramfs FILE PERF COMMAND SOURCE=DEST...
make_initramfs() {
	local root

	root=$(mktemp -d "$scratch/root.XXXXXX")
	chmod 755 "$root"
	mkdir -p "$root"/{bin,dev,etc,proc,root,sys,tmp,usr/bin}
	cp "$(find "$sysroot" -name busybox -path '*/bin/*' -type f -print -quit)" "$root/bin/"
	ln -s busybox "$root/bin/sh"
	cp "$top"/harness/guest/* "$root/bin/"
	mv "$root/bin/init" "$root/"
	"$triplet-strip" -o "$root/usr/bin/perf" "$out/perf-$2/perf"
	cp -r "$out/selftests" "$root/"
	add_files "$root" "${@:3}"
	(cd "$root" && find . | cpio --quiet -o -H newc -R 0:0) >"$1"
	rm -rf "$root"
}

# boot [OPTION]... COMMAND: build what is needed, and run COMMAND in a guest, or
# a shell if it is empty. Returns its status. Dies if the guest hangs or the
# kernel complains.
#
#   -k FLAVOR       the kernel: patched by default; see config_of
#   -i IMAGE        boot this file in its place
#   -d DISK         a system to boot, in place of busybox, perf and the selftests
#   -w              keep what is written to that
#   -F              leave it to the firmware to find a kernel there
#   -I FILE         what is typed at the terminal meanwhile
#   -p FLAVOR       perf: patched (the default) or stock
#   -c CPUS         2 by default, or 4 with PMU=hybrid
#   -P              run them in parallel, which leaves counts inexact
#   -t SECONDS      when to give up on COMMAND: 600 by default
#   -a ARGUMENTS    more for the kernel's command line
#   -f SOURCE=DEST  a file or directory to put in the guest
#   -q ARGUMENT     one more for QEMU
boot() {
	local kernel=patched perf=patched cpus=2 seconds=600 append='' files=() more=() file='' disk=''
	local OPTIND option qemu machine console terminal log status=0 run=() input=0 root=$build/qemu
	local snapshot=on firmware='' typed=/dev/null
	# icount makes the counters count: one instruction is one guest nanosecond.
	# Without sleep an idle guest's clock races ahead, which suits no shell.
	local icount=(-icount "shift=0,sleep=$([[ ${!#} ]] && echo off || echo on)")

	[[ $pmu != hybrid ]] || cpus=4
	while getopts k:i:d:wFI:p:c:Pt:a:f:q: option; do
		case $option in
		k) kernel=$OPTARG ;;
		i) file=$OPTARG ;;
		d) disk=$OPTARG ;;
		w) snapshot=off ;;
		F) firmware=1 kernel=firmware ;;
		I) typed=$OPTARG ;;
		p) perf=$OPTARG ;;
		c) cpus=$OPTARG ;;
		P) icount=() ;;
		t) seconds=$OPTARG ;;
		a) append+=" $OPTARG" ;;
		f) files+=("$OPTARG") ;;
		q) more+=("$OPTARG") ;;
		*) die "boot: bad option" ;;
		esac
	done
	shift $((OPTIND - 1))

	[[ -z $pmu ]] || kernel=${kernel/#stock/stocksim}
	[[ $file || $firmware ]] || build_kernel "$kernel"
	fetch_qemu
	if [[ $disk ]]; then
		make_tar "$scratch/files.tar" "$1" "${files[@]}"
		more+=(-drive "if=virtio,format=raw,snapshot=$snapshot,file=$disk"
			-drive "if=virtio,format=raw,readonly=on,file=$scratch/files.tar")
	else
		build_perf "$perf"
		build_selftests
		make_initramfs "$scratch/initramfs" "$perf" "$1" "${files[@]}"
		more+=(-initrd "$scratch/initramfs")
	fi

	case $arch in
	powerpc)
		# Any variable makes QEMU format the NVRAM, or Linux warns of it.
		qemu=(ppc64 -cpu POWER9 "${icount[@]}" -prom-env 'auto-boot?=true' -M
			"pseries,x-vof=on,cap-cfpc=broken,cap-sbbc=broken,cap-ibs=broken,cap-ccf-assist=off")
		console=hvc0 terminal=hvc1 ;;
	arm64)
		qemu=(aarch64 -M virt -cpu cortex-a72 "${icount[@]}")
		console=ttyAMA0 terminal=ttyAMA1 ;;
	x86)
		qemu=(x86_64 -M pc -cpu max -L "$root/usr/share/seabios")
		if [[ $pmu ]]; then
			read -ra machine < <(pmu_machine "$cpus")
			qemu+=("${machine[@]}" "${icount[@]}")
			append="$(pmu_arguments) ${icount[*]:+tsc_early_khz=1000000} $append"
		fi
		console=ttyS0 terminal=ttyS1 ;;
	esac
	[[ $firmware ]] || more+=(-kernel "${file:-$out/kernel-$kernel/$image}"
		-append "console=$console terminal=$terminal mitigations=off panic=-1 oops=panic $append")

	log=$(mktemp "$base_dir/log/guest-$arch-$kernel.XXXX.log")
	if [[ $1 ]]; then
		run=(timeout --foreground -k 5 "$seconds")
		exec {input}<"$typed"
	fi
	LD_LIBRARY_PATH=$(printf '%s:' "$root"/{usr/,}lib/*-linux-gnu | sed 's/:$//') \
		"${run[@]}" "$root/usr/bin/qemu-system-${qemu[0]}" "${qemu[@]:1}" "${more[@]}" \
		-L "$root/usr/share/qemu" -accel tcg -nodefaults -nic none -display none -no-reboot \
		-smp "$cpus" -m 2G -serial "file:$log" \
		-chardev "stdio,id=terminal,signal=$([[ $1 ]] && echo on || echo off)" \
		-serial chardev:terminal 2>"$scratch/qemu.err" <&"$input" || status=$?
	judge_guest "$log" "$status" "$seconds"
}

# judge_guest LOG QEMU_STATUS SECONDS
judge_guest() {
	local fault status

	status=$(sed -n 's/.*guest: exit status \([0-9]*\).*/\1/p' "$1")
	if (($2 == 124)); then
		fault="the guest hung: no result after $3 seconds"
	elif grep -aqE '\<(WARNING|BUG|Oops)\>|Kernel panic|rcu.* stall|blocked for more than' "$1"; then
		fault="the guest's kernel reported a fault"
	elif (($2)) || [[ -z $status ]]; then
		fault="the guest stopped without a result"
	else
		mv "$1" "${1%.*.log}.log"
		return "$status"
	fi
	cat "$1" "$scratch/qemu.err" >&2
	die "$fault; its log is above, and in $1"
}
