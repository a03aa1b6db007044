// SPDX-License-Identifier: GPL-2.0-only
/* From a user's items to the module's, on a made-up kernel with its kallsyms and BTF. */
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "capture/events/list.h"
#include "support/made_up_kernel.h"
#include "support/suite.h"
#include "symbols/inlined.h"

#define MANY (KTRACER_RETURN_PROBES_MAX + 1)

static char notes[8192];
static struct event_list list;
static struct error error;

static __printf(1, 2) void note(const char *format, ...)
{
	size_t used = strlen(notes);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(notes + used, sizeof(notes) - used, format, arguments);
	va_end(arguments);
}

static int expand_after(const char *text, const char *formats)
{
	event_list_release(&list);
	list = (struct event_list){ .expansion = made_up_kernel_open() };
	list.expansion.note = note;
	notes[0] = '\0';
	ck_assert(!expansion_inherit(&list.expansion, formats, &error));
	return event_list_expand(&list, &(struct settings){}, text, &error);
}

/* Writes "OP/A/B;..." with the signs of C, and a load as "+OFFSET:SIZE". */
static void spell_program(FILE *out, const char *code)
{
	static const char *const signs[KTRACER_OPS] = {
		[KTRACER_OP_ADD] = "+",
		[KTRACER_OP_AND] = "&",
		[KTRACER_OP_SHR] = ">>",
		[KTRACER_OP_EXTEND] = "~",
		[KTRACER_OP_EQ] = "==",
		[KTRACER_OP_GT] = ">",
		[KTRACER_OP_SLT] = "<",
		[KTRACER_OP_NUMBER] = "",
		[KTRACER_OP_TEXT_LOAD] = ":s",
		[KTRACER_OP_JUMP_IF_ZERO] = "&&",
		[KTRACER_OP_JUMP_UNLESS_ZERO] = "||",
	};

	for (code += strcspn(code, ";,"); *code == ';';) {
		char *end;
		const long op = strtol(code + 1, &end, 10), a = strtol(end + 1, &end, 10);
		const long b = strtol(end + 1, &end, 10);

		code = end;
		if (op == KTRACER_OP_END)
			fputs(*code == ';' ? "," : "", out);
		else if (op == KTRACER_OP_FIELD || op == KTRACER_OP_LOAD)
			fprintf(out, "%c%ld:%ld", op == KTRACER_OP_FIELD ? 'r' : '+', b, a);
		else if (op == KTRACER_OP_VARIABLE)
			fprintf(out, "v%ld", a);
		else if (op >= KTRACER_OP_JUMP && op <= KTRACER_OP_JUMP_UNLESS_ZERO)
			fputs(signs[op], out);
		else
			fprintf(out, "%s%ld", signs[op] ?: "?", b);
	}
}

/* In @events, each program stands in the place of its ID. */
static void gives(const char *text, const char *events)
{
	char *spelt, name[32];
	const char *at;
	size_t size;
	FILE *out = open_memstream(&spelt, &size);

	ck_assert_msg(!expand_after(text, ""), "%s", error.text);
	for (at = list.events; !strncmp(at, "program:", strlen("program:"));)
		at = strchr(at, ',') + 1;
	while (*at) {
		fputc(*at, out);
		if (*at++ != '#')
			continue;
		size = strspn(at, "0123456789abcdef");
		snprintf(name, sizeof(name), "program:%.*s/", (int)size, at);
		spell_program(out, strstr(list.events, name));
		at += size;
	}
	fclose(out);
	ck_assert_str_eq(spelt, events);
	free(spelt);
}

static void has(const char *text, const char *part)
{
	ck_assert_msg(strstr(text, part), "no \"%s\" in: %s", part, text);
}

static void refuses(const char *text, const char *part)
{
	ck_assert_msg(expand_after(text, ""), "took %s", text);
	has(error.text, part);
}

START_TEST(members_become_offsets)
{
	gives("kprobe:vfs_read(count, file->f_inode->i_ino,file->name,buf:x64)+stack",
	      "kprobe:vfs_read=0x1000(#r96:8,r112:8+32:8+64:8,r112:8+40:8:s256,r104:8)@1024+stack");
	has(list.formats, "u64 i_ino;\toffset:40;\tsize:8;");
	has(list.formats, "file->f_inode->i_ino=%llu");
	gives("kprobe:vfs_read(file.f_inode.bits,file.f_inode.comm,file.f_inode.times[1])",
	      "kprobe:vfs_read=0x1000(#r112:8+32:8+73:1>>3&7,r112:8+32:8+80:s16,r112:8+32:8+104:8)@1024");
	gives("kprobe:vfs_read(file.f_inode.state,ret=file.f_inode.is_new)",
	      "kprobe:vfs_read=0x1000(#r112:8+32:8+112:4,r112:8+32:8+116:1)@1024");
	has(list.formats, "{ 7, \"BUSY\" }");
	has(list.formats, "bool ret_2;");
}

START_TEST(without_a_list_all_arguments_and_the_result_have_types)
{
	gives("call:vfs_read", "call:vfs_read=0x1000(r112,r104,r96)@1024/1025");
	has(list.formats, "s32 ret;\toffset:24;\tsize:4;\tsigned:1;");
	gives("call:disk_open", "call:disk:disk_open=0xb0000(#r112:8:s256)@1024/1025+typed");
	has(list.formats, "void * ret;");
	gives("kretprobe:wide", "kretprobe:wide=0x1700@/1024");
	ck_assert(!strstr(list.formats, " ret;"));
	gives("kprobe:vfs_read(),call:bare_open",
	      "kprobe:vfs_read=0x1000,call:bare:bare_open=0xc0000");
}

START_TEST(structures_by_value_follow_the_calling_convention)
{
	gives("kprobe:wide(a.high,b.low,c,d.high,e,f)",
	      "kprobe:wide=0x1700(#r108:4~32,r96:8,r72:4~32,r152:8+20:4~32,r64:4~32,r152:8+24:4~32)@1024");
}

START_TEST(registers_and_offsets_need_no_btf)
{
	gives("kprobe:bare_open(%di,n=$arg7:s32,-8(%rsi):u16,+0(+16(%di)):string,$arg2:ustring)",
	      "kprobe:bare:bare_open=0xc0000(#r112:8,r152:8+8:4~32,r104:8+-8+0:2,r112:8+16+0:8:s256,r104:8:s256)@1024");
	gives("kprobe:vfs_read+0x10(+4(%ax):b3@2/32)",
	      "kprobe:vfs_read+16=0x1000(#r80:8+4+0:4>>2&7&4294967295)@1024");
	refuses("kprobe:bare_open(path)", "path: its module has no BTF; use registers");
	refuses("kprobe:bare_open(refs)", "refs: its module has no BTF");
	refuses("kprobe:bare_open(%xx)", "%xx is no register");
	refuses("kprobe:bare_open($arg0)", "(from 1)");
	refuses("kprobe:bare_open(%di:u7)", "\"u7\" is no type");
	refuses("kprobe:bare_open(%di:b9@0/8)", "a bit field is");
	refuses("kprobe:bare_open(%di,)", "in the list is empty");
	refuses("kprobe:bare_open(+8(%di)", "parentheses do not match");
}

START_TEST(a_hook_has_one_program_whatever_names_it)
{
	gives("kprobe:vfs_read() if count > 4K", "kprobe:vfs_read=0x1000#r96:8>4096");
	gives("kprobe:vfs_read() IF count>1,kprobe:vfs_read()+stack if (tid == 2)",
	      "kprobe:vfs_read=0x1000+stack#r96:8>1||v1==2");
	gives("kprobe:vfs_read() if count > 1,kprobe:vfs_read()", "kprobe:vfs_read=0x1000");
	has(notes, "its condition leaves nothing out");
	gives("kretprobe:vfs_read if count > 1 && ret == -EIO",
	      "kretprobe:vfs_read=0x1000@/1024#r96:8>1,v7~32==-5");
	gives("function:vfs_* if tid == 2", "function:vfs_*#v1==2");
	gives("function:vfs_* if count > 1", "function:=0x1000+optional#r96:8>1");
	gives("call:disk_open() if path[0] == 'a'",
	      "call:disk:disk_open=0xb0000@/1024+typed#r112:8+0:1==97");
	refuses("kprobe:vfs_read(n=count) if n,kprobe:vfs_read if buf", "make one item of them");
	refuses("kprobe:vfs_read if", "a condition must follow");
	refuses("kprobe:vfs_read count > 1", "put if before a condition");
	refuses("kprobe:vfs_read if 1 == 2", "can never hold");
	refuses("kprobe:vfs_read if ret", "only calls have a duration and a ret");
	refuses("graph:vfs_read if ret", "only the entry can decide");
	refuses("call:wide if ret", "not known to return a value");
	refuses("kprobe:vfs_* if count || cuont", "no event has cuont; did you mean count?");
	ck_assert_str_eq(error.quote + error.caret, "cuont");
}

START_TEST(aliases_and_clones_are_found_once)
{
	gives("kprobe:finish", "kprobe:finish.isra.0=0x1400,kprobe:finish.part.0=0x1500");
	has(notes, "is a compiler's clone");
	has(notes, "takes 2 functions of that name");
	gives("kprobe:__x64_sys_x,kprobe:__do_sys_x", "kprobe:__x64_sys_x=0x1600");
	gives("call:__x64_sys_x,graph:__do_sys_x", "graph:__do_sys_x=0x1600");
	gives("function:__x64_sys_x,function:finish,function:wide",
	      "function:=0x1600,function:=0x1400=0x1500,function:wide");
}

START_TEST(globs_leave_out_what_cannot_be_probed_and_wait_for_modules)
{
	char skipped[] = "kprobe:vfs_read=0x1000+optional: busy\n";

	gives("kprobe:vfs_*()", "kprobe:vfs_read=0x1000+optional,kprobe:vfs_*+later");
	expansion_note_skipped(&list.expansion, skipped, false);
	has(notes, "kprobe:vfs_banned: cannot be probed: it is on the kernel's kprobe blacklist");
	has(notes, "kprobe:vfs_notrace: cannot be probed: it is notrace");
	has(notes, "kprobe:vfs_init: cannot be probed: it is __init");
	has(notes, "kprobe:ktracer:vfs_own: cannot be probed: it is part of ktracer");
	has(notes, "skipped kprobe:vfs_read: busy");
	gives("call:new-one:f($arg1),function:new_one:*",
	      "call:new_one:f(r112)@1024+later,function:new_one:*+later");
	has(notes, "waiting for module new_one");
	refuses("kprobe:bare:*_exit", "it is notrace");
	gives("kprobe:gone:*", "kprobe:gone:gone_open=0xd0000+optional,kprobe:gone:*+later");
}

START_TEST(errors_name_the_cause_and_the_nearest_names)
{
	refuses("kprobe:vfs_raed", "did you mean vfs_read?");
	refuses("kprobe:vfs_raed", "write kprobe:MODULE:vfs_raed");
	refuses("kprobe:vfs_banned", "blacklist");
	refuses("kprobe:finish+4", "it was built as finish.isra.0");
	refuses("kprobe:vfs_read(cuont)", "vfs_read has no cuont; did you mean count?");
	refuses("kprobe:vfs_read(file->f_inode->i_inp)",
		"struct inode has no member i_inp; did you mean i_ino?");
	refuses("kprobe:vfs_read(count->x)", "count is no structure");
	refuses("kprobe:vfs_read(file->f_inode->times[2])", "only 2 elements");
	refuses("kretprobe:vfs_read(count)", "call: records both");
	refuses("call:many_*", "makes 2049 return probes, and the limit is 2048");
	ck_assert(!expand_after("call:many_?*[0-9],call:many_[0-8]", ""));
}

START_TEST(an_equal_format_keeps_its_type_and_no_type_is_reused)
{
	char *formats;

	ck_assert(!expand_after("kprobe:wide(c),kprobe:vfs_read(count)", ""));
	formats = strdup(list.formats);
	ck_assert(!expand_after("kprobe:vfs_read(count),kprobe:wide(e)", formats));
	ck_assert_str_eq(list.events,
			 "kprobe:vfs_read=0x1000(r96)@1025,kprobe:wide=0x1700(r64)@1026");
	ck_assert(!strstr(list.formats, "ID: 1025"));
	has(list.formats, "ID: 1026");
	free(formats);
}

static __always_inline int always_inlined(const char *notes_of_build, size_t size, const char *name)
{
	return inlined_in_file("/proc/self/exe", notes_of_build, size, name);
}

START_TEST(only_the_dwarf_of_this_build_tells_what_was_inlined)
{
	size_t size;
	char *self;

	ck_assert(!file_load(AT_FDCWD, "/proc/self/exe", SIZE_MAX, &self, &size));
	ck_assert_int_eq(always_inlined(self, size, "always_inlined"), 1);
	ck_assert_int_eq(always_inlined(self, size, "never_written"), 0);
	ck_assert_int_eq(always_inlined("another build", 13, "always_inlined"), -ENODATA);
	free(self);
}

int main(void)
{
	const struct TTest *tests[] = {
		members_become_offsets,
		without_a_list_all_arguments_and_the_result_have_types,
		structures_by_value_follow_the_calling_convention,
		registers_and_offsets_need_no_btf,
		a_hook_has_one_program_whatever_names_it,
		aliases_and_clones_are_found_once,
		globs_leave_out_what_cannot_be_probed_and_wait_for_modules,
		errors_name_the_cause_and_the_nearest_names,
		an_equal_format_keeps_its_type_and_no_type_is_reused,
		only_the_dwarf_of_this_build_tells_what_was_inlined,
	};
	char folder[] = "/tmp/ktracer-kernel-XXXXXX";
	int status;

	if (!mkdtemp(folder) || chdir(folder))
		return EXIT_FAILURE;
	made_up_kernel_write(MANY);
	status = suite_run("kernel_probes", tests, ARRAY_SIZE(tests));
	made_up_kernel_remove();
	rmdir(folder);
	return status;
}
