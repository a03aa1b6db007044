// SPDX-License-Identifier: GPL-2.0-only
/* Parsing a probe's item, from its end to its start. */
#include <linux/math.h>
#include <linux/overflow.h>
#include <linux/slab.h>
#include <ktracer/capture.h>

#include "hooks/spec.h"

/* Returns the "#ID" that ends @item, or else its end. */
const char *ktracer_item_program(const char *item)
{
	const char *mark = strrchr(item, '#');

	return mark && !strchr(mark, ')') ? mark : item + strlen(item);
}

/* Returns the KTRACER_ITEM_* flags before that, and sets @length to what comes before them. */
unsigned int ktracer_item_flags(const char *item, size_t *length)
{
	static const char *const names[] = { "+stack",	"+optional", "+later", "+targets",
					     "+kernel", "+typed",    "+all",   "+line" };
	unsigned int flags = 0, i = 0;
	size_t size;

	*length = ktracer_item_program(item) - item;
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

static bool parse_fetches(struct ktracer_spec *spec, char *text)
{
	struct ktracer_fetches *fetches = &spec->fetches;
	char *end = cut(text, ')'), *one;
	u16 offset;

	if (!end || *end)
		return false;
	spec->has_values = *text == '#';
	if (spec->has_values)
		return !kstrtou32(text + 1, 16, &spec->values);
	while ((one = strsep(&text, ","))) {
		if (fetches->count == KTRACER_VALUES_MAX || *one != 'r' ||
		    kstrtou16(one + 1, 10, &offset) || offset % sizeof(u64))
			return false;
		fetches->offsets[fetches->count++] = offset;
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
	if (fetches && !(spec->type && parse_fetches(spec, fetches)))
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
