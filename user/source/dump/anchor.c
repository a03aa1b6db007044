// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "source/dump/anchor.h"
#include "source/dump/kernel.h"

/* With page table isolation, user space runs on the page after the kernel's top table. */
#define USER_TABLE_BIT DUMP_PAGE

/**
 * struct search - a pass over all pages
 * @memory: the dump
 * @tables: those of the kernel that was running, as far as the dump's notes tell
 * @best: the anchor so far; its magic is 0 if there is none
 * @has_stale: whether a recorder was found that the running kernel does not know
 */
struct search {
	const struct dump_memory *memory;
	struct dump_tables tables[2];
	struct dump_anchor *best;
	bool has_stale;
};

/* Returns 0 if the running kernel has this recorder, -ESTALE if it does not, or -ENODATA. */
static int confirm(const struct search *search, const struct ktracer_anchor *anchor)
{
	int verdict = -ESTALE;

	for (size_t i = 0; i < ARRAY_SIZE(search->tables); i++) {
		uint64_t physical, nonce;
		int err;

		err = dump_memory_translate(search->memory, &search->tables[i], anchor->witness,
					    &physical);
		err = err ?: dump_memory_read(search->memory, physical, &nonce, sizeof(nonce));
		if (!err && nonce == anchor->nonce)
			return 0;
		if (err == -ENODATA)
			verdict = err;
	}
	return verdict;
}

static void examine(struct search *search, uint64_t address)
{
	struct ktracer_anchor anchor;
	int err;

	if (dump_memory_read(search->memory, address, &anchor, sizeof(anchor)) ||
	    anchor.magic != KTRACER_ANCHOR_MAGIC || anchor.frame != address / DUMP_PAGE ||
	    !anchor.recorder_since)
		return;
	err = confirm(search, &anchor);
	if (err == -ESTALE)
		search->has_stale = true;
	else if (!err || anchor.recorder_since > search->best->page.recorder_since)
		*search->best = (struct dump_anchor){ anchor, !err };
}

/* Returns how many bytes from an offset lie in a hole of the file. */
static uint64_t hole_size(const struct dump_memory *memory, uint64_t offset)
{
	off_t data = lseek(memory->fd, offset, SEEK_DATA);

	if (data < 0)
		return errno == ENXIO ? memory->size : 0;
	return (uint64_t)data > offset ? data - offset : 0;
}

static void search_segment(struct search *search, const struct dump_segment *segment)
{
	const uint64_t stride = 256 * DUMP_PAGE;
	uint64_t address = roundup(segment->start, DUMP_PAGE);

	while (address < segment->stored && !search->best->is_confirmed) {
		examine(search, address);
		address += DUMP_PAGE;
		if (address % stride == 0)
			address += roundup(hole_size(search->memory,
						     segment->offset + (address - segment->start)),
					   DUMP_PAGE);
	}
}

/**
 * dump_anchor_find() - find the flight recorder
 * @anchor: zeroed; receives it
 * @memory: the dump
 * @path: its name
 * @error: describes a failure
 *
 * Return: 0 or -ENOENT.
 */
int dump_anchor_find(struct dump_anchor *anchor, const struct dump_memory *memory, const char *path,
		     struct error *error)
{
	struct search search = { memory,
				 { memory->cpu_tables, memory->cpu_tables },
				 anchor,
				 false };
	const char *why = "the module was not loaded, or this is not a whole machine's memory";

	search.tables[1].root &= ~USER_TABLE_BIT;
	if (memory->vmcoreinfo) {
		search.tables[0] = dump_kernel_tables(memory->vmcoreinfo);
		search.tables[1] = search.tables[0];
	}
	for (size_t i = 0; i < memory->count; i++)
		search_segment(&search, &memory->segments[i]);
	if (anchor->page.magic)
		return 0;
	if (memory->is_cut)
		why = "the file is cut short; copy it again";
	else if (search.has_stale)
		why = "the module was not loaded, and what an earlier boot left is stale";
	return error_set(error, -ENOENT, "%s: no flight recorder in this dump: %s", path, why);
}

/**
 * dump_area_list() - list an area's frames
 * @memory: the dump
 * @area: the area, whose size the caller has bounded
 *
 * Return: the frames, with 0 for those that are unknown, to be freed; or NULL for want of memory.
 */
uint64_t *dump_area_list(const struct dump_memory *memory, const struct ktracer_area *area)
{
	size_t count = howmany(area->size, DUMP_PAGE);
	uint64_t *frames = calloc(count + 1, sizeof(*frames));
	struct ktracer_index index = { .next = area->index };

	for (size_t i = 0; frames && i < count; i += KTRACER_INDEX_FRAMES) {
		if (dump_memory_read_frame(memory, index.next, &index))
			break;
		memcpy(frames + i, index.frames,
		       MIN(count - i, KTRACER_INDEX_FRAMES) * sizeof(*frames));
	}
	return frames;
}

/**
 * dump_area_load() - read an area
 * @memory: the dump
 * @area: the area, whose size the caller has bounded
 * @is_whole: cleared if a page is missing, which then reads as zeros
 *
 * Return: its bytes and a NUL, to be freed; or NULL for want of memory.
 */
char *dump_area_load(const struct dump_memory *memory, const struct ktracer_area *area,
		     bool *is_whole)
{
	uint64_t *frames = dump_area_list(memory, area);
	char *data = frames ? calloc(area->size / DUMP_PAGE + 1, DUMP_PAGE) : NULL;

	for (size_t i = 0; data && i * DUMP_PAGE < area->size; i++)
		if (dump_memory_read_frame(memory, frames[i], data + i * DUMP_PAGE))
			*is_whole = false;
	if (data)
		data[area->size] = '\0';
	free(frames);
	return data;
}
