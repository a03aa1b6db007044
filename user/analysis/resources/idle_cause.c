// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdio.h>

#include "analysis/resources/idle_cause.h"
#include "filter/run.h"

static void add_interrupt(struct idle_inquiry *inquiry, const struct event *event)
{
	bool is_vector = event->type->kind == EVENT_VECTOR_ENTRY;
	int64_t irq = is_vector ? -1 : event_number(event, ROLE_NUMBER);
	struct bytes handler = event_bytes(event, ROLE_TEXT);
	struct idle_cause *cause = &inquiry->cause;
	const char *name = event->type->name;

	if (cause->interrupt[0]) {
		/* A shared line runs several handlers in one interrupt. */
		inquiry->is_settled = is_vector || irq != inquiry->irq;
		return;
	}
	inquiry->irq = irq;
	if (is_vector)
		snprintf(cause->interrupt, sizeof(cause->interrupt), "%.*s",
			 (int)(strrchr(name, '_') - name), name);
	else
		snprintf(cause->interrupt, sizeof(cause->interrupt), "irq %" PRId64 " %.*s", irq,
			 (int)handler.size, handler.data);
}

static void add_task(struct idle_inquiry *inquiry, const struct task *task,
		     const struct filter_run *filter)
{
	struct idle_cause *cause = &inquiry->cause;

	cause->serial = task->serial;
	cause->tid = task->tid;
	snprintf(cause->comm, sizeof(cause->comm), "%s", task_name(task) ?: "");
	inquiry->is_chosen = filter_run_has_task(filter, task);
	inquiry->is_settled = true;
}

/* Takes each event of the CPU, from the start of the idle period up to a switch. */
void idle_inquiry_add(struct idle_inquiry *inquiry, const struct event *event,
		      const struct filter_run *filter)
{
	if (inquiry->is_settled)
		return;
	switch (event->type->kind) {
	case EVENT_IRQ_ENTRY:
	case EVENT_VECTOR_ENTRY:
		add_interrupt(inquiry, event);
		break;
	case EVENT_HRTIMER_ENTRY:
		inquiry->running = event_number(event, ROLE_FUNCTION);
		inquiry->timer = inquiry->timer ?: inquiry->running;
		break;
	case EVENT_TIMER_ENTRY:
		/* The tick that came before it only served the wheel. */
		inquiry->running = event_number(event, ROLE_HANDLER);
		inquiry->timer = inquiry->running;
		break;
	case EVENT_HRTIMER_EXIT:
	case EVENT_SOFTIRQ_EXIT:
		inquiry->running = 0;
		break;
	case EVENT_WAKING:
	case EVENT_SWITCH:
		inquiry->timer = inquiry->running ?: inquiry->timer;
		add_task(inquiry, event->subject, filter);
		break;
	default:
		break;
	}
}

const struct idle_cause *idle_inquiry_end(struct idle_inquiry *inquiry, struct source *source)
{
	struct idle_cause *cause = &inquiry->cause;
	const struct symbol *symbol;

	if (!inquiry->timer)
		return cause;
	symbol = source_find_symbol(source, inquiry->timer);
	if (symbol)
		snprintf(cause->timer, sizeof(cause->timer), "%s", symbol->name);
	else
		snprintf(cause->timer, sizeof(cause->timer), "%#" PRIx64, inquiry->timer);
	return cause;
}
