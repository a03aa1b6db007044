/* SPDX-License-Identifier: GPL-2.0-only */
/* What the link puts in place of zstd's decoders for old formats. */
#ifndef SMALL_OLD_ZSTD_H
#define SMALL_OLD_ZSTD_H

#include <stddef.h>

size_t refuse_old_header(void *parameters, const void *frame, size_t size);
void refuse_old_frame(const void *frame, size_t size, size_t *stored, unsigned long long *bound);

#endif
