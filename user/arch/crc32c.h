/* SPDX-License-Identifier: GPL-2.0-only */
/* CRC32C, by the CPU's own instruction if it has one. */
#ifndef ARCH_CRC32C_H
#define ARCH_CRC32C_H

#include <stddef.h>
#include <stdint.h>

/* Continues from @crc, which is 0 at the start. */
uint32_t crc32c(uint32_t crc, const void *data, size_t size);

#endif
