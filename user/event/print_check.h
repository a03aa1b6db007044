/* SPDX-License-Identifier: GPL-2.0-only */
/* Which print formats are safe to run on untrusted events. */
#ifndef EVENT_PRINT_CHECK_H
#define EVENT_PRINT_CHECK_H

#include "event/field.h"

bool print_check(const struct tep_event *format, struct bytes event);
bool print_takes_as_bytes(const struct tep_event *format, const char *name);

#endif
