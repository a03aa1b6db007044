// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/btf.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "made_up_kernel.h"

static const char kallsyms[] = "0ff0 T __pfx_vfs_read\n1000 T vfs_read\n1100 t vfs_read.cold\n"
			       "1200 T vfs_banned\n1300 T vfs_notrace\n1400 t finish.isra.0\n"
			       "1500 t finish.part.0\n1600 t __do_sys_x\n1600 T __x64_sys_x\n"
			       "1700 T wide\n90000 T _etext\n90100 T vfs_init\n"
			       "a0000 t vfs_own\t[ktracer]\nb0000 t disk_open\t[disk]\n"
			       "c0000 t bare_open\t[bare]\nc0100 t bare_exit\t[bare]\n"
			       "d0000 t gone_open\t[gone]\n";
static const char traceable[] = "vfs_read\nvfs_banned\nfinish.isra.0\nfinish.part.0\n__do_sys_x\n"
				"wide\ndisk_open [disk]\nbare_open [bare]\n";

static void write_btf(const char *name, struct btf *btf)
{
	FILE *file = fopen(name, "w");
	uint32_t size;
	const void *data = btf__raw_data(btf, &size);

	fwrite(data, size, 1, file);
	fclose(file);
}

static void make_btf(void)
{
	struct btf *btf = btf__new_empty(), *split;
	int integer = btf__add_int(btf, "int", 4, BTF_INT_SIGNED);
	int word = btf__add_int(btf, "unsigned long", 8, 0);
	int letter = btf__add_int(btf, "char", 1, 0);
	int flag = btf__add_int(btf, "_Bool", 1, BTF_INT_BOOL);
	int text = btf__add_ptr(btf, btf__add_const(btf, letter));
	int comm = btf__add_array(btf, integer, letter, 16);
	int words = btf__add_array(btf, integer, word, 2);
	int state, either, inode, file, pair, id;

	state = btf__add_enum(btf, "state", 4);
	btf__add_enum_value(btf, "BUSY", 7);
	either = btf__add_union(btf, NULL, 8);
	btf__add_field(btf, "i_ino", word, 0, 0);
	inode = btf__add_struct(btf, "inode", 120);
	btf__add_field(btf, NULL, either, 64 * 8, 0);
	btf__add_field(btf, "bits", word, 72 * 8 + 11, 3);
	btf__add_field(btf, "comm", comm, 80 * 8, 0);
	btf__add_field(btf, "times", words, 96 * 8, 0);
	btf__add_field(btf, "state", state, 112 * 8, 0);
	btf__add_field(btf, "is_new", flag, 116 * 8, 0);
	inode = btf__add_ptr(btf, inode);
	file = btf__add_struct(btf, "file", 48);
	btf__add_field(btf, "f_inode", inode, 32 * 8, 0);
	btf__add_field(btf, "name", text, 40 * 8, 0);
	file = btf__add_ptr(btf, file);
	pair = btf__add_struct(btf, "pair", 16);
	btf__add_field(btf, "low", word, 0, 0);
	btf__add_field(btf, "high", integer, 96, 0);

	id = btf__add_func_proto(btf, integer);
	btf__add_func_param(btf, "file", file);
	btf__add_func_param(btf, "buf", text);
	btf__add_func_param(btf, "count", word);
	btf__add_func(btf, "vfs_read", BTF_FUNC_GLOBAL, id);
	id = btf__add_func_proto(btf, 0);
	btf__add_func_param(btf, "a", pair);
	btf__add_func_param(btf, "b", pair);
	btf__add_func_param(btf, "c", integer);
	btf__add_func_param(btf, "d", pair);
	btf__add_func_param(btf, "e", integer);
	btf__add_func_param(btf, "f", integer);
	btf__add_func(btf, "wide", BTF_FUNC_GLOBAL, id);
	write_btf("vmlinux", btf);

	split = btf__new_empty_split(btf);
	id = btf__add_func_proto(split, file);
	btf__add_func_param(split, "path", text);
	btf__add_func(split, "disk_open", BTF_FUNC_GLOBAL, id);
	write_btf("disk", split);
	btf__free(split);
	btf__free(btf);
}

static void write_text(const char *name, const char *text, const char *each, int many)
{
	FILE *file = fopen(name, "w");

	fputs(text, file);
	for (int i = 0; i < many; i++) {
		if (*each)
			fprintf(file, "%x %s ", 0x10000 + i * 16, each);
		fprintf(file, "many_%d\n", i);
	}
	fclose(file);
}

/* Beside its other functions, it has @many of the form many_N. */
void made_up_kernel_write(int many)
{
	write_text("kallsyms", kallsyms, "T", many);
	write_text("traceable", traceable, "", many);
	write_text("blacklist", "0x1200-0x1300\tvfs_banned\n", "", 0);
	make_btf();
}

/* Returns the kernel for an expansion, which takes it over; or ends the program. */
struct expansion made_up_kernel_open(void)
{
	struct kernel *kernel = calloc(1, sizeof(*kernel));

	if (!kernel || kernel_functions_load(&kernel->table, "kallsyms") ||
	    kernel_functions_mark_blacklisted(&kernel->table, "blacklist") ||
	    kernel_functions_mark_traceable(&kernel->table, "traceable"))
		errx(1, "the made-up kernel cannot be read");
	kernel->has_read_traceable = true;
	kernel->claims = calloc(kernel->table.count, sizeof(*kernel->claims));
	return (struct expansion){ .kernel = kernel,
				   .types = { .folder = ".", .kallsyms = "kallsyms" } };
}

void made_up_kernel_remove(void)
{
	static const char *const files[] = { "kallsyms", "traceable", "blacklist", "vmlinux",
					     "disk" };

	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		unlink(files[i]);
}
