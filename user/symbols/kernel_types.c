// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "symbols/kallsyms.h"
#include "symbols/kernel_types.h"
#include "symbols/kernel_variables.h"

#define NESTING_MAX 16

struct function_type {
	const char *name;
	uint32_t id;
};

/* @btf is NULL if there is none. libbpf's search is linear, so @functions are sorted by name. */
struct types_file {
	struct btf *btf;
	struct function_type *functions;
	size_t count;
};

static int compare_names(const void *left, const void *right)
{
	const struct function_type *a = left, *b = right;

	return strcmp(a->name, b->name);
}

static int index_functions(struct types_file *file)
{
	const struct btf *base = btf__base_btf(file->btf);
	uint32_t first = base ? btf__type_cnt(base) : 1, end = btf__type_cnt(file->btf);

	file->functions = calloc(end - first + 1, sizeof(*file->functions));
	if (!file->functions)
		return -ENOMEM;
	for (uint32_t id = first; id < end; id++) {
		const struct btf_type *type = btf__type_by_id(file->btf, id);
		const char *name = btf__name_by_offset(file->btf, type->name_off);

		if (btf_is_func(type) && name)
			file->functions[file->count++] = (struct function_type){ name, type->type };
	}
	qsort(file->functions, file->count, sizeof(*file->functions), compare_names);
	return 0;
}

/* Returns NULL without memory. */
static struct types_file *open_file(struct kernel_types *types, const char *module)
{
	struct types_file *file = map_find(&types->files, module, strlen(module)), *base = NULL;
	char path[PATH_MAX];

	if (file)
		return file;
	if (*module) {
		base = open_file(types, "");
		if (!base || !base->btf)
			return base;
	}
	file = map_get(&types->files, module, strlen(module), sizeof(*file));
	if (!file)
		return NULL;
	snprintf(path, sizeof(path), "%s/%s", types->folder ?: KERNEL_TYPES_FOLDER,
		 base ? module : "vmlinux");
	libbpf_set_print(NULL);
	file->btf = btf__parse_raw_split(path, base ? base->btf : NULL);
	return file->btf && index_functions(file) ? NULL : file;
}

/* A module's BTF counts on from the kernel's, and beside another kernel's it falls apart. */
static bool is_coherent(const struct types_file *file)
{
	for (size_t i = 0; i < file->count; i++) {
		const struct btf_type *type = btf__type_by_id(file->btf, file->functions[i].id);

		if (!type || !btf_is_func_proto(type))
			return false;
	}
	return file->count;
}

/* libbpf takes a module's BTF only from a file. */
static struct btf *parse_split(const void *data, size_t size, struct btf *base)
{
	const int fd = memfd_create("btf", MFD_CLOEXEC);
	struct btf *btf = NULL;
	char path[32];

	if (fd < 0)
		return NULL;
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	if (write(fd, data, size) == (ssize_t)size)
		btf = btf__parse_raw_split(path, base);
	close(fd);
	return btf;
}

/* Takes the BTF of a module that is not loaded from its file. Returns whether it has any. */
bool kernel_types_adopt(struct kernel_types *types, const struct kernel_file *module)
{
	const struct types_file *base = open_file(types, "");
	struct types_file *file = base && base->btf ? open_file(types, module->module) : NULL;
	size_t size, unused;
	const void *data = kernel_file_section(module, ".BTF", &size);

	/* With a base of its own, only the kernel knows what its numbers mean. */
	if (!file || file->btf || !data || kernel_file_section(module, ".BTF.base", &unused))
		return file && file->btf;
	file->btf = parse_split(data, size, base->btf);
	if (file->btf && !index_functions(file) && is_coherent(file))
		return true;
	btf__free(file->btf);
	free(file->functions);
	*file = (struct types_file){};
	return false;
}

/* Returns a file with DWARF of the build of @module that runs or is expected, or NULL. */
struct kernel_file *kernel_types_debug_file(struct kernel_types *types, const char *module)
{
	struct kernel_file **file = map_find(&types->debug_files, module, strlen(module));

	if (file)
		return *file;
	file = map_get(&types->debug_files, module, strlen(module), sizeof(struct kernel_file *));
	if (file)
		*file = kernel_files_find(&types->builds, module, NULL).debug;
	return file ? *file : NULL;
}

/**
 * kernel_types_find() - find the type of a function
 * @types: the BTF
 * @module: its module, or ""
 * @name: its name; a clone has the type of the function that it was made from
 * @prototype: receives the type, which lasts as long as @types
 *
 * Return: 0, -ENODATA if there is no BTF for it to be in, -ENOENT if it is not in that, or -ENOMEM.
 */
int kernel_types_find(struct kernel_types *types, const char *module, const char *name,
		      struct prototype *prototype)
{
	const struct types_file *file = open_file(types, module);
	const struct function_type *found;
	char stem[512];

	if (!file)
		return -ENOMEM;
	if (!file->count)
		return -ENODATA;
	snprintf(stem, sizeof(stem), "%.*s", (int)strcspn(name, "."), name);
	found = bsearch(&(struct function_type){ .name = stem }, file->functions, file->count,
			sizeof(*found), compare_names);
	if (!found)
		return -ENOENT;
	*prototype = (struct prototype){ file->btf, found->id };
	return 0;
}

/* A module's BTF has the kernel's too. Returns NULL if there is none. */
static const struct btf *btf_of(const struct dictionary *self)
{
	const struct types_file *file = open_file(self->owner, self->place);

	file = file && file->btf ? file : open_file(self->owner, "");
	return file ? file->btf : NULL;
}

static bool find_type(const struct dictionary *self, const char *keyword, const char *name,
		      struct ctype *type)
{
	const struct btf *btf = btf_of(self);

	return btf && btf_types_find(btf, keyword, name, type);
}

/* What came of looking for a name, which every function of a glob may ask for. */
struct lookup {
	bool is_found;
	struct global global;
	const char *near[NEAREST_MAX];
};

static bool find_variable(const struct dictionary *self, const char *name, bool only_public,
			  struct global *global)
{
	struct kernel_types *types = self->owner;
	size_t size;

	if (!types->symbols) {
		if (kallsyms_read(types->kallsyms ?: "/proc/kallsyms", &types->symbols, &size))
			return false;
		types->lacks_variables = !strstr(types->symbols, " jiffies\n");
	}
	if (!kernel_variables_find(types->symbols, name, only_public, global))
		return false;
	if (btf_of(self))
		btf_types_refine(btf_of(self), name, global);
	return true;
}

/* Among the kernel's enumerators are words such as "size" that any argument may have too. */
static void look_up(const struct dictionary *self, const char *name, bool only_public,
		    struct lookup *lookup)
{
	const bool has_capital = strpbrk(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
	struct nearest nearest = { .wanted = name };

	if (!has_capital)
		lookup->is_found = find_variable(self, name, only_public, &lookup->global);
	if (!lookup->is_found && (has_capital || !only_public) && btf_of(self))
		lookup->is_found = btf_types_find_enumerator(btf_of(self), &nearest,
							     &lookup->global);
	if (!lookup->is_found && has_capital) {
		lookup->is_found = find_variable(self, name, only_public, &lookup->global);
		memcpy(lookup->near, nearest.names, nearest.count * sizeof(*nearest.names));
	}
}

static bool find_global(const struct dictionary *self, struct nearest *nearest, bool only_public,
			struct global *global)
{
	struct map *globals = &((struct kernel_types *)self->owner)->globals;
	struct lookup *lookup;
	char key[256];

	snprintf(key, sizeof(key), "%d%.64s:%.180s", only_public, (const char *)self->place,
		 nearest->wanted);
	lookup = map_find(globals, key, strlen(key));
	if (!lookup) {
		lookup = map_get(globals, key, strlen(key), sizeof(*lookup));
		if (!lookup)
			return false;
		look_up(self, nearest->wanted, only_public, lookup);
	}
	for (size_t i = 0; i < NEAREST_MAX && lookup->near[i]; i++)
		nearest_offer(nearest, lookup->near[i]);
	*global = lookup->global;
	return lookup->is_found;
}

static const char *lack_of_variables(const struct dictionary *self)
{
	const struct kernel_types *types = self->owner;

	if (!types->lacks_variables)
		return NULL;
	return "; kernel variables need CONFIG_KALLSYMS_ALL, which this kernel lacks";
}

/* For the names that a hook in @module can use, which is "" for the kernel itself. */
struct dictionary kernel_types_dictionary(struct kernel_types *types, const char *module)
{
	return (struct dictionary){ find_type, find_global, types, module, lack_of_variables };
}

static const char *keyword_of(const struct btf_type *type)
{
	if (btf_is_any_enum(type))
		return "enum ";
	if (btf_is_union(type) || (btf_is_fwd(type) && btf_kflag(type)))
		return "union ";
	return btf_is_struct(type) || btf_is_fwd(type) ? "struct " : "";
}

/* Returns whether the text ends in a '*', after which a name needs no space. */
static bool spell_type(FILE *out, const struct btf *btf, uint32_t id, int depth)
{
	const struct btf_type *type = btf__type_by_id(btf, id);

	if (!id || !type || depth > NESTING_MAX) {
		fputs("void", out);
	} else if (btf_is_ptr(type) || btf_is_array(type)) {
		id = btf_is_ptr(type) ? type->type : btf_array(type)->type;
		fputs(spell_type(out, btf, id, depth + 1) ? "*" : " *", out);
		return true;
	} else if (btf_is_mod(type)) {
		const struct btf_type *inner = btf__type_by_id(btf, type->type);

		if (btf_is_const(type) && inner && !btf_is_ptr(inner))
			fputs("const ", out);
		return spell_type(out, btf, type->type, depth + 1);
	} else if (btf_is_func_proto(type)) {
		fputs("function", out);
	} else {
		fprintf(out, "%s%s", keyword_of(type),
			type->name_off ? btf__name_by_offset(btf, type->name_off) : "{...}");
	}
	return false;
}

static void spell_declaration(FILE *out, const struct btf *btf, uint32_t id, const char *name)
{
	fprintf(out, spell_type(out, btf, id, 0) || !*name ? "%s" : " %s", name);
}

/* Returns the declaration of a function for the caller to free, or NULL without memory. */
char *kernel_types_spell(const struct prototype *prototype, const char *name)
{
	const struct btf *btf = prototype->btf;
	const struct btf_type *type = btf__type_by_id(btf, prototype->id);
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return NULL;
	spell_declaration(out, btf, type->type, name);
	fputs(btf_vlen(type) ? "(" : "(void", out);
	for (int i = 0; i < btf_vlen(type); i++) {
		const struct btf_param *parameter = btf_params(type) + i;

		fputs(i ? ", " : "", out);
		if (parameter->type)
			spell_declaration(out, btf, parameter->type,
					  btf__name_by_offset(btf, parameter->name_off));
		else
			fputs("...", out);
	}
	fputc(')', out);
	fclose(out);
	return text;
}

void kernel_types_release(struct kernel_types *types)
{
	map_for_each(struct types_file, file, &types->files) {
		btf__free(file->btf);
		free(file->functions);
	}
	map_release(&types->files);
	map_release(&types->globals);
	map_release(&types->debug_files);
	kernel_files_release(&types->builds);
	free(types->symbols);
	types->symbols = NULL;
}
