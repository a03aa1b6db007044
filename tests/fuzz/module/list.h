/* SPDX-License-Identifier: GPL-2.0-only */
/* The module's parsers of event lists, built for the host. */
#ifndef MODULE_LIST_H
#define MODULE_LIST_H

#include <stdbool.h>

void module_list_parse(const char *list, bool is_expanded);

#endif
