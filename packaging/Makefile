# SPDX-License-Identifier: GPL-2.0
# make LINUX=DIR HEADERS=DIR O=DIR: cgperf-check, from a patched Linux and its headers.

tests := $(LINUX)/tools/testing/selftests
vpath %.c $(addprefix $(tests)/,perf_cgroup cgroup/lib cgroup)

$(O)/cgperf-check: cgperf-check.c cgroups.c events.c system.c work.c cgroup_util.c
	$(CC) -O2 -Wall -D_GNU_SOURCE= $(CPPFLAGS) $(CFLAGS) -isystem $(HEADERS) \
		$(addprefix -I$(tests)/,. perf_cgroup cgroup/lib/include cgroup) $(LDFLAGS) -o $@ $^
