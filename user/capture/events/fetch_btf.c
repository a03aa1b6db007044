// SPDX-License-Identifier: GPL-2.0-only
/* Fetches by the names and types of a prototype in BTF. */
#include <bpf/btf.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "arch/calls.h"
#include "base/nearest.h"
#include "capture/events/fetch.h"

#define WORD_BITS (8 * CALL_WORD)
#define NESTING_MAX 32

/* A C object that an expression has led to. */
struct place {
	const struct btf *btf;
	uint32_t id; /* Its type. */
	struct fetch *fetch; /* Leads to the address that @bit counts from, if it is in memory. */
	bool in_registers; /* It is in the argument that starts at @slot. */
	unsigned int slot;
	uint64_t bit; /* Where it starts. */
	unsigned int width; /* Its bits if it is a bit field, else 0. */
};

static const char *name_at(const struct btf *btf, uint32_t offset)
{
	return btf__name_by_offset(btf, offset) ?: "";
}

/* Looks through typedefs and qualifiers, and from a declaration to its definition. */
static const struct btf_type *bare(const struct btf *btf, uint32_t *id)
{
	int found = btf__resolve_type(btf, *id);
	const struct btf_type *type;

	*id = found < 0 ? 0 : found;
	type = btf__type_by_id(btf, *id);
	if (!btf_is_fwd(type))
		return type;
	found = btf__find_by_name_kind(btf, name_at(btf, type->name_off),
				       btf_kflag(type) ? BTF_KIND_UNION : BTF_KIND_STRUCT);
	if (found > 0)
		*id = found;
	return btf__type_by_id(btf, *id);
}

static uint64_t size_of(const struct btf *btf, uint32_t id)
{
	int64_t size = btf__resolve_size(btf, id);

	return size < 0 ? 0 : size;
}

static bool is_char(const struct btf *btf, uint32_t id)
{
	return !strcmp(name_at(btf, bare(btf, &id)->name_off), "char");
}

/* The names of dentries are "const unsigned char *", whereas plain bytes are "u8". */
static bool points_to_text(const struct btf *btf, const struct btf_type *pointer)
{
	const struct btf_type *target = btf__type_by_id(btf, pointer->type);

	if (is_char(btf, pointer->type))
		return true;
	target = target && btf_is_const(target) ? btf__type_by_id(btf, target->type) : NULL;
	return target && !strcmp(name_at(btf, target->name_off), "unsigned char");
}

static bool is_loadable(uint64_t size)
{
	return size == 1 || size == 2 || size == 4 || size == CALL_WORD;
}

/* Gives VALUE_VOID for what is not one value. kuid_t, atomic_t and their like count as one. */
static struct value_type scalar_type(const struct btf *btf, uint32_t id)
{
	const struct btf_type *type = bare(btf, &id);
	struct value_type value = { .btf = btf };

	for (int i = 0; i < NESTING_MAX && btf_is_composite(type); i++) {
		if (btf_vlen(type) != 1 || btf_member_bitfield_size(type, 0))
			break;
		id = btf_members(type)->type;
		type = bare(btf, &id);
	}
	if (!is_loadable(size_of(btf, id)))
		return value;
	value.id = id;
	value.is_signed = btf_kflag(type);
	value.size = size_of(btf, id);
	if (btf_is_ptr(type))
		value.kind = VALUE_POINTER;
	else if (btf_is_any_enum(type))
		value.kind = btf_vlen(type) ? VALUE_ENUM : VALUE_UNSIGNED;
	else if (btf_is_int(type) && btf_int_encoding(type) & BTF_INT_BOOL)
		value.kind = VALUE_BOOL;
	else if (btf_is_int(type))
		value.kind = btf_int_encoding(type) & BTF_INT_SIGNED ? VALUE_SIGNED :
								       VALUE_UNSIGNED;
	return value;
}

static struct place place_parameter(const struct prototype *prototype, int index,
				    struct fetch *fetch)
{
	const struct btf *btf = prototype->btf;
	const struct btf_type *function = btf__type_by_id(btf, prototype->id);
	struct call_layout layout = call_layout_start(size_of(btf, function->type));
	struct place place = { .btf = btf, .fetch = fetch };
	uint64_t word = 0;

	for (int i = 0; i <= index; i++) {
		place.id = btf_params(function)[i].type;
		place.in_registers = call_layout_add(&layout, size_of(btf, place.id), &word);
	}
	if (place.in_registers)
		place.slot = word;
	else
		place.bit = word * WORD_BITS;
	fetch->base = CALL_STACK_POINTER;
	return place;
}

/* Returns "" for a parameter without a name, and past the last. */
static const char *parameter_name(const struct prototype *prototype, int index)
{
	const struct btf_type *function = btf__type_by_id(prototype->btf, prototype->id);

	if (index >= btf_vlen(function))
		return "";
	return name_at(prototype->btf, btf_params(function)[index].name_off);
}

/* Makes the fetch give the @size bytes of the place, or its bits. */
static int load(struct place *place, unsigned int size, struct error *error)
{
	struct fetch *fetch = place->fetch;
	unsigned int unit = place->in_registers ? WORD_BITS : 8;

	fetch->shift = place->bit % unit;
	fetch->width = place->width ?: fetch->shift ? size * 8 : 0;
	fetch->type.size = size;
	/* Bits that straddle the end of their own type need a wider load. */
	while (size < CALL_WORD && fetch->shift + fetch->width > size * 8)
		size *= 2;
	if (fetch->shift + fetch->width > WORD_BITS)
		return error_set(error, -ERANGE, "it is spread over more than 8 bytes");
	fetch->load_size = size;
	if (!place->in_registers)
		return fetch_follow(fetch, place->bit / 8, error);
	fetch_argument(fetch, place->slot + place->bit / WORD_BITS);
	return 0;
}

static int dereference(struct place *place, uint32_t target, struct error *error)
{
	int err = load(place, CALL_WORD, error);

	*place = (struct place){ .btf = place->btf, .id = target, .fetch = place->fetch };
	return err;
}

static bool enter_member(struct place *place, uint32_t id, struct nearest *nearest, int depth)
{
	const struct btf_type *type = bare(place->btf, &id);

	for (int i = 0; btf_is_composite(type) && i < btf_vlen(type) && depth < NESTING_MAX; i++) {
		const struct btf_member *member = btf_members(type) + i;
		const char *name = name_at(place->btf, member->name_off);

		/* A member without a name is a structure whose members count as this one's. */
		if (*name && strcmp(name, nearest->wanted) != 0) {
			nearest_offer(nearest, name);
			continue;
		}
		if (*name) {
			place->id = member->type;
			place->width = btf_member_bitfield_size(type, i);
		} else if (!enter_member(place, member->type, nearest, depth + 1)) {
			continue;
		}
		place->bit += btf_member_bit_offset(type, i);
		return true;
	}
	return false;
}

/* Moves the name at the start of @text into the fetch's key. */
static bool take_name(const char **text, struct fetch *fetch)
{
	size_t length = 0;

	while (isalnum((unsigned char)(*text)[length]) || (*text)[length] == '_')
		length++;
	snprintf(fetch->key, sizeof(fetch->key), "%.*s", (int)length, *text);
	*text += length;
	return length;
}

/* As in a debugger, "." and "->" mean the same. */
static int step_member(struct place *place, const char **text, struct error *error)
{
	const struct btf_type *type = bare(place->btf, &place->id);
	struct nearest nearest = { .wanted = place->fetch->key };
	int err = btf_is_ptr(type) ? dereference(place, type->type, error) : 0;

	if (err)
		return err;
	type = bare(place->btf, &place->id);
	if (btf_is_fwd(type))
		return error_set(error, -ENOENT, "the BTF does not define struct %s; use offsets",
				 name_at(place->btf, type->name_off));
	if (!btf_is_composite(type))
		return error_set(error, -EINVAL, "%s is no structure, and points to none",
				 place->fetch->key);
	if (!take_name(text, place->fetch))
		return error_set(error, -EINVAL, "a member's name is missing");
	if (enter_member(place, place->id, &nearest, 0))
		return 0;
	return error_set(error, -ENOENT, "%s %s has no member %s%s",
			 btf_is_union(type) ? "union" : "struct",
			 type->name_off ? name_at(place->btf, type->name_off) : "{...}",
			 nearest.wanted, nearest_hint(&nearest));
}

static int step_index(struct place *place, const char **text, struct error *error)
{
	const struct btf_type *type = bare(place->btf, &place->id);
	const char *name = place->fetch->key;
	char *end;
	uint64_t index = strtoull(*text, &end, 0);
	int err = 0;

	if (!isdigit((unsigned char)**text) || *end != ']' || index > INT32_MAX)
		return error_set(error, -EINVAL, "an index is a number, as in %s[2]", name);
	*text = end + 1;
	if (btf_is_ptr(type))
		err = dereference(place, type->type, error);
	else if (!btf_is_array(type))
		return error_set(error, -EINVAL, "%s is neither an array nor a pointer", name);
	else if (btf_array(type)->nelems && index >= btf_array(type)->nelems)
		return error_set(error, -ERANGE, "%s has only %u elements", name,
				 btf_array(type)->nelems);
	else
		place->id = btf_array(type)->type;
	place->bit += index * size_of(place->btf, place->id) * 8;
	return err;
}

static int finish_array(struct place *place, const struct btf_array *array, struct error *error)
{
	struct fetch *fetch = place->fetch;

	if (is_char(place->btf, array->type) && is_loadable(array->nelems)) {
		fetch->type.kind = VALUE_CHARS;
		return load(place, array->nelems, error);
	}
	if (!is_char(place->btf, array->type) || place->in_registers)
		return error_set(error, -EINVAL, "%s is an array; name an element, as in %s[0]",
				 fetch->key, fetch->key);
	fetch->type = (struct value_type){ .kind = VALUE_STRING };
	return fetch_follow(fetch, place->bit / 8, error);
}

static int finish(struct place *place, bool wants_string, struct error *error)
{
	const struct btf_type *type = bare(place->btf, &place->id);
	struct fetch *fetch = place->fetch;
	int err;

	if (btf_is_array(type))
		return finish_array(place, btf_array(type), error);
	fetch->type = scalar_type(place->btf, place->id);
	if (fetch->type.kind == VALUE_VOID && btf_is_composite(type) && btf_vlen(type))
		return error_set(error, -EINVAL, "%s is a structure; name a member, as in %s.%s",
				 fetch->key, fetch->key,
				 name_at(place->btf, btf_members(type)->name_off));
	if (fetch->type.kind == VALUE_VOID)
		return error_set(error, -EINVAL, "%s is not a value of up to 8 bytes", fetch->key);
	err = load(place, fetch->type.size, error);
	if (err || !wants_string || !btf_is_ptr(type) || !points_to_text(place->btf, type))
		return err;
	fetch->type.kind = VALUE_STRING;
	return fetch_follow(fetch, 0, error);
}

/* Returns the index of the parameter, or -ENOENT. */
static int find_parameter(const struct prototype *prototype, const char *name, struct error *error)
{
	struct nearest nearest = { .wanted = name };
	char *declaration;

	for (int i = 0; i < btf_vlen(btf__type_by_id(prototype->btf, prototype->id)); i++) {
		if (!strcmp(parameter_name(prototype, i), name))
			return i;
		if (*parameter_name(prototype, i))
			nearest_offer(&nearest, parameter_name(prototype, i));
	}
	declaration = kernel_types_spell(prototype, "");
	error_format(error, 0, "no argument %s in %s%s", name, declaration ?: "the function",
		     nearest_hint(&nearest));
	free(declaration);
	return -ENOENT;
}

int fetch_typed_resolve(const void *prototype, const char *expression, struct fetch *fetch,
			struct error *error)
{
	struct place place;
	int index, err = 0;

	take_name(&expression, fetch);
	index = find_parameter(prototype, fetch->key, error);
	if (index < 0)
		return index;
	place = place_parameter(prototype, index, fetch);
	while (*expression && !err) {
		bool is_arrow = !strncmp(expression, "->", 2);
		char sign = *expression;

		expression += 1 + is_arrow;
		if (is_arrow || sign == '.')
			err = step_member(&place, &expression, error);
		else if (sign == '[')
			err = step_index(&place, &expression, error);
		else
			err = error_set(error, -EINVAL, "expected ->, . or [ after %s", fetch->key);
	}
	return err ?: finish(&place, true, error);
}

/* A "char *" may be yet to be filled, and one that comes with a length need not end in a NUL. */
static bool looks_like_string(const struct btf *btf, uint32_t id, const char *next)
{
	const struct btf_type *type = bare(btf, &id);

	if (!btf_is_ptr(type))
		return false;
	do
		type = btf__type_by_id(btf, type->type);
	while (type && btf_is_mod(type) && !btf_is_const(type));
	return type && btf_is_const(type) && !strstr(next, "len") && !strstr(next, "size") &&
	       strcmp(next, "count") != 0 && strcmp(next, "cnt") != 0 && strcmp(next, "n") != 0;
}

/* Takes every argument, as far as the list has room; of a structure, its first bytes. */
void fetch_typed_arguments(struct fetch_list *list, const struct prototype *prototype)
{
	const struct btf *btf = prototype->btf;
	const struct btf_type *function = btf__type_by_id(btf, prototype->id);

	list->count = 0;
	for (int i = 0; i < btf_vlen(function) && list->count < KTRACER_FETCHES_MAX; i++) {
		const char *name = parameter_name(prototype, i);
		struct fetch fetch = {};
		struct place place = place_parameter(prototype, i, &fetch);
		uint64_t size = size_of(btf, place.id);
		bool is_string = looks_like_string(btf, place.id, parameter_name(prototype, i + 1));
		struct error unused;

		if (!size)
			continue;
		if (*name)
			snprintf(fetch.key, sizeof(fetch.key), "%s", name);
		else
			snprintf(fetch.key, sizeof(fetch.key), "arg%d", i + 1);
		memcpy(fetch.label, fetch.key, sizeof(fetch.label));
		if (finish(&place, is_string, &unused)) {
			fetch.type.kind = VALUE_HEX;
			load(&place, is_loadable(size) ? size : CALL_WORD, &unused);
		}
		fetch_list_append(list, &fetch);
	}
}

/* A structure is shown as the register that it, or its address, comes back in. */
struct value_type fetch_typed_return(const struct prototype *prototype)
{
	uint32_t id = btf__type_by_id(prototype->btf, prototype->id)->type;
	struct value_type type = scalar_type(prototype->btf, id);

	if (type.kind == VALUE_VOID && size_of(prototype->btf, id))
		return (struct value_type){ .kind = VALUE_HEX, .size = CALL_WORD };
	return type;
}

/* Returns the name of one of an enum's values, or NULL past the last. */
const char *fetch_typed_enumerator(const struct value_type *type, int index, uint64_t *value)
{
	const struct btf_type *names = btf__type_by_id(type->btf, type->id);

	if (index >= btf_vlen(names))
		return NULL;
	if (btf_is_enum64(names)) {
		*value = btf_enum64_value(btf_enum64(names) + index);
		return name_at(type->btf, btf_enum64(names)[index].name_off);
	}
	*value = (uint64_t)btf_enum(names)[index].val;
	return name_at(type->btf, btf_enum(names)[index].name_off);
}
