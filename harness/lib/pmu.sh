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

# use_guest ARCH|PMU: whichever of the two that is.
use_guest() {
	case $1 in
	powerpc | arm64 | x86) use_arch "$1" ;;
	*) use_pmu "$1" ;;
	esac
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
pmu_patches() { patch_files | grep '/test-only-perf-x86-simulate-'; }

# The selftests that need an x86 PMU, and have something to test on this one.
pmu_tests() {
	echo -n 'x86_sim_test x86_core_test x86_rdpmc_test '
	case $pmu in
	intel) echo -n x86_intel_test x86_threads_test ;;
	hybrid) echo -n x86_intel_test x86_hybrid_test ;;
	amd) echo -n x86_amd_test x86_guest_test.sh ;;
	amd-v1) echo -n x86_amd_test ;;
	esac
	# Last: while other CPUs clean up after it, simulated counts are too high.
	echo ' x86_perf_test.sh'
}

# A filter of results. Here a test that finds no PMU, or no steady count, has failed.
refuse_pmu_skips() { sed -uE 's/^ok (.*) # SKIP (.*(PMU|watchdog|core|steadily).*)/not ok \1: \2/'; }
