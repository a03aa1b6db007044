// SPDX-License-Identifier: GPL-2.0-only
/*
 * ASan maps each large block afresh, and the page faults took half of a run. Here such blocks take
 * turns in a few slots, and are poisoned as ASan would: past their end, and once they are freed.
 */
#include <malloc.h>
#include <sanitizer/asan_interface.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "large.h"

#define LEAST (128 << 10)
#define GAP 4096
#define SLOT_SIZE (8 << 20)
#define SLOTS 24

typeof(malloc) __interceptor_malloc;
typeof(calloc) __interceptor_calloc;
typeof(realloc) __interceptor_realloc;
typeof(free) __interceptor_free;
typeof(malloc_usable_size) __interceptor_malloc_usable_size;

static char slots[SLOTS][SLOT_SIZE] __attribute__((aligned(GAP)));
static size_t sizes[SLOTS]; /* 0 for one that is free */
static size_t next;
static bool is_on;

/* LeakSanitizer does not see the slots, so they are for runs that seek no leaks. */
void large_start_run(void)
{
	is_on = getenv("KTRACER_FUZZ_SLOTS");
	next = 0;
}

static size_t *size_of(const void *block)
{
	const uintptr_t offset = (uintptr_t)block - (uintptr_t)slots;

	return offset < sizeof(slots) ? &sizes[offset / SLOT_SIZE] : NULL;
}

static void *take(size_t size)
{
	if (!is_on || size < LEAST || size > SLOT_SIZE - 2 * GAP)
		return NULL;
	while (next < SLOTS && sizes[next])
		next++;
	if (next == SLOTS)
		return NULL;
	sizes[next] = size;
	__asan_poison_memory_region(slots[next], GAP);
	__asan_poison_memory_region(slots[next] + GAP + size, GAP);
	__asan_unpoison_memory_region(slots[next] + GAP, size);
	return slots[next++] + GAP;
}

void *malloc(size_t size)
{
	return take(size) ?: __interceptor_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
	void *ptr = nmemb < SLOT_SIZE && size < SLOT_SIZE ? take(nmemb * size) : NULL;

	return ptr ? memset(ptr, 0, nmemb * size) : __interceptor_calloc(nmemb, size);
}

void free(void *ptr)
{
	size_t *size = size_of(ptr);

	if (!size) {
		__interceptor_free(ptr);
		return;
	}
	if (!*size)
		abort();
	__asan_poison_memory_region(ptr, *size);
	*size = 0;
}

void *realloc(void *ptr, size_t size)
{
	const size_t *old = size_of(ptr);
	void *moved;

	if (!old)
		return __interceptor_realloc(ptr, size);
	moved = malloc(size);
	if (moved) {
		memcpy(moved, ptr, *old < size ? *old : size);
		free(ptr);
	}
	return moved;
}

void *reallocarray(void *ptr, size_t nmemb, size_t size)
{
	return __builtin_mul_overflow(nmemb, size, &size) ? NULL : realloc(ptr, size);
}

size_t malloc_usable_size(void *ptr)
{
	const size_t *size = size_of(ptr);

	return size ? *size : __interceptor_malloc_usable_size(ptr);
}
