/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef READ_REPLAY_OPTIONS_H
#define READ_REPLAY_OPTIONS_H

#include "base/option.h"

/**
 * struct replay_options - how to show a timeline
 * @speed: recorded seconds for each real one; 0 for as fast as can be
 * @lanes: whether to give each CPU a column
 */
struct replay_options {
	double speed;
	bool lanes;
};

extern const struct option_spec replay_specs[];

#endif
