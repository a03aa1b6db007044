/* SPDX-License-Identifier: GPL-2.0-only */
/* What a recording says about itself, as the keys and values of the module's status file. */
#ifndef SOURCE_STATUS_H
#define SOURCE_STATUS_H

#include <stdbool.h>
#include <stddef.h>

struct status_entry {
	const char *key;
	const char *value;
};

/* All zero is an empty one. */
struct status {
	char *text; /* the storage of the keys and values, which are untrusted bytes */
	struct status_entry *entries; /* in the order of the text */
	size_t count;
};

int status_parse(struct status *status, char *text);
const char *status_get(const struct status *status, const char *key);
bool status_says_offline(const struct status *status, unsigned int cpu);
void status_release(struct status *status);

#endif
