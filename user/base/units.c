// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "base/units.h"

/**
 * units_write_time() - write a moment as seconds with six decimals
 * @out: the output
 * @ns: the moment
 * @width: the fewest columns to take
 */
void units_write_time(struct output *out, uint64_t ns, int width)
{
	output_padded(out, ns / NSEC_PER_SEC, width - 7, ' ');
	output_char(out, '.');
	output_padded(out, ns % NSEC_PER_SEC / NSEC_PER_USEC, 6, '0');
}

struct units_text units_time(uint64_t ns)
{
	struct units_text time;

	snprintf(time.text, sizeof(time.text), "%llu.%06llu", ns / NSEC_PER_SEC,
		 ns % NSEC_PER_SEC / NSEC_PER_USEC);
	return time;
}

/* Spells @count parts of a @unit that has @decimals places. A replay does it for every call. */
static struct units_text spell(uint64_t count, int decimals, const char unit[4])
{
	struct units_text duration;
	char *end = duration.text;

	for (int place = 0; count || place <= decimals; place++, count /= 10) {
		if (decimals && place == decimals)
			*end++ = '.';
		*end++ = '0' + count % 10;
	}
	memcpy(end, unit, 4);
	for (char *start = duration.text; start < --end; start++) {
		char digit = *start;

		*start = *end;
		*end = digit;
	}
	return duration;
}

/* A length of time, rounded down, in the unit that suits it. */
struct units_text units_duration(uint64_t ns)
{
	if (ns < NSEC_PER_USEC)
		return spell(ns, 0, " ns");
	if (ns < 10 * NSEC_PER_USEC)
		return spell(ns / (NSEC_PER_USEC / 10), 1, " us");
	if (ns < NSEC_PER_MSEC)
		return spell(ns / NSEC_PER_USEC, 0, " us");
	if (ns < NSEC_PER_SEC)
		return spell(ns / (NSEC_PER_MSEC / 10), 1, " ms");
	return spell(ns / NSEC_PER_MSEC, 3, " s\0");
}

void units_write_duration(struct output *out, uint64_t ns)
{
	output_string(out, units_duration(ns).text);
}

/* A mask of CPUs as a list such as "0-3,8", which ends in "..." if it is too long. */
struct units_text units_cpu_list(const char *mask, size_t size)
{
	struct units_text list = {};
	size_t used = 0;

	for (size_t cpu = 0, first; cpu < 8 * size; cpu++) {
		for (first = cpu; cpu < 8 * size && mask[cpu / 8] >> cpu % 8 & 1;)
			cpu++;
		if (first == cpu)
			continue;
		if (used > sizeof(list.text) / 2) {
			memcpy(list.text + used, "...", sizeof("..."));
			break;
		}
		used += sprintf(list.text + used, "%s%u", used ? "," : "", (uint16_t)first);
		if (cpu - first > 1)
			used += sprintf(list.text + used, "-%u", (uint16_t)(cpu - 1));
	}
	return list;
}
