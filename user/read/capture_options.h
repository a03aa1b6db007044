/* SPDX-License-Identifier: GPL-2.0-only */
/* The options that say what to record. */
#ifndef READ_CAPTURE_OPTIONS_H
#define READ_CAPTURE_OPTIONS_H

#include "base/option.h"
#include "capture/settings.h"

/* Their target is a struct settings. */
extern const struct option_spec settings_specs[], capture_specs[];

void settings_release(struct settings *settings);

#endif
