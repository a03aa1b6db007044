// SPDX-License-Identifier: GPL-2.0-only
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include <trace-cmd.h>
#include <ktracer/clock.h>

#include "base/map.h"
#include "source/dat/child.h"

/* What the batches of all the lanes share. */
#define BATCHES_SIZE (32 << 20)
#define EXPANDED_MAX (32 << 20)
/* Between where the library says that an event is, and its data. */
#define EVENT_HEADER_MAX 8

/* How far a lane has been read. */
struct place {
	/* The latest event, which keeps its page in memory; NULL if the file was opened since. */
	struct tep_record *record;
	uint64_t offset; /* where the library says that it is */
	uint64_t count; /* the events so far */
};

/* @places has one for each lane, and then one for the lane that is being surveyed. */
static struct {
	const char *path;
	const struct dat_header *header;
	struct dat_survey *survey;
	struct tracecmd_input *buffers[DAT_BUFFERS_MAX];
	int buffer_count;
	struct tep_handle *tep;
	size_t expanded;
	struct place *places;
	bool *is_printk;
	struct map misread; /* the quoted text of each format that is_misread(), by address */
	struct trace_seq text;
	volatile sig_atomic_t progress;
} child;

/* These are printed from formats that lie outside the event, which only the library knows. */
bool dat_is_printk(const char *system, const char *name)
{
	return !strcmp(system, "ftrace") && (!strcmp(name, "bprint") || !strcmp(name, "bputs"));
}

static int read_progress(void)
{
	return child.progress;
}

/* Under emulation, a whole kernel's formats and symbols take seconds before the first event. */
const struct guard dat_guard = {
	.library = "libtracecmd",
	.verb = "read",
	.pronoun = "it",
	.progress = read_progress,
	.stall_seconds = 20,
	.growth_mib = 512,
};

static bool open_buffers(void)
{
	struct tracecmd_input *top = tracecmd_open(child.path, TRACECMD_FL_LOAD_NO_PLUGINS);

	child.buffer_count = top ? tracecmd_buffer_instances(top) + 1 : 0;
	child.survey->is_too_wide |= child.buffer_count > DAT_BUFFERS_MAX;
	if (!top || child.buffer_count > DAT_BUFFERS_MAX)
		return false;
	child.tep = tracecmd_get_tep(top);
	for (int i = 0; i < child.buffer_count; i++) {
		child.buffers[i] = i ? tracecmd_buffer_instance_handle(top, i - 1) : top;
		if (!child.buffers[i])
			return false;
	}
	return true;
}

/* libtracecmd 1.3 keeps each chunk that it has expanded, and searches them all for each page. */
static void drop_chunks(void)
{
	for (size_t i = 0; i <= child.survey->lane_count; i++) {
		tracecmd_free_record(child.places[i].record);
		child.places[i].record = NULL;
	}
	for (int i = child.buffer_count; i--;)
		tracecmd_close(child.buffers[i]);
	if (!open_buffers())
		_exit(GUARD_CRASHES);
	child.expanded = 0;
}

/* Events that are not compressed are mapped, and would stay resident once they have been read. */
static void leave_page(const struct tep_record *last)
{
	const size_t size = child.header->least_page_size, host_page = getpagesize();
	char *page = (char *)last->data - last->offset % size;
	const size_t skew = (uintptr_t)page % host_page;

	if (child.header->is_compressed)
		child.expanded += size;
	else if (skew <= EVENT_HEADER_MAX && size >= host_page)
		madvise(page - skew, size, MADV_DONTNEED);
}

static bool is_possible(const struct tep_record *record)
{
	const uint32_t page_size = child.header->page_size;

	return record->size >= DAT_COMMON_SIZE && record->size <= KTRACER_EVENT_MAX &&
	       record->offset % page_size + record->size <= page_size &&
	       record->ts < KTRACER_TIME_NS && record->cpu >= 0 && record->cpu < DAT_CPUS_MAX;
}

static struct tep_record *read_next(const struct dat_lane *lane, struct place *place)
{
	struct tracecmd_input *buffer = child.buffers[lane->buffer];
	int index = -1;

	if (!place->count && lane->events)
		return tracecmd_read_cpu_first(buffer, lane->index);
	if (place->count && !place->record) {
		place->record = tracecmd_read_at(buffer, place->offset, &index);
		if (!place->record || place->record->offset != place->offset ||
		    index != (int)lane->index)
			_exit(GUARD_CRASHES);
	}
	return tracecmd_read_data(buffer, lane->index);
}

/* Moves on by one event. Returns false at the end, or at one that cannot be right. */
static bool advance(struct dat_lane *lane, struct place *place)
{
	const uint32_t page_size = child.header->least_page_size;
	struct tep_record *next = read_next(lane, place);

	if (next && (!is_possible(next) || (place->count && next->offset <= place->offset))) {
		lane->is_damaged = true;
		tracecmd_free_record(next);
		next = NULL;
	}
	if (place->record && (!next || (next->offset ^ place->offset) >= page_size))
		leave_page(place->record);
	tracecmd_free_record(place->record);
	place->record = next;
	if (!next)
		return false;
	place->offset = next->offset;
	place->count++;
	child.progress = (child.progress + 1U) & INT_MAX;
	return true;
}

static uint16_t id_of(const struct tep_record *record)
{
	return tep_read_number(child.tep, record->data, sizeof(uint16_t));
}

/* A bad page ends a lane just as its last does, but for a complaint on standard error. */
static void survey_lane(struct dat_lane *lane)
{
	struct dat_survey *survey = child.survey;
	struct place *place = &child.places[survey->lane_count];
	off_t complaints = lseek(STDERR_FILENO, 0, SEEK_CUR);

	while (advance(lane, place)) {
		const struct tep_record *record = place->record;
		uint16_t id = id_of(record);

		lane->cpu = record->cpu;
		lane->last = MAX(lane->last, record->ts);
		lane->missed += MAX(record->missed_events, 0);
		lane->uncounted += record->missed_events < 0;
		if (!survey->occurs[id])
			memcpy(survey->heads[id], record->data, MIN(record->size, DAT_HEAD_SIZE));
		survey->occurs[id] = true;
		survey->id_end = MAX(survey->id_end, id + 1U);
		if (child.expanded > EXPANDED_MAX) {
			drop_chunks();
			complaints = lseek(STDERR_FILENO, 0, SEEK_CUR);
		}
	}
	lane->events = place->count;
	place->count = 0;
	lane->is_damaged |= lseek(STDERR_FILENO, 0, SEEK_CUR) != complaints;
}

static void survey_buffer(uint32_t buffer)
{
	struct dat_survey *survey = child.survey;

	for (uint32_t index = 0; index < DAT_CPUS_MAX; index++) {
		struct dat_lane lane = { .buffer = buffer, .index = index, .cpu = index };

		survey_lane(&lane);
		if (!lane.events && !lane.is_damaged)
			continue;
		if (survey->lane_count == DAT_LANES_MAX)
			survey->is_too_wide = true;
		else
			survey->lanes[survey->lane_count++] = lane;
	}
}

/* Among the arguments of a trace_printk(), the library loses its place at a char or a short. */
static bool is_misread(const char *format)
{
	for (const char *at = format; (at = strchr(at, '%')); at += !!*at) {
		at += 1 + strspn(at + 1, "-+ #0123456789.*");
		if (*at == 'c' || *at == 'h')
			return true;
	}
	return false;
}

static void find_misread(char *rest)
{
	for (char *line; (line = strsep(&rest, "\n"));) {
		unsigned long long address;
		const char *text = dat_parse_string(line, &address), **kept;

		if (!text || !is_misread(text))
			continue;
		kept = map_get(&child.misread, &address, sizeof(address), sizeof(*kept));
		if (!kept)
			_exit(GUARD_LARGE);
		*kept = text;
	}
}

static void survey_file(void)
{
	struct dat_survey *survey = child.survey;

	if (!open_buffers())
		return;
	for (int i = 0; i < child.buffer_count; i++) {
		if (i)
			snprintf(survey->buffers[i], DAT_NAME_SIZE, "%s",
				 tracecmd_buffer_instance_name(child.buffers[0], i - 1));
		survey_buffer(i);
	}
	for (int i = 0; i < tep_get_events_count(child.tep); i++) {
		const struct tep_event *format = tep_get_event(child.tep, i);

		child.is_printk[(uint16_t)format->id] |= dat_is_printk(format->system,
								       format->name);
	}
	find_misread(child.header->printk);
	survey->is_open = true;
}

/* The library prints the caller's name first, for which the event keeps its address. */
static void pack_printed(struct dat_record *packed, struct tep_record *record)
{
	const char *text, **misread = NULL;
	unsigned long long format;
	size_t size;

	trace_seq_reset(&child.text);
	if (child.misread.count &&
	    !tep_get_field_val(NULL, tep_find_event_by_record(child.tep, record), "fmt", record,
			       &format, 0))
		misread = map_find(&child.misread, &format, sizeof(format));
	if (misread)
		trace_seq_printf(&child.text, ": %s, with unknown arguments", *misread);
	else
		tep_print_event(child.tep, &child.text, record, "%s", TEP_PRINT_INFO);
	trace_seq_terminate(&child.text);
	text = strstr(child.text.buffer, ": ");
	text = text ? text + strlen(": ") : child.text.buffer;
	size = strnlen(text, KTRACER_EVENT_MAX - DAT_PRINTED_OFFSET);
	memcpy(packed->data + DAT_PRINTED_OFFSET, text, size);
	packed->size = DAT_PRINTED_OFFSET + size;
}

static size_t pack(struct dat_record *packed, struct tep_record *record)
{
	*packed = (struct dat_record){ record->ts, record->missed_events, record->size };
	memcpy(packed->data, record->data, record->size);
	if (child.is_printk[id_of(record)] && record->size >= DAT_PRINTED_OFFSET)
		pack_printed(packed, record);
	return dat_record_size(packed);
}

static void serve(int socket, char *batch)
{
	const size_t full = MIN(DAT_BATCH_FULL, BATCHES_SIZE / (child.survey->lane_count + 1));
	uint32_t index, size;

	while (dat_receive(socket, &index, sizeof(index))) {
		struct dat_lane *lane = &child.survey->lanes[index];
		struct place *place = &child.places[index];

		if (child.expanded > EXPANDED_MAX)
			drop_chunks();
		for (size = 0; size < full && place->count < lane->events;) {
			if (!advance(lane, place))
				_exit(GUARD_CRASHES);
			size += pack((void *)(batch + size), place->record);
		}
		if (!dat_transmit(socket, &size, sizeof(size)) ||
		    !dat_transmit(socket, batch, size))
			return;
	}
}

/* Does not return. */
void dat_child_run(const struct dat_worker *worker, const struct dat_header *header, int socket)
{
	int complaints = memfd_create("complaints", 0);
	char *batch = calloc(1, DAT_BATCH_MAX);

	child.survey = worker->survey;
	child.path = worker->path;
	child.header = header;
	child.places = calloc(DAT_LANES_MAX + 1, sizeof(*child.places));
	child.is_printk = calloc(DAT_IDS, sizeof(bool));
	trace_seq_init(&child.text);
	guard_start(&dat_guard);
	if (!batch || !child.places || !child.is_printk)
		_exit(GUARD_LARGE);
	if (dup2(complaints, STDOUT_FILENO) < 0 || dup2(complaints, STDERR_FILENO) < 0)
		_exit(GUARD_CRASHES);
	tracecmd_set_loglevel(TEP_LOG_WARNING);
	tep_set_loglevel(TEP_LOG_NONE);
	survey_file();
	guard_check_growth();
	if (dat_transmit(socket, "", 1))
		serve(socket, batch);
	_exit(GUARD_SAFE);
}
