// SPDX-License-Identifier: GPL-2.0
/*
 * A QEMU plugin that counts what hardware charges for and icount does not.
 *
 *	-plugin trace-plugin.so,arch=ARCH,mark=ADDRESS,switch=ADDRESS,out=FILE
 *
 * The guest has one CPU. Each second execution of the instruction at "mark"
 * ends a region, and each execution of that at "switch" is a context switch.
 * For each region FILE gets, as means for one switch,
 *
 *	region N PMU-READS PMU-WRITES ATOMICS LINES-TOUCHED LINES-WRITTEN
 *	at N ADDRESS EXECUTIONS		for each instruction
 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "trace-plugin.h"

int qemu_plugin_version = 4;

enum kind { PMU_READ, PMU_WRITE, ATOMIC, TOUCHED, WRITTEN, OTHER, NR_KINDS };

struct instruction {
	__u64 address, executions;
	enum kind kind;
	struct instruction *next;
};

/* A cache line, and the last switches in which it was touched and written. */
struct line {
	__u64 number, touched, written;
};

static struct line lines[1 << 20];
static struct instruction *instructions;
static __u64 mark, switch_at, switches = 1, first_switch, totals[NR_KINDS];
static bool powerpc, counting;
static int region;
static FILE *out;

/* An atomic is a store-conditional. The PMU's SPRs are 752-754 and 768-799. */
static enum kind decode_powerpc(__u32 word)
{
	unsigned int op = word >> 1 & 0x3ff, spr = (word >> 16 & 31) | (word >> 6 & 0x3e0);
	bool pmu = (spr >= 752 && spr <= 754) || (spr >= 768 && spr <= 799);

	if (word >> 26 != 31)
		return OTHER;
	if (op == 150 || op == 214 || op == 694 || op == 726)
		return ATOMIC;
	if (pmu && (op == 339 || op == 467))
		return op == 339 ? PMU_READ : PMU_WRITE;

	return OTHER;
}

/* A Cortex-A72 has only store-exclusive. The PMU is in op0 3, op1 3, CRn 9 and 14. */
static enum kind decode_arm64(__u32 word)
{
	unsigned int crn = word >> 12 & 15, crm = word >> 8 & 15;

	if ((word & 0x3fc00000) == 0x08000000)
		return ATOMIC;
	if ((word & 0xffdf0000) == 0xd51b0000 &&
	    ((crn == 9 && crm >= 12) || (crn == 14 && crm >= 8)))
		return word & 1 << 21 ? PMU_READ : PMU_WRITE;

	return OTHER;
}

static void end_region(void)
{
	double nr = switches - first_switch;

	fprintf(out, "region %d", region);
	for (int kind = 0; kind < OTHER; kind++)
		fprintf(out, " %f", totals[kind] / nr);
	fprintf(out, "\n");

	for (struct instruction *insn = instructions; insn; insn = insn->next) {
		if (insn->executions)
			fprintf(out, "at %d %016llx %f\n", region, insn->address,
				insn->executions / nr);
		insn->executions = 0;
	}
	fflush(out);
	memset(totals, 0, sizeof(totals));
	region++;
}

static void executed(unsigned int cpu, void *data)
{
	struct instruction *insn = data;

	if (insn->address == mark) {
		if (counting)
			end_region();
		counting = !counting;
		first_switch = switches;
	} else if (counting) {
		switches += insn->address == switch_at;
		insn->executions++;
		totals[insn->kind]++;
	}
}

static void accessed(unsigned int cpu, __u32 access, __u64 address, void *data)
{
	__u64 number = address >> (powerpc ? 7 : 6);
	struct line *line = &lines[number * 0x9e3779b97f4a7c15ULL >> 44];

	if (!counting)
		return;

	if (line->number != number)
		*line = (struct line) { .number = number };
	totals[TOUCHED] += line->touched != switches;
	line->touched = switches;
	if (qemu_plugin_mem_is_store(access)) {
		totals[WRITTEN] += line->written != switches;
		line->written = switches;
	}
}

static void translated(__u64 id, void *tb)
{
	for (size_t i = 0; i < qemu_plugin_tb_n_insns(tb); i++) {
		void *handle = qemu_plugin_tb_get_insn(tb, i);
		struct instruction *insn = malloc(sizeof(*insn));
		__u32 word = 0;

		if (!insn)
			abort();

		qemu_plugin_insn_data(handle, &word, sizeof(word));
		*insn = (struct instruction) {
			.address	= qemu_plugin_insn_vaddr(handle),
			.kind		= powerpc ? decode_powerpc(word) : decode_arm64(word),
			.next		= instructions,
		};
		instructions = insn;
		qemu_plugin_register_vcpu_insn_exec_cb(handle, executed, NO_REGISTERS, insn);
		qemu_plugin_register_vcpu_mem_cb(handle, accessed, NO_REGISTERS,
						 LOADS_AND_STORES, NULL);
	}
}

int qemu_plugin_install(__u64 id, const void *info, int argc, char **argv)
{
	if (argc != 4)
		return -1;

	powerpc = !strcmp(argv[0], "arch=powerpc");
	mark = strtoull(argv[1] + strlen("mark="), NULL, 0);
	switch_at = strtoull(argv[2] + strlen("switch="), NULL, 0);
	out = fopen(argv[3] + strlen("out="), "w");
	qemu_plugin_register_vcpu_tb_trans_cb(id, translated);

	return out ? 0 : -1;
}
