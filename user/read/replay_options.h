/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef READ_REPLAY_OPTIONS_H
#define READ_REPLAY_OPTIONS_H

#include "base/option.h"

struct replay_options {
};

extern const struct option_spec replay_specs[];

#endif
