// SPDX-License-Identifier: GPL-2.0-only
#include "base/escape.h"
#include "export/pprof/file.h"
#include "export/protobuf.h"

/* The most that fits the scratch buffer, if each byte becomes four. */
#define STRING_MAX (OUTPUT_BUFFER_SIZE / 4)

struct pprof_string {
	int64_t index;
	bool has_mapping;
	UT_hash_handle hh;
	char text[];
};

struct pprof_location {
	struct {
		int64_t name;
		uint64_t mapping;
	} key;
	uint64_t id;
};

void pprof_file_write(struct pprof_file *file, const Pprof__Profile *part)
{
	protobuf_write(file->out, &part->base);
}

/* pprof prints names as they are, so they are escaped as for a terminal. That makes them UTF-8. */
static struct pprof_string *get_string(struct pprof_file *file, const char *text)
{
	struct output *escaped = &file->scratch;
	struct pprof_string *string;

	output_init(escaped, -1);
	escape_text(escaped, text, strnlen(text, STRING_MAX));
	HASH_FIND(hh, file->strings, escaped->buffer, escaped->used, string);
	if (string)
		return string;
	string = calloc(1, sizeof(*string) + escaped->used + 1);
	if (string) {
		string->index = HASH_COUNT(file->strings);
		memcpy(string->text, escaped->buffer, escaped->used);
		HASH_ADD_KEYPTR(hh, file->strings, string->text, escaped->used, string);
	}
	if (!string || !string->hh.tbl) {
		free(string);
		file->error = -ENOMEM;
		return NULL;
	}
	pprof_file_add(file, strings, string->text);
	return string;
}

/* Returns the index of @text, which may be untrusted. */
int64_t pprof_file_string(struct pprof_file *file, const char *text)
{
	const struct pprof_string *string = get_string(file, text);

	return string ? string->index : 0;
}

void pprof_file_init(struct pprof_file *file, struct output *out)
{
	file->out = out;
	file->strings = NULL;
	file->locations = TALLY_OF(struct pprof_location);
	file->error = 0;
	pprof_file_string(file, "");
}

/* Returns the id of a program or library. It counts as symbolized, so pprof does not need it. */
uint64_t pprof_file_mapping(struct pprof_file *file, const char *path)
{
	struct pprof_string *string = get_string(file, *path ? path : STACK_UNKNOWN);
	Pprof__Mapping mapping = PPROF__MAPPING__INIT;

	if (!string)
		return 0;
	mapping.id = string->index;
	mapping.path_at = string->index;
	mapping.is_symbolized = true;
	if (!string->has_mapping)
		pprof_file_add(file, mappings, &mapping);
	string->has_mapping = true;
	return mapping.id;
}

/* Stacks are kept by function, so each function has one location, and both have one id. */
static uint64_t get_location(struct pprof_file *file, const char *name, const char *path)
{
	Pprof__Function function = PPROF__FUNCTION__INIT;
	Pprof__Location location = PPROF__LOCATION__INIT;
	Pprof__Line line = PPROF__LINE__INIT, *lines = &line;
	struct pprof_location wanted = {}, *row;

	wanted.key.name = pprof_file_string(file, name);
	wanted.key.mapping = pprof_file_mapping(file, path);
	row = tally_get(&file->locations, &wanted.key);
	if (!row) {
		file->error = -ENOMEM;
		return 0;
	}
	if (row->id)
		return row->id;
	row->id = file->locations.count;
	function.id = row->id;
	function.name_at = row->key.name;
	pprof_file_add(file, functions, &function);
	line.function = row->id;
	location.id = row->id;
	location.mapping = row->key.mapping;
	location.n_lines = 1;
	location.lines = &lines;
	pprof_file_add(file, locations, &location);
	return row->id;
}

/**
 * pprof_file_sample() - write the weights of one stack
 * @file: the profile
 * @stack: a task's node, or one beneath it; the task's name becomes the label "comm"
 * @values: one for each of the profile's measures
 * @count: how many
 */
void pprof_file_sample(struct pprof_file *file, const struct stack_node *stack, int64_t *values,
		       size_t count)
{
	Pprof__Label label = PPROF__LABEL__INIT, *labels = &label;
	Pprof__Sample sample = PPROF__SAMPLE__INIT;
	uint64_t locations[STACK_TREE_DEPTH_MAX];

	for (; stack->depth > 1; stack = stack->parent)
		locations[sample.n_locations++] = get_location(file, stack->function->name,
							       stack->function->file);
	/* pprof's views leave out a sample that has no frame. */
	if (!sample.n_locations)
		locations[sample.n_locations++] = get_location(file, STACK_UNKNOWN, "");
	label.key_at = pprof_file_string(file, "comm");
	label.text_at = pprof_file_string(file, stack->function->name);
	sample.locations = locations;
	sample.n_values = count;
	sample.values = values;
	sample.n_labels = 1;
	sample.labels = &labels;
	pprof_file_add(file, samples, &sample);
}

void pprof_file_release(struct pprof_file *file)
{
	struct pprof_string *string = file->strings, *next;

	HASH_CLEAR(hh, file->strings);
	for (; string; string = next) {
		next = string->hh.next;
		free(string);
	}
	tally_release(&file->locations);
}
