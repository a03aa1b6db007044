// SPDX-License-Identifier: GPL-2.0-only
#include "base/json.h"
#include "read/json/syscall.h"
#include "syscalls/socket_address.h"

static void write_bytes(struct output *out, const char *key, struct bytes text)
{
	json_key(out, key);
	escape_json(out, text.data, text.size);
}

static void write_cut(struct output *out, const char *key, struct bytes copy)
{
	if (!copy_is_cut(copy))
		return;
	output_string(out, ",\"");
	output_string(out, key);
	output_string(out, "_cut\":true");
}

static void write_text(struct output *out, const char *key, struct bytes copy)
{
	write_bytes(out, key, copy_text(copy));
	write_cut(out, key, copy);
}

static void write_argv(struct output *out, struct bytes copy)
{
	json_key(out, "argv");
	output_char(out, '[');
	for (struct bytes rest = copy; rest.size;) {
		struct bytes word = copy_take_text(&rest);

		escape_json(out, word.data, word.size);
		output_char(out, rest.size ? ',' : ']');
	}
	write_cut(out, "argv", copy);
}

static void write_data(struct output *out, enum argument_type type, struct bytes copy)
{
	struct socket_address address;

	switch (type) {
	case ARG_PATH2:
		write_text(out, "path2", copy);
		break;
	case ARG_ATTRIBUTE:
		write_text(out, "attribute", copy);
		break;
	case ARG_ARGV:
		write_argv(out, copy);
		break;
	case ARG_ADDRESS:
		socket_address_decode(&address, copy.data, copy.size);
		json_unsigned(out, "family", address.family);
		if (address.size)
			write_bytes(out, "address", (struct bytes){ address.text, address.size });
		break;
	case ARG_FD_PAIR:
		output_string(out, ",\"fds\":[");
		output_signed(out, (int)copy_number(copy, 0, sizeof(int)));
		output_char(out, ',');
		output_signed(out, (int)copy_number(copy, sizeof(int), sizeof(int)));
		output_char(out, ']');
		break;
	default:
		break;
	}
}

/**
 * json_syscall_details() - add the members for a syscall's copies and its descriptor
 * @out: the output, within an object that has a member already
 * @event: an entry or an exit
 */
void json_syscall_details(struct output *out, const struct event *event)
{
	const struct signature *signature = event->syscall.signature;
	struct bytes file = {};

	if (event->syscall.path.size)
		write_text(out, "path", event->syscall.path);
	if (event->syscall.data.size)
		write_data(out, signature_data_type(signature), event->syscall.data);

	if (event->syscall.returns_fd)
		file = event_fd_name(event, event_number(event, ROLE_RESULT));
	else if (event->type->kind == EVENT_SYS_ENTER &&
		 (signature->types[0] == ARG_FD || signature->types[0] == ARG_DIRFD))
		file = event_fd_name(event, event->syscall.args[0]);
	if (file.size)
		write_bytes(out, "file", file);
}
