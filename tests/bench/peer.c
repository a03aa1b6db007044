// SPDX-License-Identifier: GPL-2.0-only
/*
 * peer OBJECT GROUP[,GROUP...] COMMAND...: runs COMMAND with those programs of peer.bpf.c attached,
 * then prints how many records they wrote. Counting afterwards adds nothing to their cost.
 */
#include <bpf/libbpf.h>
#include <err.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_LINKS 16

static bool is_chosen(const struct bpf_program *program, const char *groups)
{
	const char *name = bpf_program__name(program);
	size_t length = strcspn(name, "_");

	while (*groups) {
		if (strcspn(groups, ",") == length && !strncmp(groups, name, length))
			return true;
		groups += strcspn(groups, ",");
		groups += strspn(groups, ",");
	}
	return false;
}

static void run(char **command)
{
	int status, error;
	pid_t child;

	error = posix_spawnp(&child, command[0], NULL, NULL, command, environ);
	if (error)
		errx(1, "%s: %s", command[0], strerror(error));
	if (waitpid(child, &status, 0) < 0 || status)
		errx(1, "%s failed", command[0]);
}

static int skip_record(void *context, void *data, size_t size)
{
	(void)context, (void)data, (void)size;
	return 0;
}

static int count_records(const struct bpf_object *object)
{
	int map = bpf_object__find_map_fd_by_name(object, "ring");
	struct ring_buffer *ring = ring_buffer__new(map, skip_record, NULL, NULL);
	int count;

	if (!ring)
		err(1, "cannot map the ring");
	count = ring_buffer__consume(ring);
	ring_buffer__free(ring);
	return count;
}

int main(int argc, char **argv)
{
	struct bpf_link *links[MAX_LINKS];
	struct bpf_program *program;
	struct bpf_object *object;
	size_t linked = 0;

	if (argc < 4)
		errx(2, "usage: peer OBJECT GROUP[,GROUP...] COMMAND...");
	object = bpf_object__open(argv[1]);
	if (!object)
		err(1, "%s", argv[1]);
	bpf_object__for_each_program(program, object)
		bpf_program__set_autoload(program, is_chosen(program, argv[2]));
	if (bpf_object__load(object))
		err(1, "cannot load %s", argv[1]);

	bpf_object__for_each_program(program, object) {
		if (!bpf_program__autoload(program))
			continue;
		if (linked == MAX_LINKS)
			errx(1, "%s: too many programs", argv[2]);
		links[linked] = bpf_program__attach(program);
		if (!links[linked++])
			err(1, "cannot attach %s", bpf_program__name(program));
	}
	run(argv + 3);
	while (linked)
		bpf_link__destroy(links[--linked]);

	printf("%d\n", count_records(object));
	bpf_object__close(object);
	return 0;
}
