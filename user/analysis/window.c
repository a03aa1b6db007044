// SPDX-License-Identifier: GPL-2.0-only
#include <sys/param.h>

#include "analysis/window.h"

/* Returns how many ns between two times lie in the window. */
uint64_t window_overlap(const struct pass *pass, uint64_t from, uint64_t to)
{
	const struct filter_numbers *times = &pass->filter.filter->times;
	uint64_t sum = 0;

	from = MAX(from, pass_totals(pass)->covered_from);
	to = MIN(to, pass_totals(pass)->covered_to);
	if (!times->count)
		return hotplug_time_awake(pass_hotplug(pass), from, to);
	/* The ranges are in no order, and may overlap. */
	while (from < to) {
		struct filter_range next = { to, to };

		for (size_t i = 0; i < times->count; i++)
			if (times->ranges[i].last > from && times->ranges[i].first < next.first)
				next = times->ranges[i];
		sum += hotplug_time_awake(pass_hotplug(pass), MAX(next.first, from),
					  MIN(next.last, to));
		from = next.last;
	}
	return sum;
}

/* Returns the ns of the window, so far, in which a stream's CPU was offline. */
uint64_t window_offline(const struct pass *pass, size_t stream)
{
	const struct cpu_life *cpu = &pass_hotplug(pass)->cpus[stream];
	const uint64_t until = cpu->phase == CPU_DOWN ? pass_totals(pass)->last : 0;

	return pass->offline[stream] + window_overlap(pass, cpu->down_since, until);
}
