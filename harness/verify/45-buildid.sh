#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The build-id tests with a perf that has zstd and libdw, and our profiles, caches
# and archives in the hands of programs that we did not write.

# shellcheck source=harness/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=harness/lib/buildid.sh
. "$top/harness/lib/buildid.sh"

install_host_perfs
need_runtimes
need libdw-dev libzstd-dev zlib1g-dev pkg-config linux-perf libqt5core5a libqt5network5

dir=$out/perf-full
without=(AUXTRACE CAPSTONE DEMANGLE JEVENTS JVMTI LIBAUDIT LIBBABELTRACE LIBBPF LIBCAP LIBCRYPTO
	LIBDEBUGINFOD LIBLLVM LIBNUMA LIBPERL LIBPFM4 LIBPYTHON LIBTRACEEVENT LIBUNWIND SLANG)
without=("${without[@]/#/NO_}")
say "Building a perf with zstd and libdw"
mkdir -p "$dir" "$scratch/full"
logged perf-full make -C "$tree/tools/perf" -f Makefile.perf O="$dir" -j"$(nproc)" \
	CC="ccache gcc" SHELLCHECK= WERROR=0 "${without[@]/%/=1}" EXTRA_CFLAGS="-g0 -O1" "$dir/perf"
cp "$dir/perf" "$scratch/patched/perf-archive" "$scratch/full/"

for feature in zstd libdw-dwarf-unwind; do
	check "perf has $feature" sh -c "$dir/perf version --build-options | grep ' $feature:.* on '"
done

[[ -d $build/hotspot ]] || unpack "$build/hotspot" hotspot
mkdir "$scratch/debian"
ln -s /usr/bin/perf "$scratch/debian/"

build_test_programs
export PATH=$scratch/full:$PATH
status=0
for name in "${buildid_tests[@]}"; do
	run_shell_test "$name" "$shell_tests/$name.sh" || status=1
done
PERFPARSER=$(find "$build/hotspot" -name hotspot-perfparser) SHELL_TESTS=$shell_tests \
	PERFS=$scratch run_shell_test readers "$top/harness/buildid-readers.sh" || status=1
exit $status
