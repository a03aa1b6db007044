// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>
#include <string.h>

#include "symbols/dwarf_types.h"

static const struct ctype_ops dwarf_ops;

static bool follow(Dwarf_Die *die, Dwarf_Die *type)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type);
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &value) ? 0 : value;
}

/* Finds the child of @parent that has @name, and @tag or else @other, and is defined there. */
static bool find_child(Dwarf_Die *parent, int tag, int other, const char *name, Dwarf_Die *child)
{
	for (int end = dwarf_child(parent, child); !end; end = dwarf_siblingof(child, child))
		if ((dwarf_tag(child) == tag || dwarf_tag(child) == other) &&
		    !strcmp(dwarf_diename(child) ?: "", name) &&
		    !dwarf_hasattr(child, DW_AT_declaration))
			return true;
	return false;
}

static void describe_number(struct ctype *type, Dwarf_Die *die)
{
	switch (number_of(die, DW_AT_encoding)) {
	case DW_ATE_signed:
	case DW_ATE_signed_char:
		type->is_signed = true;
		/* fall through */
	case DW_ATE_unsigned:
	case DW_ATE_unsigned_char:
	case DW_ATE_UTF:
		type->kind = CTYPE_INTEGER;
		break;
	case DW_ATE_boolean:
		type->kind = CTYPE_BOOL;
		break;
	case DW_ATE_float:
		type->kind = CTYPE_FLOAT;
	}
}

/* A plain "char *" is as often a buffer that is yet to be filled, so it is not taken for text. */
static void describe_elements(struct ctype *type, Dwarf_Die *die)
{
	Dwarf_Die target, range;
	Dwarf_Word size;

	if (!follow(die, &target))
		return;
	type->is_const = dwarf_tag(&target) == DW_TAG_const_type;
	if (dwarf_peel_type(&target, &target))
		return;
	type->is_text = !strcmp(dwarf_diename(&target) ?: "", "char") &&
			(type->is_const || type->kind == CTYPE_ARRAY);
	if (type->kind != CTYPE_ARRAY)
		return;
	if (!dwarf_aggregate_size(&target, &size) && size)
		type->count = type->size / size;
	/* One DIE stands for all the dimensions of an array. */
	if (!dwarf_child(die, &range) && !dwarf_siblingof(&range, &range))
		type->kind = CTYPE_OTHER;
}

static struct ctype describe(Dwarf *dwarf, Dwarf_Die *named)
{
	struct ctype type = { .kind = CTYPE_OTHER, .ops = &dwarf_ops, .owner = dwarf };
	Dwarf_Die die, base;
	int peeled = dwarf_peel_type(named, &die);
	Dwarf_Word size;

	if (peeled)
		return (struct ctype){ .kind = peeled < 0 ? CTYPE_OTHER : CTYPE_VOID };
	type.id = (uintptr_t)die.addr;
	type.size = dwarf_aggregate_size(&die, &size) ? 0 : size;
	switch (dwarf_tag(&die)) {
	case DW_TAG_pointer_type:
	case DW_TAG_array_type:
		type.kind = dwarf_tag(&die) == DW_TAG_array_type ? CTYPE_ARRAY : CTYPE_POINTER;
		describe_elements(&type, &die);
		break;
	case DW_TAG_reference_type:
	case DW_TAG_rvalue_reference_type:
		type.kind = CTYPE_POINTER;
		break;
	case DW_TAG_structure_type:
	case DW_TAG_class_type:
	case DW_TAG_union_type:
		type.kind = CTYPE_STRUCT;
		type.name = dwarf_diename(&die);
		break;
	case DW_TAG_enumeration_type:
		if (follow(&die, &base) && !dwarf_peel_type(&base, &base))
			describe_number(&type, &base);
		type.kind = CTYPE_ENUM;
		break;
	case DW_TAG_base_type:
		describe_number(&type, &die);
	}
	return type;
}

/* Returns the type that @die has, such as a parameter's or a function's result's. */
struct ctype dwarf_types_of(Dwarf *dwarf, Dwarf_Die *die)
{
	Dwarf_Die type;

	if (follow(die, &type))
		return describe(dwarf, &type);
	return (struct ctype){ .kind = dwarf_hasattr_integrate(die, DW_AT_type) ? CTYPE_OTHER :
										  CTYPE_VOID };
}

static bool die_of(const struct ctype *type, Dwarf_Die *die)
{
	return dwarf_die_addr_die((Dwarf *)type->owner, (void *)(uintptr_t)type->id, die);
}

static struct ctype target_of(const struct ctype *type)
{
	Dwarf_Die die;

	return die_of(type, &die) ? dwarf_types_of((Dwarf *)type->owner, &die) : (struct ctype){};
}

/* A base class counts as a member without a name, and a static member as none. */
static bool nth_part(const struct ctype *type, size_t index, Dwarf_Die *child)
{
	Dwarf_Die die;

	for (int end = die_of(type, &die) ? dwarf_child(&die, child) : -1; !end;
	     end = dwarf_siblingof(child, child)) {
		const int tag = dwarf_tag(child);

		if ((tag == DW_TAG_member || tag == DW_TAG_enumerator ||
		     tag == DW_TAG_inheritance) &&
		    !dwarf_hasattr(child, DW_AT_declaration) &&
		    !dwarf_hasattr(child, DW_AT_virtuality) && !index--)
			return true;
	}
	return false;
}

static bool member_of(const struct ctype *type, size_t index, struct member *member)
{
	Dwarf_Die die;

	if (!nth_part(type, index, &die))
		return false;
	*member = (struct member){
		.name = dwarf_diename(&die) ?: "",
		.type = dwarf_types_of((Dwarf *)type->owner, &die),
		.bit = number_of(&die, DW_AT_data_member_location) * 8 +
		       number_of(&die, DW_AT_data_bit_offset),
		.width = number_of(&die, DW_AT_bit_size),
	};
	/* Before DWARF 4, and in clang, a bit field is counted from the top of its unit. */
	if (dwarf_hasattr(&die, DW_AT_bit_offset))
		member->bit += (number_of(&die, DW_AT_byte_size) ?: member->type.size) * 8 -
			       number_of(&die, DW_AT_bit_offset) - member->width;
	return true;
}

static bool enumerator_of(const struct ctype *type, size_t index, struct enumerator *enumerator)
{
	Dwarf_Die die;

	if (!nth_part(type, index, &die))
		return false;
	*enumerator = (struct enumerator){ dwarf_diename(&die) ?: "",
					   number_of(&die, DW_AT_const_value) };
	return true;
}

static const struct ctype_ops dwarf_ops = { target_of, member_of, enumerator_of };

static bool find_type(const struct dictionary *self, const char *keyword, const char *name,
		      struct ctype *type)
{
	const int tag = *keyword == 's' ? DW_TAG_structure_type :
			*keyword == 'u' ? DW_TAG_union_type :
			*keyword == 'e' ? DW_TAG_enumeration_type :
					  DW_TAG_typedef;
	Dwarf_Die unit, die;

	if (!dwarf_die_addr_die(self->owner, (void *)self->place, &unit) ||
	    !find_child(&unit, tag, *keyword == 's' || !*keyword ? DW_TAG_class_type : tag, name,
			&die))
		return false;
	*type = describe(self->owner, &die);
	return true;
}

static bool find_enumerator(const struct dictionary *self, struct nearest *nearest,
			    bool only_public, struct global *global)
{
	Dwarf_Die unit, die;

	if (!dwarf_die_addr_die(self->owner, (void *)self->place, &unit))
		return false;
	for (int end = dwarf_child(&unit, &die); !end; end = dwarf_siblingof(&die, &die)) {
		if (dwarf_tag(&die) != DW_TAG_enumeration_type)
			continue;
		*global = (struct global){ .type = describe(self->owner, &die) };
		if (ctype_find_enumerator(&global->type, nearest, &global->value))
			return true;
	}
	return false;
}

/* For the names at the top of one source file. */
struct dictionary dwarf_types_dictionary(Dwarf *dwarf, Dwarf_Die *unit)
{
	return (struct dictionary){ find_type, find_enumerator, dwarf, unit->addr, NULL };
}
