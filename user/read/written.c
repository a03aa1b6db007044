// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#include "base/json.h"
#include "base/console.h"
#include "read/cost.h"
#include "read/written.h"

#define SHELL_PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:@_"
#define ESCAPED_QUOTE "'\"'\"'"

struct written_summary written_summarize(const struct ktr_totals *totals)
{
	static const char *const units[] = { "KiB", "MiB", "GiB", "TiB" };
	double size = totals->bytes / 1024.0;
	struct written_summary summary;
	size_t unit = 0;

	for (; size >= 1024 && unit + 1 < ARRAY_SIZE(units); unit++)
		size /= 1024;
	snprintf(summary.text, sizeof(summary.text),
		 "%" PRIu64 " events, %.1f %s, %" PRIu64 " lost", totals->events, size, units[unit],
		 totals->lost);
	return summary;
}

/* Returns @path as a word for the shell, in @buffer if it needs quotes. */
static const char *quote(const char *path, char *buffer, size_t size)
{
	const char *limit = buffer + size - sizeof(ESCAPED_QUOTE "'");
	char *end = buffer;

	if (!path[strspn(path, SHELL_PLAIN)])
		return path;
	*end++ = '\'';
	for (; *path && end < limit; path++) {
		if (*path == '\'')
			end = stpcpy(end, ESCAPED_QUOTE);
		else
			*end++ = *path;
	}
	memcpy(end, "'", sizeof("'"));
	return buffer;
}

static int write_json(const char *path, const struct ktr_totals *totals, struct error *error)
{
	struct terminal terminal;
	struct output *out = &terminal.out;

	terminal_open(&terminal, false);
	output_string(out, "{\"file\":");
	json_string_value(out, path);
	json_unsigned(out, "recorded", totals->events);
	json_unsigned(out, "lost", totals->lost);
	json_unsigned(out, "bytes", totals->bytes);
	cost_write_json(out, &totals->cost);
	output_string(out, "}\n");
	return console_finish(&terminal, 0, error);
}

/**
 * written_announce() - print a recording's totals, and the command that replays it
 * @path: the recording
 * @totals: what it holds
 * @json: whether to print them on stdout too, as an object
 * @error: describes a failure
 *
 * Return: 0 or a negative errno.
 */
int written_announce(const char *path, const struct ktr_totals *totals, bool json,
		     struct error *error)
{
	char program[PATH_MAX], file[PATH_MAX];

	console_note("%s: %s", path, written_summarize(totals).text);
	if (totals->cost.is_known)
		console_note("estimated cost: %s", cost_summarize(&totals->cost).text);
	cost_warn(&totals->cost);
	console_note("see it with: %s --replay %s%s",
		     quote(program_invocation_name, program, sizeof(program)),
		     *path == '-' ? "./" : "", quote(path, file, sizeof(file)));
	return json ? write_json(path, totals, error) : 0;
}
