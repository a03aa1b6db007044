// SPDX-License-Identifier: GPL-2.0-only
/* Parsing a probe's item, from its end to its start. */
#include <linux/log2.h>
#include <linux/math.h>
#include <linux/overflow.h>
#include <linux/slab.h>

#include "hooks/spec.h"

/* Returns the KTRACER_ITEM_* flags that end @item, and sets @length to what comes before them. */
unsigned int ktracer_item_flags(const char *item, size_t *length)
{
	static const char *const names[] = { "+stack",	"+optional", "+later", "+targets",
					     "+kernel", "+trigger",  "+typed", "+all" };
	unsigned int flags = 0, i = 0;
	size_t size;

	*length = strlen(item);
	while (i < ARRAY_SIZE(names)) {
		size = strlen(names[i]);
		if (*length > size && !memcmp(item + *length - size, names[i], size)) {
			*length -= size;
			flags |= BIT(i);
			i = 0;
		} else {
			i++;
		}
	}
	return flags;
}

/* Takes a whole number and its unit, which may be left out for seconds. */
bool ktracer_parse_time(const char *text, u64 *ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s", "" };
	size_t digits = strspn(text, "0123456789");
	int unit = match_string(units, ARRAY_SIZE(units), text + digits);
	char number[20];

	if (unit < 0 || digits >= sizeof(number))
		return false;
	strscpy(number, text, digits + 1);
	return !kstrtou64(number, 10, ns) &&
	       !check_mul_overflow(*ns, int_pow(1000, min(unit, 3)), ns);
}

/* Ends @text at its first @separator, and returns what followed that, or NULL. */
static char *cut(char *text, char separator)
{
	char *rest = strchr(text, separator);

	if (rest)
		*rest++ = '\0';
	return rest;
}

static bool parse_type(const char *text, u16 *type)
{
	if (!text || !*text)
		return true;
	return !kstrtou16(text, 0, type) && *type >= KTRACER_DEFINED_TYPE_MIN &&
	       *type <= KTRACER_DEFINED_TYPE_MAX;
}

static bool parse_register(const char *text, u16 *reg)
{
	return !kstrtou16(text, 10, reg) && *reg < sizeof(struct pt_regs) && !(*reg % sizeof(long));
}

static bool parse_size(struct ktracer_fetch *fetch, char *size)
{
	char *shift = cut(size, '.'), *width = shift ? cut(shift, '.') : NULL;

	fetch->is_signed = width && *width == '-';
	if (fetch->is_signed)
		width++;
	fetch->is_array = *size == 'a';
	if (fetch->is_array)
		return !shift && fetch->steps && parse_register(size + 1, &fetch->count_reg);
	if (!strcmp(size, "s"))
		return !shift && fetch->steps;
	if (kstrtou8(size, 10, &fetch->size) || !is_power_of_2(fetch->size) ||
	    fetch->size > sizeof(u64))
		return false;
	return !shift || (width && !kstrtou8(shift, 10, &fetch->shift) &&
			  !kstrtou8(width, 10, &fetch->width) && fetch->width &&
			  fetch->shift + fetch->width <= fetch->size * BITS_PER_BYTE);
}

static bool parse_fetch(struct ktracer_fetch *fetch, char *text)
{
	char *size = cut(text, ':'), *offsets = cut(text, '+'), *offset;

	fetch->is_unknown = !strcmp(text, "?");
	if (!fetch->is_unknown && (*text != 'r' || !parse_register(text + 1, &fetch->reg)))
		return false;
	while ((offset = strsep(&offsets, "+")))
		if (fetch->steps == KTRACER_FETCH_STEPS ||
		    kstrtos32(offset, 0, &fetch->offsets[fetch->steps++]))
			return false;
	return size && parse_size(fetch, size);
}

static bool parse_fetches(struct ktracer_fetches *fetches, char *text)
{
	char *end = cut(text, ')'), *one;
	struct ktracer_fetch *fetch;

	if (!end || *end)
		return false;
	while ((one = strsep(&text, ","))) {
		if (fetches->count == KTRACER_FETCHES_MAX)
			return false;
		fetch = &fetches->list[fetches->count++];
		/* An array may fill the event. */
		if (!parse_fetch(fetch, one) || (fetch->is_array && (text || fetches->count > 1)))
			return false;
		fetches->is_indirect |= fetch->steps || fetch->width || fetch->is_unknown;
	}
	return true;
}

/* Returns what is wrong, or NULL. */
static const char *parse_parts(struct ktracer_spec *spec, char *text)
{
	char *type = cut(text, '@'), *return_type = type ? cut(type, '/') : NULL;
	char *fetches = cut(text, '('), *address = cut(text, '='), *offset = cut(text, '+');
	char *tail_type = return_type ? cut(return_type, '/') : NULL;

	spec->name = text;
	spec->ends = address ? cut(address, ';') : NULL;
	if (!parse_type(type, &spec->type) || !parse_type(return_type, &spec->return_type) ||
	    !parse_type(tail_type, &spec->tail_type))
		return "a type is a number that ktrace-read chooses";
	if (address && kstrtoul(address, 0, &spec->address))
		return "an address is a number";
	if (offset && kstrtouint(offset, 0, &spec->offset))
		return "an offset is a number, and only for a kprobe";
	if (fetches && !(spec->type && parse_fetches(&spec->fetches, fetches)))
		return "the module takes only the exact name of a function; use ktrace-read --set";
	return NULL;
}

/**
 * ktracer_spec_parse() - take a probe's item apart
 * @spec: zeroed; needs no destroying after a failure
 * @item: the item
 * @error: why it is malformed
 *
 * Context: Process context.
 * Return: 0 or a negative errno.
 */
int ktracer_spec_parse(struct ktracer_spec *spec, const char *item, struct ktracer_error *error)
{
	const char *argument = ktracer_item_argument(item), *fault;
	size_t length;

	spec->flags = ktracer_item_flags(argument, &length);
	spec->text = kmemdup_nul(argument, length, GFP_KERNEL);
	if (!spec->text)
		return -ENOMEM;
	fault = parse_parts(spec, spec->text);
	if (!fault)
		return 0;
	ktracer_spec_destroy(spec);
	return ktracer_refuse(error, -EINVAL, KTRACER_ITEM "%s", item, fault);
}

void ktracer_spec_destroy(struct ktracer_spec *spec)
{
	kfree(spec->text);
	spec->text = NULL;
}
