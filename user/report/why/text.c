// SPDX-License-Identifier: GPL-2.0-only
/* A finding, for people. */
#include <inttypes.h>

#include "base/escape.h"
#include "base/units.h"
#include "report/why/why.h"

#define STACK_COLUMN 58
#define LINE_COLUMNS 120
#define FRAMES_SHOWN 3
#define FIRING_FRAMES_SHOWN 8
#define PARTS_SHOWN 3
#define HOLDERS_SHOWN 3
#define INDENT_MOST 16

static void write_line(struct output *out, int indent, const struct words *words,
		       const struct words *stack)
{
	int width = indent;

	output_spaces(out, indent);
	width += escape_string(out, words->text);
	if (stack && *stack->text) {
		int start = width < STACK_COLUMN ? STACK_COLUMN : width + 2;

		if (start + strlen(stack->text) > LINE_COLUMNS) {
			output_char(out, '\n');
			width = 0;
			start = indent + 4;
		}
		output_spaces(out, start - width);
		output_color(out, COLOR_CYAN);
		escape_string(out, stack->text);
		output_color(out, COLOR_NONE);
	}
	output_char(out, '\n');
}

static void add_frames(struct words *words, const struct stack_node *node, enum frame_kind kind,
		       int most)
{
	for (; node && node->function && most; node = node->parent) {
		if (node->function->kind != kind || chain_is_plumbing(node->function))
			continue;
		words_add(words, "%s%s", *words->text ? " < " : "", node->function->name);
		most--;
	}
}

/* The program's own frames, after the kernel's where the syscall alone does not say enough. */
static struct words stack_words(const struct stack_node *stack, bool wants_kernel)
{
	const char *function = chain_wait_function(stack);
	const struct stack_node *kernel = stack;
	struct words words = {}, user = {};

	add_frames(&user, stack, FRAME_KIND_USER, FRAMES_SHOWN);
	if (!function || (!wants_kernel && *user.text))
		return user;
	while (kernel->function->name != function)
		kernel = kernel->parent;
	add_frames(&words, kernel, FRAME_KIND_KERNEL, FRAMES_SHOWN);
	if (*user.text)
		words_add(&words, " < ... < %s", user.text);
	return words;
}

static void add_call(struct words *words, const struct segment *segment)
{
	if (!segment->syscall)
		return;
	words_add(words, " in %s", segment->syscall);
	if (segment->has_fd && segment->file)
		words_add(words, "(%d<%s>)", (int)segment->object, segment->file);
	else if (segment->has_fd)
		words_add(words, "(%d)", (int)segment->object);
}

static void add_ending(struct words *words, const struct step *step)
{
	const char *source = step->longest.waking.source;

	if (step->cause == CAUSE_TIMER)
		words_add(words, ", until a timer");
	else if (step->cause == CAUSE_INTERRUPT)
		words_add(words, ", until an interrupt%s%s", source ? ": " : "", source ?: "");
	else if (step->cause == CAUSE_NEVER)
		words_add(words, ", and still at the end");
	else if (step->cause == CAUSE_UNKNOWN)
		words_add(words, "; what woke it is not known");
}

static void add_doing(struct words *words, const struct source *source, const struct step *step,
		      bool is_first)
{
	static const char *const verbs[] = {
		[ACTIVITY_UNKNOWN] = "unaccounted for",
		[ACTIVITY_RUNNING] = "running",
		[ACTIVITY_QUEUED] = "runnable",
		[ACTIVITY_BLOCKED] = "blocked",
	};
	const struct segment *segment = &step->longest;

	words_add(words, "%s %s", chain_verb(step) ?: verbs[segment->activity],
		  units_duration(step->ns).text);
	if (step->count > 1 && segment->activity != ACTIVITY_RUNNING)
		words_add(words, " (%u times)", step->count);
	if (is_first)
		words_add(words, " at %s", units_time(segment->from).text);
	if (segment->activity == ACTIVITY_BLOCKED) {
		add_call(words, segment);
		add_ending(words, step);
	} else if (segment->activity == ACTIVITY_QUEUED) {
		words_add(words, " on CPU %u%s", source->streams[segment->stream].cpu,
			  step->cause == CAUSE_QUEUED ? "" : ", which idled");
	} else if (step->cause == CAUSE_GAP) {
		words_add(words, ": events were lost, so the chain stops here");
	}
}

/* Names who ended the wait of @hop, and returns that one's index. */
static size_t write_link(struct output *out, const struct chain *chain, size_t hop, int indent)
{
	struct words words = {};
	size_t next = hop + 1;

	while (chain->hops[next].is_folded)
		next++;
	words_add(&words, "%s by %s",
		  chain_is_lock(&chain->hops[hop].longest) ? "released" : "woken",
		  why_task(chain->hops[next].longest.actor).text);
	for (size_t i = next - 1; i > hop && next - i <= 3; i--)
		words_add(&words, "%s%s", i == next - 1 ? " (handed on by " : ", ",
			  why_task(chain->hops[i].longest.actor).text);
	if (next - hop > 4)
		words_add(&words, " and %zu more", next - hop - 4);
	words_add(&words, "%s, which was", next > hop + 1 ? ")" : "");
	write_line(out, indent, &words, NULL);
	return next;
}

static void write_queue(struct output *out, const struct source *source, const struct chain *chain,
			int indent)
{
	const struct segment *queued = &chain_end(chain)->longest;
	struct words words = {}, stack = stack_words(chain->holder_stack, false);

	words_add(&words, "its policy: %s", why_policy(queued->actor).text);
	write_line(out, indent, &words, NULL);
	for (size_t i = 0; i < chain->holder_count && i < HOLDERS_SHOWN; i++) {
		const struct holder *holder = &chain->holders[i];

		*words.text = '\0';
		words_add(&words, "%s had the CPU for %s (%s)", why_task(holder->actor).text,
			  units_duration(holder->ns).text, why_policy(holder->actor).text);
		write_line(out, indent, &words, i ? NULL : &stack);
	}
	*words.text = '\0';
	if (chain->idle_ns)
		words_add(&words, "CPU %u stood idle for %s meanwhile",
			  source->streams[chain->idle_stream].cpu,
			  units_duration(chain->idle_ns).text);
	else
		words_add(&words, "no other CPU was seen to idle meanwhile");
	write_line(out, indent, &words, NULL);
}

static void write_hops(struct output *out, const struct source *source, const struct chain *chain)
{
	int indent = 0;

	for (size_t hop = 0;; hop = write_link(out, chain, hop, indent)) {
		const struct step *step = &chain->hops[hop];
		struct words words = {}, stack;

		stack = stack_words(step->longest.stack,
				    step->longest.purpose == PURPOSE_KERNEL ||
					    step->longest.purpose == PURPOSE_OTHER);
		if (!hop)
			words_add(&words, "%s ", why_task(step->longest.actor).text);
		add_doing(&words, source, step, !hop);
		write_line(out, indent, &words, &stack);
		indent += indent < INDENT_MOST ? 2 : 0;
		if (step == chain_end(chain))
			break;
	}
	if (chain_end(chain)->longest.activity == ACTIVITY_QUEUED)
		write_queue(out, source, chain, indent);
}

static void write_parts(struct output *out, const struct chain *chain)
{
	uint64_t rest = chain->to - chain->from, unknown = 0;
	struct words words = {};
	size_t shown = 0;

	words_add(&words, "Of the %s: ", units_duration(rest).text);
	for (const struct part *part = chain->parts; part < chain->parts + chain->part_count;
	     part++) {
		if (part->cause == CAUSE_UNKNOWN || part->cause == CAUSE_GAP)
			unknown += part->ns;
		else if (shown++ < PARTS_SHOWN)
			words_add(&words, "%s %s, ", why_part(part).text,
				  units_duration(part->ns).text);
		else
			continue;
		rest -= part->ns;
	}
	if (rest)
		words_add(&words, "others %s, ", units_duration(rest).text);
	words_add(&words, "unknown %s", unknown ? units_duration(unknown).text : "0");
	write_line(out, 0, &words, NULL);
}

void why_write_firing_text(struct output *out, const struct request *request,
			   const struct firing *firing)
{
	struct words words = {}, kernel = {}, user = {};

	words_add(&words, "Trigger: %s", firing->condition);
	report_heading(out, words.text);
	*words.text = '\0';
	words_add(&words, "fired at %s on CPU %u, ", units_time(firing->time).text, firing->cpu);
	if (firing->context != CONTEXT_TASK)
		words_add(&words, "in %s context over ", event_context_name(firing->context));
	else
		words_add(&words, "for ");
	words_add(&words, "%s", why_task(firing->actor).text);
	if (firing->syscall)
		words_add(&words, " in %s", firing->syscall);
	if (firing->duration)
		words_add(&words, ", after %s", units_duration(firing->duration).text);
	write_line(out, 0, &words, NULL);
	add_frames(&kernel, firing->stack, FRAME_KIND_KERNEL, FIRING_FRAMES_SHOWN);
	add_frames(&user, firing->stack, FRAME_KIND_USER, FIRING_FRAMES_SHOWN);
	if (*kernel.text)
		write_line(out, 2, &kernel, NULL);
	if (*user.text)
		write_line(out, 2, &user, NULL);
	if (firing->is_cut)
		output_string(out, "Events of that time are missing, so it cannot be explained; "
				   "record with larger rings (-b).\n");
	words = why_replay_firing(firing, request->file);
	output_string(out, "See it: ");
	write_line(out, 0, &words, NULL);
	output_char(out, '\n');
}

void why_write_text(struct output *out, const struct request *request, const struct stalls *stalls,
		    size_t index)
{
	const struct stall *stall = stalls->groups.rows[index];
	struct words inferences[WHY_INFERENCES], words = {};
	size_t count = why_inferences(stall->chain, stall->purpose, inferences);

	output_string(out, index ? "\n" : "");
	words_add(&words, "#%zu  %s", index + 1, why_title(stall).text);
	report_heading(out, words.text);
	write_hops(out, stalls->history.pass->source, stall->chain);
	write_parts(out, stall->chain);
	for (size_t i = 0; i < count; i++) {
		output_string(out, "Inferred: ");
		write_line(out, 0, &inferences[i], NULL);
	}
	words = why_replay(stall->chain, request->file);
	output_string(out, "See it: ");
	write_line(out, 0, &words, NULL);
}
