/* SPDX-License-Identifier: GPL-2.0-only */
/* What a probe does with a hit, whether it is on a function, a tracepoint or a program. */
#ifndef KTRACER_EVENT_PROBE_H
#define KTRACER_EVENT_PROBE_H

#include "event/fetches.h"
#include "event/rule.h"

/**
 * struct ktracer_action - the same for all the hits of a probe
 * @sink: where its events go
 * @program: the one that judges them, or NULL
 * @fetches: what its event holds
 * @type: of its event at the hit or the entry; 0 for none
 * @return_type: of that at the return
 * @wants_stack: whether a stack follows its first event
 */
struct ktracer_action {
	struct ktracer_sink *sink;
	const struct ktracer_program *program;
	struct ktracer_fetches fetches;
	u16 type;
	u16 return_type;
	bool wants_stack;
};

size_t ktracer_action_held_size(const struct ktracer_action *action);
size_t ktracer_action_fields_end(const struct ktracer_action *action);
void ktracer_action_enter(const struct ktracer_action *action, struct ktracer_hit *hit, u32 sp,
			  struct ktracer_open_call *call);
void ktracer_action_return(const struct ktracer_action *action, struct ktracer_hit *hit, u32 sp,
			   const struct ktracer_open_call *call);

static inline bool ktracer_action_needs_origin(const struct ktracer_action *action)
{
	return action->wants_stack || (action->program && action->program->needs_origin);
}

/* Writes an event of @count words of @record. Returns its time, or 0. */
static __always_inline u64 ktracer_action_write_words(enum ktracer_pace pace,
						      const struct ktracer_action *action, u32 kind,
						      const unsigned long *func, u32 sp,
						      unsigned int count, const void *record)
{
	size_t size = sizeof(struct ktracer_probe_event) + count * sizeof(u64), i;
	struct ktracer_probe_event *event;
	struct ktracer_writer writer;

	if (!ktracer_begin_sized(pace, &writer, action->sink, kind, event, size))
		return 0;
	event->func = *func;
	event->common_missing = 0;
	event->common_sp = sp;
	for (i = 0; i < count; i++)
		*(u64 *)((void *)event + ktracer_spread(sizeof(*event) + i * sizeof(u64))) =
			*(const u64 *)(record + action->fetches.offsets[i]);
	ktracer_writer_end(&writer, size);
	return writer.claim.time;
}

static __always_inline bool ktracer_action_write_return(enum ktracer_pace pace,
							const struct ktracer_action *action,
							u32 context, unsigned long func, u64 ret,
							u64 entered, u32 sp)
{
	struct ktracer_return_event *event;
	struct ktracer_writer writer;

	if (!ktracer_begin_at(pace, &writer, action->sink, context | action->return_type, event))
		return false;
	event->func = func;
	event->ret = ret;
	ktracer_field(event, entered) = entered;
	ktracer_field(event, common_sp) = sp;
	ktracer_end(&writer, event);
	return true;
}

#endif
