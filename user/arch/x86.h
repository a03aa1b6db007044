/* SPDX-License-Identifier: GPL-2.0-only */
/* Addresses, instructions, page tables and file formats of x86-64. */
#ifndef ARCH_X86_H
#define ARCH_X86_H

#include <stdbool.h>
#include <stdint.h>

/* The kernel's image is mapped from here in one piece. The code of modules and BPF follows. */
#define ARCH_TEXT_START 0xffffffff80000000ULL
/* Code that is made at run time lies above this. */
#define ARCH_MODULES_START 0xffffffffc0000000ULL
/* Words above this are small negative numbers. */
#define ARCH_TEXT_END 0xffffffffff000000ULL

/* With indirect branch tracking, a function starts with an ENDBR of this many bytes. */
#define ARCH_ENDBR_SIZE 4

#define ARCH_PHYSICAL_END (1ULL << 52)
#define ARCH_CR0_PAGING (1ULL << 31)
#define ARCH_CR3_TABLE (ARCH_PHYSICAL_END - 4096)
/* With page table isolation, user space runs on the page after the kernel's top table. */
#define ARCH_CR3_USER 4096ULL
#define ARCH_CR4_FIVE_LEVELS (1ULL << 12)

#define ARCH_ELF_MACHINE EM_X86_64
#define ARCH_ELF_MACHINE_32 EM_386
/* The flags of a 64-bit library in ld.so.cache. */
#define ARCH_LDCONFIG_FLAGS 0x0303

static inline bool arch_is_kernel_text(uint64_t address)
{
	return address >= ARCH_TEXT_START && address < ARCH_TEXT_END;
}

#endif
