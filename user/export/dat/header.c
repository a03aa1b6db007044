// SPDX-License-Identifier: GPL-2.0-only
/* All that comes before the pages. It is put together in memory, as it holds their offsets. */
#include <stdlib.h>
#include <sys/param.h>

#include <ktracer/record.h>

#include "export/dat/dat.h"
#include "source/dat/carried.h"
#include "source/dat/layout.h"

#define FTRACE_SYSTEM "ftrace"

/**
 * struct header - the header so far
 * @dat: what it describes
 * @file: where it is written
 * @data: its bytes, once @file has been flushed
 * @size: how many
 * @section: where the content of the open section starts
 * @width: the bytes of the size before that
 */
struct header {
	const struct dat_export *dat;
	FILE *file;
	char *data;
	size_t size;
	size_t section;
	size_t width;
};

static void put_number(struct header *header, uint64_t value, size_t size)
{
	char bytes[sizeof(value)];

	dat_store(&header->dat->machine, bytes, value, size);
	fwrite(bytes, 1, size, header->file);
}

static void put_string(struct header *header, const char *text)
{
	fwrite(text, 1, strlen(text) + 1, header->file);
}

/* Starts content that follows its own size, which has @width bytes. */
static FILE *begin_section(struct header *header, size_t width)
{
	put_number(header, 0, width);
	header->section = ftell(header->file);
	header->width = width;
	return header->file;
}

static void end_section(struct header *header)
{
	if (!fflush(header->file) && !ferror(header->file))
		dat_store(&header->dat->machine, header->data + header->section - header->width,
			  header->size - header->section, header->width);
}

static void put_machine(struct header *header)
{
	const struct dat_machine *machine = &header->dat->machine;

	put_string(header, DAT_MAGIC "6");
	put_number(header, machine->is_big_endian, 1);
	put_number(header, machine->long_size, 1);
	put_number(header, DAT_PAGE_SIZE, 4);
	put_string(header, "header_page");
	dat_pages_describe_page(machine, begin_section(header, 8));
	end_section(header);
	put_string(header, "header_event");
	dat_pages_describe_event(begin_section(header, 8));
	end_section(header);
}

static bool is_ftrace(const struct dat_target *type)
{
	return !strcmp(type->system, FTRACE_SYSTEM);
}

static int compare_types(const void *left, const void *right)
{
	const struct dat_target *a = left, *b = right;

	return is_ftrace(b) - is_ftrace(a) ?: strcmp(a->system, b->system) ?: a->id - b->id;
}

/* Writes those at the start of @types that are of @system, and returns the first that is not. */
static const struct dat_target *put_system(struct header *header, const char *system,
					   const struct dat_target *types,
					   const struct dat_target *end)
{
	size_t count = 0;

	while (types + count < end && !strcmp(types[count].system, system))
		count++;
	put_number(header, count, 4);
	for (; count--; types++) {
		put_number(header, strlen(types->format), 8);
		fputs(types->format, header->file);
	}
	return types;
}

static int put_formats(struct header *header)
{
	const struct dat_targets *types = &header->dat->types;
	struct dat_target *sorted = calloc(types->count, sizeof(*sorted)), *end = sorted;
	const struct dat_target *next;
	size_t systems = 0;

	if (!sorted)
		return -ENOMEM;
	for (size_t i = 0; i < types->count; i++)
		if (types->types[i].format)
			*end++ = types->types[i];
	qsort(sorted, end - sorted, sizeof(*sorted), compare_types);
	next = put_system(header, FTRACE_SYSTEM, sorted, end);
	for (const struct dat_target *type = next; type < end; type++)
		systems += type == next || strcmp(type->system, type[-1].system) != 0;
	put_number(header, systems, 4);
	while (next < end) {
		put_string(header, next->system);
		next = put_system(header, next->system, next, end);
	}
	free(sorted);
	return 0;
}

static int put_names(struct header *header)
{
	const struct dat_names *names = &header->dat->names;
	int err = dat_names_write_symbols(names, begin_section(header, 4));

	end_section(header);
	dat_names_write_strings(names, begin_section(header, 4));
	end_section(header);
	dat_names_write_comms(names, begin_section(header, 8));
	end_section(header);
	return err;
}

static FILE *begin_option(struct header *header, unsigned int id)
{
	put_number(header, id, 2);
	return begin_section(header, 4);
}

static int put_options(struct header *header)
{
	const struct pass *pass = header->dat->export->pass;
	const char *kernel = status_get(&pass->source->status, "kernel");
	int err;

	put_string(header, "options  ");
	/* In this version it is empty, and says that the clock's name follows the offsets. */
	begin_option(header, OPTION_TRACECLOCK);
	end_section(header);
	if (kernel) {
		fprintf(begin_option(header, OPTION_UNAME), "Linux (none) %s %s%c", kernel,
			pass->source->tracer->gives_machine ? syscall_abi_name(KTRACER_ABI_NATIVE) :
							      "unknown",
			'\0');
		end_section(header);
	}
	/* The lists of tasks would have a reader take one that was filtered out to have slept. */
	err = carried_write(pass->source, pass->filter.is_empty,
			    begin_option(header, CARRIED_OPTION));
	end_section(header);
	put_number(header, OPTION_DONE, 2);
	return err;
}

static void put_offsets(struct header *header)
{
	const struct dat_pages *pages = &header->dat->pages;
	const struct status *status = &header->dat->export->pass->source->status;
	char clock[64];
	uint64_t start;

	snprintf(clock, sizeof(clock), "[%.32s]\n", status_get(status, "trace_clock") ?: "mono");
	put_string(header, "flyrecord");
	start = ftell(header->file) + 16ULL * pages->cpu_count + 8 + strlen(clock);
	start = roundup(start, DAT_PAGE_SIZE);
	for (uint64_t cpu = 0, offset = start; cpu < pages->cpu_count; cpu++) {
		put_number(header, offset, 8);
		put_number(header, dat_pages_size(pages, cpu), 8);
		offset += dat_pages_size(pages, cpu);
	}
	fputs(clock, begin_section(header, 8));
	end_section(header);
	for (uint64_t at = header->size; at < start; at++)
		fputc('\0', header->file);
}

/* Writes the header for pages that are finished. Returns 0 or -ENOMEM. */
int dat_write_header(const struct dat_export *dat)
{
	struct header header = { .dat = dat };
	int err;

	header.file = open_memstream(&header.data, &header.size);
	if (!header.file)
		return -ENOMEM;
	put_machine(&header);
	err = put_formats(&header) ?: put_names(&header);
	put_number(&header, dat->pages.cpu_count, 4);
	err = err ?: put_options(&header);
	put_offsets(&header);
	if (ferror(header.file))
		err = -ENOMEM;
	if (fclose(header.file))
		err = -ENOMEM;
	if (!err)
		output_bytes(dat->export->out, header.data, header.size);
	free(header.data);
	return err;
}
