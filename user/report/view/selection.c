// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdarg.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/array.h"
#include "base/shell.h"
#include "base/units.h"
#include "expression/expression.h"
#include "report/view/selection.h"

/*
 * Opening a long file takes as long as reading from a checkpoint, so it is kept open and unread.
 * Each job is a process, with its own copy of this to take.
 */
static struct source *spare;

bool tids_have(const struct tids *tids, int32_t tid)
{
	for (size_t i = 0; i < tids->count; i++)
		if (tids->list[i] == tid)
			return true;
	return false;
}

/* Returns 0 or -ENOMEM. */
int tids_toggle(struct tids *tids, int32_t tid)
{
	for (size_t i = 0; i < tids->count; i++)
		if (tids->list[i] == tid) {
			tids->list[i] = tids->list[--tids->count];
			return 0;
		}
	if (array_reserve(tids->list, tids->count + 1))
		return -ENOMEM;
	tids->list[tids->count++] = tid;
	return 0;
}

/* Opens a pass as pass_open_from() does. A call may be judged by an entry from any time before. */
int selection_read(const struct selection *selection, struct pass *pass,
		   const struct filter *filter, uint64_t from, struct error *error)
{
	const bool needs_all = filter_holds_entries(filter) || selection->is_damaged;
	struct source *source = spare;
	int err = source ? 0 : source_open(&source, selection->input, error);

	spare = NULL;
	err = err ?: pass_take(pass, source, selection->input, filter, needs_all ? 0 : from, error);
	if (!err && !selection->file)
		pass->source->name = FLIGHT_RECORDER_NAME;
	return err;
}

/* The times of the command line become the markers. The selection is to be closed in any case. */
int selection_open(struct selection *selection, const char *file, const struct filter *filter,
		   struct error *error)
{
	const struct filter_numbers *times = &selection->pass.settled.times;
	int err;

	*selection = (struct selection){ file, file ?: selection->copy.path, .copy.fd = -1,
					 .filter = *filter };
	if (filter->times.count > 1)
		return error_set(error, -EINVAL, "--time: view takes one range");
	err = file ? 0 : snapshot_hold(&selection->copy, error);
	err = err ?: selection_read(selection, &selection->pass, filter, 0, error);
	if (err) {
		selection->pass.source = NULL;
		return err;
	}
	if (times->count) {
		selection_mark(selection, times->ranges->first);
		selection_mark(selection, times->ranges->last);
	}
	selection->filter.times = (struct filter_numbers){};
	selection->filter.last = 0;
	if (selection->pass.source->ops->seek)
		err = source_open(&spare, selection->input, error);
	return err ?: selection_set_condition(selection, filter->where ?: "", error);
}

static __printf(2, 3) void add(struct command_line *command, const char *format, ...)
{
	const size_t used = strlen(command->text);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(command->text + used, sizeof(command->text) - used, format, arguments);
	va_end(arguments);
}

static int check(const struct selection *selection, struct filter *filter, char *where,
		 struct error *error)
{
	struct filter_run run;
	int err;

	filter->where = *where ? where : NULL;
	filter->where_needs_return = *where && expression_needs_return(where);
	err = filter_run_init(&run, filter, selection->pass.source,
			      timeline_types(selection->pass.timeline), error);
	filter_run_release(&run);
	return err;
}

/* A failure changes nothing. */
int selection_set_condition(struct selection *selection, const char *condition, struct error *error)
{
	struct filter filter = selection->filter;
	struct command_line where = {};
	int err;

	condition += strspn(condition, " ");
	if (strlen(condition) >= sizeof(selection->condition))
		return error_set(error, -E2BIG, "--where: is too long for view");
	add(&where, *condition && selection->hidden.count ? "(%s)" : "%s", condition);
	for (size_t i = 0; i < selection->hidden.count; i++)
		add(&where, "%stid != %d", *where.text ? " && " : "", selection->hidden.list[i]);
	err = check(selection, &filter, where.text, error);
	if (err)
		return err;
	filter.where = filter.where ? strdup(where.text) : NULL;
	if (*where.text && !filter.where)
		return error_no_memory(error);
	memmove(selection->condition, condition, strlen(condition) + 1);
	free(selection->where);
	selection->where = filter.where;
	selection->filter = filter;
	selection->version++;
	return 0;
}

/* Hides a thread, or shows it again. */
int selection_hide(struct selection *selection, int32_t tid, struct error *error)
{
	int err;

	if (tids_toggle(&selection->hidden, tid))
		return error_no_memory(error);
	err = selection_set_condition(selection, selection->condition, error);
	if (err)
		tids_toggle(&selection->hidden, tid);
	return err;
}

int selection_show_all(struct selection *selection, struct error *error)
{
	selection->hidden.count = 0;
	return selection_set_condition(selection, selection->condition, error);
}

/* A third marker replaces the older one. */
void selection_mark(struct selection *selection, uint64_t time)
{
	if (selection->mark_count == ARRAY_SIZE(selection->marks))
		selection->marks[0] = selection->marks[--selection->mark_count];
	selection->marks[selection->mark_count++] = time;
}

/* Between the two markers, or else all time. */
struct filter_range selection_range(const struct selection *selection)
{
	const uint64_t *marks = selection->marks;

	if (selection->mark_count < ARRAY_SIZE(selection->marks))
		return (struct filter_range){ 0, UINT64_MAX };
	return (struct filter_range){ MIN(marks[0], marks[1]), MAX(marks[0], marks[1]) };
}

static void add_word(struct command_line *command, const char *before, const char *word)
{
	char quoted[sizeof(command->text)];

	add(command, "%s%s", before, shell_quote(word, quoted, sizeof(quoted)));
}

static void add_numbers(struct command_line *command, const char *option,
			const struct filter_numbers *numbers)
{
	for (size_t i = 0; i < numbers->count; i++) {
		const struct filter_range *range = &numbers->ranges[i];

		add(command, "%s%" PRIu64, i ? "," : option, range->first);
		if (range->last != range->first)
			add(command, "-%" PRIu64, range->last);
	}
}

static void add_globs(struct command_line *command, const char *option,
		      const struct filter_globs *globs)
{
	for (size_t i = 0; i < globs->count; i++)
		add_word(command, option, globs->globs[i]);
}

static void add_time(struct command_line *command, uint64_t time)
{
	if (time && time != UINT64_MAX)
		add(command, "%s", units_exact_time(time).text);
}

/* Spells a command: its @start, the filters, the @range, and a @file unless that is NULL. */
void selection_command(const struct selection *selection, struct command_line *command,
		       const char *start, struct filter_range range, const char *file)
{
	const struct filter *filter = &selection->filter;

	*command->text = '\0';
	add(command, "%s", start);
	if (range.first || range.last != UINT64_MAX) {
		add(command, " --time ");
		add_time(command, range.first);
		add(command, "..");
		add_time(command, range.last);
	}
	add_numbers(command, " --pid ", &filter->pids);
	add_numbers(command, " --tid ", &filter->tids);
	add_numbers(command, " --cpu ", &filter->cpus);
	add_globs(command, " --comm ", &filter->comms);
	add_globs(command, " --event ", &filter->events);
	add_globs(command, " --exclude ", &filter->excluded);
	if (filter->has_min)
		add(command, " --min %" PRIu64 "ns", filter->min);
	if (filter->failed)
		add(command, " --failed");
	if (filter->where)
		add_word(command, " --where ", filter->where);
	if (file)
		add_word(command, *file == '-' ? " ./" : " ", file);
}

void selection_close(struct selection *selection)
{
	if (selection->pass.source)
		pass_close(&selection->pass);
	if (spare)
		source_close(spare);
	spare = NULL;
	if (selection->copy.fd >= 0)
		close(selection->copy.fd);
	free(selection->hidden.list);
	free(selection->where);
}
