/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts that a syscall's arguments and its result share. */
#ifndef READ_TEXT_SYSCALL_H
#define READ_TEXT_SYSCALL_H

#include "read/text/print.h"

void print_fd(struct view *view, const struct event *event, int fd);
void print_mode(struct view *view, uint16_t mode);
void print_copy(struct view *view, const struct event *event, enum argument_type type,
		struct bytes copy);

static inline void print_register(struct view *view, uint64_t value)
{
	if (value < 10)
		output_char(view->out, '0' + value);
	else
		output_hex(view->out, value);
}

#endif
