/* SPDX-License-Identifier: GPL-2.0-only */
/* Letting a child find out what untrusted formats do to libtraceevent's parser. */
#ifndef SOURCE_FORMATS_TRIAL_H
#define SOURCE_FORMATS_TRIAL_H

#include "source/formats.h"

int formats_try(struct tep_handle *tep, char *text, struct error *error);

#endif
