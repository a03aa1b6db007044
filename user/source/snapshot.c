// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include <ktracer/record.h>

#include "base/file.h"
#include "base/number.h"
#include "source/folder.h"
#include "source/snapshot.h"

/* Small enough that the blocks of some hundreds of CPUs take a few MiB. */
#define READ_SIZE 32768

static int ring_failed(const struct snapshot *ring, int err, struct error *error)
{
	char name[32];

	snprintf(name, sizeof(name), "per_cpu/cpu%u", ring->cpu);
	return folder_explain(err, name, error);
}

static int ring_damaged(const struct snapshot *ring, const char *how, struct error *error)
{
	return error_set(error, -EBADMSG, "%s/per_cpu/cpu%u: %s", folder_path(), ring->cpu, how);
}

/* A large machine has more CPUs than the usual soft limit allows open files. */
static bool raise_file_limit(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) || limit.rlim_cur == limit.rlim_max)
		return false;
	limit.rlim_cur = limit.rlim_max;
	return !setrlimit(RLIMIT_NOFILE, &limit);
}

static int open_ring(struct snapshots *set, int folder, const char *name, struct error *error)
{
	struct snapshot *ring;
	uint64_t cpu;

	if (strncmp(name, "cpu", 3) != 0 || number_parse(name + 3, 10, &cpu) || cpu > INT32_MAX)
		return 0;
	ring = reallocarray(set->rings, set->count + 1, sizeof(*ring));
	if (!ring)
		return error_no_memory(error);
	set->rings = ring;
	ring += set->count;
	*ring = (struct snapshot){ .cpu = cpu };
	do
		ring->fd = openat(folder, name, O_RDONLY | O_CLOEXEC);
	while (ring->fd < 0 && errno == EMFILE && raise_file_limit());
	if (ring->fd < 0)
		return ring_failed(ring, -errno, error);
	set->count++;
	return 0;
}

static int open_rings(struct snapshots *set, int folder, struct error *error)
{
	int fd = openat(folder, "per_cpu", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct dirent *entry;
	int err = 0;
	DIR *list;

	if (fd < 0)
		return folder_explain(-errno, "per_cpu", error);
	list = fdopendir(fd);
	if (!list) {
		close(fd);
		return error_no_memory(error);
	}
	while (!err && (entry = readdir(list)))
		err = open_ring(set, fd, entry->d_name, error);
	closedir(list);
	return err;
}

static int read_header(struct snapshot *ring, struct error *error)
{
	struct ktracer_snapshot *header = &ring->header;
	ssize_t size = file_read(ring->fd, header, sizeof(*header));

	if (size < 0)
		return ring_failed(ring, size, error);
	if (size != sizeof(*header) || header->magic != KTRACER_SNAPSHOT_MAGIC)
		return ring_damaged(ring, "not a snapshot of a ring", error);
	if (header->abi != KTRACER_ABI)
		return folder_check_abi(header->abi, error);
	if (header->cpu != ring->cpu || header->size % KTRACER_RECORD_SIZE)
		return ring_damaged(ring, "the header is damaged", error);
	ring->left = header->size;
	return 0;
}

static int compare_rings(const void *left, const void *right)
{
	const struct snapshot *a = left, *b = right;

	return (a->cpu > b->cpu) - (a->cpu < b->cpu);
}

/**
 * snapshots_take() - have the module copy every ring
 * @set: an empty set, to be released even on failure
 * @folder: the module's folder
 * @error: describes a failure
 *
 * Nothing is read until all are open, since each syscall may overwrite some history.
 *
 * Return: 0 or a negative errno.
 */
int snapshots_take(struct snapshots *set, int folder, struct error *error)
{
	int err = open_rings(set, folder, error);

	if (err)
		return err;
	if (!set->count)
		return error_set(error, -EBADMSG, "%s/per_cpu: holds no ring", folder_path());
	qsort(set->rings, set->count, sizeof(*set->rings), compare_rings);
	for (size_t i = 0; !err && i < set->count; i++)
		err = read_header(&set->rings[i], error);
	return err;
}

/**
 * snapshots_release() - close the files, and leave the set empty
 * @set: the set
 */
void snapshots_release(struct snapshots *set)
{
	for (size_t i = 0; i < set->count; i++) {
		free(set->rings[i].buffer);
		close(set->rings[i].fd);
	}
	free(set->rings);
	set->rings = NULL;
	set->count = 0;
}

/**
 * snapshot_read() - read a ring's next records
 * @ring: the ring
 * @block: receives them
 * @error: describes a failure
 *
 * Return: 1, 0 after the last, or a negative errno.
 */
int snapshot_read(struct snapshot *ring, struct block *block, struct error *error)
{
	ssize_t size;

	if (!ring->left)
		return 0;
	if (!ring->buffer)
		ring->buffer = malloc(READ_SIZE);
	if (!ring->buffer)
		return error_no_memory(error);
	size = file_read(ring->fd, ring->buffer, ring->left < READ_SIZE ? ring->left : READ_SIZE);
	if (size < 0)
		return ring_failed(ring, size, error);
	size -= size % KTRACER_RECORD_SIZE;
	if (!size)
		return ring_damaged(ring, "ends before its last record", error);
	ring->left -= size;
	*block = (struct block){ .encoding = BLOCK_RECORDS, .data = ring->buffer, .size = size };
	return 1;
}
