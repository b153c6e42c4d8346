# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# x86 guests with a simulated core PMU, which is in testing/x86-pmu.

# use_pmu PMU: choose x86, with that PMU, for all that follows.
use_pmu() {
	use_arch x86
	case $1 in
	intel) pmu_cpu=Haswell-noTSX ;;
	hybrid) pmu_cpu=max,vendor=GenuineIntel,family=6,model=151 ;;
	amd) pmu_cpu=EPYC-Genoa ;;
	amd-v1) pmu_cpu=EPYC-Milan ;;
	*) die "PMU=$1 is not one of intel, hybrid, amd and amd-v1" ;;
	esac
	pmu=$1
}

# pmu_machine CPUS: print QEMU's options. The simulator's NMIs come from the HPET.
pmu_machine() {
	local threads=1

	[[ $pmu != intel ]] || threads=$((2 - $1 % 2))
	echo "-cpu $pmu_cpu -smp threads=$threads -global hpet.msi=on -global hpet.timers=8"
}

# For the kernel's command line.
pmu_arguments() {
	echo "pmu_sim=$pmu MACHINE=$pmu nohpet no_timer_check tsc=reliable unknown_nmi_panic" \
		suspend.pm_test_delay=0
}

# The patches that an unpatched kernel needs for it.
pmu_patches() { patch_files | grep '^test-only-perf-x86-simulate-'; }
