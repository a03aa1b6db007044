/* SPDX-License-Identifier: GPL-2.0-only */
/* What all pictures share: their file, and untrusted names that stay text in it. */
#ifndef PICTURE_SVG_H
#define PICTURE_SVG_H

#include "base/error.h"
#include "base/output.h"

int svg_create(struct output *out, const char *path, struct error *error);
void svg_text(struct output *out, const char *text);
int svg_close(struct output *out, const char *path, struct error *error);

#endif
