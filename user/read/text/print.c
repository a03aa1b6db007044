// SPDX-License-Identifier: GPL-2.0-only
/* The EVENT column of the text view: a printer for each kind of event. */
#include <sys/wait.h>

#include "base/units.h"
#include "event/counter.h"
#include "read/text/print.h"
#include "timeline/probe.h"
#include "timeline/stack.h"
#include "timeline/value.h"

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
static void print_function(struct view *view, uint64_t address, bool with_offset)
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

/* The scheduler's events, and those of a task's life. */

static const char *state_verb(const char *letters)
{
	switch (letters[0]) {
	case 'R':
		return letters[1] == '+' ? "is preempted" : "stays runnable";
	case 'S':
	case 'I':
		return "sleeps";
	case 'D':
		return "blocks";
	case 'T':
	case 't':
		return "stops";
	case 'x':
	case 'X':
	case 'Z':
		return "is dead";
	case 'P':
		return "parks";
	default:
		return "leaves";
	}
}

/**
 * print_switch() - say why one task leaves the CPU, and how long the next has waited for it
 * @view: the view
 * @event: the event
 */
static void print_switch(struct view *view, const struct event *event)
{
	struct output *out = view->out;

	if (event->prev.task->tid) {
		output_string(out, state_verb(event->prev.state));
		output_string(out, " (");
		output_string(out, event->prev.state);
		output_string(out, "); ");
	}
	output_string(out, "switch to ");
	print_task(view, event->subject);
	if (event->has_duration) {
		output_string(out, ", after ");
		units_write_duration(out, event->duration);
		output_string(out, " runnable");
	}
}

/**
 * print_wake() - show the start of a wake-up, or its end on a run queue
 * @view: the view
 * @event: the event
 */
static void print_wake(struct view *view, const struct event *event)
{
	enum event_kind kind = event->type->kind;

	if (kind == EVENT_WAKING)
		output_string(view->out, "wakes ");
	else if (kind == EVENT_WAKEUP_NEW)
		output_string(view->out, "starts ");
	print_task(view, event->subject);
	if (kind == EVENT_WAKEUP)
		output_string(view->out, " is runnable");
	output_string(view->out, " on CPU ");
	output_signed(view->out, event_number(event, ROLE_CPU));
}

/**
 * print_migrate() - show a task's move to another CPU
 * @view: the view
 * @event: the event
 */
static void print_migrate(struct view *view, const struct event *event)
{
	output_string(view->out, "moves ");
	print_task(view, event->subject);
	output_string(view->out, " from CPU ");
	output_signed(view->out, event_number(event, ROLE_OLD_CPU));
	output_string(view->out, " to CPU ");
	output_signed(view->out, event_number(event, ROLE_CPU));
}

/**
 * print_fork() - show a new process or thread
 * @view: the view
 * @event: the event
 */
static void print_fork(struct view *view, const struct event *event)
{
	const struct task *child = event->subject;
	bool is_thread = child->pid != TASK_PID_UNKNOWN && child->pid != child->tid;

	output_string(view->out, is_thread ? "forks thread " : "forks ");
	print_task(view, child);
}

/**
 * print_exec() - show a new program, and the tid that its thread gave up for it
 * @view: the view
 * @event: the event
 */
static void print_exec(struct view *view, const struct event *event)
{
	int64_t old_tid = event_number(event, ROLE_OLD_TID);

	output_string(view->out, "executes ");
	print_bytes(view, event_bytes(event, ROLE_TEXT));
	if (old_tid != event->subject->tid) {
		output_string(view->out, ", from thread ");
		output_signed(view->out, old_tid);
	}
}

/**
 * print_exit() - show the end of a task, with its status or signal
 * @view: the view
 * @event: the event
 */
static void print_exit(struct view *view, const struct event *event)
{
	int code = event_number(event, ROLE_RESULT);
	struct output *out = view->out;

	if (!type_has(event->type, ROLE_RESULT)) {
		output_string(out, "exits");
	} else if (WIFEXITED(code)) {
		output_string(out, "exits with status ");
		output_unsigned(out, WEXITSTATUS(code));
	} else if (sigabbrev_np(WTERMSIG(code))) {
		output_string(out, "is killed by SIG");
		output_string(out, sigabbrev_np(WTERMSIG(code)));
	} else {
		output_string(out, "is killed by signal ");
		output_unsigned(out, WTERMSIG(code));
	}
}

/**
 * print_rename() - show a task's change of name
 * @view: the view
 * @event: the event
 */
static void print_rename(struct view *view, const struct event *event)
{
	output_string(view->out, "renames ");
	print_bytes(view, event_bytes(event, ROLE_OLD_COMM));
	output_char(view->out, '/');
	output_signed(view->out, event->subject->tid);
	output_string(view->out, " to ");
	print_bytes(view, event_bytes(event, ROLE_COMM));
}

/* Interrupts, and the work that they set off. */

/**
 * print_irq() - show the start or the end of a device's interrupt handler
 * @view: the view
 * @event: the event
 */
static void print_irq(struct view *view, const struct event *event)
{
	output_string(view->out, "irq ");
	output_signed(view->out, event_number(event, ROLE_NUMBER));
	if (event->type->kind == EVENT_IRQ_ENTRY) {
		output_string(view->out, " begins: ");
		print_bytes(view, event_bytes(event, ROLE_TEXT));
	} else {
		output_string(view->out,
			      event_number(event, ROLE_RESULT) ? " ends" : " ends, unhandled");
	}
}

/**
 * print_vector() - show the start or the end of one of the CPU's own interrupts
 * @view: the view
 * @event: the event
 */
static void print_vector(struct view *view, const struct event *event)
{
	const char *name = event->type->name;

	output_bytes(view->out, name, strrchr(name, '_') - name);
	output_string(view->out, event->type->kind == EVENT_VECTOR_ENTRY ? " interrupt begins" :
									   " interrupt ends");
}

/**
 * print_softirq() - show a softirq being raised, starting or ending
 * @view: the view
 * @event: the event
 */
static void print_softirq(struct view *view, const struct event *event)
{
	int64_t number = event_number(event, ROLE_NUMBER);
	const char *name = labels_find(event->type->labels, number);
	enum event_kind kind = event->type->kind;

	output_string(view->out, kind == EVENT_SOFTIRQ_RAISE ? "raises softirq " : "softirq ");
	if (name)
		output_string(view->out, name);
	else
		output_signed(view->out, number);
	if (kind != EVENT_SOFTIRQ_RAISE)
		output_string(view->out, kind == EVENT_SOFTIRQ_ENTRY ? " begins" : " ends");
}

/**
 * print_hrtimer() - show the start or the end of a timer's function
 * @view: the view
 * @event: the event
 */
static void print_hrtimer(struct view *view, const struct event *event)
{
	if (event->type->kind == EVENT_HRTIMER_EXIT) {
		output_string(view->out, "hrtimer ends");
		return;
	}
	output_string(view->out, "hrtimer begins: ");
	print_function(view, event_number(event, ROLE_FUNCTION), false);
}

/* Probes and trees of calls. */

#define INDENT 2

static void print_indent(struct view *view, const struct event *event)
{
	output_spaces(view->out, INDENT * event->depth);
}

static void print_name(struct view *view, const struct event *event)
{
	const char *name = probe_name(view->source, event);

	if (name)
		escape_string(view->out, name);
	else
		output_hex(view->out, event_number(event, ROLE_FUNCTION));
}

static void print_number(struct view *view, const struct value *value)
{
	const char *name = spelling_find_name(value->spelling, value->field, value->number);

	if (name)
		output_string(view->out, name);
	else
		value_write_number(view->out, value);
}

static void print_error(struct view *view, int64_t value)
{
	output_signed(view->out, value);
	output_string(view->out, " (");
	output_string(view->out, errno_name(value));
	output_char(view->out, ')');
}

/* A label comes from a print format, in which a register's % is doubled. */
static void print_label(struct view *view, struct bytes label)
{
	const char *percent;

	while ((percent = memmem(label.data, label.size, "%%", 2))) {
		escape_text(view->out, label.data, percent + 1 - label.data);
		label = (struct bytes){ percent + 2, label.data + label.size - percent - 2 };
	}
	print_bytes(view, label);
}

static void print_argument(struct view *view, const struct value *argument)
{
	struct output *out = view->out;

	print_label(view, argument->spelling->label);
	output_char(out, '=');
	if (argument->type == VALUE_MISSING) {
		output_char(out, '?');
	} else if (argument->type == VALUE_STRING) {
		output_char(out, '"');
		print_bytes(view, argument->bytes);
		output_string(out, argument->is_cut ? "\"..." : "\"");
	} else if (argument->field->is_address && errno_name(argument->number)) {
		print_error(view, argument->number);
	} else {
		print_number(view, argument);
	}
}

bool print_has_arguments(const struct event *event)
{
	return value_next(&(struct value){}, event);
}

/* Writes nothing if the probe fetched nothing, as "()" would say that the function takes none. */
void print_probe_arguments(struct view *view, const struct event *event)
{
	bool is_first = true;

	event_for_each_value(argument, event) {
		output_string(view->out, is_first ? "(" : ", ");
		print_argument(view, &argument);
		is_first = false;
	}
	if (!is_first)
		output_char(view->out, ')');
}

void print_caller(struct view *view, uint64_t address)
{
	output_string(view->out, " <- ");
	print_function(view, address, false);
}

/* In a tree, the caller is worth naming only if it is not the function above. */
static void print_call(struct view *view, const struct event *event)
{
	print_indent(view, event);
	print_name(view, event);
	if (type_has(event->type, ROLE_SP)) {
		view->open_function = event->sequence;
		view->open_caller = 0;
		if (!event->call.is_from_parent && probe_knows_caller(view->source, event))
			view->open_caller = event_number(event, ROLE_CALLER);
	} else if (probe_knows_caller(view->source, event)) {
		print_caller(view, event_number(event, ROLE_CALLER));
	}
}

static void print_kprobe(struct view *view, const struct event *event)
{
	output_string(view->out, event->type->name);
	output_char(view->out, ' ');
	if (event->type->kind == EVENT_KPROBE)
		print_function(view, event_number(event, ROLE_FUNCTION), true);
	else
		print_name(view, event);
	print_probe_arguments(view, event);
}

/* Ends a line with what a function returned, and how long it took. */
void print_return(struct view *view, const struct event *event)
{
	struct value result;
	bool has_result = value_read_result(&result, event);

	output_string(view->out, has_result ? " = " : " returns");
	if (has_result && !result.spelling->names && errno_name(result.number))
		print_error(view, result.number);
	else if (has_result && event->type->has_untyped_result)
		print_result(view, result.number);
	else if (has_result)
		print_number(view, &result);
	print_duration(view, event);
}

static void print_kretprobe(struct view *view, const struct event *event)
{
	output_string(view->out, event->type->name);
	output_char(view->out, ' ');
	print_name(view, event);
	print_return(view, event);
}

/* The line stays open, for the result. */
static void print_call_enter(struct view *view, const struct event *event)
{
	print_indent(view, event);
	if (view_has_shown(view, event->call.twin))
		output_string(view->out, "... ");
	print_name(view, event);
	print_probe_arguments(view, event);
	view->open_entry = event->sequence;
}

static void print_call_exit(struct view *view, const struct event *event)
{
	print_indent(view, event);
	output_string(view->out, "... ");
	print_name(view, event);
	print_return(view, event);
}

/* Stacks, samples and waits. */

#define FRAME_INDENT 4

static void start_frame(struct view *view, bool *is_line_open)
{
	if (*is_line_open)
		output_char(view->out, '\n');
	*is_line_open = true;
	output_spaces(view->out, view->event_column + FRAME_INDENT);
}

static void print_remark(struct view *view, bool *is_line_open, const char *remark)
{
	start_frame(view, is_line_open);
	output_string(view->out, remark);
}

static void print_user_frame(struct view *view, struct stack_frame frame)
{
	escape_string(view->out, frame.function);
	if (frame.address) {
		output_char(view->out, ' ');
		output_hex(view->out, frame.address);
	} else if (*frame.function != '[') {
		output_string(view->out, " [");
		escape_string(view->out, basename(frame.file));
		output_char(view->out, ']');
	}
}

/**
 * print_frames() - write a line for each frame of a stack, and leave the last one open
 * @view: the view
 * @event: an event with a stack
 * @is_line_open: whether a line is open already
 */
void print_frames(struct view *view, const struct event *event, bool is_line_open)
{
	struct stack stack = stack_of(view->source, event);

	for (size_t i = 0; i < stack.kernel_count; i++) {
		start_frame(view, &is_line_open);
		print_function(view, event_frame(event, i), true);
	}
	if (stack.kernel_count && stack.is_kernel_cut)
		print_remark(view, &is_line_open, "(more frames)");
	for (size_t i = stack.kernel_count; i < stack.count; i++) {
		start_frame(view, &is_line_open);
		print_user_frame(view, stack_frame(&stack, i));
	}
	if (stack.is_user_cut)
		print_remark(view, &is_line_open,
			     stack.count > stack.kernel_count ? "(more user frames)" :
								"(user frames missing)");
	else if (!stack.count)
		print_remark(view, &is_line_open, "(no frames)");
	if (stack.is_user_missing)
		view->caveat = VIEW_UNRESOLVED;
}

/* For a stack that does not come straight after its event. */
static void print_stack(struct view *view, const struct event *event)
{
	const struct stack_owner *owner = &event->stack;

	if (owner->sequence) {
		output_string(view->out, "stack of the ");
		output_string(view->out, owner->type->name);
		output_string(view->out, " at ");
		units_write_time(view->out, owner->time, 0);
		output_char(view->out, ':');
	} else {
		output_string(view->out, "stack of an event that is missing:");
	}
	print_frames(view, event, true);
}

static void print_sample(struct view *view, const struct event *event)
{
	struct counter counter = { event_number(event, ROLE_COUNTER),
				   event_number(event, ROLE_CONFIG) };

	output_string(view->out, "sample of ");
	if (counter_is_clock(counter))
		units_write_duration(view->out, event_number(event, ROLE_PERIOD));
	else
		output_unsigned(view->out, event_number(event, ROLE_PERIOD));
	output_char(view->out, ' ');
	output_string(view->out, counter_name(counter).text);
	print_frames(view, event, true);
}

static void print_waker(struct view *view, const struct event *event)
{
	output_string(view->out, ", woken by ");
	if (event->wait.waker_context != CONTEXT_TASK) {
		output_string(view->out, event->wait.waker_context == CONTEXT_SOFTIRQ ?
						 "a softirq" :
						 "an interrupt");
	} else if (event->wait.waker) {
		print_task(view, event->wait.waker);
	} else {
		output_string(view->out, "?/");
		output_signed(view->out, event_number(event, ROLE_WAKER));
	}
	output_string(view->out, " at ");
	units_write_time(view->out, event->wait.woken, 0);
}

static void print_offcpu(struct view *view, const struct event *event)
{
	bool is_older = event_number(event, ROLE_STATE) == WAIT_STATE_OLDER;

	output_string(view->out, "was off the CPU");
	if (event->has_duration) {
		output_string(view->out, is_older ? " for over " : " for ");
		units_write_duration(view->out, event->duration);
	}
	if (!is_older) {
		output_string(view->out, " (");
		output_string(view->out, event->wait.state);
		output_char(view->out, ')');
	}
	if (event->wait.woken)
		print_waker(view, event);
	print_frames(view, event, true);
}

/* The events that the tracer itself makes: marks, triggers, hotplug, suspends and losses. */

static void print_span(struct view *view, const struct event *event)
{
	print_indent(view, event);
	output_string(view->out, event->span.edge == SPAN_BEGIN ? "begin: " : "end: ");
	escape_string(view->out, event->span.name ?: "?");
	print_duration(view, event);
}

/**
 * print_mark() - show a user's text, without the newline that echo adds
 * @view: the view
 * @event: the event
 */
static void print_mark(struct view *view, const struct event *event)
{
	struct bytes text = event_bytes(event, ROLE_TEXT);

	if (event->span.edge != SPAN_NONE) {
		print_span(view, event);
		return;
	}
	if (text.size && text.data[text.size - 1] == '\n')
		text.size--;
	output_string(view->out, "mark: ");
	print_bytes(view, text);
}

/**
 * print_reconfigure() - show a change of the event list
 * @view: the view
 * @event: the event
 */
static void print_reconfigure(struct view *view, const struct event *event)
{
	output_string(view->out, "now recording events=");
	print_bytes(view, event_bytes(event, ROLE_TEXT));
}

/**
 * print_trigger() - show the condition that has just held
 * @view: the view
 * @event: the event
 */
static void print_trigger(struct view *view, const struct event *event)
{
	output_string(view->out, "TRIGGER: ");
	print_bytes(view, event_bytes(event, ROLE_TEXT));
	print_duration(view, event);
}

static void print_hotplug(struct view *view, const struct event *event)
{
	static const char *const words[EVENT_KINDS] = {
		[EVENT_CPU_STOPPING] = " is going offline",
		[EVENT_CPU_OFFLINE] = " is offline",
		[EVENT_CPU_STARTING] = " is starting",
		[EVENT_CPU_ONLINE] = " is online",
	};

	output_string(view->out, "CPU ");
	output_unsigned(view->out, event_number(event, ROLE_CPU));
	output_string(view->out, words[event->type->kind]);
	if (!event->has_duration)
		return;
	output_string(view->out, ", after ");
	units_write_duration(view->out, event->duration);
	output_string(view->out, " offline");
}

static void print_suspend(struct view *view, const struct event *event)
{
	const bool is_resume = event->type->kind == EVENT_RESUME;

	output_string(view->out, is_resume ? "the machine resumes" : "the machine suspends");
	if (event->has_duration) {
		output_string(view->out, ", after ");
		units_write_duration(view->out, event->duration);
	}
	if (event_number(event, ROLE_COUNT)) {
		output_string(view->out, "; the clock stood still for ");
		units_write_duration(view->out, event_number(event, ROLE_COUNT));
	}
}

/**
 * print_lost() - show how many events are missing, and why
 * @view: the view
 * @event: the event
 */
static void print_lost(struct view *view, const struct event *event)
{
	static const char *const reasons[LOST_CAUSES] = {
		[LOST_UNKNOWN] = "for an unknown reason",
		[KTRACER_LOST_FULL] = "the ring was full",
		[KTRACER_LOST_OVERWRITTEN] = "overwritten; this CPU is covered from here",
		[KTRACER_LOST_MISSED] = "the kernel missed the probe on ",
		[KTRACER_LOST_DAMAGED] = "the file is damaged here",
		[KTRACER_LOST_THROTTLED] = "perf throttled the samples; choose a longer period",
		[KTRACER_LOST_DISARMED] = "all kprobes were switched off, in debugfs",
	};

	output_string(view->out, event->lost.is_uncounted ? "LOST at least " : "LOST ");
	output_unsigned(view->out, event->lost.count);
	output_string(view->out, event->lost.count == 1 ? " event: " : " events: ");
	output_string(view->out, reasons[event->lost.cause]);
	if (event->lost.cause == KTRACER_LOST_MISSED)
		print_function(view, event_number(event, ROLE_FUNCTION), true);
}

/* Events that have no printer of their own. */

static void print_field(struct view *view, struct value *value)
{
	struct output *out = view->out;
	struct value element;

	output_char(out, ' ');
	output_string(out, value->field->name);
	output_char(out, '=');
	if (value->type == VALUE_STRING) {
		print_bytes(view, value->bytes);
	} else if (value->type == VALUE_ARRAY) {
		for (const char *comma = ""; value_take_element(&element, value); comma = ",") {
			output_string(out, comma);
			value_write_number(out, &element);
		}
	} else {
		value_write_number(out, value);
	}
}

/**
 * print_other() - show an event by its own print format, or failing that as a list of fields
 * @view: the view
 * @event: the event
 */
static void print_other(struct view *view, const struct event *event)
{
	output_string(view->out, event->type->name);
	output_char(view->out, ':');
	if (event_describe(event, &view->scratch)) {
		output_char(view->out, ' ');
		escape_text(view->out, view->scratch.buffer, view->scratch.len);
		return;
	}
	output_string(view->out, " [fields]");
	event_for_each_value(value, event)
		print_field(view, &value);
}

static const struct printer {
	void (*print)(struct view *view, const struct event *event);
	enum color color;
} printers[EVENT_KINDS] = {
	[EVENT_LOST] = { print_lost, COLOR_RED },
	[EVENT_RECONFIGURE] = { print_reconfigure, COLOR_BOLD },
	[EVENT_TRIGGER] = { print_trigger, COLOR_RED },
	[EVENT_CPU_STOPPING] = { print_hotplug, COLOR_BOLD },
	[EVENT_CPU_OFFLINE] = { print_hotplug, COLOR_BOLD },
	[EVENT_CPU_STARTING] = { print_hotplug, COLOR_BOLD },
	[EVENT_CPU_ONLINE] = { print_hotplug, COLOR_BOLD },
	[EVENT_SUSPEND] = { print_suspend, COLOR_BOLD },
	[EVENT_RESUME] = { print_suspend, COLOR_BOLD },
	[EVENT_MARK] = { print_mark, COLOR_BOLD },
	[EVENT_SWITCH] = { print_switch, COLOR_CYAN },
	[EVENT_WAKING] = { print_wake, COLOR_GREEN },
	[EVENT_WAKEUP] = { print_wake, COLOR_GREEN },
	[EVENT_WAKEUP_NEW] = { print_wake, COLOR_GREEN },
	[EVENT_MIGRATE] = { print_migrate, COLOR_CYAN },
	[EVENT_FORK] = { print_fork, COLOR_YELLOW },
	[EVENT_EXEC] = { print_exec, COLOR_YELLOW },
	[EVENT_EXIT] = { print_exit, COLOR_YELLOW },
	[EVENT_RENAME] = { print_rename, COLOR_YELLOW },
	[EVENT_SYS_ENTER] = { print_sys_enter, COLOR_NONE },
	[EVENT_SYS_EXIT] = { print_sys_exit, COLOR_NONE },
	[EVENT_IRQ_ENTRY] = { print_irq, COLOR_DIM },
	[EVENT_IRQ_EXIT] = { print_irq, COLOR_DIM },
	[EVENT_VECTOR_ENTRY] = { print_vector, COLOR_DIM },
	[EVENT_VECTOR_EXIT] = { print_vector, COLOR_DIM },
	[EVENT_SOFTIRQ_RAISE] = { print_softirq, COLOR_DIM },
	[EVENT_SOFTIRQ_ENTRY] = { print_softirq, COLOR_DIM },
	[EVENT_SOFTIRQ_EXIT] = { print_softirq, COLOR_DIM },
	[EVENT_HRTIMER_ENTRY] = { print_hrtimer, COLOR_DIM },
	[EVENT_HRTIMER_EXIT] = { print_hrtimer, COLOR_DIM },
	[EVENT_FUNCTION] = { print_call, COLOR_MAGENTA },
	[EVENT_KPROBE] = { print_kprobe, COLOR_MAGENTA },
	[EVENT_KRETPROBE] = { print_kretprobe, COLOR_MAGENTA },
	[EVENT_UPROBE] = { print_kprobe, COLOR_MAGENTA },
	[EVENT_CALL_ENTER] = { print_call_enter, COLOR_MAGENTA },
	[EVENT_CALL_EXIT] = { print_call_exit, COLOR_MAGENTA },
	[EVENT_STACK] = { print_stack, COLOR_DIM },
	[EVENT_SAMPLE] = { print_sample, COLOR_DIM },
	[EVENT_OFFCPU] = { print_offcpu, COLOR_DIM },
};

void print_event(struct view *view, const struct event *event)
{
	const struct printer *printer = &printers[event->type->kind];

	if (printer->color)
		output_color(view->out, printer->color);
	if (printer->print)
		printer->print(view, event);
	else
		print_other(view, event);
}
