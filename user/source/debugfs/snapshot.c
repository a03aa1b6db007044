// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/statfs.h>
#include <unistd.h>

#include <ktracer/record.h>

#include "base/array.h"
#include "base/file.h"
#include "base/number.h"
#include "source/debugfs/folder.h"
#include "source/debugfs/snapshot.h"

/* Small enough that the blocks of some hundreds of CPUs take a few MiB. */
#define READ_SIZE 32768
#define NAME_SIZE 32

static const char *ring_file(const struct snapshot *ring, char name[NAME_SIZE])
{
	snprintf(name, NAME_SIZE, "per_cpu/cpu%u", ring->cpu);
	return ring->is_shared ? "snapshot" : name;
}

static int ring_failed(const struct snapshot *ring, int err, struct error *error)
{
	char name[NAME_SIZE];

	return folder_explain(err, ring_file(ring, name), error);
}

static int ring_damaged(const struct snapshot *ring, const char *how, struct error *error)
{
	char name[NAME_SIZE];

	return error_set(error, -EBADMSG, "%s/%s: %s", folder_path(), ring_file(ring, name), how);
}

static ssize_t ring_read(struct snapshot *ring, void *data, size_t size)
{
	ssize_t done = ring->is_shared && lseek(ring->fd, ring->offset, SEEK_SET) < 0 ?
			       -errno :
			       file_read(ring->fd, data, size);

	ring->offset += done < 0 ? 0 : done;
	return done;
}

/* Returns room for one more, which is not counted yet, or NULL. */
static struct snapshot *add_ring(struct snapshots *set)
{
	return array_reserve(set->rings, set->count + 1) ? NULL : &set->rings[set->count];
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
	ring = add_ring(set);
	if (!ring)
		return error_no_memory(error);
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
	ssize_t size = ring_read(ring, header, sizeof(*header));

	if (size < 0)
		return ring_failed(ring, size, error);
	if (size != sizeof(*header) || header->magic != KTRACER_SNAPSHOT_MAGIC)
		return ring_damaged(ring, "not a snapshot of a ring", error);
	if (header->abi != KTRACER_ABI)
		return folder_check_abi(header->abi, error);
	/* In one file, the CPUs rise. */
	if (header->size % KTRACER_RECORD_SIZE || header->size > INT64_MAX / 2 ||
	    header->cpu > INT32_MAX ||
	    (ring->is_shared ? header->cpu < ring->cpu : header->cpu != ring->cpu))
		return ring_damaged(ring, "the header is damaged", error);
	ring->cpu = header->cpu;
	ring->left = header->size;
	return 0;
}

/* Takes @fd, whose rings follow one another. */
static int split_rings(struct snapshots *set, int fd, struct error *error)
{
	struct snapshot next = { .fd = fd, .is_shared = true }, *ring;
	char byte;
	int err;

	do {
		ring = add_ring(set);
		if (!ring) {
			if (!set->count)
				close(fd);
			return error_no_memory(error);
		}
		set->count++;
		*ring = next;
		err = read_header(ring, error);
		next.cpu = ring->cpu + 1;
		next.offset = ring->offset + ring->left;
	} while (!err && pread(fd, &byte, 1, next.offset) > 0);
	return err;
}

static int compare_rings(const void *left, const void *right)
{
	const struct snapshot *a = left, *b = right;

	return (a->cpu > b->cpu) - (a->cpu < b->cpu);
}

/**
 * snapshots_take() - have the module copy every ring, as it is at one moment
 * @set: an empty set, to be released even on failure
 * @folder: the module's folder
 * @error: describes a failure
 *
 * A copy of the folder is read by its per_cpu files, each of a moment of its own, if it has them.
 *
 * Return: 0 or a negative errno.
 */
int snapshots_take(struct snapshots *set, int folder, struct error *error)
{
	struct statfs filesystem;
	int fd, err;

	if (faccessat(folder, "per_cpu", F_OK, 0) ||
	    (!fstatfs(folder, &filesystem) && filesystem.f_type == DEBUGFS_MAGIC)) {
		fd = openat(folder, "snapshot", O_RDONLY | O_CLOEXEC);
		if (fd >= 0)
			return split_rings(set, fd, error);
		if (errno != ENOENT)
			return folder_explain(-errno, "snapshot", error);
	}
	err = open_rings(set, folder, error);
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
		if (!i || !set->rings[i].is_shared)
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
	size = ring_read(ring, ring->buffer, ring->left < READ_SIZE ? ring->left : READ_SIZE);
	if (size < 0)
		return ring_failed(ring, size, error);
	size -= size % KTRACER_RECORD_SIZE;
	if (!size)
		return ring_damaged(ring, "ends before its last record", error);
	ring->left -= size;
	*block = (struct block){ .encoding = BLOCK_RECORDS, .data = ring->buffer, .size = size };
	return 1;
}
