// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include <ktracer/ring.h>

#include "base/file.h"
#include "base/units.h"
#include "capture/recorder.h"
#include "source/debugfs/folder.h"
#include "source/formats.h"

/* A file that is cut short extrapolates its clock over at most this long. */
#define CALIBRATION_PERIOD NSEC_PER_SEC
/* The rings are calm if no more than this part of any has filled since the last drain. */
#define CALM_PART 16

static int parse_view(struct recorder *recorder, enum ktracer_view_kind view, char *text,
		      struct error *error)
{
	struct ktr_symbols *symbols = ktr_writer_symbols(recorder->writer);
	struct status status = {};

	if (view == KTRACER_VIEW_FORMATS)
		return formats_parse_trusted(recorder->tep, text, error);
	if (view != KTRACER_VIEW_STATUS || symbols->events)
		return 0;
	text = strdup(text);
	if (text && !status_parse(&status, text))
		symbols->events = strdup(status_get(&status, "events") ?: "");
	status_release(&status);
	return symbols->events ? 0 : error_no_memory(error);
}

static int save(struct recorder *recorder, enum ktracer_view_kind view, struct error *error)
{
	static const enum ktr_kind kinds[] = {
		[KTRACER_VIEW_STATUS] = KTR_STATUS,
		[KTRACER_VIEW_FORMATS] = KTR_FORMATS,
		[KTRACER_VIEW_SYSCALLS] = KTR_SYSCALLS,
		[KTRACER_VIEW_TASKS] = KTR_TASKS,
	};
	size_t size;
	char *data;
	int err = instance_load(recorder->instance, view, &data, &size, error);

	if (err)
		return err;
	err = ktr_writer_add(recorder->writer, kinds[view], data, size, error);
	err = err ?: parse_view(recorder, view, data, error);
	free(data);
	return err;
}

/* A bad calibration fails now, and not after a whole recording that no reader would open. */
static int load_clock(struct recorder *recorder, struct error *error)
{
	size_t size;
	char *data;
	int err = instance_load(recorder->instance, KTRACER_VIEW_CLOCK, &data, &size, error);

	if (err)
		return err;
	free(recorder->points);
	recorder->points = data;
	recorder->points_size = size;
	return clock_init(&recorder->symbolizer->resolver.clock, (void *)data,
			  size / sizeof(struct ktracer_clock_point), error);
}

/* Writes the points that the file lacks. */
static int save_clock(struct recorder *recorder, struct error *error)
{
	const struct ktracer_clock_point *first = (const void *)recorder->points;
	const struct ktracer_clock_point *end = first + recorder->points_size / sizeof(*first);

	while (first < end && first->cycles <= recorder->saved_cycles)
		first++;
	if (first == end)
		return 0;
	recorder->saved_cycles = end[-1].cycles;
	return ktr_writer_add(recorder->writer, KTR_CLOCK, first, (end - first) * sizeof(*first),
			      error);
}

/* Learns of all that the events so far can refer to: their times, mappings and modules. */
static int catch_up(struct recorder *recorder, struct error *error)
{
	const uint64_t changes = instance_count(recorder->instance, "module_changes");

	if (changes != recorder->module_changes)
		ktr_symbols_renew(ktr_writer_symbols(recorder->writer));
	recorder->module_changes = changes;
	watch_drain(recorder->watch);
	return load_clock(recorder, error);
}

static void tell_of_symbols(struct recorder *recorder)
{
	const int err = ktr_writer_symbols(recorder->writer)->error;

	if (err && !recorder->has_told_of_symbols)
		recorder->note("kernel functions will have no names: " SOURCE_SYMBOLS_ADVICE,
			       strerror(-err));
	recorder->has_told_of_symbols = err;
}

/* Writes all that it takes to read the records that follow, should the file end among them. */
int recorder_begin(struct recorder *recorder, struct error *error)
{
	const struct folder_host host = folder_describe_host();
	int err;

	recorder->tep = tep_alloc();
	if (!recorder->tep)
		return error_no_memory(error);
	tep_set_loglevel(TEP_LOG_NONE);
	recorder->module_changes = instance_count(recorder->instance, "module_changes");
	err = ktr_writer_add(recorder->writer, KTR_STATUS, host.text, strlen(host.text), error);
	err = err ?: save(recorder, KTRACER_VIEW_FORMATS, error);
	err = err ?: save(recorder, KTRACER_VIEW_SYSCALLS, error);
	err = err   ?:
		      symbolizer_create(&recorder->symbolizer, recorder->writer, recorder->tep,
					error);
	if (err)
		return err;
	recorder->symbolizer->resolver.mappings = &recorder->watch->mappings;
	recorder->symbolizer->resolver.yielding_nice = recorder->usual_nice;
	tell_of_symbols(recorder);
	for (uint32_t cpu = 0; !err && cpu < recorder->instance->cpus; cpu++)
		err = ktr_writer_stream(recorder->writer, &(struct stream){ .cpu = cpu }, error);
	/* The slow part is over, and so stays out of the recording. */
	err = err ?: instance_go(recorder->instance, error);
	err = err ?: save(recorder, KTRACER_VIEW_STATUS, error);
	err = err ?: save(recorder, KTRACER_VIEW_TASKS, error);
	return err ?: load_clock(recorder, error) ?: save_clock(recorder, error);
}

static size_t fullest_ring(const struct instance *instance)
{
	size_t most = 0;

	for (uint32_t cpu = 0; cpu < instance->cpus; cpu++)
		most = MAX(most, instance->cursors[cpu].head - instance->cursors[cpu].tail);
	return most;
}

/* Writes all that the rings of an instance in stream mode hold. */
int recorder_drain(struct recorder *recorder, struct error *error)
{
	struct instance *instance = recorder->instance;
	int err = instance_sync(instance, error);
	const size_t most = fullest_ring(instance);

	if (err || !most)
		return err;
	err = catch_up(recorder, error);
	recorder->symbolizer->resolver.can_yield = most <= instance->ring_size / CALM_PART;
	for (uint32_t cpu = 0; !err && cpu < instance->cpus; cpu++) {
		struct iovec records;

		err = instance_take(instance, cpu, &records, error);
		if (!err && records.iov_len)
			err = symbolizer_write(recorder->symbolizer, cpu, &records, error);
	}
	tell_of_symbols(recorder);
	/* This gives the rings their room back now, and not at the next round. */
	err = err ?: instance_sync(instance, error);
	if (err || instance->time - recorder->calibrated < CALIBRATION_PERIOD)
		return err;
	recorder->calibrated = instance->time;
	return save_clock(recorder, error);
}

/* Leaves @copy empty for a CPU that has no ring. */
static int copy_ring(struct recorder *recorder, uint32_t cpu, struct ktr_buffer *copy,
		     struct error *error)
{
	int fd = instance_open_view(recorder->instance, KTRACER_VIEW_SYNCED_CPU, cpu, error), err;

	if (fd < 0)
		return fd == -ENXIO ? 0 : fd;
	err = file_load_open(fd, SIZE_MAX, &copy->data, &copy->size);
	close(fd);
	return err ? error_set(error, err, "cannot copy the ring of CPU %u: %m", cpu) : 0;
}

static int save_copy(struct recorder *recorder, const struct ktr_buffer *copy, struct error *error)
{
	const struct ktracer_snapshot *header = (const void *)copy->data;
	struct iovec records = { (void *)(header + 1), copy->size - sizeof(*header) };
	struct stream stream;

	if (copy->size < sizeof(*header) || header->size != records.iov_len)
		return error_set(error, -EBADMSG, "the module's copy of a ring is damaged");
	stream = (struct stream){
		.cpu = header->cpu,
		.end = header->time,
		.written = header->written,
		.overwritten = header->overwritten,
		.pending = header->pending,
	};
	/* The counters come first, so that records for which there is no room count as lost. */
	return ktr_writer_stream(recorder->writer, &stream, error) ?:
		       symbolizer_write(recorder->symbolizer, header->cpu, &records, error);
}

static int save_counters(struct recorder *recorder, uint32_t cpu, struct error *error)
{
	const struct ktracer_cursor *cursor = &recorder->instance->cursors[cpu];
	struct stream stream = {
		.cpu = cpu,
		.end = recorder->instance->time,
		.written = cursor->events + cursor->pending,
		.pending = cursor->pending,
	};

	return ktr_writer_stream(recorder->writer, &stream, error);
}

/* Does @step even after a failure, and keeps the first of those. It can use the name "why". */
#define in_any_case(err, error, step)                            \
	({                                                       \
		struct error later, *why = err ? &later : error; \
		const int result = (step);                       \
		err = err ?: result;                             \
	})

/*
 * Goes on after a failure: even a full disk has room for the counters that say what is missing.
 * Unwinding is slow, so rings that overwrite are all copied, and may go on, before any is written.
 */
static int save_rest(struct recorder *recorder, bool rearms, int err, struct error *error)
{
	struct instance *instance = recorder->instance;
	struct ktr_buffer *copies = calloc(instance->cpus, sizeof(*copies));

	if (!copies)
		return error_no_memory(error);
	for (uint32_t cpu = 0; cpu < instance->cpus; cpu++)
		in_any_case(err, error,
			    instance->overwrites ? copy_ring(recorder, cpu, &copies[cpu], why) :
						   save_counters(recorder, cpu, why));
	in_any_case(err, error, save(recorder, KTRACER_VIEW_STATUS, why));
	in_any_case(err, error, load_clock(recorder, why) ?: save_clock(recorder, why));
	in_any_case(err, error, save(recorder, KTRACER_VIEW_TASKS, why));
	if (!err && rearms)
		err = instance_rearm(instance, error);
	in_any_case(err, error, catch_up(recorder, why));
	for (uint32_t cpu = 0; cpu < instance->cpus; cpu++) {
		if (copies[cpu].data)
			in_any_case(err, error, save_copy(recorder, &copies[cpu], why));
		free(copies[cpu].data);
	}
	free(copies);
	tell_of_symbols(recorder);
	return err ?: ktr_writer_names(recorder->writer, &recorder->symbolizer->frames, error);
}

/* Writes what the rings of an instance in overwrite mode hold now. @rearms is for its trigger. */
int recorder_snapshot(struct recorder *recorder, bool rearms, struct error *error)
{
	return save_rest(recorder, rearms, instance_sync(recorder->instance, error), error);
}

/* Stops the instance and writes the rest, even after the failure @err. Returns the first one. */
int recorder_end(struct recorder *recorder, int err, struct error *error)
{
	in_any_case(err, error, instance_stop(recorder->instance, why));
	if (!err && !recorder->instance->overwrites)
		err = recorder_drain(recorder, error);
	return save_rest(recorder, false, err, error);
}

/* Leaves the writer open. */
void recorder_release(struct recorder *recorder)
{
	symbolizer_free(recorder->symbolizer);
	tep_free(recorder->tep);
	free(recorder->points);
}

static int save_energy(const struct recorder *recorder, const struct energy *energy,
		       struct error *error)
{
	char *text;
	int err;

	if (!energy->count)
		return 0;
	text = energy_describe(energy);
	if (!text)
		return error_no_memory(error);
	err = ktr_writer_note(recorder->writer,
			      &(struct note){ "energy", recorder->instance->time, text }, error);
	free(text);
	return err;
}

static int save_task_lists(const struct recorder *recorder, struct task_list *start,
			   struct error *error)
{
	struct task_list end;
	size_t size;
	char *table;
	int err;

	task_list_take(&end);
	err = instance_load(recorder->instance, KTRACER_VIEW_TASKS, &table, &size, error);
	if (!err) {
		task_list_narrow(start, (void *)table, size / sizeof(struct ktracer_task));
		task_list_narrow(&end, (void *)table, size / sizeof(struct ktracer_task));
		free(table);
	}
	err = err ?: task_list_save(&end, true, recorder->writer, error);
	err = err ?: task_list_save(start, false, recorder->writer, error);
	task_list_release(&end);
	return err;
}

/*
 * Writes the energy and the task lists, after the last events. @start is the list from before the
 * first. The recording is worth keeping if this fails.
 */
int recorder_save_surroundings(const struct recorder *recorder, struct task_list *start,
			       const struct energy *energy, struct error *error)
{
	struct error cause;
	int err = save_energy(recorder, energy, &cause);

	if (err)
		return error_set(error, err, "the energy counters were not saved: %s", cause.text);
	err = save_task_lists(recorder, start, &cause);
	return err ? error_set(error, err, "the tasks' states were not saved: %s", cause.text) : 0;
}
