// SPDX-License-Identifier: GPL-2.0-only
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <gelf.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "arch/x86.h"
#include "symbols/demangle.h"
#include "symbols/program.h"

#define DEBUG_FOLDER "/usr/lib/debug"
#define LONGEST_BUILD_ID 64
#define LONGEST_SCRIPT_LINE 256
#define VERSION_HIDDEN 0x8000

static Elf *read_elf(int fd)
{
	Elf *elf;

	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	if (elf && elf_cntl(elf, ELF_C_FDREAD)) {
		elf_end(elf);
		elf = NULL;
	}
	return elf;
}

static Elf *open_elf(const char *path)
{
	/* Opening a FIFO must not wait. */
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	Elf *elf;

	if (fd < 0)
		return NULL;
	elf = read_elf(fd);
	close(fd);
	errno = ENOEXEC;
	return elf;
}

static Elf *open_if_same_build(const char *path, const void *id, ssize_t size)
{
	Elf *elf = open_elf(path);
	const void *other;

	if (elf && dwelf_elf_gnu_build_id(elf, &other) == size && !memcmp(id, other, size))
		return elf;
	elf_end(elf);
	return NULL;
}

/* Looks where gdb does: by build id, and then by .gnu_debuglink. */
static Elf *open_debug_file(const struct program *program)
{
	const char *root = getenv("KTRACER_DEBUG_DIR") ?: DEBUG_FOLDER, *link;
	int folder = (strrchr(program->path, '/') ?: program->path) - program->path;
	char path[2 * PATH_MAX], hex[2 * LONGEST_BUILD_ID + 1];
	const void *id;
	ssize_t size = dwelf_elf_gnu_build_id(program->elf, &id);
	GElf_Word checksum;
	Elf *elf;

	if (size < 2 || size > LONGEST_BUILD_ID)
		return NULL;
	for (ssize_t i = 0; i < size; i++)
		snprintf(hex + 2 * i, 3, "%02x", ((const uint8_t *)id)[i]);
	snprintf(path, sizeof(path), "%s/.build-id/%.2s/%s.debug", root, hex, hex + 2);
	elf = open_if_same_build(path, id, size);
	link = dwelf_elf_gnu_debuglink(program->elf, &checksum);
	for (int place = 0; !elf && link && place < 3; place++) {
		snprintf(path, sizeof(path), "%s%.*s/%s%s", place == 2 ? root : "", folder,
			 program->path, place == 1 ? ".debug/" : "", link);
		elf = open_if_same_build(path, id, size);
	}
	return elf;
}

static Elf_Data *find_section(Elf *elf, GElf_Word type, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;

	while (elf && (section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, header) && header->sh_type == type)
			return elf_getdata(section, NULL);
	return NULL;
}

bool program_has_section(Elf *elf, const char *name)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return false;
	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, &header) &&
		    !strcmp(elf_strptr(elf, names, header.sh_name) ?: "", name))
			return true;
	return false;
}

static void read_version(Elf *elf, int index, struct program_function *function)
{
	GElf_Verdef definition;
	GElf_Versym version;
	GElf_Verdaux name;
	GElf_Shdr header;
	Elf_Data *data;

	if (!gelf_getversym(find_section(elf, SHT_GNU_versym, &header), index, &version))
		return;
	data = find_section(elf, SHT_GNU_verdef, &header);
	for (uint64_t at = 0; at < INT_MAX && gelf_getverdef(data, at, &definition);
	     at += definition.vd_next ?: INT_MAX) {
		if (definition.vd_ndx != (version & ~VERSION_HIDDEN) ||
		    definition.vd_flags & VER_FLG_BASE || at + definition.vd_aux >= INT_MAX ||
		    !gelf_getverdaux(data, at + definition.vd_aux, &name))
			continue;
		function->version = elf_strptr(elf, header.sh_link, name.vda_name);
		function->is_superseded = version & VERSION_HIDDEN;
		return;
	}
}

static int append(struct program *program, struct program_function *function, const char *symbol)
{
	if (array_reserve(program->functions, program->count + 1))
		return -ENOMEM;
	function->symbol = strdup(symbol);
	function->name = demangle(symbol);
	program->functions[program->count++] = *function;
	return function->symbol && function->name ? 0 : -ENOMEM;
}

static int read_table(struct program *program, Elf *elf, GElf_Word type)
{
	GElf_Shdr header;
	Elf_Data *data = find_section(elf, type, &header);
	GElf_Sym symbol;
	int err = 0;

	if (data && type == SHT_SYMTAB)
		program->is_stripped = false;
	for (int i = 0; data && !err && gelf_getsym(data, i, &symbol); i++) {
		const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
		struct program_function function = {
			.address = symbol.st_value,
			.size = symbol.st_size,
			.is_indirect = GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC,
			.is_local = GELF_ST_BIND(symbol.st_info) == STB_LOCAL,
		};

		if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC && !function.is_indirect)
			continue;
		/* NAME@VERSION in .symtab repeats an entry of .dynsym. */
		if (symbol.st_shndx == SHN_UNDEF || !name || !*name || strchr(name, '@'))
			continue;
		if (type == SHT_DYNSYM)
			read_version(elf, i, &function);
		err = append(program, &function, name);
	}
	return err;
}

static int compare_functions(const void *left, const void *right)
{
	const struct program_function *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	return (int)strspn(a->name, "_") - (int)strspn(b->name, "_") ?:
		       a->is_local - b->is_local		     ?:
		       (int)strlen(a->name) - (int)strlen(b->name)   ?:
		       strcmp(a->symbol, b->symbol)		     ?:
		       !a->version - !b->version		     ?:
		       a->is_superseded - b->is_superseded;
}

/* An exported function is in both tables. */
static void sort_and_merge(struct program *program)
{
	struct program_function *functions = program->functions;
	size_t kept = 1;

	if (!program->count)
		return;
	qsort(functions, program->count, sizeof(*functions), compare_functions);
	for (size_t i = 1; i < program->count; i++) {
		if (functions[i].version || functions[i].address != functions[kept - 1].address ||
		    strcmp(functions[i].symbol, functions[kept - 1].symbol) != 0) {
			functions[kept++] = functions[i];
			continue;
		}
		free(functions[i].symbol);
		free(functions[i].name);
	}
	program->count = kept;
}

static int refuse_other_file(const struct program *program, struct error *error)
{
	size_t size = 0;
	const char *bytes = elf_rawfile(program->elf, &size), *end;

	if (size <= 2 || memcmp(bytes, "#!", 2) != 0)
		return error_set(error, -ENOEXEC, "%s is not an ELF program or library",
				 program->path);
	if (size > LONGEST_SCRIPT_LINE)
		size = LONGEST_SCRIPT_LINE;
	end = memchr(bytes, '\n', size) ?: bytes + size;
	return error_set(error, -ENOEXEC, "%s is a script; %s, %.*s", program->path,
			 "probe a function of its interpreter", (int)(end - bytes - 2), bytes + 2);
}

static int check_header(struct program *program, struct error *error)
{
	const char *path = program->path;
	GElf_Ehdr header;

	if (!gelf_getehdr(program->elf, &header))
		return refuse_other_file(program, error);
	if (header.e_type != ET_EXEC && header.e_type != ET_DYN)
		return error_set(error, -ENOEXEC, "%s is not a linked program or library", path);
	if (header.e_machine != ARCH_ELF_MACHINE && header.e_machine != ARCH_ELF_MACHINE_32)
		return error_set(error, -ENOEXEC, "%s is for another architecture", path);
	program->is_32_bit = header.e_machine == ARCH_ELF_MACHINE_32;
	program->entry = header.e_entry;
	return 0;
}

static int read_functions(struct program *program, struct error *error)
{
	int err = check_header(program, error);

	if (err)
		return err;
	program->debug = open_debug_file(program);
	program->is_go = program_has_section(program->elf, ".go.buildinfo");
	program->is_stripped = true;
	err = read_table(program, program->elf, SHT_DYNSYM) ?:
		      read_table(program, program->elf, SHT_SYMTAB);
	if (!err && program->is_stripped)
		err = read_table(program, program->debug, SHT_SYMTAB);
	if (err)
		return error_no_memory(error);
	sort_and_merge(program);
	return 0;
}

static int load(struct program *program, const char *path, struct error *error)
{
	struct stat status;

	program->path = realpath(path, NULL);
	if (!program->path || stat(program->path, &status))
		return error_set(error, -errno, "%s: %m", path);
	if (!S_ISREG(status.st_mode))
		return error_set(error, -ENOEXEC, "%s is not a regular file", path);
	program->elf = open_elf(program->path);
	if (!program->elf)
		return error_set(error, -errno, "%s: %m", path);
	return read_functions(program, error);
}

/**
 * program_open() - read the functions of a file, and of its debug file
 * @program: receives them; needs program_close() only after a success
 * @path: the file
 * @error: describes a failure
 *
 * Return: 0 or a negative errno.
 */
int program_open(struct program *program, const char *path, struct error *error)
{
	int err;

	*program = (struct program){};
	err = load(program, path, error);
	if (err)
		program_close(program);
	return err;
}

/* Does program_open() for a file that is open, and that @path may no longer lead to. */
int program_open_fd(struct program *program, int fd, const char *path, struct error *error)
{
	int err;

	*program = (struct program){ .path = strdup(path), .elf = read_elf(fd) };
	err = program->path ? read_functions(program, error) : error_no_memory(error);
	if (err)
		program_close(program);
	return err;
}

void program_close(struct program *program)
{
	for (size_t i = 0; i < program->count; i++) {
		free(program->functions[i].symbol);
		free(program->functions[i].name);
	}
	free(program->functions);
	elf_end(program->debug);
	elf_end(program->elf);
	free(program->path);
	*program = (struct program){};
}

/**
 * program_file_offset() - find where in the file an instruction is
 * @program: the file
 * @address: as linked
 * @offset: receives the place
 *
 * Return: 0, or -ENXIO if no executable segment holds @address.
 */
int program_file_offset(const struct program *program, uint64_t address, uint64_t *offset)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(program->elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X) ||
		    address - segment.p_vaddr >= segment.p_filesz)
			continue;
		*offset = address - segment.p_vaddr + segment.p_offset;
		return 0;
	}
	return -ENXIO;
}

/* Whether the file takes @symbol from a library. */
bool program_imports(const struct program *program, const char *symbol)
{
	GElf_Shdr header;
	Elf_Data *data = find_section(program->elf, SHT_DYNSYM, &header);
	GElf_Sym entry;

	for (int i = 1; data && gelf_getsym(data, i, &entry); i++)
		if (entry.st_shndx == SHN_UNDEF &&
		    !strcmp(elf_strptr(program->elf, header.sh_link, entry.st_name) ?: "", symbol))
			return true;
	return false;
}

/* Names such as "operator[]" are also taken literally. */
static bool name_matches(const char *name, const char *glob)
{
	size_t stem = demangle_stem_length(name);

	return (strlen(glob) == stem && !strncmp(name, glob, stem)) || !fnmatch(glob, name, 0);
}

/**
 * program_function_matches() - test a function against what a user typed
 * @function: the function; a clone also goes by the name of its original
 * @pattern: GLOB[@VERSION], for either the demangled name or the symbol
 *
 * Return: whether it matches. A ".cold" part never does: it is jumped to, not called.
 */
bool program_function_matches(const struct program_function *function, const char *pattern)
{
	const char *at = strchr(pattern, '@');
	char glob[1024];

	if (strstr(function->symbol + demangle_stem_length(function->symbol), ".cold"))
		return false;
	if (at) {
		if (!function->version || strcmp(function->version, at + strspn(at, "@")) != 0)
			return false;
		snprintf(glob, sizeof(glob), "%.*s", (int)(at - pattern), pattern);
		pattern = glob;
	}
	/* Else "*Z*" would match every function of C++. */
	if (*pattern == '_' && name_matches(function->symbol, pattern))
		return true;
	return name_matches(function->name, pattern);
}
