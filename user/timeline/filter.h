/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TIMELINE_FILTER_H
#define TIMELINE_FILTER_H

#include "base/option.h"

struct filter {
};

extern const struct option_spec filter_specs[];

void filter_release(struct filter *filter);

#endif
