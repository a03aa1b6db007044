/* SPDX-License-Identifier: GPL-2.0-only */
/* The module's formats file. */
#ifndef SOURCE_FORMATS_H
#define SOURCE_FORMATS_H

#include <traceevent/event-parse.h>

#include "base/error.h"

/*
 * No event has the format of this name. Its print format is one __print_symbolic() that lists the
 * kernel's constant strings by address.
 */
#define FORMATS_STRINGS "strings"

struct tep_plugin_list *formats_load_plugins(struct tep_handle *tep, const char *text);
int formats_parse(struct tep_handle *tep, char *text, struct error *error);
int formats_parse_trusted(struct tep_handle *tep, char *text, struct error *error);

#endif
