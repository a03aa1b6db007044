/* SPDX-License-Identifier: GPL-2.0-only */
/* Standard output, with colour and a pager when it is a terminal. */
#ifndef BASE_TERMINAL_H
#define BASE_TERMINAL_H

#include <sys/types.h>

#include "base/output.h"

/**
 * struct terminal - where results go
 * @out: leads to the pager if there is one, else to standard output
 * @pager: the pager's process, or 0
 */
struct terminal {
	struct output out;
	pid_t pager;
};

void terminal_open(struct terminal *terminal, bool paged);
int terminal_close(struct terminal *terminal);

#endif
