/* SPDX-License-Identifier: GPL-2.0-only */
/* Stands in for libelf's header, whose types our headers point to. */
#include <elf.h>

#define Elf void
#define Elf_Data void
