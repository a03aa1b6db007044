/* SPDX-License-Identifier: GPL-2.0-only */
/* The EVENT column of the text view: a printer for each kind of event, and the parts they share. */
#ifndef READ_TEXT_PRINT_H
#define READ_TEXT_PRINT_H

#include "base/escape.h"
#include "read/view.h"

/* print.c */
int print_task(struct view *view, const struct task *task);
void print_function(struct view *view, uint64_t address, bool with_offset);
void print_result(struct view *view, int64_t ret);
void print_duration(struct view *view, const struct event *event);

static inline void print_bytes(struct view *view, struct bytes bytes)
{
	escape_text(view->out, bytes.data, bytes.size);
}

/* print_sched.c */
void print_switch(struct view *view, const struct event *event);
void print_wake(struct view *view, const struct event *event);
void print_migrate(struct view *view, const struct event *event);
void print_fork(struct view *view, const struct event *event);
void print_exec(struct view *view, const struct event *event);
void print_exit(struct view *view, const struct event *event);
void print_rename(struct view *view, const struct event *event);

/* print_syscall.c */
void print_sys_enter(struct view *view, const struct event *event);
void print_sys_exit(struct view *view, const struct event *event);
void print_sys_result(struct view *view, const struct event *event);

/* print_arguments.c */
void print_arguments(struct view *view, const struct event *event);

/* print_irq.c */
void print_irq(struct view *view, const struct event *event);
void print_vector(struct view *view, const struct event *event);
void print_softirq(struct view *view, const struct event *event);
void print_hrtimer(struct view *view, const struct event *event);

/* print_probe.c */
void print_indent(struct view *view, const struct event *event);
bool print_has_arguments(const struct event *event);
void print_probe_arguments(struct view *view, const struct event *event);
void print_call(struct view *view, const struct event *event);
void print_caller(struct view *view, uint64_t address);
void print_kprobe(struct view *view, const struct event *event);
void print_return(struct view *view, const struct event *event);
void print_kretprobe(struct view *view, const struct event *event);
void print_call_enter(struct view *view, const struct event *event);
void print_call_exit(struct view *view, const struct event *event);

/* print_stack.c */
void print_frames(struct view *view, const struct event *event, bool is_line_open);
void print_sample(struct view *view, const struct event *event);
void print_offcpu(struct view *view, const struct event *event);
void print_stack(struct view *view, const struct event *event);

/* print_tracer.c */
void print_mark(struct view *view, const struct event *event);
void print_trigger(struct view *view, const struct event *event);
void print_reconfigure(struct view *view, const struct event *event);
void print_hotplug(struct view *view, const struct event *event);
void print_suspend(struct view *view, const struct event *event);
void print_lost(struct view *view, const struct event *event);

/* print_other.c */
void print_other(struct view *view, const struct event *event);

#endif
