// SPDX-License-Identifier: GPL-2.0-only
/* What a syscall's pointers and descriptors lead to. */
#include <linux/openat2.h>
#include <linux/sched.h>

#include "read/text/syscall.h"
#include "syscalls/constants.h"
#include "syscalls/socket_address.h"

#define MEMBER(copy, type, member) copy_number(copy, offsetof(type, member), sizeof(uint64_t))

static void print_quoted(struct view *view, struct bytes text)
{
	const char *quote;

	output_char(view->out, '"');
	while ((quote = memchr(text.data, '"', text.size))) {
		escape_text(view->out, text.data, quote - text.data);
		output_string(view->out, "\\\"");
		text = (struct bytes){ quote + 1, text.size - (quote + 1 - text.data) };
	}
	print_bytes(view, text);
	output_char(view->out, '"');
}

/**
 * print_fd() - show a descriptor, and what it refers to if that is known
 * @view: the view
 * @event: the entry or exit that has it
 * @fd: the descriptor
 */
void print_fd(struct view *view, const struct event *event, int fd)
{
	struct bytes name = event_fd_name(event, fd);

	output_signed(view->out, fd);
	if (!name.size)
		return;
	output_char(view->out, '<');
	print_bytes(view, name);
	output_char(view->out, '>');
}

/**
 * print_mode() - show a file's mode, in octal
 * @view: the view
 * @mode: the mode
 */
void print_mode(struct view *view, uint16_t mode)
{
	output_char(view->out, '0');
	for (int shift = 15; shift >= 0; shift -= 3)
		if (mode >> shift || shift < 6)
			output_char(view->out, '0' + (mode >> shift & 7));
}

static void print_argv(struct view *view, struct bytes copy)
{
	bool is_cut = copy_is_cut(copy);

	output_char(view->out, '[');
	while (copy.size) {
		print_quoted(view, copy_take_text(&copy));
		if (copy.size)
			output_string(view->out, ", ");
	}
	output_string(view->out, is_cut ? "...]" : "]");
}

static void print_address(struct view *view, struct bytes copy)
{
	struct socket_address address;

	socket_address_decode(&address, copy.data, copy.size);
	output_char(view->out, '{');
	constants_write(view->out, ARG_FAMILY, address.family);
	if (address.size) {
		output_string(view->out, ", ");
		print_quoted(view, (struct bytes){ address.text, address.size });
	}
	output_char(view->out, '}');
}

static void print_pair(struct view *view, const struct event *event, struct bytes copy)
{
	output_char(view->out, '[');
	print_fd(view, event, copy_number(copy, 0, sizeof(int)));
	output_string(view->out, ", ");
	print_fd(view, event, copy_number(copy, sizeof(int), sizeof(int)));
	output_char(view->out, ']');
}

/* i386 has calls for both widths, and ignores the upper half of the wider nanoseconds. */
static void print_timespec(struct view *view, const struct event *event, struct bytes copy)
{
	bool is_wide = copy.size >= 2 * sizeof(int64_t);
	size_t width = is_wide ? sizeof(int64_t) : sizeof(int32_t);
	int64_t seconds = copy_number(copy, 0, width), ns = copy_number(copy, width, width);

	output_string(view->out, "{tv_sec=");
	output_signed(view->out, is_wide ? seconds : (int32_t)seconds);
	output_string(view->out, ", tv_nsec=");
	output_signed(view->out, event->syscall.abi == KTRACER_ABI_COMPAT ? (int32_t)ns : ns);
	output_char(view->out, '}');
}

static void print_open_how(struct view *view, struct bytes copy)
{
	output_string(view->out, "{flags=");
	constants_write(view->out, ARG_OPEN_FLAGS, MEMBER(copy, struct open_how, flags));
	output_string(view->out, ", mode=");
	print_mode(view, MEMBER(copy, struct open_how, mode));
	output_string(view->out, ", resolve=");
	print_register(view, MEMBER(copy, struct open_how, resolve));
	output_char(view->out, '}');
}

static void print_clone_args(struct view *view, struct bytes copy)
{
	output_string(view->out, "{flags=");
	constants_write(view->out, ARG_CLONE_FLAGS, MEMBER(copy, struct clone_args, flags));
	output_string(view->out, ", exit_signal=");
	constants_write(view->out, ARG_SIGNAL, MEMBER(copy, struct clone_args, exit_signal));
	output_char(view->out, '}');
}

/**
 * print_copy() - show what a pointer led to
 * @view: the view
 * @event: the entry or exit that has the copy
 * @type: the pointer's type
 * @copy: the copy, not empty
 */
void print_copy(struct view *view, const struct event *event, enum argument_type type,
		struct bytes copy)
{
	switch (type) {
	case ARG_ARGV:
		print_argv(view, copy);
		break;
	case ARG_ADDRESS:
		print_address(view, copy);
		break;
	case ARG_FD_PAIR:
		print_pair(view, event, copy);
		break;
	case ARG_TIMESPEC:
		print_timespec(view, event, copy);
		break;
	case ARG_OPEN_HOW:
		print_open_how(view, copy);
		break;
	case ARG_CLONE_ARGS:
		print_clone_args(view, copy);
		break;
	default:
		print_quoted(view, copy_text(copy));
		if (copy_is_cut(copy))
			output_string(view->out, "...");
	}
}
