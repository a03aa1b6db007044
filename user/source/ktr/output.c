// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#include "base/compiler.h"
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

/*
 * Writes a chunk whole or, where a file can be truncated, not at all. Fills in the magic, the size
 * and the checksums of its header.
 */
int ktr_output_append(struct ktr_output *output, struct ktr_chunk *chunk, const void *data,
		      size_t size)
{
	struct iovec parts[] = { { chunk, sizeof(*chunk) }, { (void *)data, size } };
	int err;

	if (size > KTR_METADATA_MAX)
		return -E2BIG;
	chunk->magic = KTR_CHUNK_MAGIC;
	chunk->size = size;
	chunk->payload_checksum = crc32c(0, data, size);
	chunk->checksum = ktr_chunk_checksum(chunk, output->nonce);
	err = write_parts(output->fd, parts, ARRAY_SIZE(parts));
	if (!err)
		output->size += sizeof(*chunk) + size;
	else if (!ftruncate(output->fd, output->size))
		lseek(output->fd, output->size, SEEK_SET);
	return err;
}
