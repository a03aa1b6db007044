/* SPDX-License-Identifier: GPL-2.0-only */
/* As much of the kernel as the module's parsers need to be built for the host. */
#ifndef MODULE_SHIM_H
#define MODULE_SHIM_H

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <ktracer/capture.h>

#include "../../../user/base/compiler.h"

#define u8 uint8_t
#define u16 uint16_t
#define u32 uint32_t
#define u64 uint64_t
#define s32 int32_t
#define s64 int64_t

#define BITS_PER_BYTE 8
#define BIT(number) (1UL << (number))
#define SZ_256K 0x40000
#define GFP_KERNEL 0
#define ERR_PTR(err) ((void *)(long)(err))
#define check_mul_overflow __builtin_mul_overflow
#define cond_resched() ((void)0)
#define is_power_of_2(number) (__builtin_popcountl(number) == 1)
#define kfree free
#define kmemdup_nul(text, length, flags) strndup(text, length)
#define min(a, b) ((a) < (b) ? (a) : (b))
#define strscpy(to, from, size) snprintf(to, size, "%s", from)

/* That of x86-64. */
struct pt_regs {
	unsigned long registers[21];
};

static inline u64 int_pow(u64 base, unsigned int exponent)
{
	return exponent ? base * int_pow(base, exponent - 1) : 1;
}

static inline int match_string(const char *const *names, size_t count, const char *text)
{
	for (size_t i = 0; i < count; i++)
		if (!strcmp(names[i], text))
			return i;
	return -EINVAL;
}

/* Unlike strtoull(), the kernel takes no space, and a minus only for a signed type. */
static inline int shim_parse(const char *text, int base, s64 least, u64 most, u64 *value)
{
	bool is_negative = least && *text == '-';
	char *end;

	text += is_negative || *text == '+';
	if (!isxdigit(*text))
		return -EINVAL;
	errno = 0;
	*value = strtoull(text, &end, base);
	if (end == text || end[*end == '\n'])
		return -EINVAL;
	if (errno || *value > (is_negative ? -(u64)least : most))
		return -ERANGE;
	*value = is_negative ? -*value : *value;
	return 0;
}

#define shim_store(text, base, result, least, most)                       \
	({                                                                \
		u64 parsed;                                               \
		int fault = shim_parse(text, base, least, most, &parsed); \
		if (!fault)                                               \
			*(result) = parsed;                               \
		fault;                                                    \
	})

#define kstrtou8(text, base, result) shim_store(text, base, result, 0, UINT8_MAX)
#define kstrtou16(text, base, result) shim_store(text, base, result, 0, UINT16_MAX)
#define kstrtouint(text, base, result) shim_store(text, base, result, 0, UINT_MAX)
#define kstrtoul(text, base, result) shim_store(text, base, result, 0, ULONG_MAX)
#define kstrtou64(text, base, result) shim_store(text, base, result, 0, UINT64_MAX)
#define kstrtos32(text, base, result) shim_store(text, base, result, INT32_MIN, INT32_MAX)

/* event/fetch.h ends with code that writes events, which is compiled but never called. */
enum ktracer_pace {
	KTRACER_PACE_UNUSED
};

struct ktracer_sink;

struct ktracer_probe_event {
	unsigned long func, common_missing, common_sp;
};

struct ktracer_writer {
	struct {
		u64 time;
	} claim;
};

#define kernel_stack_pointer(regs) 0
#define ktracer_begin_sized(...) false
#define ktracer_spread(offset) (offset)
#define ktracer_writer_end(...) ((void)0)

#endif
