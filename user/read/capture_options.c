// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include <ktracer/capture.h>

#include "base/array.h"
#include "base/number.h"
#include "base/units.h"
#include "read/capture_options.h"

static int add_events(void *target, const char *value, struct error *error)
{
	struct settings *settings = target;

	if (!*value)
		return error_set(error, -EINVAL, "an empty list; name events, such as syscalls");
	if (array_reserve(settings->lists, settings->list_count + 1))
		return error_no_memory(error);
	settings->lists[settings->list_count++] = value;
	return 0;
}

static int set_buffer(void *target, const char *value, struct error *error)
{
	uint64_t *size = &((struct settings *)target)->buffer_kb;
	int err = units_parse_size(value, size, error);

	return err || *size ? err : error_set(error, -EINVAL, "too small; a ring needs some KiB");
}

static int check_one_target(const struct settings *settings, struct error *error)
{
	if (settings->all + !!settings->pid_count + !!settings->cgroup > 1)
		return error_set(error, -EINVAL, "choose one of -a, -p and --cgroup");
	return 0;
}

static int set_all(void *target, const char *value, struct error *error)
{
	((struct settings *)target)->all = true;
	return check_one_target(target, error);
}

static int add_pid(struct settings *settings, const char *word, struct error *error)
{
	uint64_t pid;

	if (number_parse(word, 10, &pid) || !pid || pid > INT32_MAX)
		return error_set(error, -EINVAL, "not a list of process ids, such as 120,135");
	if (settings->pid_count == KTRACER_PIDS_MAX)
		return error_set(error, -E2BIG, "more than %d processes; use --cgroup or -a",
				 KTRACER_PIDS_MAX);
	if (array_reserve(settings->pids, settings->pid_count + 1))
		return error_no_memory(error);
	settings->pids[settings->pid_count++] = pid;
	return 0;
}

/* White space separates too, for -p "$(pidof NAME)". */
static int add_pids(void *target, const char *value, struct error *error)
{
	char *copy = strdup(value), *rest = copy;
	const char *word;
	int err = 0;

	if (!copy)
		return error_no_memory(error);
	while (!err && (word = strsep(&rest, " ,\n")))
		err = add_pid(target, word, error);
	free(copy);
	return err ?: check_one_target(target, error);
}

static int set_cgroup(void *target, const char *value, struct error *error)
{
	struct settings *settings = target;

	if (settings->cgroup || !*value)
		return error_set(error, -EINVAL, "name one cgroup; those below it are traced too");
	settings->cgroup = value;
	return check_one_target(settings, error);
}

static int set_duration(void *target, const char *value, struct error *error)
{
	uint64_t *ns = &((struct settings *)target)->duration;
	int err = units_parse_time(value, ns, error);

	return err || *ns ? err : error_set(error, -EINVAL, "too short; leave it out for no limit");
}

static int set_overwrite(void *target, const char *value, struct error *error)
{
	((struct settings *)target)->overwrite = true;
	return 0;
}

static int set_trigger(void *target, const char *value, struct error *error)
{
	struct settings *settings = target;

	if (settings->trigger)
		return error_set(error, -EINVAL, "one for each capture; run several side by side");
	settings->trigger = malloc(sizeof(*settings->trigger));
	if (!settings->trigger)
		return error_no_memory(error);
	settings->overwrite = true;
	return trigger_parse(settings->trigger, value, error);
}

static int set_count(void *target, const char *value, struct error *error)
{
	uint64_t *count = &((struct settings *)target)->count;

	if (number_parse(value, 10, count) || !*count || *count > UINT32_MAX)
		return error_set(error, -EINVAL, "not a number of files, such as 5");
	return 0;
}

static int set_verbose(void *target, const char *value, struct error *error)
{
	((struct settings *)target)->verbose = true;
	return 0;
}

const struct option_spec settings_specs[] = {
	{ "events", 'e', "LIST", "the events to record; repeatable", add_events },
	{ "buffer", 'b', "SIZE", "the size of each CPU's ring, such as 4M", set_buffer },
	{ "verbose", 0, NULL, "name every event and function that a glob leaves out", set_verbose },
	{}
};

const struct option_spec capture_specs[] = {
	{ "all", 'a', NULL, "trace every task, even with a command", set_all },
	{ "process", 'p', "PID,...", "trace these processes and their descendants", add_pids },
	{ "cgroup", 0, "PATH", "trace the tasks in this cgroup or below it", set_cgroup },
	{ "duration", 0, "TIME", "stop after this long", set_duration },
	{ "overwrite", 0, NULL, "keep only the newest events, in memory, until the end",
	  set_overwrite },
	{ "trigger", 0, "CONDITION", "write nothing until, say, 'syscall:fsync > 50ms'",
	  set_trigger },
	{ "count", 0, "N", "catch the trigger N times, each in a file of its own", set_count },
	{}
};

void settings_release(struct settings *settings)
{
	free(settings->lists);
	free(settings->pids);
	free(settings->trigger);
}
