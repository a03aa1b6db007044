/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A table that is written once, and comes out as aligned text or as an array of JSON objects.
 *
 *	table_begin(&table, out, request, "rows", columns);
 *	for each row: if (table_row(&table)) one table_*() call for each column
 *	table_end(&table);
 */
#ifndef REPORT_TABLE_H
#define REPORT_TABLE_H

#include "report/report.h"

/**
 * struct column - one of a table's; they end with an empty one
 * @title: its heading in text; NULL if it is only in JSON
 * @key: its name in JSON; NULL if it is only in text
 * @width: its columns in text; negative to align it to the left
 */
struct column {
	const char *title;
	const char *key;
	int width;
};

/**
 * struct table - one being written
 * @out: where to
 * @request: how
 * @columns: its columns
 * @next: that of the next cell
 * @rows: how many there have been, shown or not
 * @cells: those written in this row
 * @padding: spaces that the last cell still owes
 */
struct table {
	struct output *out;
	const struct request *request;
	const struct column *columns;
	const struct column *next;
	uint64_t rows;
	unsigned int cells;
	int padding;
};

void table_begin(struct table *table, struct output *out, const struct request *request,
		 const char *key, const struct column *columns);
bool table_row(struct table *table);
void table_end(struct table *table);

/* Untrusted bytes; NULL is as table_none(). */
void table_text(struct table *table, const char *text);
void table_number(struct table *table, int64_t number);
/* In JSON these two are ns. */
void table_duration(struct table *table, uint64_t ns);
void table_time(struct table *table, uint64_t ns);
/* A part of 1: a percentage in text, a fraction in JSON. */
void table_share(struct table *table, double share);
/* What is not known: "-" in text, null in JSON. */
void table_none(struct table *table);
/* Starts a JSON cell whose value the caller writes, and returns true; in text, skips it. */
bool table_json_value(struct table *table);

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
