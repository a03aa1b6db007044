/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Growable arrays. One is a plain pointer, NULL at first and given to free() at last, and a count.
 * The allocator knows its capacity. Growing may move it; a failure leaves it as it was.
 */
#ifndef BASE_ARRAY_H
#define BASE_ARRAY_H

#include <stdlib.h>
#include <string.h>

int array_grow(void *pointer, size_t count, size_t size);

/* Makes room for @count items, which are not cleared. Returns 0 or -ENOMEM. */
#define array_reserve(items, count) array_grow(&(items), count, sizeof(typeof(*(items))))

/* Adds an item of zeros at the end and counts it. Returns the item, or NULL. */
#define array_append(items, count)                             \
	((typeof(items))(array_reserve(items, (count) + 1UL) ? \
				 NULL :                        \
				 memset((items) + (count)++, 0, sizeof(typeof(*(items))))))

#endif
