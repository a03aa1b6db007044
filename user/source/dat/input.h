/* SPDX-License-Identifier: GPL-2.0-only */
/* Numbers and texts from a trace.dat. After a failure, all read as zero or NULL. */
#ifndef SOURCE_DAT_INPUT_H
#define SOURCE_DAT_INPUT_H

#include <stdio.h>

#include "source/dat/header.h"

/* A file that is being read. */
struct dat_input {
	const char *path;
	FILE *file;
	uint64_t size;
	FILE *from; /* what is read: @file, or a part of it that has been expanded in memory */
	char *expanded; /* that part, or NULL */
	bool is_big_endian; /* its byte order */
	uint64_t taken; /* the bytes of text so far */
	uint64_t tried; /* the bytes of the file that have been tried as chunks */
	bool is_cut; /* whether the first failure was the end of the file */
	int err; /* the first failure's negative errno, or 0 */
	struct error *error; /* describes that */
};

int dat_input_open(struct dat_input *input, const char *path, struct error *error);
void dat_input_close(struct dat_input *input);
void dat_input_refuse(struct dat_input *input, int err, const char *why);
void dat_input_require(struct dat_input *input, uint64_t offset, uint64_t size);
void dat_input_seek(struct dat_input *input, uint64_t offset);
void dat_input_bytes(struct dat_input *input, void *data, size_t size);
uint64_t dat_input_number(struct dat_input *input, size_t size);
void dat_input_name(struct dat_input *input, char name[DAT_NAME_SIZE]);
void *dat_input_text(struct dat_input *input, size_t room, uint64_t size);
void dat_input_expand(struct dat_input *input);
void dat_input_try_chunks(struct dat_input *input, uint64_t offset);

#endif
