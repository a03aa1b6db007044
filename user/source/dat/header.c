// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/array.h"
#include "source/dat/carried.h"
#include "source/dat/input.h"

#define SECTION_COMPRESSED 1
#define LABEL_SIZE 10
/* trace-cmd writes a few options for each CPU. Their sections are chained, and could loop. */
#define OPTIONS_MAX (1 << 16)
#define STATS_MAX (16 << 20)

/* A header that is being read. */
struct walk {
	struct dat_input input; /* its file */
	struct dat_input chunks; /* the same file, for looking at its events meanwhile */
	struct dat_header *header; /* what is known so far */
	uint64_t sections[OPTION_CMDLINES + 1]; /* in version 7, where each of the six is, or 0 */
	unsigned int options; /* how many there have been */
	size_t stats_size; /* the length of the header's @stats */
	bool has_clock_list; /* whether the names of the clocks follow the CPUs of version 6 */
	bool has_buffer; /* whether an instance of version 7 has named its clock */
};

static void refuse_latency(struct walk *walk)
{
	dat_input_refuse(&walk->input, -EMEDIUMTYPE,
			 "holds a latency tracer's text, not events; see it with trace-cmd report");
}

static void replace_text(struct walk *walk, char **text, uint64_t size)
{
	free(*text);
	*text = dat_input_text(&walk->input, 0, size);
}

static void read_page_layout(struct walk *walk)
{
	char name[DAT_NAME_SIZE], *text = NULL;
	const char *commit;

	for (int i = 0; i < 2; i++) {
		dat_input_name(&walk->input, name);
		replace_text(walk, &text, dat_input_number(&walk->input, 8));
		commit = text ? strstr(text, " commit;") : NULL;
		commit = commit ? strstr(commit, "size:") : NULL;
		if (commit)
			walk->header->long_size = commit[strlen("size:")] == '4' ? 4 : 8;
	}
	free(text);
}

static void read_formats(struct walk *walk, const char *system)
{
	struct dat_input *input = &walk->input;

	for (uint64_t left = dat_input_number(input, 4); left && !input->err; left--) {
		uint64_t size = dat_input_number(input, 8);
		struct dat_format *format = dat_input_text(input, sizeof(*format), size);
		const char *line = format ? strstr(format->text, "\nID: ") : NULL;
		unsigned long id = line ? strtoul(line + strlen("\nID: "), NULL, 10) : DAT_IDS;

		if (id >= DAT_IDS || walk->header->formats[id]) {
			free(format);
			continue;
		}
		snprintf(format->system, sizeof(format->system), "%s", system);
		walk->header->formats[id] = format;
		walk->header->id_end = MAX(walk->header->id_end, id + 1);
	}
}

static void read_systems(struct walk *walk)
{
	uint64_t count = dat_input_number(&walk->input, 4);
	char system[DAT_NAME_SIZE];

	if (count > DAT_IDS)
		dat_input_refuse(&walk->input, -EBADMSG, "damaged: more systems than events");
	while (count-- && !walk->input.err) {
		dat_input_name(&walk->input, system);
		read_formats(walk, system);
	}
}

static void read_part(struct walk *walk, enum dat_option part)
{
	struct dat_header *header = walk->header;

	if (part == OPTION_HEADER_INFO)
		read_page_layout(walk);
	else if (part == OPTION_FTRACE_EVENTS)
		read_formats(walk, "ftrace");
	else if (part == OPTION_EVENT_FORMATS)
		read_systems(walk);
	else if (part == OPTION_KALLSYMS)
		replace_text(walk, &header->kallsyms, dat_input_number(&walk->input, 4));
	else if (part == OPTION_PRINTK)
		replace_text(walk, &header->printk, dat_input_number(&walk->input, 4));
	else
		replace_text(walk, &header->cmdlines, dat_input_number(&walk->input, 8));
}

/* The clock in use is the one in brackets. */
static void read_clock_list(struct walk *walk, uint64_t size)
{
	char *text = dat_input_text(&walk->input, 0, size);
	const char *start = text ? strchr(text, '[') : NULL;

	if (start && !walk->has_buffer)
		snprintf(walk->header->clock, DAT_NAME_SIZE, "%.*s", (int)strcspn(start + 1, "]"),
			 start + 1);
	free(text);
}

static void read_stats(struct walk *walk, uint64_t size)
{
	char *text = dat_input_text(&walk->input, 0, size);

	if (text && walk->stats_size + size < STATS_MAX &&
	    !array_reserve(walk->header->stats, walk->stats_size + size + 2))
		walk->stats_size += sprintf(walk->header->stats + walk->stats_size, "%s\n", text);
	free(text);
}

static void read_cpu_count(struct walk *walk)
{
	walk->header->cpu_count = dat_input_number(&walk->input, 4);
	if (walk->header->cpu_count > DAT_CPUS_MAX)
		dat_input_refuse(&walk->input, -EBADMSG, "damaged: more CPUs than Linux can have");
}

static void check_events(struct walk *walk, bool is_compressed)
{
	struct dat_input *input = &walk->input;
	uint64_t offset = dat_input_number(input, 8), size = dat_input_number(input, 8);

	dat_input_require(input, offset, size);
	walk->header->is_compressed |= is_compressed;
	if (is_compressed && size && !input->err)
		dat_input_try_chunks(&walk->chunks, offset);
	input->err = input->err ?: walk->chunks.err;
}

static void read_page_size(struct walk *walk)
{
	uint32_t size = dat_input_number(&walk->input, 4);
	struct dat_header *header = walk->header;

	if (size < 1024 || size & (size - 1))
		dat_input_refuse(&walk->input, -EBADMSG,
				 "damaged: its pages have an impossible size");
	header->page_size = MAX(header->page_size, size);
	header->least_page_size = MIN(header->least_page_size ?: size, size);
}

/* An instance of version 7. */
static void read_buffer(struct walk *walk)
{
	struct dat_input *input = &walk->input;
	char name[DAT_NAME_SIZE], clock[DAT_NAME_SIZE];
	uint64_t section = dat_input_number(input, 8), count, flags;

	dat_input_name(input, name);
	dat_input_name(input, clock);
	read_page_size(walk);
	count = dat_input_number(input, 4);
	if (input->err || !count)
		return;
	walk->chunks.is_big_endian = input->is_big_endian;
	dat_input_seek(&walk->chunks, section + sizeof(uint16_t));
	flags = dat_input_number(&walk->chunks, 2);
	if (*clock) {
		if (walk->has_buffer && strcmp(clock, walk->header->clock) != 0)
			walk->header->has_mixed_clocks = true;
		memcpy(walk->header->clock, clock, strlen(clock) + 1);
		walk->has_buffer = true;
	}
	while (count-- && !input->err) {
		if (dat_input_number(input, 4) >= DAT_CPUS_MAX)
			dat_input_refuse(input, -EBADMSG, "damaged: more CPUs than Linux can have");
		check_events(walk, flags & SECTION_COMPRESSED);
	}
}

/* An instance's name, a NUL, and its last_boot_info. */
static void read_last_boot(struct walk *walk, uint64_t size)
{
	char *text = dat_input_text(&walk->input, 0, size);

	if (text && !memmem(text, size, "# Current", strlen("# Current")))
		walk->header->has_other_boot = true;
	free(text);
}

static void read_option(struct walk *walk, unsigned int option, uint64_t size)
{
	struct dat_header *header = walk->header;

	header->has_date |= option == OPTION_DATE;
	header->has_tsc_rate |= option == OPTION_TSC2NSEC;
	walk->has_clock_list |= option == OPTION_TRACECLOCK;
	if (option == OPTION_CPUSTAT) {
		read_stats(walk, size);
	} else if (option == OPTION_BUFFER && header->version > 6) {
		read_buffer(walk);
	} else if (option == OPTION_BUFFER) {
		if (array_append(header->instances, header->instance_count))
			header->instances[header->instance_count - 1] = ftello(walk->input.file);
	} else if (option == OPTION_TRACECLOCK) {
		read_clock_list(walk, size);
	} else if (option == OPTION_UNAME) {
		replace_text(walk, &header->uname, size);
	} else if (option == OPTION_CPUCOUNT) {
		read_cpu_count(walk);
	} else if (option == OPTION_BUFFER_TEXT) {
		refuse_latency(walk);
	} else if (option >= OPTION_HEADER_INFO && option <= OPTION_CMDLINES) {
		walk->sections[option] = dat_input_number(&walk->input, 8);
	} else if (option == OPTION_LAST_BOOT) {
		read_last_boot(walk, size);
	} else if (option == CARRIED_OPTION) {
		replace_text(walk, &header->carried, size);
		header->carried_size = size;
	}
}

/* Reads up to the number of the last option, and no further. */
static void read_options(struct walk *walk)
{
	struct dat_input *input = &walk->input;

	while (!input->err) {
		unsigned int option = dat_input_number(input, 2);
		uint64_t size;
		off_t start;

		if (++walk->options > OPTIONS_MAX)
			dat_input_refuse(input, -EBADMSG, "damaged: its options have no end");
		if (option == OPTION_DONE)
			return;
		size = dat_input_number(input, 4);
		start = ftello(input->from);
		read_option(walk, option, size);
		if ((uint64_t)(ftello(input->from) - start) > size ||
		    fseeko(input->from, start + size, SEEK_SET))
			dat_input_refuse(input, -EBADMSG, "damaged: an option has the wrong size");
	}
}

static void check_table(struct walk *walk)
{
	for (uint32_t cpu = 0; cpu < walk->header->cpu_count && !walk->input.err; cpu++)
		check_events(walk, false);
}

static void read_version_6(struct walk *walk)
{
	struct dat_input *input = &walk->input;
	char label[LABEL_SIZE + 1] = "";

	for (enum dat_option part = OPTION_HEADER_INFO; part <= OPTION_CMDLINES; part++)
		read_part(walk, part);
	read_cpu_count(walk);
	dat_input_bytes(input, label, LABEL_SIZE);
	if (!strcmp(label, "options  ")) {
		read_options(walk);
		dat_input_bytes(input, label, LABEL_SIZE);
	}
	if (!strcmp(label, "latency  "))
		refuse_latency(walk);
	if (strcmp(label, "flyrecord") != 0)
		dat_input_refuse(input, -EBADMSG, "damaged: no events follow its header");
	walk->header->events_at = input->err ? 0 : ftello(input->file);
	check_table(walk);
	/* Some versions of trace-cmd wrote nonsense here. */
	if (walk->has_clock_list && !input->err) {
		uint64_t size = dat_input_number(input, 8);

		if (size < DAT_NAME_SIZE)
			read_clock_list(walk, size);
	}
	for (size_t i = 0; i < walk->header->instance_count && !input->err; i++) {
		dat_input_seek(input, walk->header->instances[i]);
		dat_input_seek(input, dat_input_number(input, 8) + LABEL_SIZE);
		check_table(walk);
	}
}

static void enter_section(struct dat_input *input, uint64_t offset, enum dat_option id)
{
	uint64_t flags;

	dat_input_seek(input, offset);
	if (dat_input_number(input, 2) != id)
		dat_input_refuse(input, -EBADMSG, "damaged: a section is not where it should be");
	flags = dat_input_number(input, 2);
	dat_input_number(input, 4);
	dat_input_number(input, 8);
	if (flags & SECTION_COMPRESSED)
		dat_input_expand(input);
}

static void read_version_7(struct walk *walk)
{
	struct dat_input *input = &walk->input;
	char compression[DAT_NAME_SIZE], release[DAT_NAME_SIZE];
	uint64_t offset;

	dat_input_name(input, compression);
	dat_input_name(input, release);
	if (strcmp(compression, "none") != 0 && strcmp(compression, "zstd") != 0)
		dat_input_refuse(input, -EMEDIUMTYPE,
				 "not compressed with zstd; run trace-cmd convert first");
	offset = dat_input_number(input, 8);
	if (!offset)
		dat_input_refuse(input, -EBADMSG, "unfinished: trace-cmd was killed or still runs");
	while (offset) {
		enter_section(input, offset, OPTION_DONE);
		read_options(walk);
		dat_input_number(input, 4);
		offset = dat_input_number(input, 8);
		if (!input->err && !input->expanded && !walk->has_buffer)
			walk->header->events_at = ftello(input->file);
	}
	for (enum dat_option part = OPTION_HEADER_INFO; part <= OPTION_CMDLINES; part++) {
		if (!walk->sections[part])
			continue;
		enter_section(input, walk->sections[part], part);
		read_part(walk, part);
	}
}

static void read_all(struct walk *walk)
{
	struct dat_header *header = walk->header;
	struct dat_input *input = &walk->input;
	char version[DAT_NAME_SIZE];

	dat_input_seek(input, strlen(DAT_MAGIC));
	dat_input_name(input, version);
	if (strcmp(version, "6") != 0 && strcmp(version, "7") != 0)
		dat_input_refuse(input, -EMEDIUMTYPE, "a trace.dat of neither version 6 nor 7");
	header->version = *version - '0';
	header->is_big_endian = dat_input_number(input, 1);
	input->is_big_endian = header->is_big_endian;
	header->user_long_size = dat_input_number(input, 1) == 4 ? 4 : 8;
	header->long_size = header->user_long_size;
	read_page_size(walk);
	if (header->version == 6)
		read_version_6(walk);
	else
		read_version_7(walk);
}

/**
 * dat_header_read() - read a file's header, and check that the file is as long as that says
 * @header: an empty one, to be released even on failure
 * @path: a file that starts with DAT_MAGIC
 * @error: describes a failure
 *
 * Return: 0 or a negative errno.
 */
int dat_header_read(struct dat_header *header, const char *path, struct error *error)
{
	struct walk walk = { .header = header };
	int err;

	header->formats = calloc(DAT_IDS, sizeof(struct dat_format *));
	if (!header->formats)
		return error_no_memory(error);
	err = dat_input_open(&walk.input, path, error);
	if (err)
		return err;
	err = dat_input_open(&walk.chunks, path, error);
	if (!err) {
		read_all(&walk);
		dat_input_close(&walk.chunks);
	}
	header->is_cut = walk.input.is_cut;
	dat_input_close(&walk.input);
	return err ?: walk.input.err;
}

void dat_header_release(struct dat_header *header)
{
	for (size_t id = 0; id < header->id_end; id++)
		free(header->formats[id]);
	free(header->formats);
	free(header->kallsyms);
	free(header->printk);
	free(header->cmdlines);
	free(header->uname);
	free(header->stats);
	free(header->carried);
	free(header->instances);
	*header = (struct dat_header){};
}

/*
 * Takes a line of @printk, ADDRESS : "TEXT", and returns the text with its quotes. Returns NULL for
 * any other line, and for a string so short that the library would read before it.
 */
const char *dat_parse_string(const char *line, unsigned long long *address)
{
	const char *text = strstr(line, " : \"");

	if (!text || strlen(text) < strlen(" : \"ab\""))
		return NULL;
	*address = strtoull(line, NULL, 16);
	return text + strlen(" : ");
}
