// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <malloc.h>
#include <sys/param.h>

#include "base/array.h"

/* @pointer is the address of the array's pointer, of whatever type. */
int array_grow(void *pointer, size_t count, size_t size)
{
	size_t needed, room;
	void *items;

	memcpy(&items, pointer, sizeof(items));
	if (__builtin_mul_overflow(count, size, &needed))
		return -ENOMEM;
	room = malloc_usable_size(items);
	if (items && needed <= room)
		return 0;
	/* Even an empty array is allocated, so that it can be given to memcpy(). */
	items = realloc(items, MAX(MAX(needed, size), room + room / 2));
	if (!items)
		return -ENOMEM;
	memcpy(pointer, &items, sizeof(items));
	return 0;
}
