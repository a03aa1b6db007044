/* SPDX-License-Identifier: GPL-2.0-only */
/* Forms in which dumps and recordings are often kept, and which must be converted first. */
#ifndef SOURCE_PACKING_H
#define SOURCE_PACKING_H

const char *packing_advice(const char *path);

#endif
