// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/compiler.h"
#include "base/file.h"
#include "symbols/inlined.h"

#define NOTES_LIMIT 65536

static bool unit_has_inline(Dwarf_Die *unit, const char *name)
{
	Dwarf_Die die;

	for (int end = dwarf_child(unit, &die); !end; end = dwarf_siblingof(&die, &die))
		if (dwarf_tag(&die) == DW_TAG_subprogram && dwarf_hasattr(&die, DW_AT_inline) &&
		    !strcmp(dwarf_diename(&die) ?: "", name))
			return true;
	return false;
}

static int search(Dwarf *dwarf, const void *notes, size_t notes_size, const char *name)
{
	const void *id;
	ssize_t size = dwelf_elf_gnu_build_id(dwarf_getelf(dwarf), &id);
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	if (size <= 0 || !memmem(notes, notes_size, id, size))
		return -ENODATA;
	while (!dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL))
		if (unit_has_inline(&die, name))
			return 1;
	return 0;
}

/**
 * inlined_in_file() - look for an inline function in a file's DWARF
 * @path: the file
 * @notes: ELF notes of the running code; the file counts only if its build ID is among them
 * @notes_size: their bytes
 * @name: the function
 *
 * Return: 1 if it is there, 0 if not, or -ENODATA if the file cannot tell.
 */
int inlined_in_file(const char *path, const void *notes, size_t notes_size, const char *name)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC), result;
	Dwarf *dwarf;

	if (fd < 0)
		return -ENODATA;
	dwarf = dwarf_begin(fd, DWARF_C_READ);
	result = dwarf ? search(dwarf, notes, notes_size, name) : -ENODATA;
	dwarf_end(dwarf);
	close(fd);
	return result;
}

/* The same for the running kernel, if its vmlinux is in one of the usual places. */
int inlined_in_kernel(const char *name)
{
	static const char *const places[][2] = {
		{ "/usr/lib/debug/boot/vmlinux-", "" },
		{ "/usr/lib/debug/lib/modules/", "/vmlinux" },
		{ "/lib/modules/", "/build/vmlinux" },
		{ "/boot/vmlinux-", "" },
	};
	char path[PATH_MAX], *notes;
	struct utsname system;
	int result = -ENODATA;
	size_t size;

	if (uname(&system) || file_load(AT_FDCWD, "/sys/kernel/notes", NOTES_LIMIT, &notes, &size))
		return -ENODATA;
	for (size_t i = 0; i < ARRAY_SIZE(places) && result < 0; i++) {
		snprintf(path, sizeof(path), "%s%s%s", places[i][0], system.release, places[i][1]);
		result = inlined_in_file(path, notes, size, name);
	}
	free(notes);
	return result;
}
