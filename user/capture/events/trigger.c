// SPDX-License-Identifier: GPL-2.0-only
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/condition.h"
#include "base/item.h"
#include "base/units.h"
#include "capture/events/trigger.h"
#include "syscalls/errno_names.h"

#define EXAMPLES \
	"try 'syscall:fsync > 50ms', 'call:FUNC ret < 0', 'runqueue > 10ms', SYSTEM:EVENT or warning"

#define RAW_SYSCALLS "raw_syscalls:"

#define ON_HIT (1 << KTRACER_MEASURE_NONE)
#define ON_DURATION (1 << KTRACER_MEASURE_DURATION)
#define ON_ANY (ON_HIT | ON_DURATION | 1 << KTRACER_MEASURE_RESULT)

/* The module is given the sides of a condition as they are. */
static_assert(SIDE_BELOW == KTRACER_SIDE_BELOW, "below");
static_assert(SIDE_AT == KTRACER_SIDE_AT, "at");
static_assert(SIDE_ABOVE == KTRACER_SIDE_ABOVE, "above");

/* What can be watched. */
struct subject {
	const char *name;
	unsigned int measures; /* The ON_* that it can have. */
	const char *events; /* As in struct trigger. */
	const char *watches; /* Likewise. With these, its events are only recorded. */
};

/* The subjects that have no colon. */
static const struct subject words[] = {
	{ "runqueue", ON_DURATION, "sched", "trigger:runqueue" },
	{ "run-queue", ON_DURATION, "sched", "trigger:runqueue" },
	{ "warning", ON_HIT, "", "trigger:warning,trigger:oops" },
	{ "warn", ON_HIT, "", "trigger:warning,trigger:oops" },
	{ "oops", ON_HIT, "", "trigger:oops" },
	{ "mark", ON_HIT, "", "trigger:mark" },
	{ "syscalls", ON_ANY, "syscalls", NULL },
};

static const struct {
	const char *word;
	enum ktracer_measure measure;
} measures[] = {
	{ "ret", KTRACER_MEASURE_RESULT },	  { "retval", KTRACER_MEASURE_RESULT },
	{ "return", KTRACER_MEASURE_RESULT },	  { "result", KTRACER_MEASURE_RESULT },
	{ "duration", KTRACER_MEASURE_DURATION }, { "latency", KTRACER_MEASURE_DURATION },
	{ "delay", KTRACER_MEASURE_DURATION },	  { "max", KTRACER_MEASURE_DURATION },
};

/* Returns a subject without a name if there is none. */
static struct subject find_subject(const char *name)
{
	const struct item_traits *kind = &item_traits[item_kind_of(name)];

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (!strcasecmp(name, words[i].name))
			return words[i];
	if (!strchr(name, ':'))
		return (struct subject){};
	/* The two events of raw_syscalls are recorded as the whole group "syscalls". */
	if (kind->is_profile || !strncmp(name, RAW_SYSCALLS, strlen(RAW_SYSCALLS)))
		return (struct subject){ .name = name };
	return (struct subject){ name, kind->exit ? ON_ANY : ON_HIT, name, NULL };
}

/* The first of @bytes in @text that is outside parentheses and brackets, or its end. */
static char *find_outside(char *text, const char *bytes)
{
	for (int depth = 0; *text && (depth || !strchr(bytes, *text)); text++)
		depth += !!strchr("([", *text) - !!strchr(")]", *text);
	return text;
}

/* An error such as ENOSPC may be named with or without its minus. */
static bool parse_result(const char *text, __s64 *result)
{
	bool is_negative = *text == '-';
	const char *digits = text + is_negative;
	bool is_hex = !strncasecmp(digits, "0x", 2);
	uint64_t value;
	char *end;

	for (*result = -1; errno_is_error(*result); (*result)--)
		if (errno_name(*result) && !strcasecmp(errno_name(*result), digits))
			return true;
	*result = 0;
	if (!strcasecmp(text, "NULL"))
		return true;
	if (*digits < '0' || *digits > '9')
		return false;
	errno = 0;
	value = strtoull(digits, &end, is_hex ? 16 : 10);
	*result = (__s64)(is_negative ? -value : value);
	return !errno && !*end && (value <= INT64_MAX || (is_hex && !is_negative));
}

static int parse_limit(struct ktracer_condition *condition, const char *word, const char *limit,
		       struct error *error)
{
	size_t i = 0;
	uint64_t ns;
	int err;

	while (*word && i < ARRAY_SIZE(measures) && strcasecmp(word, measures[i].word) != 0)
		i++;
	if (i == ARRAY_SIZE(measures))
		return error_set(error, -EINVAL, "cannot test '%s'; %s", word,
				 "a trigger compares one call's duration, or its ret");
	condition->measure = *word ? measures[i].measure : KTRACER_MEASURE_DURATION;
	if (!*limit)
		return error_set(error, -EINVAL, "has no limit; " EXAMPLES);
	if (condition->measure == KTRACER_MEASURE_RESULT)
		return parse_result(limit, &condition->limit) ?
			       0 :
			       error_set(error, -EINVAL, "%s is no number, and no error such as %s",
					 limit, "-ENOSPC");
	if (!(condition->sides & (SIDE_BELOW | SIDE_ABOVE)) || *limit == '-')
		return error_set(error, -EINVAL, "compare a duration by > or <; %s",
				 "for a return value, write ret before the comparison");
	err = units_parse_time(limit, &ns, error);
	if (!err)
		condition->limit = ns < INT64_MAX ? (__s64)ns : INT64_MAX;
	return err;
}

static int take_subject(struct trigger *trigger, char *name, struct error *error)
{
	unsigned int measure = 1 << trigger->condition.measure;
	const struct subject subject = find_subject(name);
	enum item_kind kind;

	if (!subject.name)
		return error_set(error, -EINVAL, "does not say what to watch; " EXAMPLES);
	if (*find_outside(name, ","))
		return error_set(error, -EINVAL, "watch one item, which may be a glob");
	if (!subject.measures)
		return error_set(error, -EINVAL, "cannot be watched; " EXAMPLES);
	if (subject.measures == ON_DURATION && measure != ON_DURATION)
		return error_set(error, -EINVAL, "needs a time, as in 'runqueue > 10ms'");
	if (!(subject.measures & measure))
		return error_set(error, -EINVAL, "only calls have a duration and a ret; " EXAMPLES);
	trigger->watches = subject.watches;
	kind = item_kind_of(subject.events);
	if (item_traits[kind].watched_as)
		snprintf(trigger->events, sizeof(trigger->events), "%s%s",
			 item_traits[item_traits[kind].watched_as].name, strchr(name, ':'));
	else
		snprintf(trigger->events, sizeof(trigger->events), "%s", subject.events);
	if (kind == ITEM_SYSCALL || kind == ITEM_SYSCALLS)
		trigger->condition.result_size = sizeof(long);
	return 0;
}

static int parse_plain(struct trigger *trigger, char *text, struct error *error)
{
	char *comparison = find_outside(text, CONDITION_SIGNS), *word;
	const char *limit = NULL;
	unsigned int sides = 0;
	int err;

	if (*comparison) {
		limit = condition_take_comparison(comparison, &sides);
		if (!limit || *comparison)
			return error_set(error, -EINVAL, "needs just one of < <= > >= == !=");
	}
	trigger->condition.sides = sides;
	text = condition_trim(text);
	word = find_outside(text, " ");
	if (*word)
		*word++ = '\0';
	word = condition_trim(word);
	if (!limit && *word)
		return error_set(error, -EINVAL, "has no comparison; " EXAMPLES);
	err = limit ? parse_limit(&trigger->condition, word, limit, error) : 0;
	return err ?: take_subject(trigger, text, error);
}

/* Reads "SUBJECT", "SUBJECT > TIME" or "SUBJECT ret == VALUE". @text may hold any bytes. */
int trigger_parse(struct trigger *trigger, const char *text, struct error *error)
{
	char plain[KTRACER_CONDITION_SIZE];

	*trigger = (struct trigger){};
	if (strlen(text) >= sizeof(plain))
		return error_set(error, -E2BIG, "longer than %zu bytes", sizeof(plain) - 1);
	condition_copy_plainly(plain, text);
	snprintf(trigger->condition.text, sizeof(plain), "%s", condition_trim(plain));
	return parse_plain(trigger, plain, error);
}
