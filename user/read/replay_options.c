// SPDX-License-Identifier: GPL-2.0-only
#include "read/replay_options.h"

const struct option_spec replay_specs[] = { {} };
