// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>

#include "base/compiler.h"
#include "base/number.h"
#include "event/counter.h"

/* clang-format off */
#define SOFTWARE(name, config) { name, { PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##config } }
#define HARDWARE(name, config) { name, { PERF_TYPE_HARDWARE, PERF_COUNT_HW_##config } }

/* Of two names, the first is the one that is printed. */
static const struct {
	const char *name;
	struct counter counter;
} named[] = {
	SOFTWARE("cpu-clock", CPU_CLOCK),
	SOFTWARE("page-faults", PAGE_FAULTS),
	SOFTWARE("faults", PAGE_FAULTS),
	SOFTWARE("minor-faults", PAGE_FAULTS_MIN),
	SOFTWARE("major-faults", PAGE_FAULTS_MAJ),
	SOFTWARE("context-switches", CONTEXT_SWITCHES),
	SOFTWARE("cs", CONTEXT_SWITCHES),
	SOFTWARE("cpu-migrations", CPU_MIGRATIONS),
	SOFTWARE("migrations", CPU_MIGRATIONS),
	SOFTWARE("alignment-faults", ALIGNMENT_FAULTS),
	SOFTWARE("emulation-faults", EMULATION_FAULTS),
	/* A task's clock exists only for one task. That of a CPU, without idle, counts the same. */
	SOFTWARE("task-clock", CPU_CLOCK),
	HARDWARE("cycles", CPU_CYCLES),
	HARDWARE("cpu-cycles", CPU_CYCLES),
	HARDWARE("instructions", INSTRUCTIONS),
	HARDWARE("cache-references", CACHE_REFERENCES),
	HARDWARE("cache-misses", CACHE_MISSES),
	HARDWARE("branches", BRANCH_INSTRUCTIONS),
	HARDWARE("branch-instructions", BRANCH_INSTRUCTIONS),
	HARDWARE("branch-misses", BRANCH_MISSES),
	HARDWARE("bus-cycles", BUS_CYCLES),
	HARDWARE("stalled-cycles-frontend", STALLED_CYCLES_FRONTEND),
	HARDWARE("stalled-cycles-backend", STALLED_CYCLES_BACKEND),
	HARDWARE("ref-cycles", REF_CPU_CYCLES),
};

/* clang-format on */

/* By enum perf_hw_cache_id; and by enum perf_hw_cache_op_id, each with its two results. */
static const char *const caches[] = {
	"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node",
};

static const char *const accesses[] = {
	"loads", "load-misses", "stores", "store-misses", "prefetches", "prefetch-misses",
};

/* Gives each name in turn, from @index 0. Returns false after the last. */
bool counter_list(size_t index, struct counter *counter, struct counter_name *name)
{
	size_t cache, access;

	if (index < ARRAY_SIZE(named)) {
		*counter = named[index].counter;
		snprintf(name->text, sizeof(name->text), "%s", named[index].name);
		return true;
	}
	cache = (index - ARRAY_SIZE(named)) / ARRAY_SIZE(accesses);
	access = (index - ARRAY_SIZE(named)) % ARRAY_SIZE(accesses);
	if (cache >= ARRAY_SIZE(caches))
		return false;
	*counter = (struct counter){ PERF_TYPE_HW_CACHE,
				     cache | access / 2 << 8 | access % 2 << 16 };
	snprintf(name->text, sizeof(name->text), "%s-%s", caches[cache], accesses[access]);
	return true;
}

/* Takes a name from counter_list(), or "r" and a raw code in hexadecimal. */
bool counter_parse(const char *text, struct counter *counter)
{
	struct counter_name name;

	for (size_t i = 0; counter_list(i, counter, &name); i++)
		if (!strcmp(text, name.text))
			return true;
	counter->type = PERF_TYPE_RAW;
	return *text == 'r' && !number_parse(text + 1, 16, &counter->config);
}

struct counter_name counter_name(struct counter counter)
{
	struct counter_name name;
	struct counter known;

	for (size_t i = 0; counter_list(i, &known, &name); i++)
		if (known.type == counter.type && known.config == counter.config)
			return name;
	if (counter.type == PERF_TYPE_RAW)
		snprintf(name.text, sizeof(name.text), "r%" PRIx64, counter.config);
	else
		snprintf(name.text, sizeof(name.text), "pmu%u/0x%" PRIx64, counter.type,
			 counter.config);
	return name;
}

/* Whether it counts ns. */
bool counter_is_clock(struct counter counter)
{
	return counter.type == PERF_TYPE_SOFTWARE && counter.config <= PERF_COUNT_SW_TASK_CLOCK;
}
