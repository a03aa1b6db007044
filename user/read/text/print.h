/* SPDX-License-Identifier: GPL-2.0-only */
/* The EVENT column of the text view. */
#ifndef READ_TEXT_PRINT_H
#define READ_TEXT_PRINT_H

#include "base/escape.h"
#include "read/view.h"

/* print.c */
void print_event(struct view *view, const struct event *event);
int print_task(struct view *view, const struct task *task);
void print_result(struct view *view, int64_t ret);
void print_duration(struct view *view, const struct event *event);
bool print_has_arguments(const struct event *event);
void print_probe_arguments(struct view *view, const struct event *event);
void print_caller(struct view *view, uint64_t address);
void print_return(struct view *view, const struct event *event);
void print_frames(struct view *view, const struct event *event, bool is_line_open);

/* syscall.c */
void print_sys_enter(struct view *view, const struct event *event);
void print_sys_exit(struct view *view, const struct event *event);
void print_sys_result(struct view *view, const struct event *event);

static inline void print_bytes(struct view *view, struct bytes bytes)
{
	escape_text(view->out, bytes.data, bytes.size);
}

#endif
