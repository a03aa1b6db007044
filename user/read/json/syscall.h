/* SPDX-License-Identifier: GPL-2.0-only */
/* The members of a syscall's JSON that come from behind its pointers and descriptors. */
#ifndef READ_JSON_SYSCALL_H
#define READ_JSON_SYSCALL_H

#include "base/output.h"
#include "timeline/event.h"

void json_syscall_details(struct output *out, const struct event *event);

#endif
