// SPDX-License-Identifier: GPL-2.0-only
/* ktrace-report offcpu: where tasks waited, who woke them, and who was never woken. */
#include "analysis/profile/offcpu.h"
#include "base/console.h"
#include "base/json.h"
#include "base/units.h"
#include "export/folded.h"
#include "report/stacks.h"

#define BRIEF_KERNEL_FRAMES 2
#define BRIEF_FRAMES 6

/**
 * struct stack_cell - a stack in a table, given frame by frame from the innermost
 * @table: the table
 * @is_json: whether it is an array of all their names; people get the innermost of each half
 * @shown: the frames so far
 * @is_short: whether the latest was left out
 * @text: the cell for people
 */
struct stack_cell {
	struct table *table;
	bool is_json;
	unsigned int shown;
	bool is_short;
	char text[512];
};

static void cell_begin(struct stack_cell *cell, struct table *table)
{
	*cell = (struct stack_cell){ .table = table, .is_json = table->request->json };
	if (cell->is_json && table_json_value(table))
		output_char(table->out, '[');
}

static void cell_add(struct stack_cell *cell, const char *name, bool is_kernel)
{
	const bool is_short = cell->shown >= (is_kernel ? BRIEF_KERNEL_FRAMES : BRIEF_FRAMES);
	const size_t used = strlen(cell->text);

	if (cell->is_json) {
		output_string(cell->table->out, cell->shown++ ? "," : "");
		json_string(cell->table->out, NULL, name);
		return;
	}
	if (!is_short || !cell->is_short)
		snprintf(cell->text + used, sizeof(cell->text) - used, "%s%s", used ? " < " : "",
			 is_short ? "..." : name);
	cell->shown += !is_short;
	cell->is_short = is_short;
}

static void cell_end(struct stack_cell *cell)
{
	if (cell->is_json)
		output_char(cell->table->out, ']');
	else
		table_text(cell->table, cell->shown ? cell->text : NULL);
}

static void begin_section(struct table *table, struct output *out, const struct request *request,
			  const char *key, const char *heading, const struct column *columns)
{
	if (!request->json) {
		output_char(out, '\n');
		report_heading(out, heading);
	}
	table_begin(table, out, request, key, columns);
}

static void write_stack(struct table *table, const struct stack_node *node, uint64_t whole)
{
	const struct stack_node *task = node;
	struct stack_cell cell;

	while (task->depth > 1)
		task = task->parent;
	table_share(table, whole ? (double)node->self / whole : 0);
	table_duration(table, node->self);
	table_number(table, node->count);
	table_text(table, task->function->name);
	cell_begin(&cell, table);
	for (; node != task; node = node->parent)
		cell_add(&cell, node->function->name, node->function->kind == FRAME_KIND_KERNEL);
	cell_end(&cell);
}

static int write_stacks(struct output *out, const struct request *request,
			const struct stack_tree *tree)
{
	static const struct column columns[] = {
		{ "SHARE", "share", 6 }, { "TIME", "total_ns", 10 }, { "WAITS", "count", 6 },
		{ "TASK", "comm", -15 }, { "STACK", "stack", -1 },   {}
	};
	struct table table;
	size_t count;
	const struct stack_node **stacks = stack_tree_heaviest(tree, &count);

	if (!stacks)
		return -ENOMEM;
	begin_section(&table, out, request, "stacks", "Stacks", columns);
	for (size_t i = 0; i < count; i++)
		if (table_row(&table))
			write_stack(&table, stacks[i], tree->root.total);
	table_end(&table);
	free(stacks);
	return 0;
}

static void write_wakers(struct output *out, const struct request *request,
			 const struct tally *wakers)
{
	static const struct column columns[] = { { "TIME", "total_ns", 10 },
						 { "WAITS", "count", 6 },
						 { "WOKEN", "comm", -15 },
						 { "CONTEXT", "waker_ctx", -7 },
						 { "TID", "waker_tid", 7 },
						 { "WAKER", "waker_comm", -1 },
						 {} };
	struct table table;

	if (!wakers->count && !request->json)
		return;
	begin_section(&table, out, request, "wakers", "Wakers", columns);
	for (size_t i = 0; i < wakers->count; i++) {
		const struct offcpu_waker *waker = wakers->rows[i];

		if (!table_row(&table))
			continue;
		table_duration(&table, waker->total);
		table_number(&table, waker->count);
		table_text(&table, waker->key.woken);
		table_text(&table, event_context_name(waker->key.context));
		if (waker->key.context == CONTEXT_TASK)
			table_number(&table, waker->key.tid);
		else
			table_none(&table);
		table_text(&table, *waker->key.comm ? waker->key.comm : NULL);
	}
	table_end(&table);
}

static void write_open_wait(struct table *table, const struct source *source,
			    const struct open_wait *wait)
{
	const struct proc_task *task = wait->task;
	struct stack_cell cell;

	if (wait->duration)
		table_duration(table, wait->duration);
	else
		table_none(table);
	if (table_json_value(table))
		output_string(table->out, wait->is_whole ? "true" : "false");
	table_number(table, task->pid);
	table_number(table, task->tid);
	table_text(table, task->comm);
	table_text(table, (char[]){ task->state, '\0' });
	table_text(table, proc_task_syscall_name(source, task));
	cell_begin(&cell, table);
	for (size_t i = 0; i < task->frame_count; i++)
		cell_add(&cell, task->frames[i].function, task->frames[i].is_kernel);
	if (task->is_cut)
		cell_add(&cell, STACK_CUT, false);
	cell_end(&cell);
}

static void write_open_waits(struct output *out, const struct request *request,
			     const struct source *source, const struct open_waits *open)
{
	static const struct column columns[] = { { "AT LEAST", "at_least_ns", 10 },
						 { NULL, "never_ran", 0 },
						 { NULL, "pid", 0 },
						 { "TID", "tid", 7 },
						 { "TASK", "comm", -15 },
						 { "STATE", "state", -5 },
						 { "SYSCALL", "syscall", -15 },
						 { "STACK", "stack", -1 },
						 {} };
	struct table table;

	if (!open->end.count && request->json) {
		json_string(out, "open", NULL);
		return;
	}
	if (!open->count && !request->json) {
		output_string(out, open->end.count ?
					   "\nNo task was still blocked at the end.\n" :
					   "\nIt is not known who was still blocked at the end.\n");
	} else {
		begin_section(&table, out, request, "open", "Still blocked at the end", columns);
		for (size_t i = 0; i < open->count; i++)
			if (table_row(&table))
				write_open_wait(&table, source, &open->waits[i]);
		table_end(&table);
	}
	if (open->idle_count && !request->json) {
		output_string(out, "Idle kernel threads, left out: ");
		output_unsigned(out, open->idle_count);
		output_char(out, '\n');
	}
}

static int write_tables(struct output *out, const struct request *request,
			const struct offcpu *offcpu, const char *summary)
{
	const struct stack_tree *tree = &offcpu->tree;
	int err;

	if (request->json) {
		json_unsigned(out, "waits", tree->charges);
		json_unsigned(out, "total_ns", tree->root.total);
		json_unsigned(out, "preempted_ns", offcpu->preempted);
		stacks_json_share(out, "cut_share", stacks_cut_share(tree));
	} else {
		output_string(out, summary);
		if (offcpu->preempted) {
			output_string(out, "\nOf that time, ");
			units_write_duration(out, offcpu->preempted);
			output_string(out, " was spent waiting for a CPU after a preemption");
		}
		output_string(out, "\n\n");
	}
	err = stacks_write_functions(out, request, tree, NULL) ?: write_stacks(out, request, tree);
	write_wakers(out, request, &offcpu->wakers);
	return err;
}

static int show(const struct request *request, const struct pass *pass, const struct offcpu *offcpu,
		struct error *error)
{
	const struct stacks_summary summary = stacks_summarize(&offcpu->tree, "waits", NULL);
	const struct flame flame = {
		.tree = &offcpu->tree,
		.title = "Time off a CPU",
		.subtitle = summary.text,
		.color = flame_cool,
	};
	struct terminal terminal;
	int err = stacks_draw(request, pass, &flame, error), ended;

	if (err)
		return err;
	report_begin(&terminal, request, pass);
	if (request->folded) {
		folded_write(&terminal.out, &offcpu->tree);
	} else {
		err = write_tables(&terminal.out, request, offcpu, summary.text);
		write_open_waits(&terminal.out, request, pass->source, &offcpu->open);
	}
	ended = report_end(&terminal, request, pass, error);
	return err ? error_no_memory(error) : ended;
}

/* The tasks at the end are worth showing alone: a snapshot of a hung machine has nothing else. */
static int check_events(const struct pass *pass, const struct offcpu *offcpu, struct error *error)
{
	int err;

	if (pass_has_waits(pass) || stacks_were_asked(pass, ITEM_OFFCPU))
		return 0;
	err = pass_lacks(pass,
			 pass->source->tracer->gives_waits ? "waits that ended" :
							     "stacks of switches",
			 "offcpu", error);
	if (!offcpu->open.count)
		return err;
	console_note("%s; these are only the waits still open at its end", error->text);
	return 0;
}

static int offcpu_run(const struct request *request, struct error *error)
{
	struct offcpu offcpu;
	struct pass pass;
	int err = pass_open(&pass, request->file, &request->filter, error);

	if (err)
		return err;
	err = offcpu_read(&offcpu, &pass, error) ?: check_events(&pass, &offcpu, error);
	if (!err)
		err = show(request, &pass, &offcpu, error);
	offcpu_release(&offcpu);
	pass_close(&pass);
	return err;
}

const struct report offcpu_report = {
	.name = "offcpu",
	.summary = "where tasks waited, who woke them, and who still waits",
	.takes = REPORT_FOLDED | REPORT_SVG,
	.run = offcpu_run,
};
