/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a recording knows and a trace.dat has no place for, as the payload of one option of that
 * file. It is a series of parts: an enum ktr_kind and a size, of 32 bits each, and then what a
 * chunk of that kind holds in a .ktr file. Its numbers are little-endian, whatever the file's are.
 */
#ifndef SOURCE_DAT_CARRIED_H
#define SOURCE_DAT_CARRIED_H

#include "source/source.h"

/* Far from the options of trace-cmd, which count from 1. Readers skip one that they do not know. */
#define CARRIED_OPTION 0x6b74
/* A key that its status gains: when the first stream was cut off, in ns. */
#define CARRIED_END "ended_ns"

int carried_write(const struct source *source, bool with_notes, FILE *file);
int carried_load(struct source *source, const char *data, size_t size, struct error *error);

#endif
