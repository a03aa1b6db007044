// SPDX-License-Identifier: GPL-2.0-only
/* trace-cmd's trace.dat, as Documentation/trace-cmd.md describes it. */
#include <byteswap.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/number.h"
#include "base/units.h"
#include "source/dat/carried.h"
#include "source/dat/mend.h"
#include "source/dat/streams.h"

/* The kernel keeps at most 32,768 names, and has a few thousand constant strings. */
#define NAMES_MAX (1 << 20)
#define STRINGS_MAX (1 << 20)
#define SYSTEMS_LISTED 16

struct dat {
	struct dat_header header;
	struct dat_mended mended;
	struct dat_worker worker;
	struct dat_types types;
	struct dat_streams streams;
};

static size_t count_lines(const char *text, size_t most)
{
	size_t count = 1;

	for (; text && count < most && (text = strchr(text, '\n')); text++)
		count++;
	return count;
}

/* The kernel saves each tid's last name. It holds until an event gives another. */
static int name_tasks(struct source *source, char *cmdlines)
{
	size_t left = count_lines(cmdlines, NAMES_MAX);

	source->tasks = calloc(left, sizeof(*source->tasks));
	if (!source->tasks)
		return -ENOMEM;
	for (char *line; left-- && (line = strsep(&cmdlines, "\n"));) {
		struct ktracer_task *task = &source->tasks[source->task_count];
		uint64_t tid;

		if (number_parse(strsep(&line, " "), 10, &tid) || tid > INT32_MAX || !line)
			continue;
		*task = (struct ktracer_task){ .since = KTRACER_TIME_NS, .tid = tid, .pid = -1 };
		snprintf(task->comm, sizeof(task->comm), "%s", line);
		source->task_count++;
	}
	return 0;
}

/* libtraceevent 1.7 looks a pointer up in this machine's byte order, whatever the file's is. */
static void register_string(struct tep_handle *tep, const char *quoted, uint64_t address)
{
	uint64_t swapped = bswap_64(address) >> (64 - 8 * tep_get_long_size(tep));

	tep_register_print_string(tep, quoted, address);
	if (tep_is_file_bigendian(tep) != tep_is_local_bigendian(tep))
		tep_register_print_string(tep, quoted, swapped);
}

static int register_strings(struct source *source)
{
	char *copy = strdup(source->printk ?: ""), *rest = copy;
	size_t left = STRINGS_MAX;

	if (!copy)
		return -ENOMEM;
	for (char *line; left-- && (line = strsep(&rest, "\n"));) {
		unsigned long long address;
		const char *text = dat_parse_string(line, &address);

		if (text)
			register_string(source->tep, text, address);
	}
	free(copy);
	return 0;
}

/* Writes untrusted bytes, up to the first that could end a word or a line of the status. */
static void write_word(FILE *file, const char *text)
{
	fprintf(file, "%.*s", (int)strcspn(text, "\n "), text);
}

static void write_systems(FILE *file, const struct dat *dat)
{
	const char *listed[SYSTEMS_LISTED];
	size_t count = 0;

	for (unsigned int id = 0; id < dat->header.id_end; id++) {
		const struct dat_format *format = dat->header.formats[id];
		size_t i = 0;

		if (!format || !dat->worker.survey->occurs[id])
			continue;
		while (i < count && strcmp(listed[i], format->system) != 0)
			i++;
		if (i < count)
			continue;
		fputs(count ? "," : "events: ", file);
		write_word(file, count < SYSTEMS_LISTED ? format->system : "...");
		if (count == SYSTEMS_LISTED)
			break;
		listed[count++] = format->system;
	}
	fputc('\n', file);
}

static void write_machine(FILE *file, const struct dat_header *header)
{
	char release[DAT_NAME_SIZE], machine[DAT_NAME_SIZE] = "";

	if (header->uname && sscanf(header->uname, "%*s %*s %255s", release) == 1)
		fprintf(file, "kernel: %s\n", release);
	fputs("machine: ", file);
	if (header->uname && sscanf(strrchr(header->uname, ' ') ?: "", "%255s", machine) == 1)
		fprintf(file, "%s, ", machine);
	fprintf(file, "%u-bit, %s-endian\n", 8 * header->long_size,
		header->is_big_endian ? "big" : "little");
	/* Its pages of events are the kernel's pages, unless the user has asked for larger ones. */
	if (!strcmp(machine, arch_arm64.machine))
		fprintf(file, "page_size: %u\n", header->least_page_size);
}

static bool counts_ns(const char *clock)
{
	static const char *const clocks[] = { "local", "global", "perf",     "mono",	"mono_raw",
					      "boot",  "tai",	 "tsc2nsec", "realtime" };

	for (size_t i = 0; i < ARRAY_SIZE(clocks); i++)
		if (!strcmp(clock, clocks[i]))
			return true;
	return false;
}

static void write_clock(FILE *file, const struct dat_header *header)
{
	const char *clock = *header->clock ? header->clock : "local";

	if (header->has_tsc_rate)
		clock = "tsc2nsec";
	if (header->has_date && counts_ns(clock)) {
		clock = "realtime";
		fputs("realtime_offset_ns: 0\n", file);
	}
	if (!strcmp(clock, "mono"))
		return;
	fputs("trace_clock: ", file);
	write_word(file, clock);
	fputc('\n', file);
}

static int describe(struct source *source, const struct dat *dat)
{
	const struct dat_survey *survey = dat->worker.survey;
	char *text = NULL;
	size_t size;
	FILE *file = open_memstream(&text, &size);

	if (!file)
		return -ENOMEM;
	fprintf(file, "tracer: %s\nfile_version: %u\n", trace_cmd_tracer.name, dat->header.version);
	write_machine(file, &dat->header);
	write_clock(file, &dat->header);
	write_systems(file, dat);
	for (size_t i = 1; i < DAT_BUFFERS_MAX && *survey->buffers[i]; i++) {
		fputs(i > 1 ? "," : "instances: ", file);
		write_word(file, survey->buffers[i]);
	}
	if (!fclose(file))
		return status_parse(&source->status, text);
	free(text);
	return -ENOMEM;
}

static __printf(2, 3) void add_caveat(struct source *source, const char *format, ...)
{
	struct error before = source->caveat;
	char text[256];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	error_format(&source->caveat, 0, "%s%s %s", *before.text ? before.text : source->name,
		     *before.text ? ";" : ":", text);
}

static void find_caveats(struct source *source, const struct dat *dat)
{
	const char *clock = status_get(&source->status, "trace_clock");
	const struct dat_survey *survey = dat->worker.survey;

	/* An export of ours has brought its caveats along. */
	if (clock && !counts_ns(clock) && !dat->header.carried)
		add_caveat(source, "its clock, %.32s, has no known rate: times are in %s", clock,
			   "billions of ticks, and each ns of JSON or an export is a tick");
	if (clock && !counts_ns(clock))
		units_count_ticks();
	if (dat->header.has_other_boot)
		add_caveat(source, "it has events of an earlier boot, so no address is named");
	if (dat->header.has_mixed_clocks)
		add_caveat(source, "its instances have different clocks, so their order is wrong");
	if (dat->streams.has_uncounted && dat->streams.overrun)
		add_caveat(source, "the kernel counted %" PRIu64 " overwritten events in all",
			   dat->streams.overrun);
	if (dat->streams.unplaced)
		add_caveat(source,
			   "the kernel dropped %" PRIu64 " events without marking the place; %s",
			   dat->streams.unplaced,
			   "they are shown at the end, and durations may span them");
	for (size_t i = survey->lane_count; i--;)
		if (survey->lanes[i].is_damaged)
			error_format(&source->warning, 0,
				     "%s: damaged after %" PRIu64
				     " events of CPU %u, whose later events cannot be read",
				     source->name, survey->lanes[i].events, survey->lanes[i].cpu);
	if (dat->mended.file)
		error_format(&source->warning, 0, "%s: cut short at byte %" PRIu64 "; %s",
			     source->name, dat->mended.size, "its whole pages were read");
}

static bool dat_recognizes(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	char magic[sizeof(DAT_MAGIC) - 1];
	ssize_t size = fd < 0 ? 0 : pread(fd, magic, sizeof(magic), 0);

	if (fd >= 0)
		close(fd);
	return size > 0 && !memcmp(magic, DAT_MAGIC, size);
}

static int load_metadata(struct source *source, struct dat *dat, struct error *error)
{
	struct dat_header *header = &dat->header;

	/* The kernel was at other addresses then. */
	if (!header->has_other_boot) {
		source->printk = header->printk;
		header->printk = NULL;
	}
	if (register_strings(source))
		return error_no_memory(error);
	if (header->carried)
		return carried_load(source, header->carried, header->carried_size, error);
	if (describe(source, dat) || name_tasks(source, header->cmdlines))
		return error_no_memory(error);
	return 0;
}

static int start_reading(struct dat *dat, const char *path, struct error *error)
{
	int err = dat_header_read(&dat->header, path, error);
	const struct error cut = err ? *error : (struct error){};

	if (!err || !dat->header.is_cut || !dat->header.events_at)
		return err ?: dat_worker_start(&dat->worker, path, &dat->header, error);
	err = dat_mend(&dat->mended, &dat->header, path, error);
	if (err)
		return err;
	dat_header_release(&dat->header);
	err = dat_header_read(&dat->header, dat->mended.path, error) ?:
		      dat_worker_start(&dat->worker, dat->mended.path, &dat->header, error);
	if (err)
		*error = cut;
	else
		dat_mended_mark(&dat->mended, dat->worker.survey);
	return err;
}

static int dat_open(struct source *source, const char *path, struct error *error)
{
	struct dat *dat = calloc(1, sizeof(*dat));
	int err;

	if (!dat)
		return error_no_memory(error);
	source->private = dat;
	source->name = path;
	dat->streams.source = source;
	dat->streams.worker = &dat->worker;
	dat->streams.types = &dat->types;
	err = start_reading(dat, path, error);
	err = err ?: dat_types_init(&dat->types, source, &dat->header, dat->worker.survey, error);
	err = err ?: load_metadata(source, dat, error);
	err = err ?: dat_streams_start(&dat->streams, &dat->header, error);
	if (err)
		return err;
	/* An export of ours says who recorded what it was made from. */
	if (!strcmp(status_get(&source->status, "tracer") ?: "", trace_cmd_tracer.name))
		source->tracer = &trace_cmd_tracer;
	find_caveats(source, dat);
	return 0;
}

static int dat_read(struct source *source, size_t stream, struct block *block, struct error *error)
{
	return dat_streams_read(&((struct dat *)source->private)->streams, stream, block, error);
}

static int dat_load_symbols(struct source *source)
{
	const struct dat_header *header = &((struct dat *)source->private)->header;
	char *text = header->kallsyms;
	FILE *file;
	int err;

	if (header->has_other_boot)
		return 0;
	if (!text || !*text)
		return -ENODATA;
	file = fmemopen(text, strlen(text), "r");
	if (!file)
		return -ENOMEM;
	err = kallsyms_load(&source->symbols, file, NULL);
	fclose(file);
	return err;
}

static void dat_close(struct source *source)
{
	struct dat *dat = source->private;

	if (!dat)
		return;
	dat_streams_release(&dat->streams);
	dat_types_release(&dat->types);
	dat_worker_stop(&dat->worker);
	dat_header_release(&dat->header);
	dat_mended_release(&dat->mended);
	free(dat);
}

const struct source_ops dat_source = {
	.recognizes = dat_recognizes,
	.open = dat_open,
	.read = dat_read,
	.load_symbols = dat_load_symbols,
	.close = dat_close,
};
