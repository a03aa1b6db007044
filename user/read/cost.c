// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "base/console.h"
#include "read/cost.h"

/* Says nothing of a low cost. */
void cost_warn(const struct cost_estimate *estimate)
{
	char list[COST_ITEMS_MAX * (sizeof(estimate->drop->name) + 64)] = "";
	size_t used = 0;

	if (estimate->share <= COST_WARNING_SHARE)
		return;
	for (size_t i = 0; i < estimate->drop_count && used < sizeof(list); i++)
		used += snprintf(list + used, sizeof(list) - used, "%s%s (%.1f%%)",
				 i ? ", " : "; drop or narrow ", estimate->drop[i].name,
				 100 * estimate->drop[i].share);
	console_note("warning: tracing took about %.1f%% of CPU time%s", 100 * estimate->share,
		     list);
}
