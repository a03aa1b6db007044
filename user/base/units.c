// SPDX-License-Identifier: GPL-2.0-only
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

static void write_tenths(struct output *out, uint64_t tenths)
{
	output_unsigned(out, tenths / 10);
	output_char(out, '.');
	output_char(out, '0' + tenths % 10);
}

/**
 * units_write_duration() - write a length of time, rounded down, in the unit that suits it
 * @out: the output
 * @ns: the length
 */
void units_write_duration(struct output *out, uint64_t ns)
{
	if (ns < NSEC_PER_USEC) {
		output_unsigned(out, ns);
		output_string(out, " ns");
	} else if (ns < 10 * NSEC_PER_USEC) {
		write_tenths(out, ns / (NSEC_PER_USEC / 10));
		output_string(out, " us");
	} else if (ns < NSEC_PER_MSEC) {
		output_unsigned(out, ns / NSEC_PER_USEC);
		output_string(out, " us");
	} else if (ns < NSEC_PER_SEC) {
		write_tenths(out, ns / (NSEC_PER_MSEC / 10));
		output_string(out, " ms");
	} else {
		output_unsigned(out, ns / NSEC_PER_SEC);
		output_char(out, '.');
		output_padded(out, ns % NSEC_PER_SEC / NSEC_PER_MSEC, 3, '0');
		output_string(out, " s");
	}
}
