// SPDX-License-Identifier: GPL-2.0-only
/* Times and sizes, as people type them. */
#include <ctype.h>
#include <strings.h>

#include "base/units.h"

struct unit {
	const char *name;
	uint64_t scale;
};

static const struct unit time_units[] = { { "", NSEC_PER_SEC },
					  { "ns", 1 },
					  { "us", NSEC_PER_USEC },
					  { "\u00b5s", NSEC_PER_USEC },
					  { "\u03bcs", NSEC_PER_USEC },
					  { "ms", NSEC_PER_MSEC },
					  { "s", NSEC_PER_SEC },
					  { "nsec", 1 },
					  { "usec", NSEC_PER_USEC },
					  { "msec", NSEC_PER_MSEC },
					  { "sec", NSEC_PER_SEC },
					  { "m", 60 * NSEC_PER_SEC },
					  { "min", 60 * NSEC_PER_SEC },
					  { "h", 3600 * NSEC_PER_SEC },
					  {} };

static const struct unit size_units[] = { { "", 1 },
					  { "K", 1 },
					  { "KB", 1 },
					  { "KiB", 1 },
					  { "M", 1 << 10 },
					  { "MB", 1 << 10 },
					  { "MiB", 1 << 10 },
					  { "G", 1 << 20 },
					  { "GB", 1 << 20 },
					  { "GiB", 1 << 20 },
					  {} };

/* In integers, so that a time copied from a replay means exactly that time. */
static int parse(const char *text, const struct unit *unit, uint64_t *value)
{
	unsigned __int128 digits = 0, divisor = 1;
	bool has_point = false, has_digit = false;

	for (; isdigit((unsigned char)*text) || (*text == '.' && !has_point); text++) {
		if (*text == '.') {
			has_point = true;
			continue;
		}
		has_digit = true;
		digits = digits * 10 + (*text - '0');
		divisor *= has_point ? 10 : 1;
		if (digits >> 80 || divisor >> 80)
			return -ERANGE;
	}
	text += strspn(text, " ");
	while (unit->name && strcasecmp(text, unit->name) != 0)
		unit++;
	if (!has_digit || !unit->name)
		return -EINVAL;
	digits = digits * unit->scale / divisor;
	*value = digits;
	return digits > INT64_MAX ? -ERANGE : 0;
}

/* Reads a time such as "250us", "1.5s" or "2", which is in seconds. */
int units_parse_time(const char *text, uint64_t *ns, struct error *error)
{
	int err = parse(text, time_units, ns);

	if (err == -EINVAL)
		return error_set(error, err, "not a time; write it like 250us, 3ms or 1.5s");
	return err ? error_set(error, err, "too long a time") : 0;
}

/* Reads a size such as "4M" or "512", which is in KiB. */
int units_parse_size(const char *text, uint64_t *kib, struct error *error)
{
	int err = parse(text, size_units, kib);

	if (err == -EINVAL)
		return error_set(error, err, "not a size; write it like 512K or 4M");
	return err ? error_set(error, err, "too large a size") : 0;
}
