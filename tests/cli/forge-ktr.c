// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: forge-ktr FILE NONCE [KIND TIMES PAYLOAD]... >FORGED
 *
 * Copies a .ktr file with another nonce, and adds the file PAYLOAD TIMES times as a compressed
 * chunk of KIND. Chunks of events go to one CPU after another. Every checksum is right.
 * For a checkpoint, PAYLOAD is a .ktr file that has one, and TIMES is its new time in ns.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "source/ktr/file.h"
#include "source/ktr/layout.h"
#include "source/ktr/output.h"

static struct ktr_output output = { .fd = STDOUT_FILENO };
static FILE *entries;

static void add_chunk(struct ktr_chunk chunk, void *payload, size_t size)
{
	struct ktr_entry entry = { output.size, chunk };

	if (ktr_output_append(&output, &entry.chunk, payload, size) ||
	    !fwrite(&entry, sizeof(entry), 1, entries))
		errx(1, "cannot write");
}

static void copy(const char *path)
{
	struct ktr_header header = { KTR_MAGIC, KTR_VERSION, KTRACER_ABI, output.nonce, 0 };
	struct ktr_file file = { .fd = open(path, O_RDONLY), .name = path };
	struct error error;

	if (ktr_file_open(&file, &error))
		errx(1, "%s", error.text);
	header.checksum = ktr_header_checksum(&header);
	output.size = write(output.fd, &header, sizeof(header));
	for (size_t i = 0; i < file.count; i++) {
		struct ktr_chunk chunk = file.entries[i].chunk;

		if (ktr_file_load(&file, &file.entries[i]))
			errx(1, "%s: damaged", path);
		chunk.flags = 0;
		add_chunk(chunk, file.plain.data, file.plain.size);
	}
	ktr_file_release(&file);
}

static void add_compressed(enum ktr_kind kind, size_t times, const char *path)
{
	struct ktr_chunk chunk = { .kind = kind, .flags = KTR_ZSTD };
	char *plain, *stored;
	size_t size;

	if (file_load(AT_FDCWD, path, SIZE_MAX, &plain, &size))
		errx(1, "%s: cannot be read", path);
	stored = malloc(ZSTD_compressBound(size));
	size = ZSTD_compress(stored, ZSTD_compressBound(size), plain, size, 1);
	for (size_t i = 0; i < times; i++) {
		chunk.cpu = ktr_holds_events(&chunk) ? i % KTR_CPUS_MAX : 0;
		add_chunk(chunk, stored, size);
	}
	free(stored);
	free(plain);
}

static void add_checkpoints(uint64_t time, const char *path)
{
	struct ktr_file file = { .fd = open(path, O_RDONLY), .name = path };
	struct error error;

	if (ktr_file_open(&file, &error))
		errx(1, "%s", error.text);
	for (size_t i = 0; i < file.count; i++) {
		struct ktr_chunk chunk = file.entries[i].chunk;

		if (chunk.kind != KTR_CHECKPOINT || ktr_file_load(&file, &file.entries[i]))
			continue;
		chunk.flags = 0;
		chunk.first = time;
		add_chunk(chunk, file.plain.data, file.plain.size);
	}
	ktr_file_release(&file);
}

int main(int argc, char **argv)
{
	uint64_t offset;
	char *index;
	size_t size;

	if (argc < 3 || argc % 3)
		errx(2, "usage: forge-ktr FILE NONCE [KIND TIMES PAYLOAD]... >FORGED");
	output.nonce = strtoul(argv[2], NULL, 0);
	entries = open_memstream(&index, &size);
	copy(argv[1]);
	for (argv += 3; *argv; argv += 3) {
		const enum ktr_kind kind = strtoul(argv[0], NULL, 0);

		if (kind == KTR_CHECKPOINT)
			add_checkpoints(strtoul(argv[1], NULL, 0), argv[2]);
		else
			add_compressed(kind, strtoul(argv[1], NULL, 0), argv[2]);
	}
	offset = output.size;
	fflush(entries);
	add_chunk((struct ktr_chunk){ .kind = KTR_INDEX }, index, size);
	add_chunk((struct ktr_chunk){ .kind = KTR_END }, &offset, sizeof(offset));
	fclose(entries);
	free(index);
	return 0;
}
