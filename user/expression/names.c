// SPDX-License-Identifier: GPL-2.0-only
/*
 * A name is tried as what every hit has, as the hit's own, as a constant, and last in the
 * dictionaries. So "pid" means the same at every hook of a glob, whatever their arguments are
 * called.
 */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "arch/calls.h"
#include "base/number.h"
#include "expression/expression.h"
#include "expression/names.h"
#include "syscalls/constants.h"
#include "syscalls/errno_names.h"

/* By name. */
struct use {
	bool is_found;
	bool has_hint;
	struct error error;
};

static const char *const common_names[] = {
	"pid", "tid",	   "comm",  "cpu",  "ctx",  "current",
	"ret", "duration", "event", "name", "func", "stack",
};

static const struct enumerator contexts[] = {
	{ "task", 0 },
	{ "softirq", 1 },
	{ "irq", 2 },
	{ "nmi", 3 },
};

static struct node *variable(struct tree *tree, unsigned int which, struct ctype type)
{
	return node_make(tree, (struct node){ NODE_VARIABLE, type, .value = which });
}

static struct node *at_return(struct tree *tree, unsigned int which, struct ctype type)
{
	struct node *node = variable(tree, which, type);

	node->is_late = tree->scope->exit;
	node->is_user = tree->scope->is_user && which == KTRACER_VARIABLE_RET;
	return node;
}

static struct node *find_result(struct tree *tree)
{
	struct ctype type = tree->scope->result;

	if (tree->scope->is_result_untyped)
		return at_return(tree, KTRACER_VARIABLE_UNTYPED_RET, CTYPE_LONG);
	if (!ctype_unwrap(&type))
		return NULL;
	tree->uses_types = true;
	/* It is compared with numbers far more often than it is read. */
	type.is_text = false;
	if (type.kind == CTYPE_BOOL)
		return node_cast(tree,
				 node_cast(tree, at_return(tree, KTRACER_VARIABLE_RET, CTYPE_LONG),
					   ctype_integer(type.size, false)),
				 type);
	return node_cast(tree, at_return(tree, KTRACER_VARIABLE_RET, CTYPE_LONG), type);
}

static struct node *find_func(struct tree *tree)
{
	const struct scope *scope = tree->scope;
	const struct ctype address = ctype_hex(CALL_WORD);
	struct node *node;

	switch (scope->func_kind) {
	case FUNC_NAMED:
		return node_string(tree, scope->func);
	case FUNC_ADDRESS:
		node = variable(tree, KTRACER_VARIABLE_FUNC, ctype_styled(address, STYLE_FUNCTION));
		node->text = scope->func;
		return node;
	case FUNC_SAMPLED:
		return variable(tree, VARIABLE_FRAME, ctype_styled(address, STYLE_STACK));
	case FUNC_RECORDED:
		return variable(tree, KTRACER_VARIABLE_FUNC, CTYPE_STRING);
	default:
		return NULL;
	}
}

static struct node *find_current(struct tree *tree)
{
	struct ctype task = {};

	if (tree->scope->recording)
		return tree_fail(tree, "a recording has no more of a task than pid, tid and comm");
	names_find_type(tree, "struct", "task_struct", &task);
	return variable(tree, KTRACER_VARIABLE_TASK, tree_pointer_to(tree, task));
}

/* Returns NULL if it is no such name, or does not apply here. */
static struct node *find_common(struct tree *tree, const char *name)
{
	const struct binding nameless = { .type = CTYPE_STRING, .storage = NOWHERE };
	const struct ctype stack = ctype_styled(ctype_hex(CALL_WORD), STYLE_STACK);
	const struct scope *scope = tree->scope;

	if (!strcmp(name, "pid"))
		return variable(tree, KTRACER_VARIABLE_PID, CTYPE_INT);
	if (!strcmp(name, "tid") || !strcmp(name, "common_pid"))
		return variable(tree, KTRACER_VARIABLE_TID, CTYPE_INT);
	if (!strcmp(name, "comm"))
		return variable(tree, VARIABLE_COMM, CTYPE_STRING);
	if (!strcmp(name, "cpu"))
		return variable(tree, KTRACER_VARIABLE_CPU, CTYPE_INT);
	if (!strcmp(name, "ctx"))
		return variable(tree, KTRACER_VARIABLE_LEVEL,
				ctype_listed(CTYPE_INT, contexts, ARRAY_SIZE(contexts)));
	if (!strcmp(name, "current"))
		return find_current(tree);
	if (!strcmp(name, "ret") || !strcmp(name, "retval"))
		return find_result(tree);
	if (!strcmp(name, "duration") && scope->has_duration)
		return at_return(tree, KTRACER_VARIABLE_DURATION,
				 ctype_styled(CTYPE_LONG, STYLE_TIME));
	if (!strcmp(name, "event") && scope->event)
		return node_string(tree, scope->event);
	if (!strcmp(name, "name") && scope->name)
		return *scope->name ? node_string(tree, scope->name) : node_bound(tree, &nameless);
	if (!strcmp(name, "func") || !strcmp(name, "name"))
		return find_func(tree);
	if (!strcmp(name, "stack"))
		return variable(tree, VARIABLE_STACK, stack);
	if (strcmp(name, "user_stack") != 0)
		return NULL;
	return scope->recording ? variable(tree, VARIABLE_USER_STACK, stack) :
				  tree_fail(tree, "the kernel cannot unwind a program; %s",
					    "record with +stack, and use ktrace-report stat");
}

const struct binding *names_find_own(const struct scope *scope, const char *name)
{
	for (size_t i = 0; i < scope->count; i++)
		if (!strcmp(scope->bindings[i].name, name))
			return &scope->bindings[i];
	return NULL;
}

static struct node *find_own(struct tree *tree, const char *name, struct nearest *nearest)
{
	const struct binding *binding = names_find_own(tree->scope, name);

	for (size_t i = 0; !binding && i < tree->scope->count; i++)
		nearest_offer(nearest, tree->scope->bindings[i].name);
	tree->uses_types |= binding && binding->storage != DEFINED;
	return binding ? node_bound(tree, binding) : NULL;
}

static struct node *find_constant(struct tree *tree, struct nearest *nearest)
{
	const char *name = nearest->wanted;
	struct node *node;
	uint64_t value;

	if (!strcmp(name, "true") || !strcmp(name, "false") || !strcmp(name, "NULL"))
		return node_number(tree, *name == 't', CTYPE_INT);
	if (!isupper((unsigned char)*name) && *name != '_')
		return NULL;
	for (int64_t ret = -1; errno_is_error(ret) && *name == 'E'; ret--) {
		if (!errno_name(ret))
			continue;
		nearest_offer(nearest, errno_name(ret));
		if (strcmp(errno_name(ret), name) != 0)
			continue;
		node = node_number(tree, -ret, CTYPE_INT);
		node->is_errno = true;
		return node;
	}
	if (!constants_find(nearest, tree->scope->recording ?: host_arch, &value))
		return NULL;
	return node_number(tree, value, value == (uint64_t)(int32_t)value ? CTYPE_INT : CTYPE_LONG);
}

static struct node *global_node(struct tree *tree, const struct global *global, const char *name)
{
	struct node *node;

	tree->uses_types = true;
	if (!global->is_variable)
		return node_number(tree, global->value, global->type);
	node = node_number(tree, global->value, CTYPE_LONG);
	if (global->is_per_cpu)
		node = node_binary(tree, KTRACER_OP_ADD,
				   variable(tree, KTRACER_VARIABLE_CPU_OFFSET, CTYPE_LONG), node);
	node = node_memory(tree, node, global->type);
	node->is_untyped = global->is_untyped;
	node->text = name;
	return node;
}

static struct node *find_global(struct tree *tree, struct nearest *nearest)
{
	const struct scope *scope = tree->scope;
	struct global global;

	for (size_t i = 0; i < ARRAY_SIZE(scope->dictionaries); i++) {
		const struct dictionary *each = &scope->dictionaries[i];

		if (each->find_global &&
		    each->find_global(each, nearest, scope->is_one_of_many || scope->lack, &global))
			return global_node(tree, &global, nearest->wanted);
	}
	return NULL;
}

bool names_find_type(struct tree *tree, const char *keyword, const char *name, struct ctype *type)
{
	for (size_t i = 0; i < ARRAY_SIZE(tree->scope->dictionaries); i++) {
		const struct dictionary *each = &tree->scope->dictionaries[i];

		if (each->find_type && each->find_type(each, keyword, name, type)) {
			tree->uses_types = true;
			return true;
		}
	}
	return false;
}

static const char *lack_of_globals(const struct scope *scope)
{
	for (size_t i = 0; i < ARRAY_SIZE(scope->dictionaries); i++)
		if (scope->dictionaries[i].lack)
			return scope->dictionaries[i].lack(&scope->dictionaries[i]) ?: "";
	return "";
}

static void explain_absence(const struct tree *tree, struct nearest *nearest, bool is_beside_text,
			    struct error *error)
{
	const struct scope *scope = tree->scope;
	const char *name = nearest->wanted, *what = scope->func ?: scope->name ?: scope->event;
	char names[200] = "";

	for (size_t i = 0, used = 0; i < scope->count && used < sizeof(names); i++)
		used += snprintf(names + used, sizeof(names) - used, "%s%s", i ? ", " : "; it has ",
				 scope->bindings[i].name);
	if (scope->recording || scope->is_one_of_many || !what || !*what) {
		what = NULL;
		*names = '\0';
	}
	if (is_beside_text)
		error_format(error, 0, "%s is not known; a string needs double quotes", name);
	else if (!strcmp(name, "ret") && scope->exit)
		error_format(error, 0, "%s known to return a value",
			     what ? "it is not" : "none is");
	else if (!strcmp(name, "ret") || !strcmp(name, "duration"))
		error_format(error, 0, "only calls have a duration and a ret, %s",
			     "as those of syscall:, call: and ucall: do");
	else if (scope->lack)
		error_format(error, 0, "%s: %s; use registers and offsets, as in %s%s", name,
			     scope->lack, "$arg3:u64 or +8($arg1):u32", nearest_hint(nearest));
	else
		error_format(error, 0, "%s has %s%s%s%s", what ?: "no event", what ? "no " : "",
			     name, nearest->count ? nearest_hint(nearest) : names,
			     nearest->count ? "" : lack_of_globals(scope));
	error_quote(error, tree->text, tree->at);
}

/* Notes that a name was @found, or else returns a node for its absence. */
static struct node *note_use(struct tree *tree, struct node *found, struct nearest *nearest,
			     bool is_beside_text)
{
	const char *name = nearest->wanted;
	struct use *use = tree->usage ?
				  map_get(&tree->usage->names, name, strlen(name), sizeof(*use)) :
				  NULL;

	snprintf(tree->last_name, sizeof(tree->last_name), "%s", name);
	if (use)
		use->is_found |= !!found;
	if (found)
		return found;
	if (!*tree->missing)
		snprintf(tree->missing, sizeof(tree->missing), "%s", name);
	if (!*tree->absence.text)
		explain_absence(tree, nearest, is_beside_text, &tree->absence);
	if (use && (!*use->error.text || (nearest->count && !use->has_hint))) {
		explain_absence(tree, nearest, is_beside_text, &use->error);
		use->has_hint = nearest->count;
	}
	return node_make(tree, (struct node){ .kind = NODE_ABSENT });
}

/* For "args->NAME". */
struct node *names_own(struct tree *tree, const char *name)
{
	struct nearest nearest = { .wanted = name };

	return note_use(tree, find_own(tree, name, &nearest), &nearest, false);
}

/* @beside is the type of what the name is compared with, or NULL. */
struct node *names_resolve(struct tree *tree, const char *name, const struct ctype *beside)
{
	struct nearest nearest = { .wanted = name };
	struct node *node = NULL;
	uint64_t value;

	if (beside && ctype_find_enumerator(beside, &nearest, &value))
		node = node_number(tree, value, *beside);
	node = node ?: find_common(tree, name);
	/* Of many functions, some have any name; and among events, "name" tells them apart. */
	if (node && node->kind != NODE_NUMBER && names_find_own(tree->scope, name) &&
	    !(tree->scope->is_one_of_many &&
	      (tree->scope->exit || tree->scope->func_kind || !strcmp(name, "name"))))
		tree->hidden = name;
	for (size_t i = 0; !node && i < ARRAY_SIZE(common_names); i++)
		if (strcmp(common_names[i], name) != 0)
			nearest_offer(&nearest, common_names[i]);
	node = node				      ?:
		       find_own(tree, name, &nearest) ?:
		       find_constant(tree, &nearest)  ?:
							find_global(tree, &nearest);
	return note_use(tree, node, &nearest,
			beside && (beside->kind == CTYPE_TEXT || beside->is_text));
}

static bool has_number(const char *text, const char *prefix, uint64_t *number)
{
	return !strncmp(text, prefix, strlen(prefix)) &&
	       !number_parse(text + strlen(prefix), 10, number) && *number < 2048;
}

static struct node *stack_word(struct tree *tree, uint64_t word)
{
	if (tree->scope->is_32_bit)
		return tree_fail(tree, "%s; write +4(%%sp):u32 for the first, and so on",
				 "a 32-bit program has its arguments on the stack");
	return node_bound(tree, &(struct binding){ .type = ctype_hex(CALL_WORD),
						   .storage = ON_STACK,
						   .offset = word * CALL_WORD });
}

/* For "%di", "$arg1", "$stack" and "$stack2". */
struct node *names_register(struct tree *tree, const char *name)
{
	const enum scope_registers registers = tree->scope->registers;
	const int offset = *name ? call_find_register(host_arch, name + 1) : -ENOENT;
	uint64_t number;

	if (tree->err)
		return &tree->nothing;
	snprintf(tree->last_name, sizeof(tree->last_name), "%s", name + 1);
	if (registers == REGISTERS_NONE)
		return tree_fail(tree, "only probes have registers; name a field or an argument");
	if (has_number(name, "$arg", &number) && number) {
		if (registers == REGISTERS_AT_SITE)
			return names_own(tree, tree_keep(tree, name + 1, strlen(name + 1)));
		if (registers == REGISTERS_AS_WORDS && number <= KTRACER_TRACEPOINT_WORDS)
			return node_register(tree, (number - 1) * CALL_WORD);
		if (number <= host_abi->argument_count && !tree->scope->is_32_bit)
			return node_register(tree, call_argument_register(host_abi, number - 1));
	}
	if (registers == REGISTERS_AS_WORDS)
		return tree_fail(tree, "a tracepoint has only $arg1 to $arg%d",
				 KTRACER_TRACEPOINT_WORDS);
	if (has_number(name, "$arg", &number) && number)
		return stack_word(tree, number - 1 - host_abi->argument_count +
						call_first_stacked(host_abi));
	if (has_number(name, "$stack", &number))
		return stack_word(tree, number);
	if (!strcmp(name, "$stack"))
		return node_register(tree, call_stack_pointer(host_abi));
	if (*name != '%')
		return tree_fail(tree, "expected $argN (from 1) or $stackN, not %s", name);
	if (offset < 0)
		return tree_fail(tree, "%s is no register; there are %s", name,
				 host_arch->register_summary);
	if (registers == REGISTERS_OF_ARGUMENTS && !call_passes_arguments_in(host_abi, offset) &&
	    offset != (int)call_stack_pointer(host_abi))
		return tree_fail(tree, "ftrace does not save %s; kprobe: has every register", name);
	return node_register(tree, offset);
}

/* Counts a name as found. */
void usage_excuse(struct usage *usage, const char *name)
{
	struct use *use = map_get(&usage->names, name, strlen(name), sizeof(*use));

	if (use)
		use->is_found = true;
}

/* Fails if a name was found in none of the scopes that it was tried in. */
int usage_check(const struct usage *usage, struct error *error)
{
	map_for_each(const struct use, use, &usage->names) {
		if (use->is_found)
			continue;
		*error = use->error;
		return -ENOENT;
	}
	return 0;
}
