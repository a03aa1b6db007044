// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zstd.h>

#include "source/dat/input.h"

/* A kernel with all its modules has about a tenth of this in symbols and formats. */
#define TAKEN_MAX (256 << 20)

/* Returns 0 or a negative errno; after a failure, @input needs no closing. */
int dat_input_open(struct dat_input *input, const char *path, struct error *error)
{
	struct stat status = {};

	*input = (struct dat_input){ .path = path, .file = fopen(path, "re"), .error = error };
	if (!input->file)
		return error_set(error, -errno, "%s: %m", path);
	fstat(fileno(input->file), &status);
	input->size = status.st_size;
	input->from = input->file;
	return 0;
}

static void drop_expanded(struct dat_input *input)
{
	if (input->from != input->file)
		fclose(input->from);
	input->from = input->file;
	free(input->expanded);
	input->expanded = NULL;
}

void dat_input_close(struct dat_input *input)
{
	drop_expanded(input);
	fclose(input->file);
}

/* Only the first failure is kept. */
void dat_input_refuse(struct dat_input *input, int err, const char *why)
{
	if (!input->err)
		input->err = error_set(input->error, err, "%s: %s", input->path, why);
}

/* Fails unless the file has @size bytes at @offset. */
void dat_input_require(struct dat_input *input, uint64_t offset, uint64_t size)
{
	if (input->err || !size || (offset <= input->size && size <= input->size - offset))
		return;
	input->is_cut = true;
	input->err = error_set(input->error, -EBADMSG,
			       "%s: cut short at byte %" PRIu64 ", or damaged; %s", input->path,
			       input->size, "it does not tell where its events are");
}

/* Goes to a place in the file itself. */
void dat_input_seek(struct dat_input *input, uint64_t offset)
{
	drop_expanded(input);
	dat_input_require(input, offset, 1);
	if (!input->err)
		fseeko(input->file, offset, SEEK_SET);
}

void dat_input_bytes(struct dat_input *input, void *data, size_t size)
{
	if (!input->err && fread(data, 1, size, input->from) == size)
		return;
	memset(data, 0, size);
	if (input->expanded)
		dat_input_refuse(input, -EBADMSG, "damaged: a section of its header ends early");
	dat_input_require(input, input->size, 1);
}

/* Reads an unsigned number of up to 8 bytes. */
uint64_t dat_input_number(struct dat_input *input, size_t size)
{
	uint8_t bytes[sizeof(uint64_t)];
	uint64_t number = 0;

	dat_input_bytes(input, bytes, size);
	for (size_t i = 0; i < size; i++)
		number = number << 8 | bytes[input->is_big_endian ? i : size - 1 - i];
	return number;
}

/* Reads a string and its NUL. */
void dat_input_name(struct dat_input *input, char name[DAT_NAME_SIZE])
{
	for (size_t i = 0; i < DAT_NAME_SIZE; i++) {
		dat_input_bytes(input, &name[i], 1);
		if (!name[i])
			return;
	}
	*name = '\0';
	dat_input_refuse(input, -EBADMSG, "damaged: a name in its header has no end");
}

static char *allocate(struct dat_input *input, uint64_t size)
{
	char *data;

	if (size > TAKEN_MAX - input->taken)
		dat_input_refuse(input, -EFBIG,
				 "more metadata than any recording has: over 256 MiB");
	if (input->err)
		return NULL;
	input->taken += size;
	data = calloc(1, size + 1);
	if (!data)
		dat_input_refuse(input, -ENOMEM, "out of memory");
	return data;
}

/* Returns @room zeros, @size bytes of the file and a NUL, for the caller to free(). */
void *dat_input_text(struct dat_input *input, size_t room, uint64_t size)
{
	char *data;

	if (!input->expanded)
		dat_input_require(input, ftello(input->file), size);
	data = allocate(input, size > TAKEN_MAX ? size : room + size);
	if (data)
		dat_input_bytes(input, data + room, size);
	if (!input->err)
		return data;
	free(data);
	return NULL;
}

/* Goes on reading inside the compressed block that comes next, until the next seek. */
void dat_input_expand(struct dat_input *input)
{
	uint64_t packed_size = dat_input_number(input, 4), size = dat_input_number(input, 4);
	char *packed = dat_input_text(input, 0, packed_size);

	input->expanded = allocate(input, size);
	if (input->expanded && ZSTD_decompress(input->expanded, size, packed, packed_size) != size)
		dat_input_refuse(input, -EBADMSG, "damaged: a part of it cannot be decompressed");
	free(packed);
	if (input->err)
		return;
	input->from = fmemopen(input->expanded, size, "r") ?: input->file;
	if (input->from == input->file)
		dat_input_refuse(input, -ENOMEM, "out of memory");
}

/* Fails unless a CPU's chunks can be decompressed. libtracecmd takes a bad one for their end. */
void dat_input_try_chunks(struct dat_input *input, uint64_t offset)
{
	dat_input_seek(input, offset);
	for (uint64_t left = dat_input_number(input, 4); left && !input->err; left--) {
		off_t start = ftello(input->file);

		input->taken = 0;
		dat_input_expand(input);
		drop_expanded(input);
		input->tried += ftello(input->file) - start;
		if (input->tried > input->size)
			dat_input_refuse(input, -EBADMSG,
					 "damaged: the events of its CPUs overlap");
	}
}
