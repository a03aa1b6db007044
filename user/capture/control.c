// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "capture/control.h"
#include "source/folder.h"

/**
 * control_open() - open one of the module's files
 * @name: the file
 * @flags: as for open()
 * @error: describes a failure
 *
 * Return: a file descriptor, or a negative errno.
 */
int control_open(const char *name, int flags, struct error *error)
{
	int folder = folder_open(error), fd, err;
	bool can_read;

	if (folder < 0)
		return folder;
	fd = openat(folder, name, flags | O_CLOEXEC);
	err = -errno;
	can_read = fd < 0 && !faccessat(folder, "status", R_OK, AT_EACCESS);
	close(folder);
	if (fd >= 0)
		return fd;
	/* Permissions give EACCES. debugfs gives EPERM for lockdown alone. */
	if (err == -EPERM && can_read)
		return error_set(error, err, "%s/%s: refused by kernel lockdown; %s", folder_path(),
				 name, "boot without Secure Boot, or use --replay or --snapshot");
	return folder_explain(err, name, error);
}

static int write_once(int fd, const char *text)
{
	int err = write(fd, text, strlen(text)) < 0 ? -errno : 0;

	close(fd);
	return err;
}

static int explain_refusal(int err, struct error *error)
{
	int fd = control_open("error", O_RDONLY, error);
	ssize_t size = 0;

	if (fd >= 0) {
		size = file_read(fd, error->text, sizeof(error->text));
		close(fd);
	}
	if (size <= 1)
		return folder_explain(err, "control", error);
	error->text[size - 1] = '\0';
	return err;
}

/**
 * control_set() - change the flight recorder's settings, all or none of them
 * @events: its new event list, or NULL
 * @buffer_kb: its new KiB of ring per CPU, or 0
 * @error: describes a failure
 *
 * Return: 0 or a negative errno.
 */
int control_set(const char *events, uint64_t buffer_kb, struct error *error)
{
	char size[48] = "", *text;
	int fd, err;

	if (buffer_kb)
		snprintf(size, sizeof(size), " buffer_kb=%" PRIu64, buffer_kb);
	if (asprintf(&text, "%s%s%s\n", events ? "events=" : "", events ?: "", size) < 0)
		return error_no_memory(error);
	fd = control_open("control", O_WRONLY, error);
	err = fd < 0 ? fd : write_once(fd, text);
	free(text);
	return err && fd >= 0 ? explain_refusal(err, error) : err;
}

/**
 * control_mark() - put a mark in the flight recorder and in every capture
 * @text: what it says
 * @error: describes a failure
 *
 * Return: 0 or a negative errno.
 */
int control_mark(const char *text, struct error *error)
{
	int fd = control_open("mark", O_WRONLY, error), err;

	if (fd < 0)
		return fd;
	err = write_once(fd, text);
	if (err == -EMSGSIZE)
		return error_set(error, err,
				 "--mark: %zu bytes are too long for a mark; shorten it",
				 strlen(text));
	return err ? folder_explain(err, "mark", error) : 0;
}
