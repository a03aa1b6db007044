// SPDX-License-Identifier: GPL-2.0-only
#include <sys/param.h>

#include "analysis/window.h"

/* Returns how many ns between two times lie in the window. */
uint64_t window_overlap(const struct pass *pass, uint64_t from, uint64_t to)
{
	const struct filter_numbers *times = &pass->filter.filter->times;
	uint64_t sum = 0;

	from = MAX(from, pass_totals(pass)->covered_from);
	if (!times->count)
		return from < to ? to - from : 0;
	/* The ranges are in no order, and may overlap. */
	while (from < to) {
		struct filter_range next = { to, to };

		for (size_t i = 0; i < times->count; i++)
			if (times->ranges[i].last > from && times->ranges[i].first < next.first)
				next = times->ranges[i];
		sum += MIN(next.last, to) - MAX(next.first, from);
		from = next.last;
	}
	return sum;
}
