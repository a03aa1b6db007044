// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"

/**
 * file_read() - read until a buffer is full or the file ends
 * @fd: the file
 * @buffer: receives the bytes
 * @size: its size
 *
 * Return: the bytes read, or a negative errno.
 */
ssize_t file_read(int fd, void *buffer, size_t size)
{
	size_t done = 0;

	while (done < size) {
		ssize_t count = read(fd, (char *)buffer + done, size - done);

		if (count == 0)
			break;
		if (count > 0)
			done += count;
		else if (errno != EINTR)
			return -errno;
	}
	return done;
}

static int load_all(int fd, size_t limit, char **data, size_t *size)
{
	for (size_t capacity = 16384;; capacity *= 2) {
		char *larger = realloc(*data, capacity + 1);
		ssize_t count;

		if (!larger)
			return -ENOMEM;
		*data = larger;
		count = file_read(fd, larger + *size, capacity - *size);
		if (count < 0)
			return count;
		*size += count;
		larger[*size] = '\0';
		if (*size > limit)
			return -EFBIG;
		if (*size < capacity)
			return 0;
	}
}

/* Like file_load(), for the rest of a file that is open already. */
int file_load_open(int fd, size_t limit, char **data, size_t *size)
{
	int err;

	*data = NULL;
	*size = 0;
	err = load_all(fd, limit, data, size);
	if (err) {
		free(*data);
		*data = NULL;
		*size = 0;
	}
	return err;
}

/**
 * file_load() - read a whole file into memory
 * @folder: what @name is relative to
 * @name: the file
 * @limit: the most bytes to accept
 * @data: receives the content and a NUL, for the caller to free; NULL on failure
 * @size: receives the size of the content
 *
 * Return: 0, -EFBIG past the limit, or another negative errno.
 */
int file_load(int folder, const char *name, size_t limit, char **data, size_t *size)
{
	int fd, err;

	*data = NULL;
	*size = 0;
	fd = openat(folder, name, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	err = file_load_open(fd, limit, data, size);
	close(fd);
	return err;
}
