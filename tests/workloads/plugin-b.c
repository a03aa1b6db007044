// SPDX-License-Identifier: GPL-2.0-only
#define PLUGIN_WAIT wait_in_b
#include "plugin.h"
