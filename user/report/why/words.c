// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/shell.h"
#include "base/units.h"
#include "report/why/why.h"

/* The kernel's priorities below this are real-time ones. */
#define FAIR_PRIO_MIN 100

void words_add(struct words *words, const char *format, ...)
{
	size_t used = strlen(words->text);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(words->text + used, sizeof(words->text) - used, format, arguments);
	va_end(arguments);
}

struct words why_task(const struct actor *actor)
{
	struct words words = {};

	words_add(&words, "%s/%d", *actor->comm ? actor->comm : "?", actor->tid);
	return words;
}

/* NULL if it is not known. */
const char *why_policy_name(const struct actor *actor)
{
	static const char *const names[] = {
		"SCHED_OTHER", "SCHED_FIFO", "SCHED_RR",       "SCHED_BATCH",
		NULL,	       "SCHED_IDLE", "SCHED_DEADLINE", "SCHED_EXT",
	};

	return actor->has_policy && actor->policy < ARRAY_SIZE(names) ? names[actor->policy] : NULL;
}

struct words why_policy(const struct actor *actor)
{
	struct words words = {};

	if (why_policy_name(actor) && actor->priority)
		words_add(&words, "%s %u", why_policy_name(actor), actor->priority);
	else if (why_policy_name(actor))
		words_add(&words, "%s, nice %d", why_policy_name(actor), actor->nice);
	else if (actor->has_prio && actor->prio < FAIR_PRIO_MIN)
		words_add(&words, "real-time priority %d", FAIR_PRIO_MIN - 1 - actor->prio);
	else if (actor->has_prio)
		words_add(&words, "nice %d", actor->prio - FAIR_PRIO_MIN - 20);
	else
		words_add(&words, "policy unknown");
	if (actor->affinity)
		words_add(&words, ", may use CPU%s %s", strpbrk(actor->affinity, ",-") ? "s" : "",
			  actor->affinity);
	return words;
}

static bool is_for_disk(const struct step *end)
{
	const char *source = end->longest.waking.source;

	if (end->cause != CAUSE_INTERRUPT && end->cause != CAUSE_TIMER)
		return false;
	if (end->cause == CAUSE_INTERRUPT && source && !strcmp(source, "BLOCK"))
		return true;
	for (const struct stack_node *node = end->longest.stack; node && node->function;
	     node = node->parent)
		if (!strncmp(node->function->name, "io_schedule", strlen("io_schedule")))
			return true;
	return false;
}

const char *why_kind(const struct stall *stall)
{
	static const char *const kinds[PURPOSES] = {
		[PURPOSE_OTHER] = "other",	  [PURPOSE_LOCK] = "lock",
		[PURPOSE_KERNEL] = "kernel",	  [PURPOSE_SEND] = "send",
		[PURPOSE_REPLY] = "reply",	  [PURPOSE_CPU] = "runqueue",
		[PURPOSE_TRIGGER] = "trigger",	  [PURPOSE_CALL] = "call",
		[PURPOSE_WORK] = "idle",	  [PURPOSE_REST] = "idle",
		[PURPOSE_KERNEL_LOCK] = "kernel",
	};

	if (stall->purpose == PURPOSE_KERNEL && is_for_disk(chain_end(stall->chain)))
		return "disk";
	return kinds[stall->purpose];
}

struct words why_title(const struct stall *stall)
{
	static const char *const objects[PURPOSES] = {
		[PURPOSE_OTHER] = "",
		[PURPOSE_LOCK] = " for a lock",
		[PURPOSE_KERNEL] = " in the kernel",
		[PURPOSE_KERNEL_LOCK] = " for a kernel lock",
		[PURPOSE_SEND] = " for room to write",
		[PURPOSE_REPLY] = " for an answer",
		[PURPOSE_CPU] = " for a CPU",
		[PURPOSE_CALL] = "",
		[PURPOSE_WORK] = " for work",
		[PURPOSE_REST] = " by choice",
	};
	uint64_t count = stall->sorts[stall->purpose].count, others = 0;
	const char *object = objects[stall->purpose];
	struct words words = {};

	if (stall->purpose == PURPOSE_TRIGGER) {
		words_add(&words, "what fired the trigger, %s",
			  units_duration(stall->sorts[PURPOSE_TRIGGER].worst).text);
		return words;
	}
	if (!strcmp(why_kind(stall), "disk"))
		object = " for a disk";
	words_add(&words, "%s%" PRIu64 " %s%s%s, %s%s", stall->key.is_idle ? "idle: " : "", count,
		  stall->purpose == PURPOSE_CALL ? "call" : "wait", count == 1 ? "" : "s", object,
		  count == 1 ? "" : "worst ",
		  units_duration(stall->sorts[stall->purpose].worst).text);
	if (count > 1)
		words_add(&words, ", %s in all",
			  units_duration(stall->sorts[stall->purpose].total).text);
	for (enum purpose purpose = 0; purpose < PURPOSES; purpose++)
		others += purpose == stall->purpose ? 0 : stall->sorts[purpose].count;
	if (others)
		words_add(&words, "; %" PRIu64 " more with this cause", others);
	return words;
}

struct words why_part(const struct part *part)
{
	static const char *const doings[CAUSES + 1] = {
		[CAUSE_UNKNOWN] = "unknown",
		[CAUSE_GAP] = "in a gap",
		[CAUSE_TIMER] = "asleep",
		[CAUSE_INTERRUPT] = "awaiting an interrupt",
		[CAUSE_NEVER] = "never woken",
		[CAUSE_RUNNING] = "running",
		[CAUSE_QUEUED] = "queued",
		[CAUSE_THROTTLED] = "throttled",
		[CAUSE_WAKING] = "awaiting an idle CPU",
		[CAUSE_SUSPENDED] = "suspended",
		[CAUSES] = "the rest",
	};
	struct words words = {};

	if (part->actor)
		words_add(&words, "%s ", why_task(part->actor).text);
	words_add(&words, "%s", doings[part->cause]);
	return words;
}

struct words why_replay_firing(const struct firing *firing, const char *file)
{
	uint64_t before = firing->duration + NSEC_PER_MSEC;
	struct words words = {};
	char quoted[256];

	words_add(&words, "ktrace-read --replay --time %s..%s %s",
		  units_time(firing->time > before ? firing->time - before : 0).text,
		  units_time(firing->time + 100 * NSEC_PER_USEC).text,
		  shell_quote(file, quoted, sizeof(quoted)));
	return words;
}

struct words why_replay(const struct chain *chain, const char *file)
{
	uint64_t margin = (chain->to - chain->from) / 100 + 100 * NSEC_PER_USEC;
	const char *separator = " --tid ";
	struct words words = {};
	char quoted[256];

	words_add(&words, "ktrace-read --replay --time %s..%s",
		  units_time(chain->from > margin ? chain->from - margin : 0).text,
		  units_time(chain->to + margin).text);
	for (size_t i = 0; i < chain->hop_count && i < 16; i++, separator = ",")
		words_add(&words, "%s%d", separator, chain->hops[i].longest.actor->tid);
	if (chain->holder_count)
		words_add(&words, ",%d", chain->holders->actor->tid);
	words_add(&words, " %s", shell_quote(file, quoted, sizeof(quoted)));
	return words;
}

static bool is_inversion(const struct chain *chain)
{
	const struct actor *waiter = chain->hops->longest.actor, *holder = chain->holders->actor;
	const struct actor *owner = chain_end(chain)->longest.actor;

	return chain->holder_count && waiter->has_prio && holder->has_prio && owner->has_prio &&
	       waiter->prio < holder->prio && holder->prio < owner->prio;
}

/* Fills in what the events suggest but do not prove, and returns how many things that is. */
size_t why_inferences(const struct chain *chain, enum purpose purpose,
		      struct words inferences[WHY_INFERENCES])
{
	const struct step *end = chain_end(chain);
	const struct actor *actor = end->longest.actor;
	struct words *next = inferences;
	size_t hop = 1;

	memset(inferences, 0, WHY_INFERENCES * sizeof(*inferences));
	while (hop < chain->hop_count && chain->hops[hop].is_folded)
		hop++;
	if (hop < chain->hop_count && chain_is_lock(&chain->hops->longest))
		words_add(next++, "%s held the lock; only its release is recorded",
			  why_task(chain->hops[hop].longest.actor).text);
	else if (purpose == PURPOSE_REPLY || purpose == PURPOSE_WORK)
		words_add(next++, "it waited for %s",
			  purpose == PURPOSE_REPLY ? "an answer, as it had asked first" :
						     "work, as it had not asked first");
	if (end->cause == CAUSE_QUEUED && is_inversion(chain))
		words_add(next++,
			  "priority inversion: %s outranks %s, but waits for %s, which does not",
			  why_task(chain->hops->longest.actor).text,
			  why_task(chain->holders->actor).text, why_task(actor).text);
	if (end->cause == CAUSE_THROTTLED)
		words_add(next++, "throttled by %s, as its CPU idled while it could run",
			  actor->has_prio && actor->prio < FAIR_PRIO_MIN ?
				  "the limit on real-time tasks" :
				  "its cgroup's cpu.max");
	if (end->cause == CAUSE_WAKING)
		words_add(next++, "the CPU was slow to leave idle, as a virtual one can be; %s",
			  "or the task was woken while throttled");
	if (is_for_disk(end))
		words_add(next++,
			  "a disk was slow to answer; -e 'block:*' would show the requests");
	if (end->cause == CAUSE_NEVER && chain_is_lock(&end->longest))
		words_add(next++, "a deadlock, or a lock that is held for very long");
	return next - inferences;
}
