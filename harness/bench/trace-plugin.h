/* SPDX-License-Identifier: GPL-2.0 */
/* What we use of version 4 of QEMU's plugin interface. Debian packages no header for it. */
#ifndef TRACE_PLUGIN_H
#define TRACE_PLUGIN_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

size_t qemu_plugin_tb_n_insns(const void *tb);
void *qemu_plugin_tb_get_insn(const void *tb, size_t n);
__u64 qemu_plugin_insn_vaddr(const void *insn);
size_t qemu_plugin_insn_data(const void *insn, void *to, size_t size);
bool qemu_plugin_mem_is_store(__u32 access);
void qemu_plugin_register_vcpu_tb_trans_cb(__u64 id, void (*func)(__u64, void *));
void qemu_plugin_register_vcpu_insn_exec_cb(void *insn, void (*func)(unsigned int, void *),
					    int flags, void *data);
void qemu_plugin_register_vcpu_mem_cb(void *insn,
				      void (*func)(unsigned int, __u32, __u64, void *),
				      int flags, int directions, void *data);
#define NO_REGISTERS		0
#define LOADS_AND_STORES	3

#endif
