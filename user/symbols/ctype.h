/* SPDX-License-Identifier: GPL-2.0-only */
/* A type of C, whether BTF, DWARF, an event's format or a cast describes it. */
#ifndef SYMBOLS_CTYPE_H
#define SYMBOLS_CTYPE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/nearest.h"

enum ctype_kind {
	CTYPE_VOID,
	CTYPE_INTEGER,
	CTYPE_BOOL,
	CTYPE_ENUM,
	CTYPE_POINTER,
	CTYPE_ARRAY,
	CTYPE_STRUCT, /* or a union; one that is only declared has no size */
	CTYPE_TEXT, /* a string itself, which C has no type for */
	CTYPE_FLOAT,
	CTYPE_OTHER,
};

/* How a value is shown, where its kind leaves a choice. */
enum ctype_style {
	STYLE_PLAIN,
	STYLE_HEX,
	STYLE_LETTER,
	STYLE_TIME,
	STYLE_FUNCTION, /* the kernel's function at that address */
	STYLE_STACK,
	STYLE_UNSEEN, /* the result of a call that is lost from sight before it returns */
};

/* It is valid as long as what describes it. All zero is void. */
struct ctype {
	enum ctype_kind kind;
	enum ctype_style style;
	bool is_signed;
	bool is_text; /* a pointer or an array that is taken for a string */
	bool is_const; /* a pointer to something constant */
	uint64_t size;
	uint64_t count; /* an array's elements, if that is known */
	const char *name; /* of a structure, or NULL */
	const struct ctype *target; /* of a pointer or an array, unless @ops knows it */
	const struct ctype_ops *ops; /* NULL if there is no more to know */
	const void *owner; /* this and @id are for @ops */
	uint64_t id;
};

struct member {
	const char *name; /* empty for a structure whose members count as its parent's */
	struct ctype type;
	uint64_t bit; /* where it starts */
	unsigned int width; /* its bits if it is a bit field, else 0 */
};

struct enumerator {
	const char *name;
	uint64_t value;
};

/* The last two return false past the end. */
struct ctype_ops {
	struct ctype (*target)(const struct ctype *type);
	bool (*member)(const struct ctype *type, size_t index, struct member *member);
	bool (*enumerator)(const struct ctype *type, size_t index, struct enumerator *enumerator);
};

/* An enumerator or a variable. */
struct global {
	struct ctype type;
	uint64_t value; /* for a variable, its address */
	bool is_variable;
	bool is_per_cpu;
	bool is_untyped; /* @type is only what fits before the next variable */
};

/* Where names are looked up that are not a hit's own. */
struct dictionary {
	/* @keyword is "struct", "union", "enum", or "" for a typedef. */
	bool (*find_type)(const struct dictionary *self, const char *keyword, const char *name,
			  struct ctype *type);
	/*
	 * Looks for @nearest's name, and offers it the others. With @only_public, none is static.
	 */
	bool (*find_global)(const struct dictionary *self, struct nearest *nearest,
			    bool only_public, struct global *global);
	void *owner;
	const void *place;
	/* After a search in vain: why it has no variables at all, or NULL. May be NULL. */
	const char *(*lack)(const struct dictionary *self);
};

struct ctype ctype_target(const struct ctype *type);
bool ctype_member(const struct ctype *type, size_t index, struct member *member);
bool ctype_enumerator(const struct ctype *type, size_t index, struct enumerator *enumerator);
bool ctype_find_member(const struct ctype *type, struct nearest *nearest, struct member *member);
bool ctype_find_enumerator(const struct ctype *type, struct nearest *nearest, uint64_t *value);
const char *ctype_name_value(const struct ctype *type, uint64_t value);
bool ctype_unwrap(struct ctype *type);
struct ctype ctype_listed(struct ctype base, const struct enumerator *list, size_t count);
void *ctype_detach(struct ctype *type);

static inline struct ctype ctype_integer(uint64_t size, bool is_signed)
{
	return (struct ctype){ .kind = CTYPE_INTEGER, .size = size, .is_signed = is_signed };
}

static inline struct ctype ctype_styled(struct ctype type, enum ctype_style style)
{
	type.style = style;
	return type;
}

static inline struct ctype ctype_hex(uint64_t size)
{
	return ctype_styled(ctype_integer(size, false), STYLE_HEX);
}

static inline bool ctype_is_scalar(const struct ctype *type)
{
	return type->kind >= CTYPE_INTEGER && type->kind <= CTYPE_POINTER &&
	       (type->size == 1 || type->size == 2 || type->size == 4 || type->size == 8);
}

/* Gives the low bytes of @value that a scalar has, extended as C does. */
static inline uint64_t ctype_wrap(const struct ctype *type, uint64_t value)
{
	const unsigned int spare = -type->size * 8 & 63;

	return type->is_signed ? (uint64_t)((int64_t)(value << spare) >> spare) :
				 value << spare >> spare;
}

#endif
