// SPDX-License-Identifier: GPL-2.0-only
/* Keeping a history, and looking things up in it. history_events.c fills it. */
#include "analysis/why/history.h"

#define ALL_SLICES (1U << 21)
#define FEWEST_SLICES 1024
#define GAPS_MAX 65536

struct text {
	char key[80];
};

/* Returns 0 or -ENOMEM; @history is to be released in either case. */
int history_init(struct history *history, struct pass *pass)
{
	size_t streams = pass->source->stream_count;

	*history = (struct history){
		.pass = pass,
		.takes_all = !strcmp(status_get(&pass->source->status, "scope") ?: "all", "all"),
		.tasks.size = sizeof(struct task_history),
		.segments = calloc(HISTORY_SEGMENTS, sizeof(*history->segments)),
		.cpus = calloc(streams + 1, sizeof(*history->cpus)),
		.slices_kept = ALL_SLICES / (streams + 1) + FEWEST_SLICES,
		.samples = calloc(HISTORY_SAMPLES, sizeof(*history->samples)),
		.gaps = calloc(GAPS_MAX, sizeof(*history->gaps)),
		.texts = TALLY_OF(struct text),
	};
	if (!history->segments || !history->cpus || !history->samples || !history->gaps)
		return -ENOMEM;
	for (size_t i = 0; i < streams; i++) {
		history->cpus[i].slices = calloc(history->slices_kept, sizeof(struct time_slice));
		if (!history->cpus[i].slices)
			return -ENOMEM;
	}
	return 0;
}

static bool is_kernel_thread(const struct source *source, const struct task *task)
{
	/* Each is a process of its own. */
	for (size_t i = 0; task->pid == task->tid && i < source->task_count; i++)
		if (source->tasks[i].tid == task->tid)
			return source->tasks[i].flags & KTRACER_TASK_KERNEL;
	return false;
}

/* Returns a task's task, with its present name; NULL if memory has run out. */
struct task_history *history_task(struct history *history, const struct task *live)
{
	struct task_history *task = task_map_get(&history->tasks, live);

	if (!task)
		return NULL;
	if (!task->open.task) {
		task->open.task = task;
		task->is_kernel = history->takes_all &&
				  is_kernel_thread(history->pass->source, live);
	}
	task->tid = live->tid;
	memcpy(task->comm, live->comm, sizeof(task->comm));
	return task;
}

/* Returns a lasting copy of the start of @bytes; NULL if memory has run out. */
const char *history_text(struct history *history, const char *bytes, size_t size)
{
	struct text text = {};

	memcpy(text.key, bytes, size < sizeof(text.key) ? size : sizeof(text.key) - 1);
	return tally_get(&history->texts, &text);
}

/* Ends what a task has been doing, which was not running, and keeps that as a segment. */
void history_push(struct history *history, struct task_history *task, uint64_t to)
{
	struct segment *segment = &history->segments[++history->segment_count % HISTORY_SEGMENTS];

	*segment = task->open;
	segment->to = to > segment->from ? to : segment->from;
	segment->previous = task->last;
	task->last = history->segment_count;
	task->open.from = segment->to;
}

/* With too many gaps to keep, the last grows: to know less is safe. */
void history_note_gap(struct history *history, uint64_t from, uint64_t to)
{
	struct time_range *gaps = history->gaps;
	size_t count = history->gap_count;

	if (count && (gaps[count - 1].to >= from || count == GAPS_MAX))
		gaps[count - 1].to = to;
	else
		gaps[history->gap_count++] = (struct time_range){ from, to };
}

bool history_has_gap(const struct history *history, uint64_t from, uint64_t to)
{
	size_t low = 0, high = history->gap_count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (history->gaps[middle].to <= from)
			low = middle + 1;
		else
			high = middle;
	}
	return low < history->gap_count && history->gaps[low].from < to;
}

/* Finds the last slice of a CPU that began before @time, if that is still kept. */
bool history_find_slice(const struct history *history, size_t stream, uint64_t time,
			uint64_t *slice)
{
	uint64_t high = history->cpus[stream].slice_count;
	uint64_t oldest = high > history->slices_kept ? high - history->slices_kept : 0,
		 low = oldest;

	while (low < high) {
		uint64_t middle = (low + high) / 2;

		if (history_slice(history, stream, middle)->from < time)
			low = middle + 1;
		else
			high = middle;
	}
	*slice = low - 1;
	return low > oldest;
}

/* The stack that most of a task's samples in that time have; without a majority, one of them. */
const struct stack_node *history_usual_stack(const struct history *history,
					     const struct task_history *task, uint64_t from,
					     uint64_t to)
{
	const struct stack_node *usual = NULL;
	uint64_t id = history->sample_count;
	size_t lead = 0;

	for (; id && history->sample_count - id < HISTORY_SAMPLES; id--) {
		const struct stack_sample *sample = &history->samples[(id - 1) % HISTORY_SAMPLES];

		if (sample->time < from)
			break;
		if (sample->time > to || sample->task != task)
			continue;
		if (!lead)
			usual = sample->stack;
		lead += sample->stack == usual ? 1 : -1;
	}
	return usual;
}

void history_release(struct history *history)
{
	for (size_t i = 0; history->cpus && i < history->pass->source->stream_count; i++)
		free(history->cpus[i].slices);
	free(history->cpus);
	free(history->segments);
	free(history->samples);
	free(history->gaps);
	stack_tree_release(&history->stacks);
	tally_release(&history->texts);
	task_map_release(&history->tasks);
}
