// SPDX-License-Identifier: GPL-2.0-only
/* Marks of the forms "B|pid|name" and "E|pid", which begin and end a thread's nested spans. */
#include <ctype.h>
#include <stdlib.h>

#include "event/traceparent.h"
#include "timeline/nesting.h"
#include "timeline/tracker.h"

#define LONGEST_NAME 1024

/* Writers also end a span with a bare "E", or repeat its name after the pid. */
static enum span_edge parse(struct bytes text, struct bytes *name)
{
	struct bytes traceparent;
	size_t at = 2;

	if (text.size && text.data[text.size - 1] == '\n')
		text.size--;
	if (text.size == 1 && text.data[0] == 'E')
		return SPAN_END;
	if (text.size <= at || text.data[1] != '|' || !isdigit((unsigned char)text.data[at]))
		return SPAN_NONE;
	while (at < text.size && isdigit((unsigned char)text.data[at]))
		at++;
	if (text.data[0] == 'E' && (at == text.size || text.data[at] == '|'))
		return SPAN_END;
	if (text.data[0] != 'B' || at == text.size || text.data[at] != '|')
		return SPAN_NONE;
	*name = (struct bytes){ text.data + at + 1, text.size - at - 1 };
	/* It differs for each request, and so would give each a row of its own. */
	traceparent_split(name, &traceparent);
	return SPAN_BEGIN;
}

static void keep_name(struct event *event, char *name)
{
	free(event->task->nesting->loose_name);
	event->task->nesting->loose_name = name;
}

static int begin(struct nest *nest, struct event *event, struct bytes name)
{
	struct frame frame = {
		.entry = event_moment(event),
		.name = strndup(name.data, name.size < LONGEST_NAME ? name.size : LONGEST_NAME),
	};

	if (!frame.name)
		return -ENOMEM;
	event->span.name = frame.name;
	event->depth = nest->count;
	if (nest->count == NESTING_MAX) {
		nest->excess++;
		keep_name(event, frame.name);
	} else if (nest_push(nest, &frame)) {
		free(frame.name);
		return -ENOMEM;
	}
	return 0;
}

static void end(struct tracker *tracker, struct nest *nest, struct event *event)
{
	const struct frame *frame = nest_top(nest);

	if (nest->excess) {
		nest->excess--;
	} else if (frame) {
		nest->count--;
		keep_name(event, frame->name);
		event->span.name = frame->name;
		tracker_measure(tracker, &frame->entry, event);
	}
	event->depth = nest->count;
}

/**
 * spans_apply() - tell whether a mark begins or ends a span, and which
 * @tracker: the tracker
 * @event: the mark
 *
 * Return: 0 or -ENOMEM.
 */
int spans_apply(struct tracker *tracker, struct event *event)
{
	struct bytes name = {};
	struct nest *nest;

	event->span.edge = parse(event_bytes(event, ROLE_TEXT), &name);
	event->span.name = NULL;
	if (event->span.edge == SPAN_NONE)
		return 0;
	nest = nesting_use(tracker, event, NEST_SPANS);
	if (!nest)
		return -ENOMEM;
	if (event->span.edge == SPAN_BEGIN)
		return begin(nest, event, name);
	end(tracker, nest, event);
	return 0;
}
