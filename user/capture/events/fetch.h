/* SPDX-License-Identifier: GPL-2.0-only */
/* The values that a probe records, and the kernel's kprobe-events spelling of them. */
#ifndef CAPTURE_EVENTS_FETCH_H
#define CAPTURE_EVENTS_FETCH_H

#include <stdbool.h>
#include <stdint.h>

#include <ktracer/capture.h>

#include "base/error.h"
#include "symbols/kernel_types.h"

#define FETCH_OFFSETS_MAX 8
#define FETCH_TEXT_SIZE 128
#define FETCH_SPELLING_SIZE 1024
#define FETCH_REGISTER_ARGUMENTS 6
#define FETCH_STACK_POINTER 152

enum value_kind {
	VALUE_VOID,
	VALUE_UNSIGNED,
	VALUE_SIGNED,
	VALUE_HEX,
	VALUE_BOOL,
	VALUE_POINTER,
	VALUE_ENUM,
	VALUE_STRING,
	VALUE_CHARS,
};

/**
 * struct value_type - how to show a value
 * @kind: what it is; VALUE_CHARS is text of up to 8 bytes, in place
 * @size: its bytes, or for a string those of the pointer to it, if it was reached through one
 * @btf: for VALUE_ENUM, the BTF that has its names
 * @id: its type there
 */
struct value_type {
	enum value_kind kind;
	unsigned int size;
	const struct btf *btf;
	uint32_t id;
};

/**
 * struct fetch - one value
 * @label: what the text calls it
 * @key: what JSON calls it
 * @base: the byte in struct pt_regs of the register that it starts from
 * @offsets: each is added to the value so far, to give the address of the next
 * @depth: how many
 * @load_size: with a @width, the bytes that hold the bits, if not those of @type
 * @shift: the lowest of its bits
 * @width: how many bits, or 0 for all
 * @type: what it is
 */
struct fetch {
	char label[FETCH_TEXT_SIZE];
	char key[FETCH_TEXT_SIZE];
	unsigned int base;
	int64_t offsets[FETCH_OFFSETS_MAX];
	unsigned int depth;
	unsigned int load_size;
	unsigned int shift;
	unsigned int width;
	struct value_type type;
};

struct fetch_list {
	struct fetch fetches[KTRACER_FETCHES_MAX];
	size_t count;
};

/* Fills in the place, type and key of a C expression, such as "file->f_pos". */
typedef int(fetch_resolve_fn)(const void *context, const char *expression, struct fetch *fetch,
			      struct error *error);

void fetch_argument(struct fetch *fetch, unsigned int slot);
int fetch_follow(struct fetch *fetch, int64_t offset, struct error *error);
void fetch_list_append(struct fetch_list *list, const struct fetch *fetch);
int fetch_parse_list(struct fetch_list *list, const char *text, fetch_resolve_fn *resolve,
		     const void *context, struct error *error);
const char *fetch_list_spell(const struct fetch_list *list, char text[FETCH_SPELLING_SIZE]);

/* Its context is a struct prototype. */
fetch_resolve_fn fetch_typed_resolve;

void fetch_typed_arguments(struct fetch_list *list, const struct prototype *prototype);
struct value_type fetch_typed_return(const struct prototype *prototype);

#endif
