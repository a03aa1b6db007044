/* SPDX-License-Identifier: GPL-2.0-only */
/* A trace.dat has the numbers of the machine that was traced, as events go into it unchanged. */
#ifndef EXPORT_DAT_MACHINE_H
#define EXPORT_DAT_MACHINE_H

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/**
 * struct dat_machine - the traced machine
 * @is_big_endian: its byte order
 * @long_size: the bytes of its long: 4 or 8
 */
struct dat_machine {
	bool is_big_endian;
	unsigned int long_size;
};

/* Stores the low @size bytes of @value, and returns their end. */
static inline char *dat_store(const struct dat_machine *machine, char *at, uint64_t value,
			      size_t size)
{
	value = machine->is_big_endian ? htobe64(value) : htole64(value);
	return mempcpy(at, (char *)&value + (machine->is_big_endian ? sizeof(value) - size : 0),
		       size);
}

#endif
