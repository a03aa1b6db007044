// SPDX-License-Identifier: GPL-2.0-only
/* The flight recorder in a machine's memory dump, as Documentation/dumps.md describes it. */
#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include <ktracer/capture.h>

#include "base/array.h"
#include "source/calibration.h"
#include "source/dump/anchor.h"
#include "source/dump/kernel.h"
#include "source/dump/ring.h"
#include "source/formats.h"

#define CPUS_MAX 8192
#define AREA_MAX (16 << 20)
#define TASKS_MAX (1 << 20)
#define TASK_SIZE_MAX 1024
#define RINGS_MAX (64ULL << 30)
/* What the rings may hold beyond the size of the file, which may have been cut. */
#define RINGS_SLACK (16 << 20)

/* An open dump. */
struct dump {
	struct dump_memory memory;
	struct dump_anchor anchor; /* the flight recorder's */
	struct dump_ring *rings; /* one for each stream */
	char lacks[512]; /* what has turned out to be missing, as a list for the warning */
};

static void update_warning(struct source *source)
{
	const struct dump *dump = source->private;
	const char *doubt =
		dump->anchor.is_confirmed ?
			"" :
			"; nothing in it tells whether the recorder is of the last boot";

	if (dump->memory.file.is_cut || *dump->lacks || *doubt)
		error_format(&source->warning, 0, "%s: the dump is %s%s%s%s", source->name,
			     dump->memory.file.is_cut ? "cut short" : "incomplete",
			     *dump->lacks ? "; missing or damaged: " : "", dump->lacks, doubt);
}

static void note_lack(struct source *source, const char *what)
{
	struct dump *dump = source->private;
	size_t used = strlen(dump->lacks);

	if (!strstr(dump->lacks, what))
		snprintf(dump->lacks + used, sizeof(dump->lacks) - used, "%s%s", used ? ", " : "",
			 what);
	update_warning(source);
}

/* Returns NULL for want of memory. An area of an impossible size is given as an empty one. */
static char *load(struct source *source, struct ktracer_area *area, size_t limit, const char *what)
{
	struct dump *dump = source->private;
	bool is_whole = area->size <= limit;
	char *data;

	if (!is_whole)
		area->size = 0;
	data = dump_area_load(&dump->memory, area, &is_whole);
	if (!is_whole)
		note_lack(source, what);
	return data;
}

static int load_status(struct source *source)
{
	struct dump *dump = source->private;
	struct ktracer_anchor *anchor = &dump->anchor.page;
	char *settings = load(source, &anchor->status, DUMP_PAGE, "the settings"), *text;
	int size;

	if (!settings)
		return -ENOMEM;
	size = asprintf(&text, "found: the %s flight recorder, %016llx, at address %#llx\n%s",
			dump->anchor.is_confirmed ? "running" : "newest", anchor->nonce,
			anchor->frame * DUMP_PAGE, settings);
	free(settings);
	return size < 0 ? -ENOMEM : status_parse(&source->status, text);
}

static int load_syscalls(struct source *source)
{
	struct dump *dump = source->private;
	char *text = load(source, &dump->anchor.page.syscalls, AREA_MAX, "names of syscalls");

	if (!text)
		return -ENOMEM;
	if (syscall_table_parse(&source->syscalls, text))
		note_lack(source, "names of syscalls");
	return 0;
}

/* The timekeeper may have been moving the points, and then one of them is there twice. */
static int load_clock(struct source *source)
{
	struct ktracer_area *area = &((struct dump *)source->private)->anchor.page.clock;
	struct ktracer_clock_point *points = (void *)load(source, area, AREA_MAX, "the clock");
	size_t kept = 0;

	if (!points)
		return -ENOMEM;
	for (size_t i = 0; i < area->size / sizeof(*points); i++)
		if (points[i].cycles && calibration_continues(points, kept, &points[i]))
			points[kept++] = points[i];
	source->clock_points = points;
	source->clock_point_count = kept;
	return 0;
}

static int add_task(struct source *source, struct ktracer_task *task)
{
	if (!task->tid || !(source->clock_point_count || task->since & KTRACER_TIME_NS))
		return 0;
	if (array_reserve(source->tasks, source->task_count + 1))
		return -ENOMEM;
	task->comm[sizeof(task->comm) - 1] = '\0';
	source->tasks[source->task_count++] = *task;
	return 0;
}

static int load_tasks(struct source *source, struct ktracer_area *area, size_t stride)
{
	char *data = load(source, area, MIN(stride * TASKS_MAX, 256 << 20), "names of tasks");
	int err = data ? 0 : -ENOMEM;
	struct ktracer_task task;

	for (size_t at = 0; !err && at + stride <= area->size; at += stride) {
		memcpy(&task, data + at, sizeof(task));
		err = add_task(source, &task);
	}
	free(data);
	return err;
}

static int load_formats(struct source *source, struct error *error)
{
	struct dump *dump = source->private;
	char *text = load(source, &dump->anchor.page.formats, KTRACER_FORMATS_MAX + 1,
			  "event formats");
	struct error cause;
	int err;

	source->formats = text ? strdup(text) : NULL;
	if (!source->formats) {
		free(text);
		return error_no_memory(error);
	}
	source->plugins = formats_load_plugins(source->tep, text);
	err = formats_parse(source->tep, text, &cause);
	free(text);
	if (err)
		error_format(error, err,
			     "%s: %s, and cannot be read without its event formats (%s)",
			     source->name, dump->memory.file.is_cut ? "cut short" : "damaged",
			     cause.text);
	return err;
}

static int open_rings(struct source *source, const struct ktracer_anchor_ring *places, size_t count)
{
	struct dump *dump = source->private;
	uint64_t budget = MIN(dump->memory.file.frames_max * DUMP_PAGE + RINGS_SLACK, RINGS_MAX);

	source->streams = calloc(count + 1, sizeof(*source->streams));
	dump->rings = calloc(count + 1, sizeof(*dump->rings));
	if (!source->streams || !dump->rings)
		return -ENOMEM;
	for (size_t cpu = 0; cpu < count; cpu++) {
		struct stream *stream = &source->streams[source->stream_count];
		struct dump_ring *ring = &dump->rings[source->stream_count];
		char what[48];

		if (!places[cpu].state)
			continue;
		source->stream_count++;
		stream->cpu = cpu;
		ring->memory = &dump->memory;
		ring->source = source;
		if (dump_ring_open(ring, &places[cpu], &budget, stream))
			return -ENOMEM;
		snprintf(what, sizeof(what), "events of CPU %zu", cpu);
		if (ring->is_damaged)
			note_lack(source, what);
	}
	return 0;
}

static int load_rings(struct source *source)
{
	struct ktracer_area *area = &((struct dump *)source->private)->anchor.page.rings;
	struct ktracer_anchor_ring *places;
	int err;

	places = (void *)load(source, area, CPUS_MAX * sizeof(*places), "the list of rings");
	err = places ? open_rings(source, places, area->size / sizeof(*places)) : -ENOMEM;
	free(places);
	return err;
}

static int load_recorder(struct source *source, struct error *error)
{
	struct dump *dump = source->private;
	struct ktracer_anchor *anchor = &dump->anchor.page;
	int err;

	if (anchor->abi != KTRACER_ABI)
		return error_set(error, -EPROTO,
				 "%s: its module has ABI %u but this program reads ABI %d; %s",
				 source->name, anchor->abi, KTRACER_ABI,
				 "use the programs that were built with that module");
	if (anchor->task_size < sizeof(struct ktracer_task) || anchor->task_size > TASK_SIZE_MAX)
		return error_set(error, -EBADMSG, "%s: the flight recorder's anchor is damaged",
				 source->name);
	err = load_formats(source, error);
	if (err)
		return err;
	if (load_status(source) || load_syscalls(source) || load_clock(source) ||
	    load_tasks(source, &anchor->tasks, anchor->task_size) ||
	    load_tasks(source, &anchor->history, sizeof(struct ktracer_task)) || load_rings(source))
		return error_no_memory(error);
	if (!source->stream_count)
		return error_set(error, -EBADMSG, "%s: %s, and lacks the flight recorder's rings",
				 source->name, dump->memory.file.is_cut ? "cut short" : "damaged");
	update_warning(source);
	return 0;
}

static bool dump_recognizes(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	Elf64_Ehdr elf = {};
	ssize_t size;

	if (fd < 0)
		return false;
	size = pread(fd, &elf, sizeof(elf), 0);
	close(fd);
	return size > 0 && ((!memcmp(&elf, ELFMAG, SELFMAG) && elf.e_type == ET_CORE) ||
			    !memcmp(&elf, DUMP_COMPRESSED_MAGIC, strlen(DUMP_COMPRESSED_MAGIC)) ||
			    !memcmp(&elf, DUMP_FLATTENED_MAGIC, strlen(DUMP_FLATTENED_MAGIC)));
}

static int dump_open(struct source *source, const char *path, struct error *error)
{
	struct dump *dump = calloc(1, sizeof(*dump));
	int err;

	if (!dump)
		return error_no_memory(error);
	source->private = dump;
	source->name = path;
	err = dump_memory_open(&dump->memory, path, error);
	err = err ?: dump_anchor_find(&dump->anchor, &dump->memory, path, error);
	if (err)
		return err;
	if (!dump->memory.vmcoreinfo)
		dump->memory.vmcoreinfo = dump_kernel_load_vmcoreinfo(&dump->memory,
								      dump->anchor.page.vmcoreinfo);
	return load_recorder(source, error);
}

static int dump_read(struct source *source, size_t stream, struct block *block, struct error *error)
{
	struct dump *dump = source->private;
	int got = dump_ring_read(&dump->rings[stream], block);

	if (got < 0)
		return error_set(error, got, "%s: changed or failed while being read",
				 source->name);
	return got;
}

/* Writes the functions that the kernel has, and those of modules that it once had. */
static int list_symbols(struct source *source, FILE *list)
{
	struct dump *dump = source->private;
	const char *vmcoreinfo = dump->memory.vmcoreinfo;
	char *departed;
	int err;

	err = dump_kernel_list_symbols(&dump->memory, vmcoreinfo, list);
	if (err)
		return err;
	if (dump_kernel_list_modules(&dump->memory, vmcoreinfo, &dump->anchor.page, list))
		note_lack(source, "symbols of modules");
	departed = load(source, &dump->anchor.page.symbols, AREA_MAX, "symbols of modules");
	if (!departed)
		return -ENOMEM;
	fputs(departed, list);
	free(departed);
	return 0;
}

static int read_symbols(struct source *source)
{
	char *text = NULL;
	size_t size;
	FILE *list;
	int err;

	list = open_memstream(&text, &size);
	if (!list)
		return -ENOMEM;
	err = list_symbols(source, list);
	if (fclose(list) && !err)
		err = -ENOMEM;
	list = err ? NULL : fmemopen(text, size, "r");
	if (list) {
		err = kallsyms_load(&source->symbols, list, status_get(&source->status, "events"));
		fclose(list);
	} else if (!err) {
		err = -ENOMEM;
	}
	free(text);
	return err;
}

/* A failure goes into the warning: no setting of this machine can mend it. */
static int dump_load_symbols(struct source *source)
{
	struct dump *dump = source->private;

	if (!dump->memory.vmcoreinfo)
		note_lack(source, "VMCOREINFO, and with it the kernel's symbols");
	else if (read_symbols(source))
		note_lack(source, "the kernel's symbols");
	return 0;
}

static void dump_close(struct source *source)
{
	struct dump *dump = source->private;

	if (!dump)
		return;
	for (size_t i = 0; i < source->stream_count; i++)
		free(dump->rings[i].frames);
	free(dump->rings);
	dump_memory_close(&dump->memory);
	free(dump);
}

const struct source_ops dump_source = {
	.recognizes = dump_recognizes,
	.open = dump_open,
	.read = dump_read,
	.load_symbols = dump_load_symbols,
	.close = dump_close,
};
