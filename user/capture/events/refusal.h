/* SPDX-License-Identifier: GPL-2.0-only */
/* What the module refused or skipped, with the user's names for the items. */
#ifndef CAPTURE_EVENTS_REFUSAL_H
#define CAPTURE_EVENTS_REFUSAL_H

#include "capture/events/expansion.h"

void refusal_reword(const struct expansion *expansion, struct error *error);
void refusal_note_skipped(struct expansion *expansion, char *skipped, bool in_full);

#endif
