/* SPDX-License-Identifier: GPL-2.0-only */
/* The words of "why", which its text and its JSON share. All may quote untrusted bytes. */
#ifndef REPORT_WHY_WHY_H
#define REPORT_WHY_WHY_H

#include "analysis/why/stalls.h"
#include "report/report.h"

#define WHY_INFERENCES 4

struct words {
	char text[512];
};

__printf(2, 3) void words_add(struct words *words, const char *format, ...);

struct words why_task(const struct actor *actor);
const char *why_policy_name(const struct actor *actor);
struct words why_policy(const struct actor *actor);
const char *why_kind(const struct stall *stall);
struct words why_title(const struct stall *stall);
struct words why_part(const struct part *part);
struct words why_replay_firing(const struct firing *firing, const char *file);
struct words why_replay(const struct chain *chain, const char *file);
size_t why_inferences(const struct chain *chain, enum purpose purpose,
		      struct words inferences[WHY_INFERENCES]);

void why_write_firing_text(struct output *out, const struct request *request,
			   const struct firing *firing);
void why_write_firing_json(struct output *out, const struct request *request,
			   const struct firing *firing);
void why_write_text(struct output *out, const struct request *request, const struct stalls *stalls,
		    size_t index);
void why_write_json(struct output *out, const struct request *request, const struct stalls *stalls,
		    size_t index);

#endif
