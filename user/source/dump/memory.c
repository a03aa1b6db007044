// SPDX-License-Identifier: GPL-2.0-only
#include <elf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "source/dump/memory.h"

#define SEGMENTS_MAX (1 << 20)
#define NOTES_MAX (16 << 20)
#define VMCOREINFO_NAME "VMCOREINFO"
#define VMCOREINFO_MAX (2 * DUMP_PAGE)

/* Where QEMU's note of a CPU has the control registers. */
#define QEMU_NAME "QEMU"
#define QEMU_CONTROL_OFFSET 392
#define CR0_PAGING (1ULL << 31)
#define CR4_FIVE_LEVELS (1ULL << 12)

#define ENTRY_PRESENT 0x1
#define ENTRY_HUGE 0x80
#define ENTRY_ADDRESS (DUMP_ADDRESS_END - DUMP_PAGE)

static bool read_file(const struct dump_memory *memory, uint64_t offset, void *data, size_t size)
{
	return offset <= memory->size && pread(memory->fd, data, size, offset) == (ssize_t)size;
}

static bool note_is(const Elf64_Nhdr *note, const char *name)
{
	return note->n_namesz == strlen(name) + 1 && !memcmp(note + 1, name, note->n_namesz);
}

static void take_note(struct dump_memory *memory, const Elf64_Nhdr *note, const char *content)
{
	uint64_t control[5];

	if (note_is(note, VMCOREINFO_NAME) && !memory->vmcoreinfo)
		memory->vmcoreinfo = strndup(content, MIN(note->n_descsz, VMCOREINFO_MAX));
	if (!note_is(note, QEMU_NAME) || memory->cpu_tables.levels ||
	    note->n_descsz < QEMU_CONTROL_OFFSET + sizeof(control))
		return;
	memcpy(control, content + QEMU_CONTROL_OFFSET, sizeof(control));
	if (control[0] & CR0_PAGING)
		memory->cpu_tables = (struct dump_tables){
			.root = control[3] & ENTRY_ADDRESS,
			.levels = control[4] & CR4_FIVE_LEVELS ? 5 : 4,
		};
}

static void read_notes(struct dump_memory *memory, uint64_t offset, size_t size)
{
	char *notes = size ? malloc(size) : NULL;

	if (!notes || !read_file(memory, offset, notes, size))
		size = 0;
	for (uint64_t at = 0; at + sizeof(Elf64_Nhdr) <= size;) {
		const Elf64_Nhdr *note = (const void *)(notes + at);
		uint64_t content = at + sizeof(*note) + roundup((uint64_t)note->n_namesz, 4);

		if (content + note->n_descsz > size)
			break;
		take_note(memory, note, notes + content);
		at = content + roundup((uint64_t)note->n_descsz, 4);
	}
	free(notes);
}

static void add_segment(struct dump_memory *memory, const Elf64_Phdr *header)
{
	uint64_t start = header->p_paddr, stored = header->p_filesz, size = header->p_memsz;
	uint64_t left = memory->size - MIN(header->p_offset, memory->size);

	if (start >= DUMP_ADDRESS_END || size > DUMP_ADDRESS_END - start || stored > size)
		return;
	if (stored > left) {
		memory->is_cut = true;
		stored = left;
		size = left;
	}
	if (size)
		memory->segments[memory->count++] = (struct dump_segment){
			.start = start,
			.stored = start + stored,
			.end = start + size,
			.offset = stored ? header->p_offset : 0,
		};
}

static int compare_segments(const void *left, const void *right)
{
	const struct dump_segment *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

/* kdump lists the kernel's image twice. Returns how many bytes of the file the rest cover. */
static uint64_t drop_overlaps(struct dump_memory *memory)
{
	uint64_t covered = 0, bytes = 0;
	size_t kept = 0;

	qsort(memory->segments, memory->count, sizeof(*memory->segments), compare_segments);
	for (size_t i = 0; i < memory->count; i++) {
		struct dump_segment segment = memory->segments[i];

		if (segment.end <= covered)
			continue;
		if (segment.start < covered) {
			segment.offset += covered - segment.start;
			segment.start = covered;
			segment.stored = MAX(segment.stored, covered);
		}
		covered = segment.end;
		bytes += segment.stored - segment.start;
		memory->segments[kept++] = segment;
	}
	memory->count = kept;
	return bytes;
}

static int refuse(const char *path, const char *why, struct error *error)
{
	return error_set(error, -EBADMSG, "%s: %s", path, why);
}

static int read_segments(struct dump_memory *memory, const Elf64_Ehdr *elf, const char *path,
			 struct error *error)
{
	size_t count = elf->e_phnum, notes_left = NOTES_MAX;
	Elf64_Shdr section;
	Elf64_Phdr header;

	if (count == PN_XNUM && read_file(memory, elf->e_shoff, &section, sizeof(section)))
		count = section.sh_info;
	if (!count || count > SEGMENTS_MAX || elf->e_phentsize != sizeof(header))
		return refuse(path, "the dump's ELF header is damaged", error);
	memory->segments = calloc(count, sizeof(*memory->segments));
	if (!memory->segments)
		return error_no_memory(error);
	for (size_t i = 0; i < count; i++) {
		if (!read_file(memory, elf->e_phoff + i * sizeof(header), &header, sizeof(header)))
			return refuse(path, "the dump is cut short inside its headers", error);
		if (header.p_type == PT_LOAD)
			add_segment(memory, &header);
		if (header.p_type == PT_NOTE && header.p_filesz <= notes_left) {
			notes_left -= header.p_filesz;
			read_notes(memory, header.p_offset, header.p_filesz);
		}
	}
	if (drop_overlaps(memory) > memory->size)
		return refuse(path, "the dump is damaged: its segments share bytes", error);
	return 0;
}

/**
 * dump_memory_open() - open a core file and read its headers
 * @memory: zeroed; to be closed even on failure
 * @path: a file that starts as ELF files do
 * @error: describes a failure
 *
 * Return: 0 or a negative errno.
 */
int dump_memory_open(struct dump_memory *memory, const char *path, struct error *error)
{
	struct stat status;
	Elf64_Ehdr elf;

	memory->fd = open(path, O_RDONLY | O_CLOEXEC);
	if (memory->fd < 0 || fstat(memory->fd, &status))
		return error_set(error, -errno, "%s: %m", path);
	memory->size = status.st_size;
	if (!read_file(memory, 0, &elf, sizeof(elf)))
		return refuse(path, "the dump is cut short inside its headers", error);
	if (elf.e_ident[EI_CLASS] != ELFCLASS64 || elf.e_machine != EM_X86_64)
		return refuse(path, "not a dump of an x86-64 machine", error);
	return read_segments(memory, &elf, path, error);
}

void dump_memory_close(struct dump_memory *memory)
{
	if (memory->fd >= 0)
		close(memory->fd);
	free(memory->segments);
	free(memory->vmcoreinfo);
}

static int compare_address(const void *key, const void *element)
{
	const struct dump_segment *segment = element;
	const uint64_t *address = key;

	return (*address >= segment->end) - (*address < segment->start);
}

/* Reads physical memory. Returns 0, or -ENODATA if the dump lacks some of it. */
int dump_memory_read(const struct dump_memory *memory, uint64_t address, void *data, size_t size)
{
	for (size_t part; size; size -= part, address += part, data = (char *)data + part) {
		const struct dump_segment *segment = bsearch(&address, memory->segments,
							     memory->count, sizeof(*segment),
							     compare_address);

		if (!segment)
			return -ENODATA;
		if (address >= segment->stored) {
			part = MIN(size, segment->end - address);
			memset(data, 0, part);
			continue;
		}
		part = MIN(size, segment->stored - address);
		if (!read_file(memory, segment->offset + (address - segment->start), data, part))
			return -ENODATA;
	}
	return 0;
}

/* The same for one page. The kernel never hands out frame 0, so that stands for none. */
int dump_memory_read_frame(const struct dump_memory *memory, uint64_t frame, void *page)
{
	if (!frame || frame >= DUMP_ADDRESS_END / DUMP_PAGE)
		return -ENODATA;
	return dump_memory_read(memory, frame * DUMP_PAGE, page, DUMP_PAGE);
}

/**
 * dump_memory_translate() - find where a virtual address leads
 * @memory: the dump
 * @tables: the page tables
 * @address: the address
 * @physical: receives the result
 *
 * Return: 0, -EFAULT if it is not mapped, or -ENODATA if the dump lacks one of the tables.
 */
int dump_memory_translate(const struct dump_memory *memory, const struct dump_tables *tables,
			  uint64_t address, uint64_t *physical)
{
	uint64_t table = tables->root, entry;

	for (unsigned int level = tables->levels; level; level--) {
		uint64_t span = DUMP_PAGE << 9 * (level - 1);

		if (dump_memory_read(memory, table + address / span % 512 * sizeof(entry), &entry,
				     sizeof(entry)))
			break;
		if (!(entry & ENTRY_PRESENT))
			return -EFAULT;
		table = entry & ENTRY_ADDRESS & ~tables->ignored;
		if (level == 1 || entry & ENTRY_HUGE) {
			*physical = table - table % span + address % span;
			return 0;
		}
	}
	return -ENODATA;
}

/* Returns the text of the note that the kernel keeps at a physical address, or NULL. */
char *dump_memory_load_vmcoreinfo(const struct dump_memory *memory, uint64_t address)
{
	struct {
		Elf64_Nhdr header;
		char name[roundup(sizeof(VMCOREINFO_NAME), 4)];
	} note;
	char text[VMCOREINFO_MAX];

	if (dump_memory_read(memory, address, &note, sizeof(note)) ||
	    !note_is(&note.header, VMCOREINFO_NAME) || note.header.n_descsz > sizeof(text) ||
	    dump_memory_read(memory, address + sizeof(note), text, note.header.n_descsz))
		return NULL;
	return strndup(text, note.header.n_descsz);
}
