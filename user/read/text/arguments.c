// SPDX-License-Identifier: GPL-2.0-only
/* A syscall's arguments. */
#include <fcntl.h>
#include <sys/socket.h>

#include <linux/futex.h>

#include "read/text/syscall.h"
#include "syscalls/constants.h"

static enum argument_type fcntl_argument(uint32_t command)
{
	switch (command) {
	case F_GETFD:
	case F_GETFL:
	case F_GETOWN:
	case F_GETPIPE_SZ:
	case F_GET_SEALS:
		return ARG_NONE;
	case F_DUPFD:
	case F_DUPFD_CLOEXEC:
	case F_SETOWN:
	case F_SETPIPE_SZ:
		return ARG_INT;
	case F_SETFD:
		return ARG_FD_FLAGS;
	case F_SETFL:
		return ARG_OPEN_FLAGS;
	default:
		return ARG_HEX;
	}
}

static enum argument_type futex_argument(uint32_t op, int index, enum argument_type type)
{
	static const uint8_t counts[] = {
		[FUTEX_WAIT] = 4,	[FUTEX_WAKE] = 3,     [FUTEX_REQUEUE] = 5,
		[FUTEX_LOCK_PI] = 4,	[FUTEX_LOCK_PI2] = 4, [FUTEX_UNLOCK_PI] = 2,
		[FUTEX_TRYLOCK_PI] = 2,
	};

	op &= FUTEX_CMD_MASK;
	if (op < ARRAY_SIZE(counts) && counts[op] && index >= counts[op])
		return ARG_NONE;
	if (index == 3 && (op == FUTEX_REQUEUE || op == FUTEX_CMP_REQUEUE || op == FUTEX_WAKE_OP ||
			   op == FUTEX_CMP_REQUEUE_PI))
		return ARG_UINT;
	return type;
}

/* Earlier arguments may decide what a later one is, and whether it is used at all. */
static enum argument_type type_at(const struct event *event, int index)
{
	const uint8_t *types = event->syscall.signature->types;
	const uint64_t *args = event->syscall.args;
	enum argument_type type = types[index];

	/* Other architectures have other flags, and pass some arguments in another order. */
	if (event->syscall.abi == SYSCALL_ABI_OTHER)
		return ARG_HEX;
	if (index < 2 || !type)
		return type;
	if (types[1] == ARG_FUTEX_OP)
		return futex_argument(args[1], index, type);
	if (types[1] == ARG_FCNTL)
		return fcntl_argument(args[1]);
	if (type == ARG_CREATE_MODE)
		return args[index - 1] & (O_CREAT | OPEN_TMPFILE) ? ARG_MODE : ARG_NONE;
	if (type == ARG_SOCKET_OPTION && (int)args[1] != SOL_SOCKET)
		return ARG_INT;
	return type;
}

static void print_pointer(struct view *view, const struct event *event, enum argument_type type,
			  uint64_t value)
{
	struct bytes copy = type == ARG_PATH ? event->syscall.path : event->syscall.data;

	if (type != ARG_POINTER && copy.size)
		print_copy(view, event, type, copy);
	else if (value)
		output_hex(view->out, value);
	else
		output_string(view->out, "NULL");
}

static void print_argument(struct view *view, const struct event *event, enum argument_type type,
			   uint64_t value)
{
	struct output *out = view->out;

	switch (type) {
	case ARG_INT:
		output_signed(out, (int32_t)value);
		break;
	case ARG_UINT:
		output_unsigned(out, (uint32_t)value);
		break;
	case ARG_LONG:
		output_signed(out, event->syscall.abi == KTRACER_ABI_COMPAT ? (int32_t)value :
									      (int64_t)value);
		break;
	case ARG_OFFSET:
		output_signed(out, value);
		break;
	case ARG_SIZE:
		output_unsigned(out, value);
		break;
	case ARG_HEX:
		print_register(view, value);
		break;
	case ARG_MODE:
		print_mode(view, value);
		break;
	case ARG_FD:
	case ARG_DIRFD:
		if (type == ARG_DIRFD && (int)value == AT_FDCWD)
			output_string(out, "AT_FDCWD");
		else
			print_fd(view, event, value);
		break;
	default:
		if (type == ARG_POINTER || type == ARG_PATH || argument_is_data(type))
			print_pointer(view, event, type, value);
		else
			constants_write(out, type, (uint32_t)value);
	}
}

/**
 * print_arguments() - show the arguments of a syscall's entry
 * @view: the view
 * @event: the event
 */
void print_arguments(struct view *view, const struct event *event)
{
	const uint64_t *next = event->syscall.args, *end = next + SYSCALL_ARGUMENTS;
	enum argument_type type;

	for (int index = 0; next < end && (type = type_at(event, index)); index++) {
		uint64_t value = *next++;

		if (type == ARG_OFFSET && event->syscall.abi == KTRACER_ABI_COMPAT && next < end)
			value |= *next++ << 32;
		if (index)
			output_string(view->out, ", ");
		print_argument(view, event, type, value);
	}
}
