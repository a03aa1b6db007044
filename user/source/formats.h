/* SPDX-License-Identifier: GPL-2.0-only */
/* The module's formats file. */
#ifndef SOURCE_FORMATS_H
#define SOURCE_FORMATS_H

#include <traceevent/event-parse.h>

#include "base/error.h"

int formats_parse(struct tep_handle *tep, char *text, struct error *error);
int formats_parse_trusted(struct tep_handle *tep, char *text, struct error *error);

#endif
