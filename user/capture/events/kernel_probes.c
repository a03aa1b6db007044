// SPDX-License-Identifier: GPL-2.0-only
/* "kprobe:", "kretprobe:", "call:" and "graph:". */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "capture/events/fetch.h"
#include "capture/events/kernel.h"
#include "capture/events/probe_format.h"

#define TAIL_SIZE (FETCH_SPELLING_SIZE + 32)

/* An item being expanded. */
struct request {
	struct expansion *expansion;
	const struct item *item;
	const struct item_traits *kind;
	struct selector selector;
	size_t matched; /* The functions that it names. */
	size_t taken; /* Those of them that have a probe, from this item or an earlier one. */
	struct map names; /* How many functions have each module and name. */
	const char *doubtful; /* One of them whose values show as "?", or NULL. */
	struct error cause; /* Why the first of the others has no probe. */
};

/* Its context says why names cannot be resolved. */
static int refuse_name(const void *context, const char *expression, struct fetch *fetch,
		       struct error *error)
{
	return error_set(error, -ENODATA, "%s; use registers and offsets, as in %s",
			 (const char *)context, "count=$arg3:u64 or +8(%di):u32");
}

static int resolve_unknown(const void *prototype, const char *expression, struct fetch *fetch,
			   struct error *error)
{
	int err = fetch_typed_resolve(prototype, expression, fetch, error);

	fetch->is_unknown = true;
	return err;
}

static size_t *count_of(struct request *request, const struct kernel_function *function)
{
	char key[1024];
	int size = snprintf(key, sizeof(key), "%.256s:%.512s", function->module, function->name);

	return map_get(&request->names, key, size, sizeof(size_t));
}

/*
 * BTF has the source's prototype for a clone, which may have lost arguments and its result. Of
 * functions that share a name, it does not tell whose prototype it has.
 */
static bool is_doubtful(struct request *request, const struct kernel_function *function)
{
	const size_t *count = count_of(request, function);

	return strchr(function->name, '.') || !count || *count > 1;
}

/*
 * Writes "(FETCH,...)@TYPE/RTYPE". Without a @prototype, @lack says why there is none; with one
 * that @is_doubtful, it gives only names. Returns whether the fetches depend on it, or a negative
 * errno.
 */
static int describe(const struct request *request, const struct prototype *prototype,
		    const char *lack, bool is_doubtful, char tail[TAIL_SIZE], struct error *error)
{
	const char *arguments = request->selector.arguments;
	const struct item_traits *kind = request->kind;
	struct fetch_list list;
	struct value_type result;
	int err, type = 0;
	bool is_typed;

	/* Registers and offsets need no types, and so still hold after their module is rebuilt. */
	err = fetch_parse_list(&list, arguments ?: "", refuse_name, lack, error);
	is_typed = prototype && kind->entry && (err || !arguments);
	if (is_typed && arguments)
		err = fetch_parse_list(&list, arguments,
				       is_doubtful ? resolve_unknown : fetch_typed_resolve,
				       prototype, error);
	else if (is_typed)
		fetch_typed_arguments(&list, prototype);
	for (size_t i = 0; is_typed && is_doubtful && !arguments && i < list.count; i++)
		list.fetches[i].is_unknown = true;
	if (!err && list.count)
		type = probe_format_entry(request->expansion, PROBE_SYSTEM, kind->entry, &list,
					  error);
	if (err || type < 0)
		return err ?: type;
	tail += strlen(fetch_list_spell(&list, tail));
	if (type)
		tail += sprintf(tail, "@%d", type);
	if (!kind->exit)
		return is_typed && list.count;
	if (!prototype) {
		expansion_note_result(request->expansion, request->item, NULL);
		return 0;
	}
	result = is_doubtful ? (struct value_type){} : fetch_typed_return(prototype);
	expansion_note_result(request->expansion, request->item, &result);
	type = probe_format_return(request->expansion, PROBE_SYSTEM, kind->exit, &result, error);
	if (type < 0)
		return type;
	sprintf(tail, "%s/%d", list.count ? "" : "@", type);
	return is_typed && list.count;
}

/* BTF has a function under only one of its names. */
static int describe_match(struct request *request, const struct match *match, char tail[TAIL_SIZE],
			  struct error *error)
{
	struct kernel *kernel = request->expansion->kernel;
	const struct kernel_function *function = match->function;
	struct prototype prototype;
	int err;

	if (request->selector.offset || strstr(function->name, ".cold"))
		return describe(request, NULL, "arguments have names only at a function's entry",
				false, tail, error);
	err = kernel_types_find(&kernel->types, function->module, function->name, &prototype);
	for (size_t i = 0; i < match->count && err == -ENOENT; i++)
		err = kernel_types_find(&kernel->types, function->module,
					kernel->table.functions[match->first + i].name, &prototype);
	if (err == -ENOMEM)
		return error_no_memory(error);
	if (err && strchr(function->name, '.'))
		request->doubtful = function->name;
	if (err == -ENOENT)
		return describe(request, NULL, "the BTF lacks this function", false, tail, error);
	if (err)
		return describe(request, NULL,
				*function->module ? "its module has no BTF" :
						    "the kernel has no BTF (CONFIG_DEBUG_INFO_BTF)",
				false, tail, error);
	if (is_doubtful(request, function))
		request->doubtful = function->name;
	return describe(request, &prototype, "", request->doubtful == function->name, tail, error);
}

/* A function that ftrace does not know, such as a .cold part, may still be probed by name. */
static enum obstacle obstacle_of(const struct request *request, const struct match *match)
{
	enum obstacle obstacle = match->function->obstacle;

	return obstacle == OBSTACLE_UNTRACEABLE && !request->selector.is_glob ? OBSTACLE_NONE :
										obstacle;
}

static bool is_covered(const struct request *request, const struct match *match)
{
	return !request->selector.offset &&
	       request->expansion->kernel->claims[match->first] & CLAIM(request->item->kind);
}

/* Comes before any other work, so that too wide a glob is refused at once. */
static int count_matches(struct request *request, struct error *error)
{
	struct expansion *expansion = request->expansion;
	size_t probes = expansion->return_probes;
	struct match match = {};

	while (kernel_next_match(expansion->kernel, &request->selector, &match)) {
		size_t *count = count_of(request, match.function);

		if (!count)
			return error_no_memory(error);
		++*count;
		if (!request->matched++ && request->selector.is_glob)
			kernel_learn_traceable(expansion);
		probes += !obstacle_of(request, &match) && !is_covered(request, &match);
	}
	if (!request->kind->exit || probes <= KTRACER_RETURN_PROBES_MAX)
		return 0;
	return error_set(error, -E2BIG, "%s: makes %zu return probes, and the limit is %d; %s",
			 request->item->text, probes, KTRACER_RETURN_PROBES_MAX,
			 "narrow the glob, or take entries alone with function:");
}

static int leave_out(struct request *request, const char *label, const char *cause,
		     struct error *error)
{
	if (!request->cause.text[0])
		error_format(&request->cause, 0, "%s", cause);
	return expansion_skip(request->expansion, label, cause, error);
}

static int add_match(struct request *request, const struct match *match, struct error *error)
{
	const struct kernel_function *function = match->function;
	const struct selector *selector = &request->selector;
	struct expansion *expansion = request->expansion;
	char label[1024], tail[TAIL_SIZE];
	struct error cause;
	bool is_typed;
	int err;

	snprintf(label, sizeof(label), "%s:%s%s%s%s", request->kind->name, function->module,
		 *function->module ? ":" : "", function->name, selector->suffix);
	if (obstacle_of(request, match)) {
		error_format(&cause, 0, "cannot be probed: %s",
			     kernel_obstacle_text(function->obstacle));
		return leave_out(request, label, cause.text, error);
	}
	if (is_covered(request, match) && !request->item->is_watched) {
		if (!selector->is_glob && (selector->arguments || request->item->wants_stack))
			expansion_note(expansion, "%s: has no effect; an earlier item probes %s",
				       request->item->text, function->name);
		request->taken++;
		return 0;
	}
	err = describe_match(request, match, tail, &cause);
	if (err == -ENOMEM || err == -ENOSPC)
		return error_set(error, err, "%s", cause.text);
	if (err < 0)
		return leave_out(request, label, cause.text, error);
	is_typed = err && *function->module;
	expansion->return_probes += request->kind->exit && !is_covered(request, match);
	if (!selector->offset)
		expansion->kernel->claims[match->first] |= CLAIM(request->item->kind) |
							   CLAIM(request->kind->includes);
	request->taken++;
	return expansion_add(expansion, request->item,
			     selector->is_glob || request->matched > 1 ? label :
									 request->item->text,
			     error, "%s=0x%" PRIx64 "%s%s%s", label, function->address, tail,
			     is_typed ? "+typed" : "", selector->is_glob ? "+optional" : "");
}

/* For the functions of modules that are yet to come, whose types nobody knows. */
static int add_later(const struct request *request, struct error *error)
{
	const struct selector *selector = &request->selector;
	char tail[TAIL_SIZE];
	struct error cause;
	int err = describe(request, NULL, "a module has no BTF until it is loaded", false, tail,
			   &cause);

	if (err == -ENODATA && request->matched)
		return 0;
	if (err)
		return error_set(error, err, "%s: %s", request->item->text, cause.text);
	return expansion_add(request->expansion, request->item, request->item->text, error,
			     "%s:%s%s%s%s+later", request->kind->name, selector->prefix,
			     selector->name, selector->suffix, tail);
}

static int check_form(const struct request *request, struct error *error)
{
	const struct selector *selector = &request->selector;
	const char *fault = NULL;

	if (selector->offset && request->kind->exit)
		fault = "a return is probed from the start; only kprobe: takes an offset";
	else if (selector->offset && selector->is_glob)
		fault = "an offset belongs to one function, not to a glob";
	else if (selector->arguments && !request->kind->entry)
		fault = "the arguments are gone at the return; call: records both";
	else if (request->kind->exit && strstr(selector->name, ".cold"))
		fault = "a .cold part is jumped to, and has no return of its own";
	return fault ? error_set(error, -EINVAL, "%s: %s", request->item->text, fault) : 0;
}

static int add_matches(struct request *request, struct error *error)
{
	const char *text = request->item->text;
	struct match match = {};
	int err = 0;

	while (!err && kernel_next_match(request->expansion->kernel, &request->selector, &match))
		err = add_match(request, &match, error);
	if (err)
		return err;
	if (!request->taken && request->matched > 1)
		return error_set(error, -EINVAL,
				 "%s: none of its %zu functions will do; the first: %s", text,
				 request->matched, request->cause.text);
	if (!request->taken)
		return error_set(error, -EINVAL, "%s: %s", text, request->cause.text);
	if (request->doubtful)
		expansion_note(request->expansion, "%s: %s is %s, so %s", text, request->doubtful,
			       strchr(request->doubtful, '.') ? "a compiler's clone" :
								"one of several of that name",
			       "its arguments and result are not known; registers can be named");
	if (!request->selector.is_glob && request->taken > 1)
		expansion_note(request->expansion, "%s: takes %zu functions of that name", text,
			       request->taken);
	return 0;
}

int expand_kernel_probe(struct expansion *expansion, const struct item *item, struct error *error)
{
	struct request request = { .expansion = expansion,
				   .item = item,
				   .kind = &item_traits[item->kind] };
	int err;

	err = selector_parse(&request.selector, item, error);
	err = err ?: check_form(&request, error);
	err = err ?: kernel_open(expansion, item, error);
	err = err ?: count_matches(&request, error);
	if (!err)
		err = request.matched ?
			      add_matches(&request, error) :
			      kernel_explain_absence(expansion, item, &request.selector, error);
	map_release(&request.names);
	/* The module arms a probe again by itself when its module comes back. */
	if (err || (request.matched && !request.selector.is_glob))
		return err;
	return selector_may_come(&request.selector) ? add_later(&request, error) : 0;
}
