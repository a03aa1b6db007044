/* SPDX-License-Identifier: GPL-2.0-only */
/* Forms in which dumps and recordings are often kept, and which must be converted first. */
#ifndef SOURCE_PACKING_H
#define SOURCE_PACKING_H

/* One such form. */
struct packing {
	const char *magic; /* how a file starts */
	const char *what; /* what the file is then */
	const char *conversion; /* how to convert it */
};

const struct packing *packing_of(const char *path);

#endif
