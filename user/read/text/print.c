// SPDX-License-Identifier: GPL-2.0-only
#include "base/units.h"
#include "read/text/print.h"

/**
 * print_task() - write a task as NAME/TID, or as "idle"
 * @view: the view
 * @task: the task
 *
 * Return: the columns taken.
 */
int print_task(struct view *view, const struct task *task)
{
	int columns;

	if (!task->tid)
		return escape_string(view->out, "idle");
	columns = escape_string(view->out, task_name(task) ?: "?");
	output_char(view->out, '/');
	return columns + 1 + output_signed(view->out, task->tid);
}

/**
 * print_function() - write a kernel address by its function's name, if it has one
 * @view: the view
 * @address: the address
 * @with_offset: whether the place within the function matters
 */
void print_function(struct view *view, uint64_t address, bool with_offset)
{
	const struct symbol *symbol = source_find_symbol(view->source, address);

	if (!symbol) {
		output_hex(view->out, address);
		return;
	}
	escape_string(view->out, symbol->name);
	if (with_offset && address != symbol->address) {
		output_char(view->out, '+');
		output_hex(view->out, address - symbol->address);
	}
}

/**
 * print_result() - write a return value: in decimal, or in hex if it is more likely an address
 * @view: the view
 * @ret: the value
 */
void print_result(struct view *view, int64_t ret)
{
	if (ret >= INT32_MIN && ret <= INT32_MAX)
		output_signed(view->out, ret);
	else
		output_hex(view->out, ret);
}

/**
 * print_duration() - end a return's line with its duration, if that is known
 * @view: the view
 * @event: the return
 */
void print_duration(struct view *view, const struct event *event)
{
	if (!event->has_duration)
		return;
	output_color(view->out, COLOR_DIM);
	output_string(view->out, "  <");
	units_write_duration(view->out, event->duration);
	output_char(view->out, '>');
}
