// SPDX-License-Identifier: GPL-2.0-only
/*
 * A call that returns an errno has passed on that of its latest callee to return the same. Any
 * other was handled, and so was one whose function has since been called again with success. The
 * result of a compiler's clone is not known, so it is taken to pass on its latest errno. In a
 * graph, a function that calls nothing, and returns the error pointer just before it, was given it.
 */
#include "analysis/errors.h"
#include "timeline/nesting.h"
#include "timeline/probe.h"

#define FAILURES_KEPT 8
/* Only calls that never return, such as those that an exception leaves, can come to so many. */
#define CALLS_MAX 65536

struct open_call {
	struct failure failures[FAILURES_KEPT]; /* the latest first */
	bool has_error_pointer; /* whether the first is one, and nothing has returned since */
};

/* The sequence of the entry of the call that a return goes back into, or @skip above that; or 0. */
static uint64_t caller_of(const struct event *event, unsigned int skip)
{
	const bool is_user = probe_is_user(event_number(event, ROLE_FUNCTION));
	const struct nest *nest =
		&event->task->nesting->nests[is_user ? NEST_USER : event->context];

	for (uint32_t i = nest->count; i-- > 0;)
		if (nest->frames[i].has_return && !skip--)
			return nest->frames[i].entry.sequence;
	return 0;
}

/* Gives the errno that a call passes on, or else one that has arisen in it; its number may be 0. */
static struct failure take_failure(struct errors *errors, const struct event *event,
				   bool is_unknown)
{
	struct open_call *call = map_find(&errors->calls, &event->call.entry, sizeof(uint64_t));
	struct failure failure = { NULL, event_has_failed(event) ? event_result(event) : 0 };

	for (size_t i = 0; call && !failure.path && i < FAILURES_KEPT; i++)
		if (call->failures[i].path &&
		    (is_unknown || call->failures[i].number == failure.number))
			failure = call->failures[i];
	if (call)
		map_remove(&errors->calls, call);
	failure.path = failure.path ?: &errors->paths.root;
	return failure;
}

/* Gives the error pointer that @caller has only just got, once; or a failure whose number is 0. */
static struct failure take_error_pointer(struct errors *errors, uint64_t caller)
{
	struct open_call *call = map_find(&errors->calls, &caller, sizeof(caller));

	if (!call || !call->has_error_pointer)
		return (struct failure){};
	call->has_error_pointer = false;
	return call->failures[0];
}

/* Without types, a negative int mostly leaves the upper half of its register clear. */
static bool fills_a_pointer(const struct event *event)
{
	return (event->type->has_untyped_result || !event->type->roles[ROLE_RESULT].is_signed) &&
	       event_number(event, ROLE_RESULT) < 0;
}

static void forgive(struct errors *errors, uint64_t caller, const char *function)
{
	struct open_call *call = map_find(&errors->calls, &caller, sizeof(caller));

	for (size_t i = 0; call && i < FAILURES_KEPT; i++)
		if (call->failures[i].path &&
		    !strcmp(call->failures[i].path->function->name, function))
			call->failures[i] = (struct failure){};
}

static int pass_up(struct errors *errors, uint64_t caller, struct failure failure, bool is_pointer)
{
	struct open_call *call;
	size_t kept = 0;

	if (errors->calls.count == CALLS_MAX)
		map_release(&errors->calls);
	call = map_get(&errors->calls, &caller, sizeof(caller), sizeof(*call));
	if (!call)
		return -ENOMEM;
	while (kept < FAILURES_KEPT - 1 && call->failures[kept].number != failure.number)
		kept++;
	memmove(call->failures + 1, call->failures, kept * sizeof(failure));
	call->failures[0] = failure;
	call->has_error_pointer = is_pointer;
	return 0;
}

static int count(struct errors *errors, const struct event *event, struct failure failure)
{
	struct error_row *row = map_get_row(&errors->rows, struct error_row, &failure);

	if (!row)
		return -ENOMEM;
	if (!row->count++) {
		row->first.from = event->time - event->duration;
		row->first.to = event->time;
		row->first.tid = event->task->tid;
	}
	return 0;
}

static int see_return(struct errors *errors, const struct event *event)
{
	const char *name = probe_name(errors->pass->source, event) ?: STACK_UNKNOWN;
	const uint64_t caller = caller_of(event, 0);
	const bool is_unknown = caller && !type_has(event->type, ROLE_RESULT) && strchr(name, '.');
	struct failure failure = take_failure(errors, event, is_unknown);
	const struct failure given = take_error_pointer(errors, caller);

	/* The caller has called something. */
	take_error_pointer(errors, caller_of(event, 1));
	if (!failure.number) {
		forgive(errors, caller, name);
		return 0;
	}
	if (event->type->is_of_graph && given.number == failure.number &&
	    strcmp(given.path->function->name, name) != 0)
		failure = given;
	failure.path = stack_tree_push(&errors->paths, (struct stack_node *)failure.path,
				       FRAME_KIND_KERNEL, name, "");
	if (!failure.path)
		return -ENOMEM;
	if (caller)
		return pass_up(errors, caller, failure, fills_a_pointer(event));
	return errors->pass->passes ? count(errors, event, failure) : 0;
}

static int compare_rows(const void *left, const void *right)
{
	const struct error_row *a = left, *b = right;

	return cmp_int(b->count, a->count);
}

/* @errors is to be released even on failure. */
int errors_read(struct errors *errors, struct pass *pass, struct error *error)
{
	const struct event *event;
	int err;

	*errors = (struct errors){ .pass = pass };
	while ((err = pass_next(pass, &event, error)) > 0)
		if (event->type->kind == EVENT_CALL_EXIT && event->call.entry &&
		    see_return(errors, event))
			return error_no_memory(error);
	map_sort(&errors->rows, compare_rows);
	return err;
}

void errors_release(struct errors *errors)
{
	map_release(&errors->rows);
	map_release(&errors->calls);
	stack_tree_release(&errors->paths);
}
