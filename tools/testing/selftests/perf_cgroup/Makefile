# SPDX-License-Identifier: GPL-2.0
SAMPLES := ../../../../samples/perf_cgroup

CFLAGS += -O2 -Wall -pthread $(KHDR_INCLUDES) -I../cgroup/lib/include -I../cgroup

TEST_GEN_PROGS := $(basename $(wildcard *_test.c))
TEST_GEN_PROGS_EXTENDED := $(basename $(wildcard *_bench.c *_stress.c known_work.c))
TEST_PROGS := $(wildcard *_test.sh)
ifeq ($(filter x86% i%86,$(or $(ARCH),$(shell uname -m))),)
TEST_GEN_PROGS := $(filter-out x86_%,$(TEST_GEN_PROGS))
TEST_PROGS := $(filter-out x86_%,$(TEST_PROGS))
endif
TEST_GEN_FILES := $(basename $(notdir $(wildcard $(SAMPLES)/*.c)))
LOCAL_HDRS := $(wildcard *.h)

HELPERS = $(addprefix $(OUTPUT)/,cgroups.o events.o system.o work.o cgroup_util.o)
EXTRA_CLEAN = $(HELPERS)

include ../lib.mk

$(TEST_GEN_PROGS) $(TEST_GEN_PROGS_EXTENDED): $(HELPERS)

vpath %.c ../cgroup/lib ../cgroup $(SAMPLES)

$(OUTPUT)/%.o: %.c $(LOCAL_HDRS)
	$(call msg,CC,,$@)
	$(Q)$(COMPILE.c) $< -o $@
