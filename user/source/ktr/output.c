// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#include "base/number.h"
#include "source/ktr/layout.h"
#include "source/ktr/output.h"

static int write_parts(int fd, struct iovec *parts, int count)
{
	while (count) {
		ssize_t done = writev(fd, parts, count);

		if (done < 0 && errno == EINTR)
			continue;
		if (done < 0)
			return -errno;
		for (; count && (size_t)done >= parts->iov_len; count--)
			done -= parts++->iov_len;
		if (count)
			*parts = (struct iovec){ (char *)parts->iov_base + done,
						 parts->iov_len - done };
	}
	return 0;
}

/* Writes the file's header. */
int ktr_output_start(struct ktr_output *output)
{
	struct ktr_header header = { .version = KTR_VERSION, .abi = KTRACER_ABI };

	/* Early in boot there may be no entropy, and a recording must not wait for it. */
	if (getrandom(&output->nonce, sizeof(output->nonce), GRND_NONBLOCK) < 0)
		output->nonce = clock() ^ time(NULL) ^ (uintptr_t)output;
	memcpy(header.magic, KTR_MAGIC, sizeof(header.magic));
	header.nonce = output->nonce;
	header.checksum = ktr_header_checksum(&header);
	output->size = sizeof(header);
	return write_parts(output->fd, &(struct iovec){ &header, sizeof(header) }, 1);
}

/**
 * ktr_output_append() - write a chunk, whole or, where a file can be truncated, not at all
 * @output: the file
 * @chunk: its magic, size and checksums are filled in
 * @parts: the payload
 * @count: at most KTR_OUTPUT_PARTS
 *
 * Return: 0 or a negative errno.
 */
int ktr_output_append(struct ktr_output *output, struct ktr_chunk *chunk, const struct iovec *parts,
		      int count)
{
	struct iovec all[1 + KTR_OUTPUT_PARTS] = { { chunk, sizeof(*chunk) } };
	int err;

	chunk->magic = KTR_CHUNK_MAGIC;
	chunk->size = 0;
	chunk->payload_checksum = 0;
	for (int i = 0; i < count; i++) {
		all[1 + i] = parts[i];
		chunk->size += parts[i].iov_len;
		chunk->payload_checksum = crc32c(chunk->payload_checksum, parts[i].iov_base,
						 parts[i].iov_len);
	}
	chunk->checksum = ktr_chunk_checksum(chunk, output->nonce);
	err = write_parts(output->fd, all, 1 + count);
	if (!err)
		output->size += sizeof(*chunk) + chunk->size;
	else if (!ftruncate(output->fd, output->size))
		lseek(output->fd, output->size, SEEK_SET);
	return err;
}

/* Writes a chunk that holds no events, uncompressed. */
int ktr_output_add(struct ktr_output *output, enum ktr_kind kind, const void *data, size_t size)
{
	if (size > KTR_METADATA_MAX)
		return -E2BIG;
	return ktr_output_append(output, &(struct ktr_chunk){ .kind = kind },
				 &(struct iovec){ (void *)data, size }, 1);
}

/* Gives a new file to the user who ran sudo. On a file system without owners it stays as it is. */
void ktr_output_own(int fd)
{
	uint64_t uid, gid;

	if (geteuid() || number_parse(getenv("SUDO_UID"), 10, &uid) ||
	    number_parse(getenv("SUDO_GID"), 10, &gid) || uid > UINT32_MAX || gid > UINT32_MAX)
		return;
	if (fchown(fd, uid, gid))
		return;
}
