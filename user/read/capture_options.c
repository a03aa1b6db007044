// SPDX-License-Identifier: GPL-2.0-only
#include "read/capture_options.h"

const struct option_spec settings_specs[] = { {} };
const struct option_spec capture_specs[] = { {} };

void capture_options_release(struct capture_options *options)
{
}
