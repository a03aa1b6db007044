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

enum value_kind {
	VALUE_VOID,
	VALUE_UNSEEN, /* The result of a call that is lost from sight before it returns. */
	VALUE_UNSIGNED,
	VALUE_SIGNED,
	VALUE_HEX,
	VALUE_BOOL,
	VALUE_POINTER,
	VALUE_ENUM,
	VALUE_STRING,
	VALUE_CHARS, /* Text of up to 8 bytes, in place. */
};

/* How to show a value. */
struct value_type {
	enum value_kind kind;
	/* For a string, that of the pointer through which it was reached, or 0. */
	unsigned int size;
	/* For VALUE_ENUM: */
	bool is_signed;
	const struct btf *btf;
	uint32_t id;
};

/* One value that a probe records. */
struct fetch {
	char label[FETCH_TEXT_SIZE]; /* What the text calls it. */
	char key[FETCH_TEXT_SIZE]; /* What JSON calls it. */
	bool is_unknown; /* It is nowhere, and always shows as "?". */
	unsigned int base; /* The register that it starts from. */
	int64_t offsets[FETCH_OFFSETS_MAX]; /* Each, added to the value so far, gives an address. */
	unsigned int depth;
	unsigned int load_size; /* With a width: the bytes to load, if not those of the type. */
	unsigned int shift; /* The lowest of its bits. */
	unsigned int width; /* In bits, or 0 for all. */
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

/* The rest is in fetch_btf.c, which alone uses libbpf. This one's context is a struct prototype. */
fetch_resolve_fn fetch_typed_resolve;

const char *fetch_typed_enumerator(const struct value_type *type, int index, uint64_t *value);
void fetch_typed_arguments(struct fetch_list *list, const struct prototype *prototype);
struct value_type fetch_typed_return(const struct prototype *prototype);

#endif
