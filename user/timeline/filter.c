// SPDX-License-Identifier: GPL-2.0-only
#include "timeline/filter.h"

const struct option_spec filter_specs[] = { {} };

void filter_release(struct filter *filter)
{
}
