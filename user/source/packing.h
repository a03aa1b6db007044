/* SPDX-License-Identifier: GPL-2.0-only */
/* Forms in which dumps and recordings are often kept, and which must be converted first. */
#ifndef SOURCE_PACKING_H
#define SOURCE_PACKING_H

/**
 * struct packing - one such form
 * @magic: how a file starts
 * @what: what the file is then
 * @conversion: how to convert it
 */
struct packing {
	const char *magic;
	const char *what;
	const char *conversion;
};

const struct packing *packing_of(const char *path);

#endif
