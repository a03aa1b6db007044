// SPDX-License-Identifier: GPL-2.0-only
/* Syscalls, in the manner of strace. */
#include "read/text/syscall.h"
#include "syscalls/errno_names.h"

static void print_name(struct view *view, const struct event *event)
{
	if (event->syscall.abi != KTRACER_ABI_NATIVE && event->syscall.abi != SYSCALL_ABI_OTHER) {
		output_string(view->out, syscall_abi_name(event->syscall.abi));
		output_char(view->out, ':');
	}
	if (event->syscall.name) {
		output_string(view->out, event->syscall.name);
	} else {
		output_string(view->out, "syscall_");
		output_signed(view->out, event->syscall.nr);
	}
}

/**
 * print_sys_enter() - show a call, and leave its line open for the result
 * @view: the view
 * @event: the event
 */
void print_sys_enter(struct view *view, const struct event *event)
{
	print_name(view, event);
	output_char(view->out, '(');
	print_arguments(view, event);
	output_char(view->out, ')');
	view->open_entry = event->sequence;
}

static void print_success(struct view *view, const struct event *event, int64_t ret)
{
	if (event->syscall.returns_fd)
		print_fd(view, event, ret);
	else if (event->syscall.signature->effect == EFFECT_ADDRESS && ret >= 0)
		print_register(view, ret);
	else if (event->syscall.signature->effect == EFFECT_UMASK && ret >= 0)
		print_mode(view, ret);
	else
		print_result(view, ret);
}

/* What the call wrote, and what could not be read at its entry. */
static void print_late_copies(struct view *view, const struct event *event)
{
	static const char *const labels[ARG_TYPES] = {
		[ARG_PATH2] = " path2=",
		[ARG_ATTRIBUTE] = " attribute=",
		[ARG_ARGV] = " argv=",
	};
	enum argument_type type;

	if (event->syscall.path.size) {
		output_string(view->out, " path=");
		print_copy(view, event, ARG_PATH, event->syscall.path);
	}
	type = event->syscall.data.size ? signature_data_type(event->syscall.signature) : ARG_NONE;
	if (type) {
		output_string(view->out, labels[type] ?: " ");
		print_copy(view, event, type, event->syscall.data);
	}
}

/**
 * print_sys_result() - show what a call returned, and how long it took
 * @view: the view
 * @event: the event
 */
void print_sys_result(struct view *view, const struct event *event)
{
	int64_t ret = event_number(event, ROLE_RESULT);
	const char *name = errno_name(ret);
	struct output *out = view->out;

	output_string(out, " = ");
	if (!name) {
		print_success(view, event, ret);
	} else if (errno_is_restart(ret)) {
		output_string(out, "? ");
		output_string(out, name);
	} else {
		output_color(out, COLOR_RED);
		output_string(out, "-1 ");
		output_string(out, name);
	}
	print_late_copies(view, event);
	print_duration(view, event);
}

/**
 * print_sys_exit() - show a return on a line of its own
 * @view: the view
 * @event: the event
 */
void print_sys_exit(struct view *view, const struct event *event)
{
	output_string(view->out, "... ");
	print_name(view, event);
	print_sys_result(view, event);
}
