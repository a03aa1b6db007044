// SPDX-License-Identifier: GPL-2.0-only
/* A finding, for programs. */
#include "base/json.h"
#include "report/why/why.h"

static void open_task(struct output *out, const struct actor *actor, bool is_first)
{
	output_string(out, is_first ? "{\"tid\":" : ",{\"tid\":");
	output_signed(out, actor->tid);
	json_string(out, "comm", *actor->comm ? actor->comm : NULL);
}

static void write_stack(struct output *out, const struct stack_node *stack)
{
	output_string(out, ",\"stack\":[");
	for (const struct stack_node *node = stack; node && node->function; node = node->parent) {
		output_string(out, node == stack ? "" : ",");
		json_string(out, NULL, node->function->name);
	}
	output_char(out, ']');
}

static void write_policy(struct output *out, const struct actor *actor)
{
	json_string(out, "policy", why_policy_name(actor));
	if (actor->has_policy) {
		json_unsigned(out, "priority", actor->priority);
		json_signed(out, "nice", actor->nice);
	}
	json_string(out, "affinity", actor->affinity);
}

static void write_hops(struct output *out, const struct chain *chain)
{
	static const char *const states[] = { "unknown", "running", "queued", "blocked" };

	output_string(out, ",\"chain\":[");
	for (size_t i = 0; i < chain->hop_count; i++) {
		const struct segment *segment = &chain->hops[i].longest;

		open_task(out, segment->actor, !i);
		json_string(out, "state", states[segment->activity]);
		json_unsigned(out, "ns", chain->hops[i].ns);
		json_string(out, "syscall", segment->syscall);
		json_string(out, "file", segment->file);
		write_stack(out, segment->stack);
		write_policy(out, segment->actor);
		output_string(out, chain->hops[i].is_folded ? ",\"folded\":true}" :
							      ",\"folded\":false}");
	}
	output_char(out, ']');
}

static void write_cause(struct output *out, const struct source *source, const struct chain *chain)
{
	static const char *const kinds[CAUSES] = {
		[CAUSE_UNKNOWN] = "unknown",	 [CAUSE_GAP] = "gap",
		[CAUSE_TASK] = "unknown",	 [CAUSE_TIMER] = "timer",
		[CAUSE_INTERRUPT] = "interrupt", [CAUSE_NEVER] = "never",
		[CAUSE_RUNNING] = "running",	 [CAUSE_QUEUED] = "queued",
		[CAUSE_THROTTLED] = "throttled", [CAUSE_WAKING] = "waking",
		[CAUSE_SUSPENDED] = "suspended",
	};
	const struct step *end = chain_end(chain);

	json_key(out, "cause");
	open_task(out, end->longest.actor, true);
	json_string(out, "kind", kinds[end->cause]);
	json_string(out, "syscall", end->longest.syscall);
	json_string(out, "source",
		    end->cause == CAUSE_INTERRUPT ? end->longest.waking.source : NULL);
	output_string(out, "},\"holders\":[");
	for (size_t i = 0; i < chain->holder_count; i++) {
		open_task(out, chain->holders[i].actor, !i);
		json_unsigned(out, "ns", chain->holders[i].ns);
		write_policy(out, chain->holders[i].actor);
		output_char(out, '}');
	}
	output_char(out, ']');
	if (chain->idle_ns)
		json_unsigned(out, "idle_cpu", source->streams[chain->idle_stream].cpu);
	else
		json_string(out, "idle_cpu", NULL);
	json_unsigned(out, "idle_ns", chain->idle_ns);
}

void why_write_firing_json(struct output *out, const struct request *request,
			   const struct firing *firing)
{
	json_key(out, "trigger");
	open_task(out, firing->actor, true);
	json_string(out, "condition", firing->condition);
	json_unsigned(out, "ts", firing->time);
	json_unsigned(out, "cpu", firing->cpu);
	json_string(out, "ctx", event_context_name(firing->context));
	json_string(out, "syscall", firing->syscall);
	if (firing->duration)
		json_unsigned(out, "duration_ns", firing->duration);
	output_string(out, firing->is_cut ? ",\"spans_gap\":true" : ",\"spans_gap\":false");
	write_stack(out, firing->stack);
	json_string(out, "replay", why_replay_firing(firing, request->file).text);
	output_char(out, '}');
}

void why_write_json(struct output *out, const struct request *request, const struct stalls *stalls,
		    size_t index)
{
	const struct stall *stall = stalls->groups.rows[index];
	const struct chain *chain = stall->chain;
	struct words inferences[WHY_INFERENCES];
	size_t count = why_inferences(chain, stall->purpose, inferences);

	open_task(out, chain->hops->longest.actor, !index);
	json_unsigned(out, "rank", index + 1);
	json_string(out, "title", why_title(stall).text);
	json_string(out, "kind", why_kind(stall));
	json_unsigned(out, "count", stall->sorts[stall->purpose].count);
	json_unsigned(out, "worst_ns", stall->sorts[stall->purpose].worst);
	json_unsigned(out, "total_ns", stall->sorts[stall->purpose].total);
	json_unsigned(out, "ts", chain->from);
	json_unsigned(out, "duration_ns", chain->to - chain->from);
	write_hops(out, chain);
	write_cause(out, stalls->history.pass->source, chain);
	output_string(out, ",\"inferences\":[");
	for (size_t i = 0; i < count; i++) {
		output_string(out, i ? "," : "");
		json_string(out, NULL, inferences[i].text);
	}
	output_string(out, "],\"parts\":[");
	for (size_t i = 0; i < chain->part_count; i++) {
		output_string(out, i ? ",{\"ns\":" : "{\"ns\":");
		output_unsigned(out, chain->parts[i].ns);
		json_string(out, "what", why_part(&chain->parts[i]).text);
		output_char(out, '}');
	}
	output_char(out, ']');
	json_string(out, "replay", why_replay(chain, request->file).text);
	output_char(out, '}');
}
