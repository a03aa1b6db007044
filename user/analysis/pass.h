/* SPDX-License-Identifier: GPL-2.0-only */
/* One reading of a recording, from its start to its end, through the user's filters. */
#ifndef ANALYSIS_PASS_H
#define ANALYSIS_PASS_H

#include "filter/run.h"
#include "timeline/timeline.h"

/* It must not move. */
struct pass {
	struct source *source;
	struct timeline *timeline;
	struct filter settled;
	struct filter_run filter;
	bool is_chosen; /* the filters choose the current event, be all CPUs covered or not */
	bool passes; /* the user asked for the current event, or it is a loss */
	uint64_t last_gap; /* the sequence of the latest event that was not clear, or 0 */
	uint64_t counts[EVENT_KINDS]; /* passed or not */
	uint64_t switch_stacks; /* in a recording by trace-cmd, the stacks of switches */
	uint64_t *offline; /* by stream, the ns offline in the window, until the CPU's last start */
};

/* If set, receives now and then how many events have been passed. */
extern uint64_t *pass_progress;

int pass_take(struct pass *pass, struct source *source, const char *path,
	      const struct filter *filter, uint64_t from, struct error *error);
int pass_open_from(struct pass *pass, const char *path, const struct filter *filter, uint64_t from,
		   struct error *error);
int pass_next(struct pass *pass, const struct event **event, struct error *error);
bool pass_has_type(const struct pass *pass, const char *system, const char *name);
int pass_lacks(const struct pass *pass, const char *what, const char *list, struct error *error);
void pass_close(struct pass *pass);

static inline int pass_open(struct pass *pass, const char *path, const struct filter *filter,
			    struct error *error)
{
	return pass_open_from(pass, path, filter, 0, error);
}

/* Whether it has the stacks of waits; trace-cmd takes them after switches. */
static inline bool pass_has_waits(const struct pass *pass)
{
	return pass->counts[EVENT_OFFCPU] || pass->switch_stacks;
}

static inline const struct timeline_totals *pass_totals(const struct pass *pass)
{
	return timeline_totals(pass->timeline);
}

static inline const struct states *pass_states(const struct pass *pass)
{
	return timeline_states(pass->timeline);
}

static inline const struct hotplug *pass_hotplug(const struct pass *pass)
{
	return timeline_hotplug(pass->timeline);
}

/* The window is the time that statistics are about: all CPUs covered, awake, within --time. */
uint64_t window_overlap(const struct pass *pass, uint64_t from, uint64_t to);
uint64_t window_offline(const struct pass *pass, size_t stream);

/* Its length so far. */
static inline uint64_t window_length(const struct pass *pass)
{
	return window_overlap(pass, pass_totals(pass)->first, pass_totals(pass)->last);
}

#endif
