/* SPDX-License-Identifier: GPL-2.0-only */
/* The options that say what to record. */
#ifndef READ_CAPTURE_OPTIONS_H
#define READ_CAPTURE_OPTIONS_H

#include "base/option.h"
#include "capture/settings.h"

struct capture_options {
	struct settings settings;
};

extern const struct option_spec settings_specs[], capture_specs[];

void capture_options_release(struct capture_options *options);

#endif
