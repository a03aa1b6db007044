/* SPDX-License-Identifier: GPL-2.0-only */
/* A report of several tables, any of which a recording may lack the events for. */
#ifndef REPORT_SECTION_H
#define REPORT_SECTION_H

#include "report/table.h"

#define SECTIONS_MAX 8

/**
 * struct sections - zero at first, but for @out and @request
 * @out: where they go
 * @request: how
 * @count: how many there have been
 * @keys: the name of each in JSON
 * @lacks: what each lacks, or NULL
 */
struct sections {
	struct output *out;
	const struct request *request;
	size_t count;
	const char *keys[SECTIONS_MAX];
	const char *lacks[SECTIONS_MAX];
};

bool section_has_type(const struct pass *pass, const char *system, const char *name);
bool section_open(struct sections *sections, struct table *table, const char *key,
		  const char *heading, const struct column *columns, const char *lack);
void section_flag(struct table *table, bool value);
void sections_end(struct sections *sections);

#endif
