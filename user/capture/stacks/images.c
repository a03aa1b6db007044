// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

#include "base/units.h"
#include "capture/stacks/images.h"

#define VDSO "[vdso]"
#define VDSO_MAX (64 << 10)
#define DELETED " (deleted)"

/* Descriptors that are left for the rest of the program. */
#define SPARE_DESCRIPTORS 64

enum origin {
	ORIGIN_FILE,
	ORIGIN_VDSO,
	ORIGIN_VDSO_32,
	ORIGIN_ANONYMOUS,
};

struct image_key {
	uint64_t origin;
	uint64_t device;
	uint64_t inode;
};

struct image_entry {
	struct image_key key;
	struct image *image;
	UT_hash_handle hh;
};

static int64_t to_ns(const struct timespec *time)
{
	return time->tv_sec * NSEC_PER_SEC + time->tv_nsec;
}

static bool was_written_since(const struct stat *status, uint64_t mapped)
{
	struct timespec wall, monotonic;
	int64_t age;

	if (!mapped)
		return false;
	clock_gettime(CLOCK_MONOTONIC, &monotonic);
	clock_gettime(CLOCK_REALTIME, &wall);
	age = to_ns(&wall) - to_ns(&status->st_mtim);
	return age >= 0 && (uint64_t)age < to_ns(&monotonic) - mapped;
}

/* On these, stat() gives another device than the kernel's account of a mapping does. */
static bool hides_device(int fd)
{
	struct statfs system;

	return !fstatfs(fd, &system) &&
	       (system.f_type == OVERLAYFS_SUPER_MAGIC || system.f_type == BTRFS_SUPER_MAGIC);
}

static bool is_mapped_file(int fd, const struct region *region)
{
	struct stat status;

	return !fstat(fd, &status) && S_ISREG(status.st_mode) && status.st_ino == region->inode &&
	       (status.st_dev == region->device || hides_device(fd)) &&
	       !was_written_since(&status, region->mapped);
}

/* The path is the traced program's to choose, so nothing is opened before it has been checked. */
static int open_if_mapped(const char *path, const struct region *region)
{
	int handle = open(path, O_PATH | O_CLOEXEC), fd = -1;
	struct rlimit limit;
	char link[32];

	if (handle < 0)
		return -1;
	snprintf(link, sizeof(link), "/proc/self/fd/%d", handle);
	if (!getrlimit(RLIMIT_NOFILE, &limit) &&
	    (rlim_t)handle + SPARE_DESCRIPTORS < limit.rlim_cur && is_mapped_file(handle, region))
		fd = open(link, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	close(handle);
	return fd;
}

static int open_file(const struct region *region)
{
	char path[PATH_MAX + 32];
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, region->pid,
		 region->start, region->end);
	fd = open_if_mapped(path, region);
	if (fd >= 0)
		return fd;
	snprintf(path, sizeof(path), "/proc/%d/root%s", region->pid, region->path);
	fd = open_if_mapped(path, region);
	return fd >= 0 ? fd : open_if_mapped(region->path, region);
}

static int copy_vdso(int32_t pid, uint64_t start, size_t size)
{
	char path[32], bytes[VDSO_MAX];
	int memory, copy = -1;

	snprintf(path, sizeof(path), "/proc/%d/mem", pid);
	memory = open(path, O_RDONLY | O_CLOEXEC);
	if (memory < 0)
		return -1;
	if (size <= sizeof(bytes) && pread(memory, bytes, size, start) == (ssize_t)size &&
	    !memcmp(bytes, ELFMAG, SELFMAG))
		copy = memfd_create("vdso", MFD_CLOEXEC);
	close(memory);
	if (copy < 0 || write(copy, bytes, size) == (ssize_t)size)
		return copy;
	close(copy);
	return -1;
}

static int open_region(const struct region *region, enum origin origin)
{
	switch (origin) {
	case ORIGIN_FILE:
		return open_file(region);
	case ORIGIN_VDSO:
		return copy_vdso(getpid(), getauxval(AT_SYSINFO_EHDR), region->end - region->start);
	case ORIGIN_VDSO_32:
		return copy_vdso(region->pid, region->start, region->end - region->start);
	default:
		return -1;
	}
}

static struct image_key key_of(const struct region *region)
{
	if (region->inode)
		return (struct image_key){ ORIGIN_FILE, region->device, region->inode };
	if (strcmp(region->path, VDSO) != 0)
		return (struct image_key){ .origin = ORIGIN_ANONYMOUS };
	return (struct image_key){ .origin = region->start >> 32 ? ORIGIN_VDSO : ORIGIN_VDSO_32 };
}

static struct image_entry *find_entry(struct images *images, const struct image_key *key)
{
	struct image_entry *entry;

	HASH_FIND(hh, images->latest, key, sizeof(*key), entry);
	if (entry)
		return entry;
	entry = calloc(1, sizeof(*entry));
	if (!entry)
		return NULL;
	entry->key = *key;
	HASH_ADD(hh, images->latest, key, sizeof(*key), entry);
	if (entry->hh.tbl)
		return entry;
	free(entry);
	return NULL;
}

/**
 * images_get() - find the image of a region, and open its file if it is new or has been rewritten
 * @images: the set
 * @region: the region
 *
 * Return: the image, which may lack its file; NULL for want of memory.
 */
struct image *images_get(struct images *images, const struct region *region)
{
	const struct image_key key = key_of(region);
	struct image_entry *entry = find_entry(images, &key);
	struct image *image = entry ? entry->image : NULL;
	char path[PATH_MAX], *suffix;
	int fd;

	if (!entry)
		return NULL;
	if (image && image_is_intact(image) && !was_written_since(&image->status, region->mapped))
		return image;
	snprintf(path, sizeof(path), "%s",
		 key.origin == ORIGIN_ANONYMOUS ? "[anon]" : region->path);
	suffix = strstr(path, DELETED);
	if (suffix && !suffix[strlen(DELETED)])
		*suffix = '\0';
	fd = open_region(region, key.origin);
	if (fd < 0 && image && image->fd < 0 && !strcmp(image->path, path))
		return image;
	image = image_create(path, fd);
	if (!image)
		return NULL;
	image->is_anonymous = key.origin == ORIGIN_ANONYMOUS;
	image->next = images->all;
	images->all = image;
	entry->image = image;
	return image;
}

void images_release(struct images *images)
{
	struct image_entry *entry = images->latest, *next;

	HASH_CLEAR(hh, images->latest);
	for (; entry; entry = next) {
		next = entry->hh.next;
		free(entry);
	}
	while (images->all) {
		struct image *image = images->all;

		images->all = image->next;
		image_free(image);
	}
}
