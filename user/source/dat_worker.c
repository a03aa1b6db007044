// SPDX-License-Identifier: GPL-2.0-only
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include <trace-cmd.h>
#include <ktracer/clock.h>
#include <ktracer/record.h>

#include "source/dat_worker.h"
#include "source/guard.h"

/* Without a new event. Under emulation, a whole kernel's formats and symbols take seconds. */
#define STALL_SECONDS 20
#define GROWTH_MAX_KIB (512 << 10)
/* A batch ends with the event that takes it past its share of this, or past BATCH_FULL. */
#define BATCHES_SIZE (32 << 20)
#define BATCH_FULL (64 << 10)
#define BATCH_MAX (BATCH_FULL + sizeof(struct dat_record) + KTRACER_EVENT_MAX + 8)
#define HOST_PAGE 4096UL

/**
 * struct place - how far the child has read a lane
 * @record: the latest event, which keeps its page in memory; or NULL
 * @count: the events so far
 */
struct place {
	struct tep_record *record;
	uint64_t count;
};

/* The child's. */
static struct {
	struct dat_survey *survey;
	struct tracecmd_input *buffers[DAT_BUFFERS_MAX];
	struct tep_handle *tep;
	uint32_t page_size;
	struct place *places;
	bool *is_printk;
	struct trace_seq text;
	volatile sig_atomic_t idle_ticks;
} child;

/* These are printed from formats that lie outside the event, which only the library knows. */
bool dat_is_printk(const char *system, const char *name)
{
	return !strcmp(system, "ftrace") && (!strcmp(name, "bprint") || !strcmp(name, "bputs"));
}

static bool transmit(int socket, const void *data, size_t size)
{
	while (size) {
		ssize_t sent = send(socket, data, size, MSG_NOSIGNAL);

		if (sent < 0 && errno != EINTR)
			return false;
		data = (const char *)data + MAX(sent, 0);
		size -= MAX(sent, 0);
	}
	return true;
}

static bool receive(int socket, void *data, size_t size)
{
	while (size) {
		ssize_t got = recv(socket, data, size, 0);

		if (!got || (got < 0 && errno != EINTR))
			return false;
		data = (char *)data + MAX(got, 0);
		size -= MAX(got, 0);
	}
	return true;
}

static void tick(int number)
{
	if (++child.idle_ticks > STALL_SECONDS * GUARD_TICKS_PER_SECOND)
		_exit(GUARD_SLOW);
	/* NOLINTNEXTLINE(bugprone-signal-handler): it makes bare system calls. */
	guard_check_growth(GROWTH_MAX_KIB);
}

/* The library maps up to all of a CPU's part of the file, which would stay resident as it is read. */
static void drop_page(const struct tep_record *old, const struct tep_record *next)
{
	char *page = (char *)old->data - (uintptr_t)old->data % HOST_PAGE;

	if (old->offset / HOST_PAGE != next->offset / HOST_PAGE &&
	    (uintptr_t)old->data % HOST_PAGE == old->offset % HOST_PAGE + sizeof(uint32_t))
		madvise(page, HOST_PAGE, MADV_DONTNEED);
}

static bool is_possible(const struct tep_record *record)
{
	return record->size >= DAT_COMMON_SIZE && record->size <= KTRACER_EVENT_MAX &&
	       record->offset % child.page_size + record->size <= child.page_size &&
	       record->ts < KTRACER_TIME_NS && record->cpu >= 0 && record->cpu < DAT_CPUS_MAX;
}

/* Moves on by one event. Returns false at the end, or at one that cannot be right. */
static bool advance(struct dat_lane *lane, struct place *place)
{
	struct tracecmd_input *buffer = child.buffers[lane->buffer];
	struct tep_record *old = place->record, *next;
	bool is_wrong;

	if (old || !lane->events)
		next = tracecmd_read_data(buffer, lane->index);
	else
		next = tracecmd_read_cpu_first(buffer, lane->index);
	is_wrong = next && (!is_possible(next) || (old && next->offset <= old->offset));
	lane->is_damaged |= is_wrong;
	if (is_wrong)
		tracecmd_free_record(next);
	place->record = is_wrong ? NULL : next;
	if (old && place->record)
		drop_page(old, next);
	tracecmd_free_record(old);
	if (!place->record)
		return false;
	place->count++;
	child.idle_ticks = 0;
	return true;
}

static uint16_t id_of(const struct tep_record *record)
{
	return tep_read_number(child.tep, record->data, sizeof(uint16_t));
}

/* A bad page ends a lane just as its last does, but for a complaint on standard error. */
static void survey_lane(struct dat_lane *lane)
{
	off_t complaints = lseek(STDERR_FILENO, 0, SEEK_CUR);
	struct dat_survey *survey = child.survey;
	struct place place = {};

	while (advance(lane, &place)) {
		const struct tep_record *record = place.record;
		uint16_t id = id_of(record);

		lane->cpu = record->cpu;
		lane->last = MAX(lane->last, record->ts);
		lane->missed += MAX(record->missed_events, 0);
		lane->uncounted += record->missed_events < 0;
		if (!survey->occurs[id])
			memcpy(survey->heads[id], record->data, MIN(record->size, DAT_HEAD_SIZE));
		survey->occurs[id] = true;
	}
	lane->events = place.count;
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

static void survey_file(const char *path)
{
	struct tracecmd_input *top = tracecmd_open(path, TRACECMD_FL_LOAD_NO_PLUGINS);
	struct dat_survey *survey = child.survey;
	int count = top ? tracecmd_buffer_instances(top) + 1 : 0;

	survey->is_too_wide = count > DAT_BUFFERS_MAX;
	if (!top || survey->is_too_wide)
		return;
	child.tep = tracecmd_get_tep(top);
	for (int i = 0; i < count; i++) {
		child.buffers[i] = i ? tracecmd_buffer_instance_handle(top, i - 1) : top;
		if (!child.buffers[i])
			return;
		if (i)
			snprintf(survey->buffers[i], DAT_NAME_SIZE, "%s",
				 tracecmd_buffer_instance_name(top, i - 1));
		survey_buffer(i);
	}
	for (int i = 0; i < tep_get_events_count(child.tep); i++) {
		const struct tep_event *format = tep_get_event(child.tep, i);

		child.is_printk[(uint16_t)format->id] |= dat_is_printk(format->system, format->name);
	}
	survey->is_open = true;
}

static size_t pack(struct dat_record *packed, struct tep_record *record)
{
	*packed = (struct dat_record){ record->ts, record->missed_events, record->size };
	memcpy(packed->data, record->data, record->size);
	if (child.is_printk[id_of(record)]) {
		trace_seq_reset(&child.text);
		tep_print_event(child.tep, &child.text, record, "%s", TEP_PRINT_INFO);
		packed->size = MIN(DAT_COMMON_SIZE + child.text.len, KTRACER_EVENT_MAX - 1);
		memcpy(packed->data + DAT_COMMON_SIZE, child.text.buffer,
		       packed->size - DAT_COMMON_SIZE);
		packed->data[packed->size++] = '\0';
	}
	return dat_record_size(packed);
}

static void serve(int socket, char *batch)
{
	const size_t full = MIN(BATCH_FULL, BATCHES_SIZE / (child.survey->lane_count + 1));
	uint32_t index, size;

	while (receive(socket, &index, sizeof(index))) {
		struct dat_lane *lane = &child.survey->lanes[index];
		struct place *place = &child.places[index];

		for (size = 0; size < full && place->count < lane->events;) {
			if (!advance(lane, place))
				_exit(GUARD_CRASHES);
			size += pack((void *)(batch + size), place->record);
		}
		if (!transmit(socket, &size, sizeof(size)) || !transmit(socket, batch, size))
			return;
	}
}

static void run_child(const struct dat_worker *worker, uint32_t page_size, int socket)
{
	int complaints = memfd_create("complaints", 0);
	char *batch = calloc(1, BATCH_MAX);

	child.survey = worker->survey;
	child.page_size = page_size;
	child.places = calloc(DAT_LANES_MAX, sizeof(*child.places));
	child.is_printk = calloc(DAT_IDS, sizeof(bool));
	trace_seq_init(&child.text);
	guard_start(tick);
	if (!batch || !child.places || !child.is_printk)
		_exit(GUARD_LARGE);
	if (dup2(complaints, STDOUT_FILENO) < 0 || dup2(complaints, STDERR_FILENO) < 0)
		_exit(GUARD_CRASHES);
	tracecmd_set_loglevel(TEP_LOG_WARNING);
	tep_set_loglevel(TEP_LOG_NONE);
	survey_file(worker->path);
	guard_check_growth(GROWTH_MAX_KIB);
	if (transmit(socket, "", 1))
		serve(socket, batch);
	_exit(GUARD_SAFE);
}

static enum guard_verdict end_child(struct dat_worker *worker)
{
	enum guard_verdict verdict;

	/* Later children have copies of the descriptor. */
	shutdown(worker->socket, SHUT_RDWR);
	close(worker->socket);
	verdict = guard_wait(worker->child);
	worker->child = 0;
	return verdict;
}

static int explain_silence(struct dat_worker *worker, struct error *error)
{
	switch (worker->child ? end_child(worker) : GUARD_CRASHES) {
	case GUARD_SLOW:
		return error_set(error, -EBADMSG, "%s: libtracecmd takes too long on it",
				 worker->path);
	case GUARD_LARGE:
		return error_set(error, -EBADMSG, "%s: libtracecmd needs over %d MiB for it",
				 worker->path, GROWTH_MAX_KIB >> 10);
	default:
		return error_set(error, -EBADMSG, "%s: too damaged for libtracecmd to read",
				 worker->path);
	}
}

/**
 * dat_worker_start() - open a file, and find out what it holds
 * @worker: all zero; to be stopped even on failure
 * @path: the file; the name must outlive the worker
 * @page_size: that of its header
 * @error: describes a failure
 *
 * Return: 0 or a negative errno.
 */
int dat_worker_start(struct dat_worker *worker, const char *path, uint32_t page_size,
		     struct error *error)
{
	void *shared = mmap(NULL, sizeof(*worker->survey), PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int sockets[2], err;
	char done;
	pid_t pid;

	if (shared == MAP_FAILED)
		return error_no_memory(error);
	worker->survey = shared;
	worker->path = path;
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets))
		return error_set(error, -errno, "%s: cannot start a process to read it: %m", path);
	pid = fork();
	err = pid < 0 ? -errno : 0;
	close(sockets[!!pid]);
	if (!pid)
		run_child(worker, page_size, sockets[1]);
	if (err) {
		close(sockets[0]);
		return error_set(error, err, "%s: cannot start a process to read it: %m", path);
	}
	worker->child = pid;
	worker->socket = sockets[0];
	if (!receive(worker->socket, &done, 1))
		return explain_silence(worker, error);
	if (worker->survey->is_too_wide)
		return error_set(error, -EFBIG, "%s: has over %d instances, or %d buffers of CPUs",
				 path, DAT_BUFFERS_MAX - 1, DAT_LANES_MAX);
	return worker->survey->is_open ? 0 : explain_silence(worker, error);
}

/**
 * dat_worker_fetch() - get the next events of a lane
 * @worker: the worker
 * @lane: the lane's index in the survey
 * @batch: is replaced; by an empty one, at the end of the lane
 * @error: describes a failure
 *
 * Return: 0 or a negative errno.
 */
int dat_worker_fetch(struct dat_worker *worker, uint32_t lane, struct dat_batch *batch,
		     struct error *error)
{
	uint32_t size;
	char *data;

	batch->size = 0;
	if (!worker->child || !transmit(worker->socket, &lane, sizeof(lane)) ||
	    !receive(worker->socket, &size, sizeof(size)) || size > BATCH_MAX)
		return explain_silence(worker, error);
	data = realloc(batch->data, size + 1);
	if (!data)
		return error_no_memory(error);
	batch->data = data;
	if (!receive(worker->socket, data, size))
		return explain_silence(worker, error);
	batch->size = size;
	return 0;
}

void dat_worker_stop(struct dat_worker *worker)
{
	if (worker->child)
		end_child(worker);
	if (worker->survey)
		munmap(worker->survey, sizeof(*worker->survey));
}
