/* SPDX-License-Identifier: GPL-2.0-only */
/* The registers of x86-64 and i386, in the kernel's struct pt_regs and in DWARF. */
#ifndef ARCH_REGISTERS_H
#define ARCH_REGISTERS_H

#include <stdbool.h>
#include <stdint.h>

/* The words of struct pt_regs. */
/* clang-format off */
enum pt_register {
	PT_R15, PT_R14, PT_R13, PT_R12, PT_BP, PT_BX, PT_R11, PT_R10, PT_R9, PT_R8, PT_AX, PT_CX,
	PT_DX, PT_SI, PT_DI, PT_ORIG_AX, PT_IP, PT_CS, PT_FLAGS, PT_SP, PT_SS, PT_WORDS
};

/* clang-format on */

#define DWARF_REGISTERS 17

/* How DWARF numbers the registers of one ABI. */
struct dwarf_abi {
	uint8_t word; /* the bytes of each */
	uint8_t bp;
	uint8_t sp;
	uint8_t ip; /* the highest */
	uint8_t places[DWARF_REGISTERS]; /* an enum pt_register for each number */
};

const struct dwarf_abi *dwarf_abi_for(bool is_32_bit);
/* Returns the ABI of the user code that @regs were taken from. */
const struct dwarf_abi *dwarf_abi_of(const uint64_t regs[PT_WORDS]);
/* Returns the name of a register that can carry an argument, such as "di"; NULL for any other. */
const char *dwarf_argument_register(unsigned int number, bool is_32_bit);
/* Returns the name of the register of a 64-bit function's integer argument, from 0; or NULL. */
const char *dwarf_nth_argument(unsigned int index);

#endif
