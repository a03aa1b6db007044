// SPDX-License-Identifier: GPL-2.0-only
#include <elf.h>
#include <malloc.h>
#include <sys/param.h>

#include "shortcuts.h"
#include "source/formats.h"
#include "source/guard.h"
#include "source/ktr/layout.h"

#define TRIED_MAX (1 << 20)
#define ELF_HEADERS_SIZE 1024
#define KDUMP_HEADERS_SIZE (4 * 4096)
#define PARSED_MAX 509
#define LOANS_MAX 8

struct parsed {
	uint32_t checksum; /* of the text, and of what the handle was told before */
	struct tep_handle *tep; /* NULL while it is on loan */
};

static struct parsed parsed[PARSED_MAX];
static struct {
	struct tep_handle *tep;
	uint32_t checksum;
	int count; /* its events; with more, it is not kept */
} loans[LOANS_MAX];
static const struct tep_handle *with_plugins;
static bool is_reusing;
static uint32_t headers_checksum;

typeof(guard_try) __real_guard_try, __wrap_guard_try;
typeof(formats_parse) __real_formats_parse, __wrap_formats_parse;
typeof(tep_load_plugins) __real_tep_load_plugins, __wrap_tep_load_plugins;
typeof(tep_register_print_string) __real_tep_register_print_string,
	__wrap_tep_register_print_string;
typeof(tep_free) __real_tep_free, __wrap_tep_free;

void shortcuts_see_input(const void *recording, size_t size)
{
	const bool is_elf = size >= SELFMAG && !memcmp(recording, ELFMAG, SELFMAG);
	const size_t headers_size = is_elf ? ELF_HEADERS_SIZE : KDUMP_HEADERS_SIZE;
	/* The padding of an ELF header chooses the command. */
	const size_t start = is_elf ? MIN(size, EI_NIDENT) : 0;

	headers_checksum = crc32c(size, recording + start, MIN(size, headers_size) - start);
	headers_checksum = crc32c(headers_checksum, recording, MIN(size, EI_PAD));
	with_plugins = NULL;
	is_reusing = false;
}

/* A fork is slow under ASan, so the same formats or headers of a dump are not tried twice. */
int __wrap_guard_try(const struct guard *guard, void (*work)(void *data), void *data,
		     const char *name, struct error *error)
{
	static struct verdict {
		uint32_t checksum;
		int err;
	} tried[TRIED_MAX];
	const bool is_text = !strcmp(guard->library, "libtraceevent");
	const uint32_t checksum = (is_text ? crc32c(0, data, strlen(data)) : headers_checksum) | 1;
	struct verdict *slot = &tried[checksum / 2 % TRIED_MAX];

	if (slot->checksum != checksum) {
		slot->err = __real_guard_try(guard, work, data, name, error);
		slot->checksum = checksum;
	}
	return slot->err ? error_set(error, slot->err, "%s: refused", name) : 0;
}

/* The library cannot hand events from one handle to another, so the handles change contents. */
static void take_over(struct tep_handle *empty, struct tep_handle *full)
{
	for (size_t i = malloc_usable_size(empty); i--;) {
		const char byte = ((char *)empty)[i];

		((char *)empty)[i] = ((char *)full)[i];
		((char *)full)[i] = byte;
	}
	for (int i = 0; i < tep_get_events_count(empty); i++)
		tep_get_event(empty, i)->tep = empty;
	__real_tep_free(full);
}

int __wrap_formats_parse(struct tep_handle *tep, char *text, struct error *error)
{
	struct parsed *slot;
	uint32_t checksum;
	size_t loan = 0;
	int err = 0;

	while (loan < LOANS_MAX && loans[loan].tep)
		loan++;
	if (tep == with_plugins || tep_get_events_count(tep) || loan == LOANS_MAX)
		return __real_formats_parse(tep, text, error);
	/* diff has the same file open twice, and each loan gets a handle of its own. */
	checksum = loan << 8 | tep_get_long_size(tep) << 1 | tep_is_file_bigendian(tep);
	checksum = crc32c(checksum, text, strlen(text));
	slot = &parsed[checksum % PARSED_MAX];
	if (slot->tep && slot->checksum == checksum) {
		take_over(tep, slot->tep);
		slot->tep = NULL;
		is_reusing = true;
	} else {
		err = __real_formats_parse(tep, text, error);
	}
	if (!err)
		loans[loan] = (typeof(loans[0])){ tep, checksum, tep_get_events_count(tep) };
	return err;
}

struct tep_plugin_list *__wrap_tep_load_plugins(struct tep_handle *tep)
{
	with_plugins = tep;
	return __real_tep_load_plugins(tep);
}

/* A handle that has printed with its strings cannot take more. */
int __wrap_tep_register_print_string(struct tep_handle *tep, const char *text,
				     unsigned long long address)
{
	return is_reusing ? 0 : __real_tep_register_print_string(tep, text, address);
}

void __wrap_tep_free(struct tep_handle *tep)
{
	for (size_t i = 0; tep && i < LOANS_MAX; i++) {
		struct parsed *slot = &parsed[loans[i].checksum % PARSED_MAX];

		if (loans[i].tep != tep)
			continue;
		loans[i].tep = NULL;
		if (loans[i].count != tep_get_events_count(tep))
			break;
		__real_tep_free(slot->tep);
		*slot = (struct parsed){ loans[i].checksum, tep };
		return;
	}
	__real_tep_free(tep);
}
