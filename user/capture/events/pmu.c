// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "base/number.h"
#include "capture/events/pmu.h"

#define ATTRIBUTE_MAX 4096
#define CONFIG_PREFIX "config:"

bool pmu_has_perf(void)
{
	return !access("/proc/sys/kernel/perf_event_paranoid", F_OK);
}

/* Returns the first line of the file @part@name of a PMU, to be freed; or NULL. */
static char *load_line(const char *pmu, const char *part, const char *name)
{
	char path[PATH_MAX], *text;
	size_t size;

	snprintf(path, sizeof(path), "%s/%s%s", pmu, part, name);
	if (file_load(AT_FDCWD, path, ATTRIBUTE_MAX, &text, &size))
		return NULL;
	text[strcspn(text, "\n")] = '\0';
	return text;
}

/* Spreads @value over bits such as "0-7,32-35". */
static bool spread(char *ranges, uint64_t value, uint64_t *config)
{
	for (char *range; (range = strsep(&ranges, ","));) {
		const char *first = strsep(&range, "-");
		uint64_t bit, last;

		if (number_parse(first, 10, &bit) || number_parse(range ?: first, 10, &last) ||
		    last >= 64)
			return false;
		for (; bit <= last; bit++, value >>= 1)
			*config |= (value & 1) << bit;
	}
	return !value;
}

/* Takes terms such as "event=0x3c,umask=0x01,edge". */
static bool encode(const char *pmu, char *terms, uint64_t *config)
{
	bool fits = true;

	*config = 0;
	for (char *term; fits && (term = strsep(&terms, ","));) {
		char *format = load_line(pmu, "format/", strsep(&term, "="));
		uint64_t value;

		fits = format && !strncmp(format, CONFIG_PREFIX, strlen(CONFIG_PREFIX)) &&
		       !number_parse(term ?: "1", 0, &value) &&
		       spread(format + strlen(CONFIG_PREFIX), value, config);
		free(format);
	}
	return fits;
}

/* @path is PMU/events/EVENT, and is cut up. */
static int read_event(char *path, struct counter *counter, struct error *error)
{
	char *event = strrchr(path, '/'), *type_text, *terms;
	uint64_t type = 0;
	int err = 0;

	*(event++ - strlen("/events")) = '\0';
	type_text = load_line(path, "type", "");
	terms = load_line(path, "events/", event);
	if (!terms || number_parse(type_text, 10, &type) || !encode(path, terms, &counter->config))
		err = error_set(error, -EOPNOTSUPP,
				"it needs more settings than a type and a config; try another");
	counter->type = type;
	free(type_text);
	free(terms);
	return err;
}

/* @name is what counter_parse() takes, or [PMU/]EVENT from @folder, which is like PMU_FOLDER. */
int pmu_find(const char *folder, const char *name, struct counter *counter, struct error *error)
{
	const char *slash = strchr(name, '/'), *event = slash ? slash + 1 : name;
	char pattern[PATH_MAX];
	glob_t found;
	int err;

	if (counter_parse(name, counter))
		return 0;
	snprintf(pattern, sizeof(pattern), "%s/%.*s/events/%s", folder,
		 slash ? (int)(slash - name) : 1, slash ? name : "*", event);
	if (!*event || strchr(event, '/') || glob(pattern, 0, NULL, &found))
		return error_set(error, -ENOENT,
				 "no such counter; see ktrace-read --list 'sample:*'");
	if (found.gl_pathc > 1)
		err = error_set(error, -ENOTUNIQ, "several counters match; write PMU/EVENT/PERIOD");
	else
		err = read_event(found.gl_pathv[0], counter, error);
	globfree(&found);
	return err;
}

static int try_open(struct counter counter, uint64_t period)
{
	struct perf_event_attr attr = {
		.type = counter.type,
		.size = sizeof(attr),
		.config = counter.config,
		.sample_period = period,
		.disabled = 1,
	};
	long count = sysconf(_SC_NPROCESSORS_CONF);

	/* On a hybrid machine, a PMU has only some CPUs. ENODEV is for one that is offline. */
	for (int cpu = 0; cpu < count; cpu++) {
		int fd = syscall(SYS_perf_event_open, &attr, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);

		if (fd >= 0)
			return close(fd);
		if (errno != ENOENT && errno != ENODEV)
			return -errno;
	}
	return -ENOENT;
}

/* Returns 0 if this machine can take samples by a counter, or else a negative errno. */
int pmu_try(struct counter counter, uint64_t period, struct error *error)
{
	const struct counter cycles = { PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES };
	int err = try_open(counter, period);

	if (!err)
		return 0;
	if (err == -EACCES || err == -EPERM)
		return error_set(error, err, "%m; run this with sudo");
	if (err == -ENOENT && counter.type != PERF_TYPE_SOFTWARE && try_open(cycles, 0) == -ENOENT)
		return error_set(error, err, "this machine has no PMU, %s; use plain \"sample\"",
				 "like most virtual ones, and so no hardware counters");
	return error_set(error, err, "this machine cannot take samples by that counter; %s",
			 "see ktrace-read --list 'sample:*'");
}
