/* SPDX-License-Identifier: GPL-2.0-only */
/* A file that programs have mapped, held open so that its code can be named and unwound later. */
#ifndef SYMBOLS_IMAGE_H
#define SYMBOLS_IMAGE_H

#include <elfutils/libdw.h>
#include <sys/stat.h>

#include "base/map.h"
#include "symbols/program.h"

/**
 * struct site - what is known of one instruction; it lasts as long as its image
 * @offset: its place in the file
 * @address: as linked; 0 if the file cannot be read
 * @function: its function's name, or NULL
 * @rules: how to find its caller's registers, or NULL
 * @is_entry: whether it lacks those because a process starts there
 * @number: for the image's user to keep; 0 at first
 */
struct site {
	uint64_t offset;
	uint64_t address;
	const char *function;
	Dwarf_Frame *rules;
	bool is_entry;
	uint32_t number;
};

/**
 * struct image - a file; it is not read until a site is asked for
 * @path: as it was mapped; untrusted bytes
 * @fd: the file, or -1 if it could not be opened
 * @status: the file's, when it was opened
 * @is_anonymous: whether it stands for code that has no file, such as a JIT compiler's
 * @is_loaded: whether reading it has been tried
 * @program: its functions; all zero if it cannot be read
 * @exceptions: its .eh_frame, or NULL
 * @dwarf: its debug information, or NULL
 * @is_dwarf_tried: whether that has been needed
 * @sites: those asked for so far
 * @next: for the list of its owner
 */
struct image {
	char *path;
	int fd;
	struct stat status;
	bool is_anonymous;
	bool is_loaded;
	struct program program;
	Dwarf_CFI *exceptions;
	Dwarf *dwarf;
	bool is_dwarf_tried;
	struct map sites;
	struct image *next;
};

struct image *image_create(const char *path, int fd);
bool image_is_intact(const struct image *image);
struct site *image_find_site(struct image *image, uint64_t offset);
void image_free(struct image *image);

#endif
