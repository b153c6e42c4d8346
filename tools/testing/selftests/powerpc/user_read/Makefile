# SPDX-License-Identifier: GPL-2.0
ARCH ?= $(shell uname -m)

ifneq ($(filter powerpc ppc%,$(ARCH)),)
TEST_GEN_PROGS := agree_test offer_test hide_test forbid_test
TEST_PROGS := sample_test.sh
TEST_GEN_FILES := time_region
endif

SAMPLE := ../../../../../samples/pmu_user_read
LOCAL_HDRS := counter.h $(SAMPLE)/read_page.h
vpath time_region.c $(SAMPLE)

top_srcdir = ../../../../..
include ../../lib.mk
include ../flags.mk

CFLAGS += -D_GNU_SOURCE= -I$(SAMPLE) $(KHDR_INCLUDES)
LDLIBS += -lpthread
