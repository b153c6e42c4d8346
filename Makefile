# SPDX-License-Identifier: GPL-2.0
# The entry points. Each is one script in harness/.

# These reach the scripts as typed: make must not expand a $ in them.
override CMD := $(value CMD)
override CONFIG := $(value CONFIG)
override FILES := $(value FILES)
override LINUX := $(value LINUX)
export ARCH BASE CMD CONFIG DEBUG FILES LINUX ONLY OPS PMU SEED SYSTEM TIMEOUT
MAKEOVERRIDES :=

.PHONY: help run test guest series apply deb bench lint torture verify dist tree save clean
.NOTPARALLEL:

help:
	@echo 'make run              build, boot, and count a tree of cgroups'
	@echo 'make test [ONLY=S]    run every test, or the suites whose name holds S'
	@echo 'make guest [ARCH=powerpc|arm64|x86] [DEBUG=1] [CMD=... [TIMEOUT=SECONDS]]'
	@echo '                      a shell, or one command, in the patched guest'
	@echo 'make guest ARCH=x86 PMU=intel|hybrid|amd'
	@echo '                      the same, with that PMU simulated'
	@echo 'make guest FILES="SOURCE=DEST ..."'
	@echo '                      the same, with files of yours in it'
	@echo 'make guest ARCH=x86 SYSTEM=debian'
	@echo '                      the same, in a Debian that has our packages'
	@echo 'make deb [CONFIG=debian|cloud|small|FILE]'
	@echo '                      write packages of the kernel and of perf to build/deb'
	@echo 'make series           write build/series/*.patch for git am, and build/postings'
	@echo 'make apply LINUX=DIR  apply the series to DIR, all or nothing'
	@echo 'make bench [ONLY=S]   measure the series beside an unpatched kernel'
	@echo 'make lint             run checkpatch, shellcheck, sparse and W=1'
	@echo 'make torture [SEED=N] [OPS=N] [PMU=intel|hybrid|amd]'
	@echo '                      a million random operations, under lockdep and KASAN'
	@echo 'make verify [ONLY=S]  build every patch, and compare with an unpatched kernel'
	@echo 'make dist             write a tarball of the last commit to build/dist'
	@echo 'make tree             check out the series as commits in build/linux'
	@echo 'make save             write those commits back to this repository'
	@echo 'make clean            remove what was compiled'
	@echo
	@echo 'BASE=7.3 works on Linux 7.3 instead of 6.12.'
	@echo 'LINUX=DIR builds from a tree of yours, of either, and leaves it unchanged.'

run test guest series apply deb bench lint torture verify dist tree save clean:
	@harness/$@.sh
