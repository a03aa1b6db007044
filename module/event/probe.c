// SPDX-License-Identifier: GPL-2.0-only
/* The general path of probes: any program, any values, a stack. Preemption must be disabled. */
#include "event/probe.h"

#define HEAD_SIZE (sizeof(struct ktracer_probe_event) - sizeof(struct ktracer_header))

static_assert(sizeof(u64) * KTRACER_HEAD_WORDS == HEAD_SIZE);

/* The memory that each call needs between its entry and its return; 0 for none. */
size_t ktracer_action_held_size(const struct ktracer_action *action)
{
	const struct ktracer_program *values = action->fetches.program;
	size_t size = values ? values->sections[KTRACER_SECTION_VALUES].size :
			       action->fetches.count * sizeof(u64);

	if (!ktracer_program_awaits_return(action->program))
		return 0;
	return ktracer_held_size(action->program, action->program->role == KTRACER_ROLE_FILTER ?
							  HEAD_SIZE + size :
							  0);
}

/* How far into the record of a hit it reads. */
size_t ktracer_action_fields_end(const struct ktracer_action *action)
{
	size_t end = action->program ? action->program->fields_end : 0, i;

	for (i = 0; i < action->fetches.count; i++)
		end = max(end, action->fetches.offsets[i] + sizeof(u64));
	if (action->fetches.program)
		end = max_t(size_t, end, action->fetches.program->fields_end);
	return end;
}

/* Puts all of the event but its header in the machine's words, and returns its size. */
static size_t gather(struct ktracer_machine *machine, const struct ktracer_fetches *fetches,
		     struct ktracer_hit *hit, u32 sp)
{
	u64 *values = machine->words + KTRACER_HEAD_WORDS;
	size_t size = fetches->count * sizeof(u64), i;
	u32 missing = hit->size ? 0 : BIT(fetches->count) - 1;

	for (i = 0; i < fetches->count; i++)
		values[i] = missing ? 0 : *(const u64 *)(hit->record + fetches->offsets[i]);
	if (fetches->program)
		size = ktracer_machine_collect(machine, fetches->program, KTRACER_SECTION_VALUES,
					       hit, values, sizeof(struct ktracer_probe_event),
					       &missing);
	machine->words[0] = hit->func;
	machine->words[1] = missing | (u64)sp << 32;
	return HEAD_SIZE + size;
}

/* Writes the event, or has @call hold it. Returns false if the hit has been given up. */
static bool take_entry(const struct ktracer_action *action, struct ktracer_hit *hit, u32 sp,
		       const struct ktracer_open_call *call)
{
	u32 kind = hit->context | action->type;
	struct ktracer_machine *machine;
	struct kvec event;

	if (!action->fetches.program && hit->size && !call) {
		ktracer_action_write_words(KTRACER_ANY, action, kind, &hit->func, sp,
					   action->fetches.count, hit->record);
		return true;
	}
	if (ktracer_machine_is_cause())
		return false;
	machine = ktracer_machine_get();
	if (!machine) {
		ktracer_sink_note(action->sink, &action->sink->missed);
		return false;
	}
	event = (struct kvec){ machine->words, gather(machine, &action->fetches, hit, sp) };
	if (call)
		ktracer_held_keep(call, kind, &event, 1);
	else
		ktracer_sink_write_fields(action->sink, kind, event.iov_base, event.iov_len);
	ktracer_machine_put();
	return true;
}

/**
 * ktracer_action_enter() - act on a hit, or on the entry of a call
 * @action: the probe's
 * @hit: the hit, with an origin if the action needs one
 * @sp: the low half of the stack pointer
 * @call: has the memory of ktracer_action_held_size(), if any, and is otherwise filled in. The
 *	return matters if its verdict is not 0.
 */
void ktracer_action_enter(const struct ktracer_action *action, struct ktracer_hit *hit, u32 sp,
			  struct ktracer_open_call *call)
{
	unsigned int verdict = KTRACER_WRITE;

	call->program = action->program;
	if (action->program)
		verdict = ktracer_rule_judge(action->sink, action->program, hit, false);
	/* A probe that sees no returns has no memory to wait with. */
	if (verdict & KTRACER_AWAIT && !call->held)
		verdict &= KTRACER_WRITE;
	if (verdict & (KTRACER_WRITE | KTRACER_HOLD) && action->type &&
	    !take_entry(action, hit, sp, verdict & KTRACER_HOLD ? call : NULL))
		verdict = 0;
	if (verdict & KTRACER_WRITE && action->type && action->wants_stack)
		ktracer_stack_write(action->sink, hit->context, hit->origin);
	if (verdict & KTRACER_FIRE)
		ktracer_trigger_fire(action->sink, hit);
	if (verdict & KTRACER_AWAIT)
		ktracer_rule_save(call, hit);
	call->verdict = verdict & ~KTRACER_FIRE;
}

/**
 * ktracer_action_return() - act on the return of a call
 * @action: the probe's; its program and fetches are not used
 * @hit: the return, with an origin that has the function itself as its callee
 * @sp: as at the entry
 * @call: what the entry left
 */
void ktracer_action_return(const struct ktracer_action *action, struct ktracer_hit *hit, u32 sp,
			   const struct ktracer_open_call *call)
{
	struct ktracer_origin origin = *hit->origin;
	unsigned int verdict = call->verdict;

	/* The stack of a return alone starts in the caller. */
	if (!action->type)
		origin.callee = 0;
	hit->origin = &origin;
	if (verdict & KTRACER_AWAIT)
		verdict |= ktracer_rule_judge_return(action->sink, call, hit);
	if (!(verdict & KTRACER_WRITE))
		return;
	if (verdict & KTRACER_HOLD && action->type) {
		ktracer_held_write(action->sink, call);
		if (action->wants_stack)
			ktracer_stack_write(action->sink, call->held->kind & ~U16_MAX, &origin);
	}
	ktracer_action_write_return(KTRACER_ANY, action, hit->context, hit->func, hit->ret,
				    call->entered, sp);
	origin.callee = 0;
	if (action->wants_stack && !action->type)
		ktracer_stack_write(action->sink, hit->context, &origin);
	if (verdict & KTRACER_FIRE)
		ktracer_trigger_fire(action->sink, hit);
}
