/* SPDX-License-Identifier: GPL-2.0-only */
/* The checksums of a .ktr file. */
#ifndef SOURCE_KTR_CHECKSUM_H
#define SOURCE_KTR_CHECKSUM_H

#include <stddef.h>

#include "source/ktr/layout.h"

uint32_t ktr_checksum(uint32_t crc, const void *data, size_t size);

static inline uint32_t ktr_header_checksum(const struct ktr_header *header)
{
	return ktr_checksum(0, header, offsetof(struct ktr_header, checksum));
}

static inline uint32_t ktr_chunk_checksum(const struct ktr_chunk *chunk, uint32_t nonce)
{
	return ktr_checksum(nonce, chunk, offsetof(struct ktr_chunk, checksum));
}

#endif
