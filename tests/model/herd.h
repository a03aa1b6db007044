/* SPDX-License-Identifier: GPL-2.0-only */
/* A run as a litmus test in the language of the kernel's tools/memory-model. */
#ifndef MODEL_HERD_H
#define MODEL_HERD_H

#include "order.h"

void herd_print(const struct access *trace, int count, bool is_allowed);

#endif
