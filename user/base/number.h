/* SPDX-License-Identifier: GPL-2.0-only */
/* Strict parsing of numbers. */
#ifndef BASE_NUMBER_H
#define BASE_NUMBER_H

#include <stdint.h>

int number_parse(const char *text, int base, uint64_t *value);

#endif
