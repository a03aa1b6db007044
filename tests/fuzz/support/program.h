/* SPDX-License-Identifier: GPL-2.0-only */
/* Giving a recording to the programs themselves, within the fuzzer's process. */
#ifndef SUPPORT_PROGRAM_H
#define SUPPORT_PROGRAM_H

#include "target.h"

void program_run(unsigned int choice, const void *recording, size_t size);
unsigned int program_choices(void);

#endif
