// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "arch/crc32c.h"

#define CRC32C_POLYNOMIAL 0x82f63b78U

static uint32_t add_bytes(uint32_t crc, const uint8_t *bytes, size_t size)
{
	static uint32_t table[256];

	if (!table[255]) {
		for (uint32_t i = 0; i < 256; i++) {
			uint32_t value = i;

			for (int bit = 0; bit < 8; bit++)
				value = value >> 1 ^ (value & 1 ? CRC32C_POLYNOMIAL : 0);
			table[i] = value;
		}
	}
	while (size--)
		crc = crc >> 8 ^ table[(crc ^ *bytes++) & 0xff];
	return crc;
}

#ifdef __x86_64__
__attribute__((target("sse4.2"))) static uint32_t add_words(uint32_t crc, const uint8_t *bytes,
							    size_t size)
{
	size_t whole = size - size % sizeof(uint64_t);
	uint64_t wide = crc, word;

	/* Every record passes here while the workload runs: one instruction a word, not five. */
#pragma GCC unroll 16
	for (size_t at = 0; at < whole; at += sizeof(word)) {
		memcpy(&word, bytes + at, sizeof(word));
		wide = __builtin_ia32_crc32di(wide, word);
	}
	return whole < size ? add_bytes(wide, bytes + whole, size - whole) : wide;
}
#endif

uint32_t crc32c(uint32_t crc, const void *data, size_t size)
{
#ifdef __x86_64__
	if (__builtin_cpu_supports("sse4.2"))
		return ~add_words(~crc, data, size);
#endif
	return ~add_bytes(~crc, data, size);
}
