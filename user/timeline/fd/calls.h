/* SPDX-License-Identifier: GPL-2.0-only */
/* What each syscall does to its task's descriptors. The task must have a table. */
#ifndef TIMELINE_FD_CALLS_H
#define TIMELINE_FD_CALLS_H

#include "timeline/event.h"

void fd_calls_enter(const struct event *event);
void fd_calls_begin(struct task *task);
void fd_calls_return(struct event *event);

#endif
