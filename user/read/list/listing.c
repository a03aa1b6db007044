// SPDX-License-Identifier: GPL-2.0-only
#include "base/json.h"
#include "read/list/listing.h"

#define NAME_WIDTH 40

/**
 * listing_start_row() - print a row, but leave its JSON object open for more members
 * @listing: the list
 * @kind: what the row is, for JSON
 * @name: as -e takes it
 * @key: what JSON calls @detail
 * @detail: the second column, or NULL
 */
void listing_start_row(struct listing *listing, const char *kind, const char *name, const char *key,
		       const char *detail)
{
	struct output *out = listing->out;
	int width;

	if (listing->json) {
		output_string(out, listing->rows ? ",\n{\"kind\":" : "{\"rows\":[\n{\"kind\":");
		json_string(out, NULL, kind);
		json_string(out, "name", name);
		if (detail)
			json_string(out, key, detail);
		return;
	}
	width = escape_string(out, name);
	if (detail && *detail) {
		output_spaces(out, 2 + (width < NAME_WIDTH ? NAME_WIDTH - width : 0));
		escape_string(out, detail);
	}
}

void listing_end_row(struct listing *listing)
{
	output_char(listing->out, listing->json ? '}' : '\n');
	listing->rows++;
}

void listing_row(struct listing *listing, const char *kind, const char *name, const char *key,
		 const char *detail)
{
	listing_start_row(listing, kind, name, key, detail);
	listing_end_row(listing);
}

/* Notes that @what could not be read. */
void listing_miss(struct listing *listing, const char *what, const char *cause)
{
	if (listing->unread_count < LISTING_WARNINGS)
		error_format(&listing->unread[listing->unread_count++], 0, "%s are not listed: %s",
			     what, cause);
}

void listing_finish(struct listing *listing)
{
	if (!listing->json || !listing->rows)
		return;
	output_string(listing->out, "\n],\"unread\":[");
	for (size_t i = 0; i < listing->unread_count; i++) {
		output_string(listing->out, i ? "," : "");
		json_string(listing->out, NULL, listing->unread[i].text);
	}
	output_string(listing->out, "]}\n");
}
