/* SPDX-License-Identifier: GPL-2.0-only */
/* From the event lists that a user types to the one that the module takes. */
#ifndef CAPTURE_EVENT_LIST_H
#define CAPTURE_EVENT_LIST_H

#include "base/error.h"
#include "capture/settings.h"

int event_list_expand(char **result, const struct settings *settings, const char *fallback,
		      struct error *error);

#endif
