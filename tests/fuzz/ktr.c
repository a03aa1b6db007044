// SPDX-License-Identifier: GPL-2.0-only
/*
 * Both programs on .ktr files. The nonce of a file chooses the command. The mutator changes one
 * chunk inside its compression, and then makes the checksums and the index right again.
 */
#include <string.h>
#include <zstd.h>

#include "source/ktr/codec.h"
#include "source/ktr/layout.h"
#include "support/program.h"

#define CHUNKS_MAX 128
#define PAYLOAD_MAX (1 << 17)

struct piece {
	struct ktr_chunk chunk;
	const void *payload;
};

/* A file taken apart. At most one payload is changed at a time, and then lies in a buffer here. */
struct draft {
	struct ktr_header header;
	struct piece pieces[CHUNKS_MAX + 1];
	size_t count;
	uint8_t plain[PAYLOAD_MAX];
	uint8_t stored[ZSTD_COMPRESSBOUND(PAYLOAD_MAX)];
	uint8_t file[2 * PAYLOAD_MAX];
	size_t size;
};

static unsigned int state;

static size_t below(size_t limit)
{
	return rand_r(&state) % limit;
}

static bool take_apart(struct draft *draft, const uint8_t *data, size_t size)
{
	size_t at = sizeof(draft->header);

	if (size < at)
		return false;
	memcpy(&draft->header, data, at);
	for (draft->count = 0; draft->count < CHUNKS_MAX; draft->count++) {
		struct piece *piece = &draft->pieces[draft->count];

		if (size - at < sizeof(piece->chunk))
			break;
		memcpy(&piece->chunk, data + at, sizeof(piece->chunk));
		at += sizeof(piece->chunk);
		if (piece->chunk.size > size - at || piece->chunk.size > PAYLOAD_MAX)
			break;
		piece->payload = data + at;
		at += piece->chunk.size;
	}
	return draft->count;
}

static bool put(struct draft *draft, const void *data, size_t size)
{
	if (size > sizeof(draft->file) - draft->size)
		return false;
	memcpy(draft->file + draft->size, data, size);
	draft->size += size;
	return true;
}

/* The chunk @spared keeps its payload even if it is the index or the end. */
static bool put_together(struct draft *draft, const struct piece *spared)
{
	struct ktr_entry entries[CHUNKS_MAX + 1];
	uint64_t index = 0;

	draft->size = 0;
	draft->header.checksum = ktr_header_checksum(&draft->header);
	put(draft, &draft->header, sizeof(draft->header));
	for (size_t i = 0; i < draft->count; i++) {
		struct piece *piece = &draft->pieces[i];
		struct ktr_chunk *chunk = &piece->chunk;

		if (piece != spared && chunk->kind == KTR_INDEX)
			*piece =
				(struct piece){ { .kind = KTR_INDEX, .size = i * sizeof(*entries) },
						entries };
		else if (piece != spared && chunk->kind == KTR_END)
			*piece = (struct piece){ { .kind = KTR_END, .size = sizeof(index) },
						 &index };
		if (chunk->kind == KTR_INDEX)
			index = draft->size;
		chunk->magic = KTR_CHUNK_MAGIC;
		chunk->payload_checksum = crc32c(0, piece->payload, chunk->size);
		chunk->checksum = ktr_chunk_checksum(chunk, draft->header.nonce);
		entries[i] = (struct ktr_entry){ draft->size, *chunk };
		if (!put(draft, chunk, sizeof(*chunk)) || !put(draft, piece->payload, chunk->size))
			return false;
	}
	return true;
}

/* Changes some bytes and moves none, which keeps records and tables in step. */
static void mutate_in_place(uint8_t *data, size_t size)
{
	size_t at, length;

	if (!size)
		return;
	at = below(size) & ~3UL;
	length = 4 << below(4);
	length = length < size - at ? length : size - at;
	LLVMFuzzerMutate(data + at, length, length);
}

static void expand(struct draft *draft, struct piece *piece)
{
	size_t size = ZSTD_decompress(draft->plain, PAYLOAD_MAX, piece->payload, piece->chunk.size);

	if (ZSTD_isError(size))
		memcpy(draft->plain, piece->payload, piece->chunk.size);
	else
		piece->chunk.size = size;
	piece->chunk.flags = 0;
	piece->payload = draft->plain;
}

static void compress(struct draft *draft, struct piece *piece)
{
	piece->chunk.size = ZSTD_compress(draft->stored, sizeof(draft->stored), piece->payload,
					  piece->chunk.size, 1);
	piece->chunk.flags = KTR_ZSTD;
	piece->payload = draft->stored;
}

/* Plain records are easier to change into others that make sense. */
static void unpack(struct draft *draft, struct piece *piece)
{
	struct ktr_unpacker *unpacker = ktr_unpacker_create();
	struct ktr_records result = {};

	if (!ktr_unpack(unpacker, piece->payload, piece->chunk.size, &result) &&
	    result.count <= PAYLOAD_MAX / KTRACER_RECORD_SIZE) {
		piece->chunk.kind = KTR_RECORDS;
		piece->chunk.size = result.count * KTRACER_RECORD_SIZE;
		memcpy(draft->plain, result.records, piece->chunk.size);
	}
	free(result.records);
	free(unpacker);
}

static void mutate_payload(struct draft *draft, struct piece *piece)
{
	struct ktr_chunk *chunk = &piece->chunk;
	bool is_rigid;

	expand(draft, piece);
	if (chunk->kind == KTR_PACKED && below(4))
		unpack(draft, piece);
	is_rigid = chunk->kind == KTR_TASKS || chunk->kind == KTR_CLOCK ||
		   chunk->kind == KTR_CHECKPOINT ||
		   (chunk->kind >= KTR_STREAMS && chunk->kind <= KTR_LANDMARKS);
	if (below(8) < (is_rigid ? 7 : 2))
		for (size_t left = 1 + below(3); left; left--)
			mutate_in_place(draft->plain, chunk->size);
	else
		chunk->size = LLVMFuzzerMutate(draft->plain, chunk->size, PAYLOAD_MAX);
	if (below(8))
		return;
	compress(draft, piece);
	if (!below(8))
		mutate_in_place(draft->stored, chunk->size);
}

static void mutate_header(struct ktr_chunk *chunk)
{
	uint32_t size = chunk->size;

	mutate_in_place((uint8_t *)chunk, offsetof(struct ktr_chunk, payload_checksum));
	chunk->size = size;
}

/* Most of the code is behind the events. */
static struct piece *choose_piece(struct draft *draft)
{
	struct piece *piece = NULL;

	for (int tries = 0; tries < 3 || (tries < 9 && piece->chunk.kind == KTR_FORMATS); tries++) {
		piece = &draft->pieces[below(draft->count)];
		/* New formats are tried in a child, which takes as long as twenty runs. */
		if (piece->chunk.kind == KTR_FORMATS && !below(8))
			break;
		if (piece->chunk.kind == KTR_RECORDS || piece->chunk.kind == KTR_PACKED ||
		    piece->chunk.kind == KTR_CHECKPOINT)
			break;
	}
	return piece;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned int seed)
{
	static struct draft draft;
	struct piece *piece, *spared = NULL;
	size_t after;

	state = seed;
	if (!below(32) || !take_apart(&draft, data, size))
		return LLVMFuzzerMutate(data, size, room);
	piece = choose_piece(&draft);
	after = (draft.pieces + draft.count - piece) * sizeof(*piece);
	switch (below(24)) {
	case 0:
		memmove(piece + 1, piece, after);
		draft.count++;
		break;
	case 1:
		memmove(piece, piece + 1, after - sizeof(*piece));
		draft.count--;
		break;
	case 2:
	case 3:
		mutate_header(&piece->chunk);
		break;
	case 4:
	case 5:
		draft.header.nonce = below(program_choices());
		break;
	default:
		mutate_payload(&draft, piece);
		spared = piece;
	}
	if (!put_together(&draft, spared) || draft.size > room)
		return size;
	memcpy(data, draft.file, draft.size);
	return draft.size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct ktr_header header = {};

	memcpy(&header, data, size < sizeof(header) ? size : sizeof(header));
	program_run(header.nonce, data, size);
	return 0;
}
