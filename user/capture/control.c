// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <ktracer/record.h>
#include <ktracer/ring.h>

#include "capture/control.h"
#include "capture/events/list.h"
#include "source/debugfs/folder.h"

#define TEXT_LIMIT (2 * KTRACER_FORMATS_MAX)
#define SET_ATTEMPTS 32

/* Returns a descriptor for one of the module's files, or a negative errno. */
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

/* Events of earlier lists are still in the rings, so their types must keep their meaning. */
static int expand_for_recorder(struct event_list *list, const struct settings *settings,
			       struct ktracer_start *start, struct error *error)
{
	char *formats = NULL;
	struct error unread;
	size_t size = 0;
	int err = 0;

	/* If this fails, so will the change; but a mistake in the list should be reported first. */
	if (!folder_load("formats", TEXT_LIMIT, &formats, &size, &unread))
		err = expansion_inherit(&list->expansion, formats, error);
	free(formats);
	err = err ?: event_list_expand(list, settings, NULL, error);
	event_list_attach(list, start);
	start->formats_at = size;
	return err;
}

static int send_settings(struct ktracer_start *start, const struct event_list *list,
			 struct error *error)
{
	int fd = control_open("capture", O_RDONLY, error), err;

	if (fd < 0)
		return fd;
	err = ioctl(fd, KTRACER_IOC_SET, start) ? -errno : 0;
	close(fd);
	if (!err)
		return 0;
	if (!start->error[0])
		return folder_explain(err, "capture", error);
	error_format(error, err, "%s", start->error);
	expansion_reword(&list->expansion, error);
	return err;
}

static int try_set(const struct settings *settings, struct event_list *list, note_fn *note,
		   struct error *error)
{
	struct ktracer_start start = { .abi = KTRACER_ABI, .buffer_kb = settings->buffer_kb };
	int err = settings->list_count ? expand_for_recorder(list, settings, &start, error) : 0;
	char *skipped;
	size_t size;

	err = err ?: send_settings(&start, list, error);
	if (err || !settings->list_count)
		return err;
	err = folder_load("skipped", TEXT_LIMIT, &skipped, &size, error);
	if (err)
		return err;
	list->expansion.note = note;
	expansion_note_skipped(&list->expansion, skipped, settings->verbose);
	free(skipped);
	return 0;
}

/* Changes the flight recorder's events and size of ring, both or neither. What is unset stays. */
int control_set(const struct settings *settings, note_fn *note, struct error *error)
{
	int err = -EAGAIN;

	/* EAGAIN: another change came between reading the formats and adding to them. */
	for (int attempt = 0; attempt < SET_ATTEMPTS && err == -EAGAIN; attempt++) {
		struct event_list list = { .expansion.note = attempt ? NULL : note };

		err = try_set(settings, &list, note, error);
		event_list_release(&list);
	}
	return err;
}

int control_mark(const char *text, struct error *error)
{
	int fd = control_open("mark", O_WRONLY, error), err;

	if (fd < 0)
		return fd;
	err = write(fd, text, strlen(text)) < 0 ? -errno : 0;
	close(fd);
	if (err == -EMSGSIZE)
		return error_set(error, err,
				 "--mark: %zu bytes are too long for a mark; shorten it",
				 strlen(text));
	return err ? folder_explain(err, "mark", error) : 0;
}

/* Returns the number that events give a task of this pid namespace, 0 for none, or an errno. */
int control_outer_pid(uint64_t pid, struct error *error)
{
	int fd = control_open("capture", O_RDONLY, error), outer;

	if (fd < 0)
		return fd;
	outer = ioctl(fd, KTRACER_IOC_TID, pid);
	if (outer < 0)
		outer = error_set(error, -errno, "cannot look up task %" PRIu64 ": %m", pid);
	close(fd);
	return outer;
}
