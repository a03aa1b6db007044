// SPDX-License-Identifier: GPL-2.0-only
#include "arch/registers.h"
#include "base/compiler.h"

#define USER32_CS 0x23

static const struct dwarf_abi abi_64 = {
	.word = 8,
	.bp = 6,
	.sp = 7,
	.ip = 16,
	.places = { PT_AX, PT_DX, PT_CX, PT_BX, PT_SI, PT_DI, PT_BP, PT_SP, PT_R8, PT_R9, PT_R10,
		    PT_R11, PT_R12, PT_R13, PT_R14, PT_R15, PT_IP },
};

static const struct dwarf_abi abi_32 = {
	.word = 4,
	.bp = 5,
	.sp = 4,
	.ip = 8,
	.places = { PT_AX, PT_CX, PT_DX, PT_BX, PT_SP, PT_BP, PT_SI, PT_DI, PT_IP },
};

const struct dwarf_abi *dwarf_abi_for(bool is_32_bit)
{
	return is_32_bit ? &abi_32 : &abi_64;
}

const struct dwarf_abi *dwarf_abi_of(const uint64_t regs[PT_WORDS])
{
	return dwarf_abi_for((uint16_t)regs[PT_CS] == USER32_CS);
}

const char *dwarf_argument_register(unsigned int number, bool is_32_bit)
{
	static const char *const names[2][DWARF_REGISTERS] = {
		{ NULL, "dx", "cx", NULL, "si", "di", NULL, NULL, "r8", "r9" },
		{ "ax", "cx", "dx" },
	};

	return number < DWARF_REGISTERS ? names[is_32_bit][number] : NULL;
}

const char *dwarf_nth_argument(unsigned int index)
{
	static const unsigned int order[] = { 5, 4, 1, 2, 8, 9 };

	return index < ARRAY_SIZE(order) ? dwarf_argument_register(order[index], false) : NULL;
}
